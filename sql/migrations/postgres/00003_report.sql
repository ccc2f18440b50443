-- The report schema is for Grafana and analysts; docs/sql.md describes it. Its functions are plain SQL over its views,
-- so the planner inlines them, and a role needs no right to any table.

-- +goose Up

CREATE SCHEMA report;

CREATE VIEW report.accounts AS SELECT name AS account, currency, timezone, budget FROM account_names;

-- Minutes

CREATE VIEW report.packed_minutes AS
SELECT m.starts, a.name AS account, p.name AS pool, m.count::integer,
       m.subscribed, m.minimum, m.maximum, m.planned, m.actual, m.assumed, m.used, m.queues, m.unit, m.width::integer, m.queue_used
FROM minutes m JOIN pool_names p USING (pool) JOIN account_names a USING (account);

CREATE FUNCTION report.cu_at(millicu bigint[], minute integer) RETURNS numeric
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN nullif(coalesce(millicu[minute], millicu[1]), -1) * 0.001;

-- +goose StatementBegin
CREATE FUNCTION report.pool_by_minute(from_time timestamptz, to_time timestamptz)
RETURNS TABLE (minute timestamptz, account text, pool text, subscribed_cu numeric, min_cu numeric, max_cu numeric,
               planned_cu numeric, actual_cu numeric, actual_assumed boolean, used_cu numeric)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT t.minute, m.account, m.pool, report.cu_at(m.subscribed, i), report.cu_at(m.minimum, i), report.cu_at(m.maximum, i),
           report.cu_at(m.planned, i), report.cu_at(m.actual, i), coalesce(m.assumed[i], m.assumed[1]), report.cu_at(m.used, i)
    FROM report.packed_minutes m,
         generate_series(1, m.count) AS i,
         LATERAL (SELECT m.starts + (i - 1) * interval '1 minute') AS t (minute)
    WHERE m.starts > from_time - interval '2 hours' AND m.starts < to_time AND t.minute >= from_time AND t.minute < to_time
$$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION report.queue_by_minute(from_time timestamptz, to_time timestamptz)
RETURNS TABLE (minute timestamptz, account text, pool text, queue text, used_cu numeric)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT t.minute, m.account, m.pool, q.queue, (u.code - 1) * m.unit * 0.001
    FROM report.packed_minutes m,
         -- Joining nothing to it unpacks the stored value once, instead of once for each byte.
         LATERAL (SELECT m.queue_used || '\x000000'::bytea OFFSET 0) AS whole (bytes),
         unnest(m.queues) WITH ORDINALITY AS q (queue, n),
         generate_series(0, m.count - 1) AS i,
         LATERAL (SELECT ((q.n::integer - 1) * m.count + i) * m.width) AS place (at),
         LATERAL (SELECT (get_byte(bytes, at) + get_byte(bytes, at + 1) * 256 + get_byte(bytes, at + 2) * 65536
                          + get_byte(bytes, at + 3) * 16777216::bigint) & ((1::bigint << 8 * m.width) - 1)) AS u (code),
         LATERAL (SELECT m.starts + i * interval '1 minute') AS t (minute)
    WHERE m.starts > from_time - interval '2 hours' AND m.starts < to_time AND t.minute >= from_time AND t.minute < to_time
      AND u.code > 0
$$;
-- +goose StatementEnd

-- Cost by hour

CREATE VIEW report.pool_cost_by_hour AS
SELECT t.starts AS hour, t.day, a.name AS account, p.name AS pool,
       (ARRAY['subscription', 'on-demand', 'elastic', 'scale-in'])[q.kind + 1] AS kind,
       trim_scale(round(q.billed / 3600000.0, 10)) AS cu_hours,
       trim_scale(q.price * 1e-10) AS unit_price,
       trim_scale(round(q.billed * 1e-13 * q.price / CASE q.kind WHEN 0 THEN t.month_seconds ELSE 3600 END, 10)) AS cost,
       a.currency
FROM tallies t JOIN pool_names p USING (pool) JOIN account_names a USING (account),
     unnest(t.kinds, t.prices, t.billed_millicu_seconds) AS q (kind, price, billed);

CREATE VIEW report.queue_cost_by_hour AS
SELECT t.starts AS hour, t.day, a.name AS account, p.name AS pool, s.queue,
       CASE WHEN s.queue IN ('(idle)', '(unmetered)', '(unassigned)') THEN s.queue ELSE nullif(s.team, '') END AS team,
       trim_scale(round(s.used / 3600000.0, 10)) AS used_cu_hours,
       trim_scale(coalesce(s.high, 0) * 1e8 + s.low * 1e-10) AS cost,
       a.currency
FROM tallies t JOIN pool_names p USING (pool) JOIN account_names a USING (account),
     unnest(t.queues, t.teams, t.used_millicu_seconds, t.cost_high, t.cost_low) AS s (queue, team, used, high, low);

CREATE VIEW report.team_cost_by_hour AS
SELECT hour, day, account, team, sum(cost) AS cost, currency
FROM report.queue_cost_by_hour GROUP BY hour, day, account, team, currency;

CREATE VIEW report.account_cost_by_hour AS
SELECT hour, day, account, sum(cost) AS cost, currency
FROM report.pool_cost_by_hour GROUP BY hour, day, account, currency;

