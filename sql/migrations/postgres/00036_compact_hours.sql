-- What is derived takes less room than the facts: rated hours have text in place of arrays, and the minutes of the
-- report schema borrow their bytes from the facts.

-- +goose Up

-- The cost views hold on to the old table until they are replaced.
CREATE TABLE compact_hours (
    starts                   timestamptz NOT NULL,
    unbilled_millicu_seconds bigint NOT NULL,
    month_seconds            integer NOT NULL,
    checksum                 integer NOT NULL,
    seconds_into_day         integer NOT NULL,
    seconds                  smallint NOT NULL,
    rated_seconds            smallint NOT NULL,
    minutes                  smallint NOT NULL,
    missing_minutes          smallint NOT NULL,
    assumed_minutes          smallint NOT NULL,
    above_range_minutes      smallint NOT NULL,
    pool                     text COLLATE "C" NOT NULL,
    account                  text COLLATE "C" NOT NULL,
    -- The embedded database's migration describes these two.
    charges                  text NOT NULL,
    shares                   text NOT NULL,
    CONSTRAINT rated_hours_pkey PRIMARY KEY (pool, starts)
);

-- The running hours of the pools that share a lock, as the leader last rated them.
CREATE TABLE running_hours (
    subject bigint PRIMARY KEY,
    -- The embedded database's migration describes these two.
    pools   text NOT NULL,
    hours   text NOT NULL,
    -- Records as in hours, each for a row of the table minutes. They have two parts: a line, and the queues. The line has
    -- pool, account, starts and count, and then capacity, used and queue_used in Base64.
    minutes text NOT NULL
);

CREATE VIEW all_hours AS
SELECT pool, account, starts, starts - seconds_into_day * interval '1 second' AS day,
       minutes, missing_minutes, assumed_minutes, unbilled_millicu_seconds, charges, shares
FROM compact_hours
UNION ALL
SELECT f[1] COLLATE "C", f[2] COLLATE "C", to_timestamp(f[3]::bigint), to_timestamp(f[3]::bigint - f[6]::bigint),
       f[8]::smallint, f[9]::smallint, f[10]::smallint, f[12]::bigint,
       split_part(record, E'\x1f', 2), split_part(record, E'\x1f', 3)
FROM running_hours, unnest(string_to_array(hours, E'\x1e')) AS record,
     string_to_array(split_part(record, E'\x1f', 1), E'\t') AS f;

-- +goose StatementBegin
CREATE FUNCTION charges_in(charges text) RETURNS TABLE (kind integer, price numeric, billed bigint, cost numeric)
LANGUAGE sql IMMUTABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT split_part(line, E'\t', 1)::integer, (split_part(line, E'\t', 2) || 'e-10')::numeric,
           split_part(line, E'\t', 3)::bigint, (split_part(line, E'\t', 4) || 'e-10')::numeric
    FROM unnest(string_to_array(charges, E'\n')) AS line;
END;

CREATE FUNCTION shares_in(shares text) RETURNS TABLE (queue text, team text, used bigint, cost numeric)
LANGUAGE sql IMMUTABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT split_part(line, E'\t', 1), nullif(split_part(line, E'\t', 2), ''),
           split_part(line, E'\t', 3)::bigint, (split_part(line, E'\t', 4) || 'e-10')::numeric
    FROM unnest(string_to_array(shares, E'\n')) AS line;
END;
-- +goose StatementEnd

-- Each view reads a rated hour once, and adds up its charges only if its pool has rates.

CREATE OR REPLACE VIEW report.pool_cost_by_hour AS
SELECT t.starts AS hour, t.day, a.name AS account, p.name AS pool, c.kind, c.cu_hours, c.unit_price, c.cost, a.currency
FROM all_hours t JOIN pool_names p USING (pool) JOIN account_names a USING (account)
     LEFT JOIN pool_rates r ON r.pool = t.pool AND r.account = t.account AND t.starts >= r.starts AND t.starts < r.ends,
     LATERAL (
         SELECT (ARRAY['subscription', 'on-demand', 'elastic', 'scale-in', NULL, NULL, NULL, 'usage'])[kind + 1] AS kind,
                trim_scale(round(billed / 3600000.0, 10)) AS cu_hours,
                trim_scale(price) AS unit_price,
                trim_scale(cost) AS cost
         FROM charges_in(t.charges)
         WHERE kind = 0 OR r.replaces_hourly IS NOT TRUE
         UNION ALL
         SELECT rate.kind,
                CASE WHEN rate.unit_price IS NOT NULL THEN trim_scale(round(hourly * cu_hours_per_hourly, 10)) END,
                rate.unit_price,
                trim_scale(round(hourly * per_hourly + subscription * per_subscription, 10))
         FROM (SELECT coalesce(sum(cost) FILTER (WHERE kind <> 0), 0) AS hourly,
                      coalesce(sum(cost) FILTER (WHERE kind = 0), 0) AS subscription
               FROM charges_in(t.charges)) AS listed,
              unnest(r.kinds, r.unit_prices, r.per_hourly, r.per_subscription, r.cu_hours_per_hourly)
                  AS rate (kind, unit_price, per_hourly, per_subscription, cu_hours_per_hourly)
         WHERE r.pool IS NOT NULL AND (hourly > 0 OR subscription * per_subscription <> 0)
     ) AS c
