-- name: InvoiceSummaries
SELECT number, account, month, name, timezone, currency, total FROM invoices ORDER BY number;

-- name: InvoiceSummariesOf
SELECT number, account, month, name, timezone, currency, total FROM invoices WHERE account = $1 ORDER BY number;

-- name: Unexported
SELECT number, account, month, name, timezone, currency, total FROM invoices
WHERE number NOT IN (SELECT number FROM exported) ORDER BY number;

-- name: LastInvoice
SELECT coalesce(max(number), 0), max(ends) FROM invoices;

-- name: Invoice
SELECT timezone, document FROM invoices WHERE number = $1;

-- name: InvoiceDetail
SELECT detail FROM invoices WHERE number = $1;

-- name: Adjusters
SELECT DISTINCT number FROM invoice_lines JOIN invoices USING (number)
WHERE account = $1 AND for_month = $2 AND for_month <> '' ORDER BY number;

-- name: AddInvoice
INSERT INTO invoices (number, account, month, starts, ends, name, timezone, currency, subtotal, tax, total, line_count,
    closed_at, closed_by, document, detail)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16);

-- name: MarkForAdjustment
INSERT INTO disturbed (account, month) SELECT account, month FROM invoices WHERE account = $1 AND ends > $2 AND starts < $3
ON CONFLICT DO NOTHING;

-- name: MarkedForAdjustment
SELECT month FROM disturbed WHERE account = $1 ORDER BY month;

-- name: ClearAdjustmentMark
DELETE FROM disturbed WHERE account = $1 AND month = $2;

-- name: ManualLines
SELECT amount, team, reason, author, added_at FROM manual_lines WHERE account = $1 AND month = $2 ORDER BY id;

-- name: FirstManualMonth
SELECT month FROM manual_lines WHERE account = $1 ORDER BY month LIMIT 1;

-- name: TeamsOfScansAndManualLines
SELECT team FROM published_scans WHERE account = $1 UNION SELECT team FROM manual_lines WHERE account = $1;

-- name: AddManualLine
INSERT INTO manual_lines (id, account, month, amount, team, reason, author, added_at)
VALUES ((SELECT coalesce(max(id), 0) + 1 FROM manual_lines), $1, $2, $3, $4, $5, $6, $7);

-- name: NoteExported
INSERT INTO exported (number, ticket, exported_at) VALUES ($1, $2, $3);

-- name: ExportTicket
SELECT ticket FROM exported WHERE number = $1;

-- name: Holdups
SELECT account, month, step, cause FROM holdups ORDER BY month, account, step;

-- name: DeleteHoldup
DELETE FROM holdups WHERE account = $1 AND month = $2 AND step = $3;

-- name: ClearHoldups
DELETE FROM holdups;

-- name: AddHoldup
INSERT INTO holdups (account, month, step, cause) VALUES ($1, $2, $3, $4);

-- name: AddCause
INSERT INTO adjustment_causes AS c (account, month, pool, facts, origin, starts, ends, value_count)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (account, month, pool, facts, origin) DO UPDATE
SET starts = CASE WHEN excluded.starts < c.starts THEN excluded.starts ELSE c.starts END,
    ends = CASE WHEN excluded.ends > c.ends THEN excluded.ends ELSE c.ends END,
    value_count = c.value_count + excluded.value_count;

-- name: Causes
SELECT pool, facts, origin, starts, ends, value_count FROM adjustment_causes WHERE account = $1 AND month = $2 ORDER BY id;

-- name: ClearCauses
DELETE FROM adjustment_causes WHERE account = $1 AND month = $2;
