-- name: PutPoolName
INSERT INTO pool_names (pool, name, unit_name, billed_by_use) VALUES ($1, $2, $3, $4)
ON CONFLICT (pool) DO UPDATE SET (name, unit_name, billed_by_use) = ($2, $3, $4)
WHERE (pool_names.name, pool_names.unit_name, pool_names.billed_by_use) <> ($2, $3, $4);

-- name: DeleteOtherPoolNames
DELETE FROM pool_names WHERE NOT EXISTS (SELECT FROM unnest($1::text[]) AS kept WHERE kept = pool);

-- name: ClearAccountNames
DELETE FROM account_names;

-- name: AddAccountName
INSERT INTO account_names (account, name, currency, timezone, budget) VALUES ($1, $2, $3, $4, trim_scale(nullif($5, '')::numeric));

-- name: SameMinutes
-- $9 is the start of the hour.
SELECT count(*) = 1 FROM minutes
WHERE pool = $1 AND starts = $2 AND (account, count, capacity, used, queues) = ($3, $4, $5, $6, $7)
  AND with_pieces(queue_used, numbers_in(borrowed), (SELECT packed FROM blocks WHERE pool = $1 AND hour = $9)) = $8;

-- name: PutRun
INSERT INTO runs (pool, plan_start, schedule, plan, elastic_cu, plan_end, actual_start, actual_end, start_assumed, status, reason)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
ON CONFLICT (pool, plan_start, schedule) DO UPDATE
SET (plan, elastic_cu, plan_end, actual_start, actual_end, start_assumed, status, reason) = ($4, $5, $6, $7, $8, $9, $10, $11);

-- name: SameRun
SELECT count(*) = 1 FROM runs
WHERE pool = $1 AND plan_start = $2 AND schedule = $3
  AND (plan, elastic_cu, plan_end, actual_start, actual_end, start_assumed, status, reason) IS NOT DISTINCT FROM ($4, $5, $6, $7, $8, $9, $10, $11);

-- name: PutScanCost
INSERT INTO scan_costs (account, job_id, queue, billed, unit_price, cost)
VALUES ($1, $2, $3, $4, $5::text::numeric, trim_scale($6::text::numeric))
ON CONFLICT (account, job_id) DO UPDATE
SET (queue, billed, unit_price, cost) = (excluded.queue, excluded.billed, excluded.unit_price, excluded.cost);

-- name: DeleteScanCost
DELETE FROM scan_costs WHERE account = $1 AND job_id = $2;
