-- name: StagedRanges
SELECT holds, pool, starts, ends, origin FROM staged_ranges ORDER BY holds, pool, starts;

-- name: AddStagedRange
INSERT INTO staged_ranges (holds, pool, starts, ends, origin) VALUES ($1, $2, $3, $4, $5);

-- name: DeleteStagedRange
DELETE FROM staged_ranges WHERE holds = $1 AND pool = $2 AND starts = $3;

-- name: AnyFactRow
SELECT hour FROM blocks WHERE pool = $1 AND hour >= $2 AND hour < $3
UNION ALL
SELECT starts FROM heads WHERE pool = $1 AND starts >= $2 AND starts < $3
LIMIT 1;

-- name: DeleteBlocks
DELETE FROM blocks WHERE pool = $1 AND hour >= $2 AND hour < $3;

-- name: AnyJobStarting
SELECT starts FROM jobs WHERE pool = $1 AND starts >= $2 AND starts < $3 LIMIT 1;

-- name: DeleteJobsStarting
DELETE FROM jobs WHERE pool = $1 AND starts >= $2 AND starts < $3;

-- name: ImportOfOrigin
SELECT number FROM imports WHERE origin = $1;
