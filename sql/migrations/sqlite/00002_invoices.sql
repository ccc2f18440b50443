-- Months are written like 2026-03, and amounts as decimal text.

-- +goose Up

-- Facts

CREATE TABLE scans (
    account     TEXT NOT NULL,
    job_id      TEXT NOT NULL,
    ran_at      INTEGER NOT NULL,
    bytes       INTEGER NOT NULL,
    status      TEXT NOT NULL,
    team        TEXT NOT NULL,
    origin      INTEGER NOT NULL REFERENCES origins,
    recorded_at INTEGER NOT NULL,
    PRIMARY KEY (account, job_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX scans_by_time ON scans (account, ran_at);

-- The scans that corrections replaced.
CREATE TABLE replaced_scans (
    id          INTEGER PRIMARY KEY,
    account     TEXT NOT NULL,
    job_id      TEXT NOT NULL,
    ran_at      INTEGER NOT NULL,
    bytes       INTEGER NOT NULL,
    status      TEXT NOT NULL,
    team        TEXT NOT NULL,
    origin      INTEGER NOT NULL REFERENCES origins,
    recorded_at INTEGER NOT NULL
) STRICT;

CREATE TABLE manual_lines (
    id       INTEGER PRIMARY KEY,
    account  TEXT NOT NULL,
    month    TEXT NOT NULL,
    amount   TEXT NOT NULL,
    team     TEXT NOT NULL,
    reason   TEXT NOT NULL,
    author   TEXT NOT NULL,
    added_at INTEGER NOT NULL
) STRICT;
CREATE INDEX manual_lines_by_month ON manual_lines (account, month);

-- Frozen

-- document and detail are gzipped JSON of rating.Invoice and rating.Detail. The other columns repeat parts of them.
CREATE TABLE invoices (
    number     INTEGER PRIMARY KEY,
    account    TEXT NOT NULL,
    month      TEXT NOT NULL,
    starts     INTEGER NOT NULL,
    ends       INTEGER NOT NULL,
    name       TEXT NOT NULL,
    timezone   TEXT NOT NULL,
    currency   TEXT NOT NULL,
    subtotal   TEXT NOT NULL,
    tax        TEXT NOT NULL,
    total      TEXT NOT NULL,
    line_count INTEGER NOT NULL,
    closed_at  INTEGER NOT NULL,
    closed_by  TEXT NOT NULL,
    document   BLOB NOT NULL,
    detail     BLOB NOT NULL,
    UNIQUE (account, month)
) STRICT;

-- What does not apply to a line is empty.
CREATE TABLE invoice_lines (
    number      INTEGER NOT NULL REFERENCES invoices,
    line        INTEGER NOT NULL,
    pool        TEXT NOT NULL,
    kind        TEXT NOT NULL,
    quantity    TEXT NOT NULL,
    unit_price  TEXT NOT NULL,
    amount      TEXT NOT NULL,
    tax_percent TEXT NOT NULL,
    for_month   TEXT NOT NULL,
    reason      TEXT NOT NULL,
    PRIMARY KEY (number, line)
) STRICT;
CREATE INDEX adjustments ON invoice_lines (for_month) WHERE for_month <> '';

-- The checks on inserts also stop INSERT OR REPLACE, which deletes without firing a trigger.
-- +goose StatementBegin
CREATE TRIGGER invoices_in_sequence BEFORE INSERT ON invoices
WHEN NEW.number IS NOT (SELECT coalesce(max(number), 0) + 1 FROM invoices)
  OR EXISTS (SELECT 1 FROM invoices WHERE account = NEW.account AND month = NEW.month)
BEGIN SELECT RAISE(ABORT, 'a closed invoice cannot be changed, and a new one takes the next number'); END;

CREATE TRIGGER invoice_lines_in_sequence BEFORE INSERT ON invoice_lines
WHEN NEW.line <> (SELECT coalesce(max(line), 0) + 1 FROM invoice_lines WHERE number = NEW.number)
  OR NEW.line > coalesce((SELECT line_count FROM invoices WHERE number = NEW.number), 0)
BEGIN SELECT RAISE(ABORT, 'a closed invoice cannot be changed'); END;

CREATE TRIGGER invoices_not_updated BEFORE UPDATE ON invoices BEGIN SELECT RAISE(ABORT, 'a closed invoice cannot be changed'); END;
CREATE TRIGGER invoices_not_deleted BEFORE DELETE ON invoices BEGIN SELECT RAISE(ABORT, 'a closed invoice cannot be changed'); END;
CREATE TRIGGER invoice_lines_not_updated BEFORE UPDATE ON invoice_lines BEGIN SELECT RAISE(ABORT, 'a closed invoice cannot be changed'); END;
CREATE TRIGGER invoice_lines_not_deleted BEFORE DELETE ON invoice_lines BEGIN SELECT RAISE(ABORT, 'a closed invoice cannot be changed'); END;
-- +goose StatementEnd

-- Derived from the facts

-- The closed months that facts have reached since they were last billed.
CREATE TABLE disturbed (
    account TEXT NOT NULL,
    month   TEXT NOT NULL,
    PRIMARY KEY (account, month)
) STRICT, WITHOUT ROWID;

-- The daemon's state

CREATE TABLE exported (
    number      INTEGER PRIMARY KEY REFERENCES invoices,
    ticket      TEXT NOT NULL, -- names the staged folder that counts
    exported_at INTEGER NOT NULL
) STRICT;

-- Why a month that is due has not been closed or exported.
CREATE TABLE holdups (
    account TEXT NOT NULL, -- its name
    month   TEXT NOT NULL,
    step    TEXT NOT NULL,
    cause   TEXT NOT NULL
) STRICT;
