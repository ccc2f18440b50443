-- name: Boosts
SELECT b.id, b.pool, b.queue, b.cu, b.starts_at, coalesce(e.ends_at, b.ends_at), b.ends_at, b.reason, b.recorded_at,
       b.author, coalesce(e.author, '')
FROM boosts b
LEFT JOIN boost_ends e ON e.boost = b.id AND e.ends_at = (SELECT min(ends_at) FROM boost_ends WHERE boost = b.id)
ORDER BY b.id;

-- name: AddBoost
INSERT INTO boosts (id, pool, queue, cu, starts_at, ends_at, reason, recorded_at, author)
VALUES ((SELECT coalesce(max(id), 0) + 1 FROM boosts), $1, $2, $3, $4, $5, $6, $7, $8)
RETURNING id;

-- name: EndBoost
INSERT INTO boost_ends (boost, ends_at, recorded_at, author) VALUES ($1, $2, $3, $4);
