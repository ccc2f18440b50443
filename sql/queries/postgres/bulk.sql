-- name: BlocksOfPools
SELECT pool, hour, 3600, packed FROM blocks WHERE pool = ANY ($1) AND hour >= $2 AND hour < $3
UNION ALL
SELECT pool, starts, 600, packed FROM heads WHERE pool = ANY ($1) AND starts >= $4 AND starts < $3;

-- name: RatedHours
SELECT pool, month_seconds, starts, seconds, rated_seconds, account,
       minutes, missing_minutes, assumed_minutes, above_range_minutes, unbilled_millicu_seconds,
       charges, shares, checksum
FROM rated_hours WHERE pool = ANY ($1) AND starts >= $2 AND starts < $3 ORDER BY pool, starts;

-- name: DaySums
SELECT pool, starts, ends, names, numbers FROM day_sums
WHERE pool = ANY ($1) AND starts >= $2 AND starts < $3 ORDER BY pool, starts;

-- name: MonthSums
SELECT pool, starts, ends, names, numbers FROM month_sums
WHERE pool = ANY ($1) AND starts >= $2 AND starts < $3 ORDER BY pool, starts;

-- name: DeleteChunksInBulk
DELETE FROM heads WHERE pool = ANY ($1) AND starts >= $2 AND starts < $3;

-- name: AddBlockInBulk
COPY blocks (pool, hour, packed) FROM STDIN (FORMAT binary);

-- name: PutChunkInBulk
INSERT INTO heads (pool, starts, packed) SELECT * FROM unnest($1::text[], $2::timestamptz[], $3::bytea[])
ON CONFLICT (pool, starts) DO UPDATE SET packed = excluded.packed;

-- name: DeleteMinutesInBulk
DELETE FROM minutes WHERE pool = ANY ($1) AND starts >= $2 AND starts < $3;

-- name: DeleteRunsInBulk
DELETE FROM runs WHERE pool = ANY ($1) AND plan_start >= $2 AND plan_start < $3;

-- name: DeleteRatedHoursInBulk
DELETE FROM rated_hours
WHERE pool = ANY ($1) AND starts + seconds * interval '1 second' > $2 AND starts < $3 AND starts > $4;

-- name: DeleteDaySumsInBulk
DELETE FROM day_sums WHERE pool = ANY ($1) AND ends > $2 AND starts < $3 AND starts > $4;

-- name: DeleteMonthSumsInBulk
DELETE FROM month_sums WHERE pool = ANY ($1) AND ends > $2 AND starts < $3 AND starts > $4;

-- name: AddDaySumInBulk
COPY day_sums (pool, starts, ends, names, numbers) FROM STDIN (FORMAT binary);

-- name: AddMonthSumInBulk
COPY month_sums (pool, starts, ends, names, numbers) FROM STDIN (FORMAT binary);

-- name: AddRatedHourInBulk
COPY rated_hours (pool, seconds_into_day, month_seconds,
    starts, seconds, rated_seconds, account,
    minutes, missing_minutes, assumed_minutes, above_range_minutes, unbilled_millicu_seconds,
    charges, shares, checksum)
FROM STDIN (FORMAT binary);

-- name: AddMinutesInBulk
COPY minutes (pool, starts, account, count, capacity, used, queues, queue_used, borrowed) FROM STDIN (FORMAT binary);

-- name: PutSpareBlockInBulk
-- Two files of one import can repeat the same values.
INSERT INTO spare_blocks (pool, hour, digest, packed, repeated_by)
SELECT pool, hour, digest, (array_agg(packed))[1], string_agg(repeated_by, '' ORDER BY place)
FROM unnest($1::text[], $2::timestamptz[], $3::bytea[], $4::bytea[], $5::text[])
    WITH ORDINALITY AS spare (pool, hour, digest, packed, repeated_by, place)
GROUP BY pool, hour, digest
ON CONFLICT (pool, hour, digest) DO UPDATE SET repeated_by = spare_blocks.repeated_by || excluded.repeated_by;

-- name: AddInvoiceLines
-- The setting keeps the checks of each line from being planned anew.
INSERT INTO invoice_lines (number, line, pool, kind, quantity, unit_price, amount, tax_percent, for_month, reason)
SELECT $1, line, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value ->> 6, value ->> 7
FROM jsonb_array_elements($2::text::jsonb) WITH ORDINALITY AS lines (value, line)
WHERE (SELECT set_config('plan_cache_mode', 'auto', true)) IS NOT NULL;

-- name: ScansOfJobs
-- The table grows faster than its statistics, so OFFSET keeps the planner to one search for each job.
SELECT s.* FROM unnest($2::text[]) AS wanted (job_id), LATERAL (
    SELECT job_id, ran_at, bytes, status, team, origin, recorded_at FROM scans
    WHERE account = $1 AND job_id = wanted.job_id OFFSET 0
) AS s;

-- name: DeleteScansOfOrigin
WITH deleted AS (DELETE FROM scans WHERE account = $1 AND ran_at >= $2 AND ran_at < $3 AND origin = $4 RETURNING job_id)
DELETE FROM scan_costs WHERE account = $1 AND job_id = ANY (ARRAY(SELECT job_id FROM deleted));

-- name: PutStaleTimesInBulk
INSERT INTO stale_times (subject, pools) SELECT * FROM unnest($1::bigint[], $2::bytea[])
ON CONFLICT (subject) DO UPDATE SET pools = excluded.pools;

-- name: DeleteRunningHoursInBulk
DELETE FROM running_hours WHERE subject = ANY ($1::bigint[]);

-- name: AddRunningHoursInBulk
COPY running_hours (subject, pools, hours, minutes) FROM STDIN (FORMAT binary);

-- name: PutChangeLogInBulk
INSERT INTO change_logs (subject, changes) SELECT * FROM unnest($1::bigint[], $2::bytea[])
ON CONFLICT (subject) DO UPDATE SET changes = excluded.changes;
