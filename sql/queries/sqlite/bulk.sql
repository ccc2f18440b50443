-- name: BlocksOfPools
SELECT pool, hour, 3600, packed FROM blocks WHERE pool IN (SELECT value FROM json_each($1)) AND hour >= $2 AND hour < $3
UNION ALL
SELECT pool, starts, 600, packed FROM heads WHERE pool IN (SELECT value FROM json_each($1)) AND starts >= $4 AND starts < $3;

-- name: StaleOfPools
SELECT pool, spans FROM stale WHERE pool IN (SELECT value FROM json_each($1));
