-- The embedded database's migration describes these tables.

-- +goose Up

CREATE TABLE scans (
    account     text COLLATE "C" NOT NULL,
    job_id      text COLLATE "C" NOT NULL,
    ran_at      timestamptz NOT NULL,
    bytes       bigint NOT NULL,
    status      text NOT NULL,
    team        text NOT NULL,
    origin      integer NOT NULL REFERENCES origins,
    recorded_at timestamptz NOT NULL,
    PRIMARY KEY (account, job_id)
);
CREATE INDEX scans_by_time ON scans (account, ran_at);

CREATE TABLE replaced_scans (
    id          bigint PRIMARY KEY,
    account     text COLLATE "C" NOT NULL,
    job_id      text COLLATE "C" NOT NULL,
    ran_at      timestamptz NOT NULL,
    bytes       bigint NOT NULL,
    status      text NOT NULL,
    team        text NOT NULL,
    origin      integer NOT NULL REFERENCES origins,
    recorded_at timestamptz NOT NULL
);

CREATE TABLE manual_lines (
    id       bigint PRIMARY KEY,
    account  text COLLATE "C" NOT NULL,
    month    text COLLATE "C" NOT NULL,
    amount   text NOT NULL,
    team     text NOT NULL,
    reason   text NOT NULL,
    author   text NOT NULL,
    added_at timestamptz NOT NULL
);
CREATE INDEX manual_lines_by_month ON manual_lines (account, month);

CREATE TABLE invoices (
    number     bigint PRIMARY KEY,
    account    text COLLATE "C" NOT NULL,
    month      text COLLATE "C" NOT NULL,
    starts     timestamptz NOT NULL,
    ends       timestamptz NOT NULL,
    name       text NOT NULL,
    timezone   text NOT NULL,
    currency   text NOT NULL,
    subtotal   text NOT NULL,
    tax        text NOT NULL,
    total      text NOT NULL,
    line_count integer NOT NULL,
    closed_at  timestamptz NOT NULL,
    closed_by  text NOT NULL,
    document   bytea NOT NULL,
    detail     bytea NOT NULL,
    UNIQUE (account, month)
);

CREATE TABLE invoice_lines (
    number      bigint NOT NULL REFERENCES invoices,
    line        integer NOT NULL,
    pool        text NOT NULL,
    kind        text NOT NULL,
    quantity    text NOT NULL,
    unit_price  text NOT NULL,
    amount      text NOT NULL,
    tax_percent text NOT NULL,
    for_month   text COLLATE "C" NOT NULL,
    reason      text NOT NULL,
    PRIMARY KEY (number, line)
);
CREATE INDEX adjustments ON invoice_lines (for_month) WHERE for_month <> '';

-- +goose StatementBegin
CREATE FUNCTION keep_invoices() RETURNS trigger LANGUAGE plpgsql SET search_path = poolmeter AS $$
BEGIN
    IF TG_OP = 'INSERT' AND TG_TABLE_NAME = 'invoices' THEN
        IF NEW.number = (SELECT coalesce(max(number), 0) + 1 FROM invoices) THEN
            RETURN NEW;
        END IF;
    ELSIF TG_OP = 'INSERT' THEN
        IF NEW.line BETWEEN 1 AND (SELECT line_count FROM invoices WHERE number = NEW.number) THEN
            RETURN NEW;
        END IF;
    END IF;
    RAISE EXCEPTION 'a closed invoice cannot be changed, and a new one takes the next number';
END
$$;
-- +goose StatementEnd
CREATE TRIGGER frozen BEFORE INSERT OR UPDATE OR DELETE ON invoices FOR EACH ROW EXECUTE FUNCTION keep_invoices();
CREATE TRIGGER frozen BEFORE INSERT OR UPDATE OR DELETE ON invoice_lines FOR EACH ROW EXECUTE FUNCTION keep_invoices();
CREATE TRIGGER not_truncated BEFORE TRUNCATE ON invoices EXECUTE FUNCTION keep_invoices();
CREATE TRIGGER not_truncated BEFORE TRUNCATE ON invoice_lines EXECUTE FUNCTION keep_invoices();

CREATE TABLE disturbed (
    account text COLLATE "C" NOT NULL,
    month   text COLLATE "C" NOT NULL,
    PRIMARY KEY (account, month)
);

-- For the report schema alone. The price is for a GiB.
CREATE TABLE scan_prices (
    account text COLLATE "C" NOT NULL,
    starts  timestamptz NOT NULL,
    ends    timestamptz NOT NULL,
    price   numeric NOT NULL,
    PRIMARY KEY (account, starts)
);

CREATE TABLE exported (
    number      bigint PRIMARY KEY REFERENCES invoices,
    ticket      text NOT NULL,
    exported_at timestamptz NOT NULL
);

CREATE TABLE holdups (
    account text NOT NULL,
    month   text NOT NULL,
    step    text NOT NULL,
    cause   text NOT NULL
);
