-- name: BlocksOfPools
SELECT pool, hour, 3600, packed FROM blocks WHERE pool IN (SELECT value FROM json_each($1)) AND hour >= $2 AND hour < $3
UNION ALL
SELECT pool, starts, 600, packed FROM heads WHERE pool IN (SELECT value FROM json_each($1)) AND starts >= $4 AND starts < $3;

-- name: RatedHours
SELECT pool, month_seconds, starts, ends, rated_until, account,
       minutes, missing_minutes, assumed_minutes, above_range_minutes, unbilled_millicu_seconds,
       charges, shares, checksum
FROM rated_hours WHERE pool IN (SELECT value FROM json_each($1)) AND starts >= $2 AND starts < $3 ORDER BY pool, starts;

-- name: DaySums
SELECT pool, starts, ends, names, numbers FROM day_sums
WHERE pool IN (SELECT value FROM json_each($1)) AND starts >= $2 AND starts < $3 ORDER BY pool, starts;

-- name: MonthSums
SELECT pool, starts, ends, names, numbers FROM month_sums
WHERE pool IN (SELECT value FROM json_each($1)) AND starts >= $2 AND starts < $3 ORDER BY pool, starts;

-- name: StaleOfPools
SELECT pool, spans FROM stale WHERE pool IN (SELECT value FROM json_each($1));

-- name: AddInvoiceLines
INSERT INTO invoice_lines (number, line, pool, kind, quantity, unit_price, amount, tax_percent, for_month, reason)
SELECT $1, key + 1, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value ->> 6, value ->> 7
FROM json_each($2) ORDER BY key;

-- name: PutRatedHour
-- It takes the arguments of AddRatedHour, for an hour that may have been rated up to an earlier minute.
INSERT INTO rated_hours (pool, day, month_seconds,
    starts, ends, rated_until, account,
    minutes, missing_minutes, assumed_minutes, above_range_minutes, unbilled_millicu_seconds,
    charges, shares, checksum)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (pool, starts) DO UPDATE SET
    day = excluded.day, month_seconds = excluded.month_seconds, ends = excluded.ends,
    rated_until = excluded.rated_until, account = excluded.account,
    minutes = excluded.minutes, missing_minutes = excluded.missing_minutes,
    assumed_minutes = excluded.assumed_minutes, above_range_minutes = excluded.above_range_minutes,
    unbilled_millicu_seconds = excluded.unbilled_millicu_seconds,
    charges = excluded.charges, shares = excluded.shares, checksum = excluded.checksum;

-- name: ScansOfJobs
SELECT job_id, ran_at, bytes, status, team, origin, recorded_at FROM scans
WHERE account = $1 AND job_id IN (SELECT value FROM json_each($2));

-- name: DeleteScansOfOrigin
DELETE FROM scans INDEXED BY scans_by_time WHERE account = $1 AND ran_at >= $2 AND ran_at < $3 AND origin = $4;
