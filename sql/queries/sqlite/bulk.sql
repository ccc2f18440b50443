-- name: BlocksOfPools
SELECT pool, hour, 3600, packed FROM blocks WHERE pool IN (SELECT value FROM json_each($1)) AND hour >= $2 AND hour < $3
UNION ALL
SELECT pool, starts, 600, packed FROM heads WHERE pool IN (SELECT value FROM json_each($1)) AND starts >= $4 AND starts < $3;

-- name: RatedHours
SELECT pool, month_seconds, starts, seconds, rated_seconds, account,
       minutes, missing_minutes, assumed_minutes, above_range_minutes, unbilled_millicu_seconds,
       charges, shares, checksum
FROM rated_hours WHERE pool IN (SELECT value FROM json_each($1)) AND starts >= $2 AND starts < $3 ORDER BY pool, starts;

-- name: DaySums
SELECT pool, starts, ends, names, numbers FROM day_sums
WHERE pool IN (SELECT value FROM json_each($1)) AND starts >= $2 AND starts < $3 ORDER BY pool, starts;

-- name: MonthSums
SELECT pool, starts, ends, names, numbers FROM month_sums
WHERE pool IN (SELECT value FROM json_each($1)) AND starts >= $2 AND starts < $3 ORDER BY pool, starts;

-- name: AddInvoiceLines
INSERT INTO invoice_lines (number, line, pool, kind, quantity, unit_price, amount, tax_percent, for_month, reason)
SELECT $1, key + 1, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value ->> 6, value ->> 7
FROM json_each($2) ORDER BY key;

-- name: DeleteRatedHours
-- $4 is the earliest start that an hour reaching past $2 can have. It bounds the scan.
DELETE FROM rated_hours WHERE pool = $1 AND starts + seconds > $2 AND starts < $3 AND starts > $4;

-- name: ScansOfJobs
SELECT job_id, ran_at, bytes, status, team, origin, recorded_at FROM scans
WHERE account = $1 AND job_id IN (SELECT value FROM json_each($2));

-- name: DeleteScansOfOrigin
DELETE FROM scans INDEXED BY scans_by_time WHERE account = $1 AND ran_at >= $2 AND ran_at < $3 AND origin = $4;