CREATE VIEW report.coverage_by_hour AS
SELECT t.starts AS hour, t.day, a.name AS account, p.name AS pool, t.minutes::integer, t.missing_minutes::integer, t.assumed_minutes::integer,
       trim_scale(round(t.unbilled_millicu_seconds / 3600000.0, 10)) AS unbilled_cu_hours
FROM tallies t JOIN pool_names p USING (pool) JOIN account_names a USING (account);

-- Cost by day. These are functions, since only a bound on the hour can leave chunks unread.

-- +goose StatementBegin
CREATE FUNCTION report.pool_cost_by_day(from_time timestamptz, to_time timestamptz)
RETURNS TABLE (day timestamptz, account text, pool text, kind text, cu_hours numeric, cost numeric, currency text)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT day, account, pool, kind, sum(cu_hours), sum(cost), currency FROM report.pool_cost_by_hour
    WHERE hour >= from_time AND hour < to_time + interval '26 hours' AND day >= from_time AND day < to_time
    GROUP BY day, account, pool, kind, currency
$$;

CREATE FUNCTION report.queue_cost_by_day(from_time timestamptz, to_time timestamptz)
RETURNS TABLE (day timestamptz, account text, pool text, queue text, team text, used_cu_hours numeric, cost numeric, currency text)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT day, account, pool, queue, team, sum(used_cu_hours), sum(cost), currency FROM report.queue_cost_by_hour
    WHERE hour >= from_time AND hour < to_time + interval '26 hours' AND day >= from_time AND day < to_time
    GROUP BY day, account, pool, queue, team, currency
$$;

CREATE FUNCTION report.team_cost_by_day(from_time timestamptz, to_time timestamptz)
RETURNS TABLE (day timestamptz, account text, team text, cost numeric, currency text)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT day, account, team, sum(cost), currency FROM report.queue_cost_by_day(from_time, to_time) GROUP BY day, account, team, currency
$$;

CREATE FUNCTION report.account_cost_by_day(from_time timestamptz, to_time timestamptz)
RETURNS TABLE (day timestamptz, account text, cost numeric, currency text)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT day, account, sum(cost), currency FROM report.pool_cost_by_day(from_time, to_time) GROUP BY day, account, currency
$$;
-- +goose StatementEnd

-- Runs

CREATE VIEW report.runs AS
SELECT p.name AS pool, r.schedule, r.plan, r.elastic_cu, r.plan_start, r.plan_end, r.actual_start, r.actual_end,
       r.start_assumed, r.status, nullif(r.reason, '') AS reason
FROM runs r JOIN pool_names p USING (pool);

-- Scans

CREATE VIEW report.scans AS
SELECT s.ran_at, a.name AS account, s.job_id, nullif(s.team, '') AS team, s.status, s.bytes, p.price AS unit_price,
       trim_scale(round(CASE WHEN s.status IN ('succeeded', 'cancelled') THEN greatest(s.bytes, 10485760) ELSE 0 END * p.price / 1073741824, 10)) AS cost,
       a.currency
FROM scans s JOIN account_names a USING (account)
     LEFT JOIN scan_prices p ON p.account = s.account AND s.ran_at >= p.starts AND s.ran_at < p.ends;

-- Pools and scans together, which is what an invoice adds up

CREATE VIEW report.costs AS
SELECT c.hour AS incurred_at, c.day, account, a.timezone, c.pool, c.kind, c.cost, c.currency
FROM report.pool_cost_by_hour c JOIN report.accounts a USING (account)
UNION ALL
SELECT s.ran_at, date_trunc('day', s.ran_at, a.timezone), account, a.timezone, NULL, 'scan', s.cost, s.currency
FROM report.scans s JOIN report.accounts a USING (account)
WHERE s.status IN ('succeeded', 'cancelled') AND s.cost IS NOT NULL;

CREATE VIEW report.chargeback AS
SELECT c.hour AS incurred_at, c.day, account, a.timezone, c.pool, c.queue, c.team, c.cost, c.currency
FROM report.queue_cost_by_hour c JOIN report.accounts a USING (account)
UNION ALL
SELECT s.ran_at, date_trunc('day', s.ran_at, a.timezone), account, a.timezone, NULL, coalesce(s.team, '(unassigned)'), s.team, s.cost, s.currency
FROM report.scans s JOIN report.accounts a USING (account)
WHERE s.status IN ('succeeded', 'cancelled') AND s.cost IS NOT NULL;

-- Closed invoices

CREATE VIEW report.invoices AS
SELECT number, name AS account, month, starts AS period_start, ends AS period_end, currency,
       subtotal::numeric, tax::numeric, total::numeric, closed_at, closed_by
FROM invoices;

CREATE VIEW report.invoice_lines AS
SELECT number, i.name AS account, i.month, l.line, nullif(l.pool, '') AS pool, l.kind,
       nullif(l.quantity, '')::numeric AS quantity, nullif(l.unit_price, '')::numeric AS unit_price, l.amount::numeric,
       l.tax_percent::numeric, nullif(l.for_month, '') AS for_month, nullif(l.reason, '') AS reason, i.currency
FROM invoice_lines l JOIN invoices i USING (number);

-- Grafana's variables. It expands macros after variables, even within quotes, so a value must hold no dollar sign.

CREATE FUNCTION report.choice(name text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN replace(replace(name, '%', '%25'), '$', '%24');

CREATE FUNCTION report.chosen(name text, choices text[]) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN '%' = ANY (choices) OR report.choice(name) = ANY (choices);
