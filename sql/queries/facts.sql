-- name: Origins
SELECT id, name FROM origins;

-- name: LiveOrigins
SELECT id, name FROM origins WHERE live = true;

-- name: FindOrigin
SELECT id FROM origins WHERE live = $1 AND name = $2;

-- name: AddOrigin
INSERT INTO origins (id, live, name) VALUES ((SELECT coalesce(max(id), 0) + 1 FROM origins), $1, $2) RETURNING id;

-- name: Blocks
SELECT hour, packed FROM blocks WHERE pool = $1 AND hour >= $2 AND hour < $3 ORDER BY hour;

-- name: FirstBlockHour
SELECT min(hour) FROM blocks WHERE pool = $1;

-- name: PutBlock
INSERT INTO blocks (pool, hour, packed) VALUES ($1, $2, $3)
ON CONFLICT (pool, hour) DO UPDATE SET packed = excluded.packed;

-- name: AddReplacedBlock
INSERT INTO replaced_blocks (id, pool, hour, replaced_at, replaced_by, packed)
VALUES ((SELECT coalesce(max(id), 0) + 1 FROM replaced_blocks), $1, $2, $3, $4, $5);

-- name: ReplacedBlocks
SELECT hour, replaced_at, replaced_by, packed FROM replaced_blocks
WHERE pool = $1 AND hour >= $2 AND hour < $3 ORDER BY id;
