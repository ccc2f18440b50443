-- name: Feeds
SELECT name, kind, fetch_from, refetch_until, due_after_seconds, last_success, error, warning, dropped, doubled,
       interval_seconds, interval_pools, last_poll
FROM feeds WHERE position IS NOT NULL ORDER BY position, kind;

-- name: RetireFeeds
UPDATE feeds SET position = NULL;

-- name: PutFeed
INSERT INTO feeds (source, kind, name, position, due_after_seconds, interval_seconds, interval_pools)
VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT (source, kind) DO UPDATE
SET name = excluded.name, position = excluded.position, due_after_seconds = excluded.due_after_seconds,
    interval_seconds = excluded.interval_seconds, interval_pools = excluded.interval_pools;

-- name: FeedSucceeded
-- The cursor stays if another writer has moved it since $3 was read.
UPDATE feeds
SET fetch_from = CASE WHEN fetch_from IS NOT DISTINCT FROM $3 THEN $4 ELSE fetch_from END,
    last_success = $5, error = '', warning = $6, dropped = dropped + $7, doubled = doubled + $8
WHERE source = $1 AND kind = $2;

-- name: FeedReceived
UPDATE feeds
SET fetch_from = CASE WHEN fetch_from > $3 THEN fetch_from ELSE coalesce($3, fetch_from) END,
    last_success = $4, warning = coalesce(nullif($5, ''), warning), dropped = dropped + $6
WHERE source = $1 AND kind = $2;

-- name: FeedPolled
UPDATE feeds SET last_poll = $3 WHERE source = $1 AND kind = $2;

-- name: FeedFailed
UPDATE feeds SET error = $3 WHERE source = $1 AND kind = $2;

-- name: RewindFeeds
UPDATE feeds
SET fetch_from = $1, refetch_until = CASE WHEN refetch_until > fetch_from THEN refetch_until ELSE fetch_from END
WHERE fetch_from > $1;

-- name: RewindFeed
UPDATE feeds
SET fetch_from = $3, refetch_until = CASE WHEN refetch_until > fetch_from THEN refetch_until ELSE fetch_from END
WHERE source = $1 AND kind = $2 AND fetch_from > $3;

-- name: EndRefetchAt
UPDATE feeds SET refetch_until = $3 WHERE source = $1 AND kind = $2;

-- name: SetCursor
UPDATE feeds SET fetch_from = $3 WHERE source = $1 AND kind = $2;