UNION ALL
SELECT hour, day, account, pool, kind, NULL, NULL, trim_scale(round(cost, 10)), currency FROM even_costs_by_hour;

-- Within an hour all queues have the same mix of charges, so one factor serves them all.
CREATE OR REPLACE VIEW report.queue_cost_by_hour AS
SELECT t.starts AS hour, t.day, a.name AS account, p.name AS pool, s.queue, s.team,
       trim_scale(round(s.used / 3600000.0, 10)) AS used_cu_hours,
       trim_scale(CASE WHEN mix.factor IS NULL THEN s.cost ELSE round(s.cost * mix.factor, 10) END) AS cost,
       a.currency
FROM all_hours t JOIN pool_names p USING (pool) JOIN account_names a USING (account)
     LEFT JOIN pool_rates r ON r.pool = t.pool AND r.account = t.account AND t.starts >= r.starts AND t.starts < r.ends,
     LATERAL (
         SELECT sum(cost * CASE kind WHEN 0 THEN r.subscription_factor ELSE r.hourly_factor END)
                / nullif(sum(cost), 0) AS factor
         FROM charges_in(t.charges)
         WHERE r.pool IS NOT NULL
     ) AS mix,
     shares_in(t.shares) AS s
UNION ALL
SELECT e.hour, e.day, e.account, e.pool, s.queue, nullif(s.team, ''), 0, trim_scale(round(e.cost * s.fraction, 10)), e.currency
FROM even_costs_by_hour e, unnest(e.queues, e.teams, e.fractions) AS s (queue, team, fraction);

CREATE OR REPLACE VIEW report.coverage_by_hour AS
SELECT t.starts AS hour, t.day, a.name AS account, p.name AS pool,
       t.minutes::integer, t.missing_minutes::integer, t.assumed_minutes::integer,
       trim_scale(round(t.unbilled_millicu_seconds / 3600000.0, 10)) AS unbilled_cu_hours
FROM all_hours t JOIN pool_names p USING (pool) JOIN account_names a USING (account);

DROP TABLE rated_hours;
ALTER TABLE compact_hours RENAME TO rated_hours;
CREATE INDEX rated_hours_with_reading ON rated_hours (pool, starts) WHERE assumed_minutes < minutes;

CREATE TABLE month_sums (LIKE day_sums INCLUDING ALL);

-- Minutes

DROP VIEW report.packed_minutes;
DROP TABLE minutes;

-- What stood in some rated minutes of one hour of UTC, in thousandths of a CU; -1 is missing.
-- The bytea columns are lists of numbers, which numbers_in reads.
CREATE TABLE minutes (
    starts     timestamptz NOT NULL,
    count      smallint NOT NULL,
    pool       text COLLATE "C" NOT NULL,
    account    text COLLATE "C" NOT NULL,
    -- Eight numbers for each stretch of equal capacity: its first and its last minute, counted from 0, 1 if the actual
    -- size is assumed, and the subscribed, least, most, planned and actual size.
    capacity   bytea NOT NULL,
    used       bytea NOT NULL,
    -- A line for each queue. queue_used has all minutes of each in turn, but for the pieces that are borrowed.
    queues     text NOT NULL,
    queue_used bytea NOT NULL,
    -- Three offsets for each piece: where it belongs in queue_used, and where it starts and ends in the hour's block.
    borrowed   bytea NOT NULL,
    PRIMARY KEY (pool, starts)
);

CREATE VIEW all_minutes AS
SELECT pool, account, starts, count, capacity, used, queue_used, queues, borrowed FROM minutes
UNION ALL
SELECT f[1] COLLATE "C", f[2] COLLATE "C", to_timestamp(f[3]::bigint), f[4]::smallint,
       decode(f[5], 'base64'), decode(f[6], 'base64'), decode(f[7], 'base64'),
       split_part(record, E'\x1f', 2), ''::bytea
