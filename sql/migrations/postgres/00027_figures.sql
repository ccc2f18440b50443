-- The report schema shows what the leader's last review found. The embedded database's migration describes the table.

-- +goose Up

CREATE TABLE review_documents (
    name     text COLLATE "C" PRIMARY KEY,
    document text NOT NULL
);

ALTER TABLE conditions ADD COLUMN severity text NOT NULL DEFAULT '';

CREATE VIEW review_figures AS
SELECT to_timestamp((figures ->> 'reviewed_at')::bigint) AS reviewed_at, figures
FROM (SELECT document::jsonb AS figures FROM review_documents WHERE name = 'figures' OFFSET 0) AS stored;

CREATE VIEW report.forecasts AS
SELECT f.*, reviewed_at
FROM review_figures, jsonb_to_recordset(figures -> 'accounts')
     AS f (account text, month text, so_far numeric, forecast numeric, budget numeric, currency text);

CREATE VIEW report.team_budgets AS
SELECT t.*, reviewed_at
FROM review_figures, jsonb_to_recordset(figures -> 'teams')
     AS t (team text, month text, so_far numeric, forecast numeric, budget numeric, currency text);

CREATE VIEW report.packages AS
SELECT p.account, p.package, to_timestamp(p.cycle_start) AS cycle_start, to_timestamp(p.cycle_end) AS cycle_end,
       p.size_cu_hours, p.left_cu_hours, p.lapsing_cu_hours, p.runs_out_on, reviewed_at
FROM review_figures, jsonb_to_recordset(figures -> 'packages')
     AS p (account text, package text, cycle_start bigint, cycle_end bigint,
           size_cu_hours numeric, left_cu_hours numeric, lapsing_cu_hours numeric, runs_out_on date);

CREATE VIEW report.conditions AS
SELECT kind COLLATE "default" AS kind, severity, nullif(account_name, '') AS account, nullif(pool_name, '') AS pool,
       nullif(detail, '') COLLATE "default" AS detail, since, message
FROM conditions WHERE started;

-- Closed invoices go by their account's current name, as all other views do, so that a rename hides none from a join.

CREATE OR REPLACE VIEW report.invoices AS
SELECT number, coalesce(a.name, i.name) AS account, month, starts AS period_start, ends AS period_end, i.currency,
       subtotal::numeric, tax::numeric, total::numeric, closed_at, closed_by
FROM invoices i LEFT JOIN account_names a USING (account);

CREATE OR REPLACE VIEW report.invoice_lines AS
SELECT number, coalesce(a.name, i.name) AS account, i.month, l.line, nullif(l.pool, '') AS pool, l.kind,
       nullif(l.quantity, '')::numeric AS quantity, nullif(l.unit_price, '')::numeric AS unit_price, l.amount::numeric,
       l.tax_percent::numeric, nullif(l.for_month, '') AS for_month, nullif(l.reason, '') AS reason, i.currency
FROM invoice_lines l JOIN invoices i USING (number) LEFT JOIN account_names a ON a.account = i.account;
