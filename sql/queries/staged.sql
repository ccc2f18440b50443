-- name: StagedRanges
SELECT holds, pool, starts, ends, origin, weight FROM staged_ranges ORDER BY holds, pool, starts;

-- name: AddStagedRange
INSERT INTO staged_ranges (holds, pool, starts, ends, origin, weight) VALUES ($1, $2, $3, $4, $5, $6);

-- name: DeleteStagedRange
DELETE FROM staged_ranges WHERE holds = $1 AND pool = $2 AND starts = $3;

-- name: AnyFactRow
SELECT hour FROM blocks WHERE pool = $1 AND hour >= $2 AND hour < $3
UNION ALL
SELECT starts FROM heads WHERE pool = $1 AND starts >= $2 AND starts < $3
LIMIT 1;

-- name: DeleteBlocks
DELETE FROM blocks WHERE pool = $1 AND hour >= $2 AND hour < $3;

-- name: PutNextBlock
INSERT INTO next_blocks (pool, hour, packed) VALUES ($1, $2, $3) ON CONFLICT (pool, hour) DO UPDATE SET packed = excluded.packed;

-- name: AddNextReplacedBlock
INSERT INTO next_replaced_blocks (pool, hour, replaced_at, replaced_by, packed) VALUES ($1, $2, $3, $4, $5);

-- name: NextBlocks
SELECT hour, packed FROM next_blocks WHERE pool = $1 AND hour >= $2 AND hour < $3;

-- name: ApplyNextBlocks
UPDATE blocks SET packed = (SELECT n.packed FROM next_blocks n WHERE n.pool = $1 AND n.hour = blocks.hour)
WHERE pool = $1 AND hour >= $2 AND hour < $3
  AND hour IN (SELECT hour FROM next_blocks WHERE pool = $1 AND hour >= $2 AND hour < $3 AND length(packed) > 0);

-- name: ApplyNextDeletions
DELETE FROM blocks
WHERE pool = $1 AND hour >= $2 AND hour < $3
  AND hour IN (SELECT hour FROM next_blocks WHERE pool = $1 AND hour >= $2 AND hour < $3 AND length(packed) = 0);

-- name: ApplyNextReplacedBlocks
INSERT INTO replaced_blocks (pool, hour, replaced_at, replaced_by, packed)
SELECT pool, hour, replaced_at, replaced_by, packed FROM next_replaced_blocks
WHERE pool = $1 AND hour >= $2 AND hour < $3 ORDER BY id;

-- name: DeleteNextBlocks
DELETE FROM next_blocks WHERE pool = $1 AND hour >= $2 AND hour < $3;

-- name: DeleteNextReplacedBlocks
DELETE FROM next_replaced_blocks WHERE pool = $1 AND hour >= $2 AND hour < $3;

-- name: AnyJobStarting
SELECT starts FROM jobs WHERE pool = $1 AND starts >= $2 AND starts < $3 LIMIT 1;

-- name: DeleteJobsStarting
DELETE FROM jobs WHERE pool = $1 AND starts >= $2 AND starts < $3;

-- name: ImportOfOrigin
SELECT number FROM imports WHERE origin = $1;