FROM running_hours, unnest(string_to_array(minutes, E'\x1e')) AS record,
     string_to_array(split_part(record, E'\x1f', 1), E'\t') AS f;

-- Each number is written as a block writes a steady series: as a signed varint of twice its change from the one before.
-- +goose StatementBegin
CREATE FUNCTION numbers_in(packed bytea) RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$
DECLARE
    -- Joining nothing to it unpacks the stored value once, instead of once for each byte.
    bytes   bytea := packed || ''::bytea;
    size    integer := length(bytes);
    at      integer := 0;
    numbers bigint[] := '{}';
    number  bigint := 0;
    varint  bigint;
    width   integer;
BEGIN
    WHILE at < size LOOP
        varint := get_byte(bytes, at);
        width := 1;
        WHILE varint >> (7 * width) = 1 LOOP
            varint := varint + ((get_byte(bytes, at + width) - 1)::bigint << (7 * width));
            width := width + 1;
        END LOOP;
        at := at + width;
        number := number + ((varint >> 2) # -(varint & 1));
        numbers := numbers || number;
    END LOOP;
    RETURN numbers;
END
$$;

CREATE FUNCTION with_pieces(own bytea, offsets bigint[], block bytea) RETURNS bytea
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    own_bytes   bytea := own || ''::bytea;
    block_bytes bytea := block || ''::bytea;
    places      integer[] := offsets;
    parts       bytea[] := '{}';
    taken       integer := 0;
BEGIN
    FOR i IN 1 .. cardinality(places) BY 3 LOOP
        parts := parts || substr(own_bytes, taken + 1, places[i] - taken);
        parts := parts || substr(block_bytes, places[i + 1] + 1, places[i + 2] - places[i + 1]);
        taken := places[i];
    END LOOP;
    RETURN (SELECT string_agg(part, ''::bytea) FROM unnest(parts || substr(own_bytes, taken + 1)) AS part);
END
$$;

-- Before a block changes, the minutes get a copy of what they have borrowed. So they stay as they were rated.
CREATE FUNCTION copy_borrowed_pieces() RETURNS trigger LANGUAGE plpgsql SET search_path = poolmeter AS $$
BEGIN
    UPDATE minutes SET queue_used = with_pieces(queue_used, numbers_in(borrowed), OLD.packed), borrowed = ''
    WHERE pool = OLD.pool AND starts >= OLD.hour AND starts < OLD.hour + interval '1 hour' AND borrowed <> '';
    RETURN NULL;
END
$$;
-- +goose StatementEnd

CREATE TRIGGER copy_borrowed_pieces AFTER UPDATE OR DELETE ON blocks FOR EACH ROW EXECUTE FUNCTION copy_borrowed_pieces();

-- A reader's functions see no table, so they read these two views.

CREATE VIEW report.packed_minutes AS
SELECT m.starts, a.name AS account, p.name AS pool, m.pool AS stored_as, m.count::integer,
       m.capacity, m.used, m.queues, m.queue_used, m.borrowed
FROM all_minutes m JOIN pool_names p USING (pool) JOIN account_names a USING (account);

CREATE VIEW report.packed_blocks AS SELECT pool AS stored_as, hour, packed FROM blocks;

-- +goose StatementBegin
CREATE OR REPLACE FUNCTION report.pool_by_minute(from_time timestamptz, to_time timestamptz)
RETURNS TABLE (minute timestamptz, account text, pool text, subscribed_cu numeric, min_cu numeric, max_cu numeric,
               planned_cu numeric, actual_cu numeric, actual_assumed boolean, used_cu numeric)
LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT t.minute, m.account, m.pool, nullif(c[4], -1) * 0.001, nullif(c[5], -1) * 0.001, nullif(c[6], -1) * 0.001,
           nullif(c[7], -1) * 0.001, nullif(c[8], -1) * 0.001, c[3] = 1, nullif(whole.used[i + 1], -1) * 0.001
    FROM report.packed_minutes m,
         -- OFFSET 0 has a value worked out once, and only if the caller needs it.
         LATERAL (SELECT numbers_in(m.used), numbers_in(m.capacity) OFFSET 0) AS whole (used, capacity),
         LATERAL (SELECT generate_series(1, cardinality(whole.capacity), 8)) AS place (at),
         LATERAL (SELECT whole.capacity[at : at + 7] OFFSET 0) AS stretch (c),
         LATERAL (SELECT generate_series(c[1]::integer, c[2]::integer)) AS counted (i),
         LATERAL (SELECT m.starts + i * interval '1 minute') AS t (minute)
    WHERE m.starts > from_time - interval '1 hour' AND m.starts < to_time AND t.minute >= from_time AND t.minute < to_time;
END;

CREATE OR REPLACE FUNCTION report.queue_by_minute(from_time timestamptz, to_time timestamptz)
RETURNS TABLE (minute timestamptz, account text, pool text, queue text, used_cu numeric)
LANGUAGE sql STABLE PARALLEL SAFE BEGIN ATOMIC
    SELECT t.minute, m.account, m.pool, q.queue, u.millicu * 0.001
    FROM report.packed_minutes m
         LEFT JOIN report.packed_blocks b
             ON b.stored_as = m.stored_as AND b.hour = date_bin('1 hour', m.starts, '2000-01-01Z')
            AND b.hour > from_time - interval '2 hours' AND b.hour < to_time,
         numbers_in(with_pieces(m.queue_used, numbers_in(m.borrowed), b.packed)) AS whole (used),
         unnest(string_to_array(m.queues, E'\n')) WITH ORDINALITY AS q (queue, n),
         generate_series(0, m.count - 1) AS i,
         LATERAL (SELECT whole.used[(q.n::integer - 1) * m.count + i + 1]) AS u (millicu),
         LATERAL (SELECT m.starts + i * interval '1 minute') AS t (minute)
    WHERE m.starts > from_time - interval '1 hour' AND m.starts < to_time AND t.minute >= from_time AND t.minute < to_time
      AND u.millicu >= 0;
END;
-- +goose StatementEnd

DROP FUNCTION report.cu_at;

-- +goose StatementBegin
DO $$
DECLARE
    extension_schema name;
    set_interval     text;
    -- Weekly chunks begin on the weekday of 1970-01-01.
    this_week        timestamptz := date_bin('7 days', now(), 'epoch');
    first_block      timestamptz := (SELECT date_bin('7 days', min(hour), 'epoch') FROM blocks);
    past             timestamptz := 'epoch'::timestamptz + interval '1 hour';
BEGIN
    BEGIN
        ALTER TABLE minutes ALTER queues SET COMPRESSION lz4, ALTER queue_used SET COMPRESSION lz4;
        ALTER TABLE rated_hours ALTER shares SET COMPRESSION lz4;
        ALTER TABLE running_hours ALTER pools SET COMPRESSION lz4, ALTER hours SET COMPRESSION lz4,
                                  ALTER minutes SET COMPRESSION lz4;
    EXCEPTION WHEN feature_not_supported THEN
        NULL; -- A server built without lz4 compresses more slowly.
    END;

    SELECT nspname INTO extension_schema FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace
    WHERE extname = 'timescaledb';
    -- The extension may have come after the ledger, whose tables are then plain ones.
    IF NOT FOUND THEN
        RETURN;
    ELSIF NOT EXISTS (SELECT FROM timescaledb_information.hypertables
                      WHERE (hypertable_schema, hypertable_name) = ('poolmeter', 'blocks')) THEN
        RETURN;
    END IF;
    EXECUTE format($sql$
        SELECT %I.create_hypertable(name::regclass, 'starts', create_default_indexes => false)
        FROM unnest(ARRAY['rated_hours', 'minutes']) AS name
    $sql$, extension_schema);

    -- All the past gets one chunk, so that a few old facts cannot make thousands. A chunk is made for its first row,
    -- as long as the interval of the moment, and stays when that row has gone. The interval is in microseconds.
    set_interval := format('SELECT %I.set_chunk_time_interval(name::regclass, (extract(epoch FROM $2) * 1e6)::bigint)
                            FROM unnest($1) AS name', extension_schema);
    EXECUTE set_interval USING ARRAY['blocks'], least(first_block, this_week);
    EXECUTE set_interval USING ARRAY['rated_hours', 'minutes'], this_week;
    INSERT INTO blocks (pool, hour, packed) VALUES ('', past, '');
    INSERT INTO rated_hours VALUES (past, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '', '', '', '');
    INSERT INTO minutes VALUES (past, 0, '', '', '', '', '', '', '');
    DELETE FROM blocks WHERE pool = '' AND hour = past;
    DELETE FROM rated_hours;
    DELETE FROM minutes;
    EXECUTE set_interval USING ARRAY['blocks', 'rated_hours', 'minutes'], interval '7 days';
END
$$;
-- +goose StatementEnd

-- The stale time of the pools that share a lock. internal/store/stale.go has the format.
DROP TABLE stale;
CREATE TABLE stale_times (
    subject bigint PRIMARY KEY,
    pools   bytea NOT NULL
) WITH (fillfactor = 50);

-- All time is stale while that table is empty, and no pass has rated it.
TRUNCATE day_sums;
UPDATE lease SET last_pass = NULL;
