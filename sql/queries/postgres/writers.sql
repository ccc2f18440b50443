-- name: LockSubjects
SELECT count(pg_advisory_xact_lock(id)) FROM unnest($1::bigint[]) AS id;

-- name: CatchUpSequences
SELECT catch_up_sequences();

-- name: NewImportNumbers
SELECT nextval('import_numbers') FROM generate_series(1, $1::bigint);

-- name: NewOriginID
SELECT nextval('origin_ids');
