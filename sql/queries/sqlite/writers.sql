-- name: NewImportNumbers
WITH RECURSIVE steps (step) AS (SELECT 1 WHERE $1 > 0 UNION ALL SELECT step + 1 FROM steps WHERE step < $1)
SELECT (SELECT coalesce(max(number), 0) FROM imports) + step FROM steps;

-- name: NewOriginID
UPDATE origin_ids SET last = max(last, (SELECT coalesce(max(id), 0) FROM origins)) + 1 RETURNING last;
