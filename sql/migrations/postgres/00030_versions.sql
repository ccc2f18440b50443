-- The embedded database's migration describes these.

-- +goose Up

CREATE TABLE change_logs (
    subject bigint PRIMARY KEY,
    changes bytea NOT NULL
) WITH (fillfactor = 25);

-- Writers to different pools run side by side, so they cannot number a row by the highest that they see.
CREATE SEQUENCE origin_ids AS integer;
CREATE SEQUENCE import_numbers;
CREATE SEQUENCE row_ids;
ALTER TABLE replaced_blocks ALTER id SET DEFAULT nextval('row_ids');
ALTER TABLE replaced_scans ALTER id SET DEFAULT nextval('row_ids');
ALTER TABLE adjustment_causes ALTER id SET DEFAULT nextval('row_ids');

-- +goose StatementBegin
CREATE FUNCTION catch_up_sequences() RETURNS void LANGUAGE sql SET search_path = poolmeter AS $$
    SELECT setval('origin_ids', (SELECT coalesce(max(id), 0) + 1 FROM origins), false),
           setval('import_numbers', (SELECT coalesce(max(number), 0) + 1 FROM imports), false),
           setval('row_ids', 1 + greatest(0, (SELECT max(id) FROM replaced_blocks), (SELECT max(id) FROM replaced_scans),
                                             (SELECT max(id) FROM adjustment_causes)), false);
$$;
-- +goose StatementEnd

SELECT catch_up_sequences();

CREATE TABLE staged_ranges (
    holds  text NOT NULL,
    pool   text COLLATE "C" NOT NULL,
    starts bigint NOT NULL,
    ends   bigint NOT NULL,
    origin integer NOT NULL,
    weight bigint NOT NULL,
    PRIMARY KEY (holds, pool, starts)
);

-- The jobs that count, each with its import's number.
CREATE VIEW published_jobs AS
SELECT pool, starts, job_id, ends, running, millicu, queue, team, user_name, labels,
       CASE WHEN import < 0 THEN (SELECT number FROM imports WHERE origin = -import) ELSE import END AS import
FROM jobs j
WHERE NOT EXISTS (SELECT 1 FROM staged_ranges s
                  WHERE holds = 'jobs' AND s.pool = j.pool AND s.starts <= j.starts AND j.starts < s.ends);

CREATE TABLE next_blocks (
    pool   text COLLATE "C" NOT NULL,
    hour   timestamptz NOT NULL,
    packed bytea NOT NULL,
    PRIMARY KEY (pool, hour)
);

CREATE TABLE next_replaced_blocks (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    pool        text COLLATE "C" NOT NULL,
    hour        timestamptz NOT NULL,
    replaced_at timestamptz NOT NULL,
    replaced_by integer NOT NULL,
    packed      bytea NOT NULL
);
CREATE INDEX next_replaced_blocks_by_hour ON next_replaced_blocks (pool, hour);

CREATE VIEW staged_hours AS SELECT holds, pool, to_timestamp(starts) AS starts, to_timestamp(ends) AS ends FROM staged_ranges;

-- The rows of each of those tables that count.

CREATE VIEW published_next_blocks AS
SELECT n.pool, hour, packed FROM next_blocks n
JOIN staged_hours s ON holds = 'published changes' AND s.pool = n.pool AND starts <= hour AND hour < ends;

CREATE VIEW published_blocks AS
SELECT pool, hour,
       coalesce((SELECT n.packed FROM published_next_blocks n WHERE n.pool = b.pool AND n.hour = b.hour), packed) AS packed
FROM blocks b
WHERE NOT EXISTS (SELECT 1 FROM staged_hours s WHERE holds = 'blocks' AND s.pool = b.pool AND starts <= hour AND hour < ends)
  AND NOT EXISTS (SELECT 1 FROM published_next_blocks n WHERE n.pool = b.pool AND n.hour = b.hour AND length(n.packed) = 0);

CREATE VIEW published_replaced_blocks AS
SELECT id, pool, hour, replaced_at, replaced_by, packed FROM replaced_blocks
UNION ALL
SELECT (SELECT coalesce(max(id), 0) FROM replaced_blocks) + id, n.pool, hour, replaced_at, replaced_by, packed
FROM next_replaced_blocks n
JOIN staged_hours s ON holds = 'published changes' AND s.pool = n.pool AND starts <= hour AND hour < ends;

CREATE OR REPLACE VIEW report.stored_jobs AS
SELECT pool AS stored_as, job_id, starts, ends, millicu, queue, team, user_name, labels FROM published_jobs;

CREATE VIEW published_scans AS
SELECT account, job_id, ran_at, bytes, status, team, origin, recorded_at FROM scans
WHERE origin NOT IN (SELECT origin FROM staged_ranges WHERE holds = 'scans');

CREATE VIEW published_spare_scans AS
SELECT account, job_id, ran_at, bytes, status, team, origin, recorded_at FROM spare_scans s
WHERE EXISTS (SELECT 1 FROM origins o WHERE o.id = s.origin AND live)
   OR EXISTS (SELECT 1 FROM imports i WHERE i.origin = s.origin AND i.recorded_at = s.recorded_at);

CREATE OR REPLACE VIEW report.scans AS
SELECT s.ran_at, a.name AS account, s.job_id, nullif(s.team, '') AS team, s.status, s.bytes, c.unit_price, c.cost, a.currency
FROM published_scans s JOIN account_names a USING (account) LEFT JOIN scan_costs c USING (account, job_id);

CREATE OR REPLACE VIEW report.costs AS
SELECT c.hour AS incurred_at, c.day, account, a.timezone, c.pool, c.kind, c.cost, c.currency
FROM report.pool_cost_by_hour c JOIN report.accounts a USING (account)
UNION ALL
SELECT s.ran_at, date_trunc('day', s.ran_at, a.timezone), a.name, a.timezone, NULL, 'scan', c.cost, a.currency
FROM published_scans s JOIN account_names a USING (account) JOIN scan_costs c USING (account, job_id)
WHERE c.billed;

CREATE OR REPLACE VIEW report.chargeback AS
SELECT c.hour AS incurred_at, c.day, account, a.timezone, c.pool, c.queue, c.team, c.cost, c.currency
FROM report.queue_cost_by_hour c JOIN report.accounts a USING (account)
UNION ALL
SELECT s.ran_at, date_trunc('day', s.ran_at, a.timezone), a.name, a.timezone, NULL, c.queue, nullif(s.team, ''), c.cost, a.currency
FROM published_scans s JOIN account_names a USING (account) JOIN scan_costs c USING (account, job_id)
WHERE c.billed;

CREATE OR REPLACE VIEW report.billed_scans AS
SELECT s.ran_at, date_trunc('day', s.ran_at, a.timezone) AS day, a.name AS account, c.queue, nullif(s.team, '') AS team,
       s.job_id, c.cost, a.currency
FROM published_scans s JOIN account_names a USING (account) JOIN scan_costs c USING (account, job_id)
WHERE c.billed;
