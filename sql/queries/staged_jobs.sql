-- name: StagedRanges
SELECT pool, starts, ends, origin FROM staged_ranges ORDER BY pool, starts;

-- name: AddStagedRange
INSERT INTO staged_ranges (pool, starts, ends, origin) VALUES ($1, $2, $3, $4);

-- name: DeleteStagedRange
DELETE FROM staged_ranges WHERE pool = $1 AND starts = $2;

-- name: DeleteStagedRangesOf
DELETE FROM staged_ranges WHERE pool = $1 AND origin = $2;

-- name: AnyJobStarting
SELECT starts FROM jobs WHERE pool = $1 AND starts >= $2 AND starts < $3 LIMIT 1;

-- name: DeleteJobsStarting
DELETE FROM jobs WHERE pool = $1 AND starts >= $2 AND starts < $3;

-- name: ImportOfOrigin
SELECT number FROM imports WHERE origin = $1;
