-- name: Damage
SELECT pool, hour, part, found_at FROM damage ORDER BY pool, hour, part;

-- name: AddDamage
INSERT INTO damage (pool, hour, part, found_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: DeleteDamage
DELETE FROM damage WHERE pool = $1 AND hour = $2 AND part = $3;

-- name: PublishedFactRows
SELECT hour, packed FROM published_blocks WHERE pool = $1 AND hour >= $2 AND hour < $3
UNION ALL
SELECT starts, packed FROM heads WHERE pool = $1 AND starts >= $2 AND starts < $3;

-- name: KeptRows
SELECT hour, packed FROM published_replaced_blocks WHERE pool = $1 AND hour >= $2 AND hour < $3
UNION ALL
SELECT hour, packed FROM spare_blocks WHERE pool = $1 AND hour >= $2 AND hour < $3;

-- name: DeleteReplacedBlock
DELETE FROM replaced_blocks WHERE pool = $1 AND hour = $2 AND packed = $3;

-- name: DeleteSpareBlock
DELETE FROM spare_blocks WHERE pool = $1 AND hour = $2 AND packed = $3;
