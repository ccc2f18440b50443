-- name: OriginName
SELECT coalesce((SELECT file || ', from ' || author FROM imports WHERE origin = $1 LIMIT 1), name) FROM origins WHERE id = $1;

-- name: LiveOrigins
SELECT id, name FROM origins WHERE live = true;

-- name: FindOrigin
SELECT id FROM origins WHERE live = $1 AND name = $2;

-- name: AddOrigin
INSERT INTO origins (id, live, name) VALUES ($1, $2, $3);

-- name: AddImportOrigin
INSERT INTO origins (id, live, name) VALUES ($1, false, $2) ON CONFLICT (id) DO NOTHING;

-- name: Blocks
SELECT pool, hour, 3600, packed FROM blocks WHERE pool = $1 AND hour >= $2 AND hour < $3
UNION ALL
SELECT pool, starts, 600, packed FROM heads WHERE pool = $1 AND starts >= $4 AND starts < $3;

-- name: FirstBlock
SELECT min(starts) FROM (
    SELECT (SELECT hour FROM published_blocks WHERE pool = $1 ORDER BY hour LIMIT 1) AS starts
    UNION ALL
    SELECT min(starts) FROM heads WHERE pool = $1
) AS firsts;

-- name: AddBlock
INSERT INTO blocks (pool, hour, packed) VALUES ($1, $2, $3);

-- name: ReplaceBlock
UPDATE blocks SET packed = $3 WHERE pool = $1 AND hour = $2;

-- name: DeleteBlock
DELETE FROM blocks WHERE pool = $1 AND hour = $2;

-- name: FactRowStarts
SELECT hour FROM blocks WHERE pool = $1 AND hour >= $2 AND hour < $3
UNION ALL
SELECT starts FROM heads WHERE pool = $1 AND starts >= $2 AND starts < $3
ORDER BY 1;

-- name: PutChunk
INSERT INTO heads (pool, starts, packed) VALUES ($1, $2, $3) ON CONFLICT (pool, starts) DO UPDATE SET packed = excluded.packed;

-- name: DeleteChunks
DELETE FROM heads WHERE pool = $1 AND starts >= $2 AND starts < $3;

-- name: OldestChunks
SELECT pool, min(starts) FROM heads WHERE starts < $1 GROUP BY pool;

-- name: AddReplacedBlock
INSERT INTO replaced_blocks (pool, hour, replaced_at, replaced_by, packed) VALUES ($1, $2, $3, $4, $5);

-- name: ReplacedBlocks
SELECT hour, replaced_at, replaced_by, packed FROM published_replaced_blocks
WHERE pool = $1 AND hour >= $2 AND hour < $3 ORDER BY id;

-- name: PutSpareBlock
INSERT INTO spare_blocks (pool, hour, digest, packed, repeated_by) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (pool, hour, digest) DO UPDATE SET repeated_by = spare_blocks.repeated_by || excluded.repeated_by;

-- name: SpareBlocks
SELECT hour, packed, repeated_by FROM spare_blocks WHERE pool = $1 AND hour >= $2 AND hour < $3;

-- name: LongSteps
SELECT pool, longest_seconds, stands_until FROM long_steps;

-- name: PutLongSteps
-- They only grow, also if the write was prepared before another.
INSERT INTO long_steps AS known (pool, longest_seconds, stands_until) VALUES ($1, $2, $3)
ON CONFLICT (pool) DO UPDATE
SET longest_seconds = CASE WHEN known.longest_seconds > $2 THEN known.longest_seconds ELSE $2 END,
    stands_until = CASE WHEN known.stands_until > $3 THEN known.stands_until ELSE $3 END;
