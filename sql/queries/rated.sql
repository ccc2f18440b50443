-- name: PutStale
INSERT INTO stale (pool, spans) VALUES ($1, $2) ON CONFLICT (pool) DO UPDATE SET spans = excluded.spans;

-- name: AddRatedHour
INSERT INTO rated_hours (pool, day, month_seconds,
    starts, ends, rated_until, account,
    minutes, missing_minutes, assumed_minutes, above_range_minutes, unbilled_millicu_seconds,
    charges, shares, checksum)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15);

-- name: DeleteRatedHours
-- $4 is the earliest start that an hour reaching past $2 can have. It bounds the scan.
DELETE FROM rated_hours WHERE pool = $1 AND ends > $2 AND starts < $3 AND starts > $4;

-- name: AddDaySum
INSERT INTO day_sums (pool, starts, ends, names, numbers) VALUES ($1, $2, $3, $4, $5);

-- name: AddMonthSum
INSERT INTO month_sums (pool, starts, ends, names, numbers) VALUES ($1, $2, $3, $4, $5);

-- name: DeleteDaySums
DELETE FROM day_sums WHERE pool = $1 AND ends > $2 AND starts < $3 AND starts > $4;

-- name: DeleteMonthSums
DELETE FROM month_sums WHERE pool = $1 AND ends > $2 AND starts < $3 AND starts > $4;

-- name: AllStale
SELECT pool, spans FROM stale;

-- name: HourWithReading
SELECT starts FROM rated_hours WHERE pool = $1 AND starts >= $2 AND starts < $3 AND assumed_minutes < minutes LIMIT 1;
