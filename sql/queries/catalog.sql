-- name: CatalogVersion
SELECT (SELECT coalesce(max(id), 0) FROM revisions), (SELECT count(*) FROM stops),
       (SELECT count(*) FROM boosts) + (SELECT count(*) FROM boost_ends);

-- name: RevisionsAfter
SELECT id, counts_from, applied_at, author, via FROM revisions WHERE id > $1 ORDER BY id;

-- name: RevisionYAML
SELECT yaml FROM revisions WHERE id = $1;

-- name: ResolvedRevision
SELECT resolved FROM revisions WHERE id = $1;

-- name: AddRevision
INSERT INTO revisions (id, counts_from, applied_at, author, via, yaml, resolved)
VALUES ((SELECT coalesce(max(id), 0) + 1 FROM revisions), $1, $2, $3, $4, $5, $6)
RETURNING id;

-- name: Stops
SELECT pool, stopped_at FROM stops ORDER BY pool, stopped_at;

-- name: StopAuthors
SELECT stopped_at, author FROM stops WHERE pool = $1;

-- name: AddStop
INSERT INTO stops (pool, stopped_at, recorded_at, author) VALUES ($1, $2, $3, $4);
