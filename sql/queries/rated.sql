-- name: StaleTimes
SELECT subject, pools FROM stale_times WHERE subject >= $1 AND subject <= $2;

-- name: PutStaleTimes
INSERT INTO stale_times (subject, pools) VALUES ($1, $2) ON CONFLICT (subject) DO UPDATE SET pools = excluded.pools;

-- name: AddRatedHour
INSERT INTO rated_hours (pool, seconds_into_day, month_seconds,
    starts, seconds, rated_seconds, account,
    minutes, missing_minutes, assumed_minutes, above_range_minutes, unbilled_millicu_seconds,
    charges, shares, checksum)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15);

-- name: AddDaySum
INSERT INTO day_sums (pool, starts, ends, names, numbers) VALUES ($1, $2, $3, $4, $5);

-- name: AddMonthSum
INSERT INTO month_sums (pool, starts, ends, names, numbers) VALUES ($1, $2, $3, $4, $5);

-- name: DeleteDaySums
DELETE FROM day_sums WHERE pool = $1 AND ends > $2 AND starts < $3 AND starts > $4;

-- name: DeleteMonthSums
DELETE FROM month_sums WHERE pool = $1 AND ends > $2 AND starts < $3 AND starts > $4;

-- name: HourWithReading
SELECT starts FROM rated_hours WHERE pool = $1 AND starts >= $2 AND starts < $3 AND assumed_minutes < minutes LIMIT 1;

-- name: RunningPools
SELECT subject, pools FROM running_hours WHERE subject >= $1 AND subject <= $2;

-- name: RunningRecords
SELECT hours, minutes FROM running_hours WHERE subject = $1;

-- name: RunningHours
SELECT hours FROM running_hours;

-- name: AddRunningHours
INSERT INTO running_hours (subject, pools, hours, minutes) VALUES ($1, $2, $3, $4);

-- name: DeleteRunningHours
DELETE FROM running_hours WHERE subject = $1;
