-- The tables are those of the embedded database, whose migration describes them, and a few more for the report schema.

-- +goose Up

-- Facts

CREATE TABLE revisions (
    id          bigint PRIMARY KEY,
    counts_from timestamptz NOT NULL,
    applied_at  timestamptz NOT NULL,
    author      text NOT NULL,
    via         text NOT NULL,
    yaml        text NOT NULL
);

CREATE TABLE stops (
    pool        text COLLATE "C" NOT NULL,
    stopped_at  timestamptz NOT NULL,
    recorded_at timestamptz NOT NULL,
    author      text NOT NULL,
    PRIMARY KEY (pool, stopped_at)
);

CREATE TABLE origins (
    id   integer PRIMARY KEY,
    live boolean NOT NULL,
    name text NOT NULL
);
CREATE INDEX origins_by_name ON origins USING hash (name);
CREATE INDEX live_origins ON origins (id) WHERE live;

CREATE TABLE blocks (
    pool   text COLLATE "C" NOT NULL,
    hour   timestamptz NOT NULL,
    packed bytea NOT NULL,
    PRIMARY KEY (pool, hour)
);

-- The free space lets a row be rewritten in its page.
CREATE TABLE heads (
    pool   text COLLATE "C" NOT NULL,
    starts timestamptz NOT NULL,
    packed bytea NOT NULL,
    PRIMARY KEY (pool, starts)
) WITH (fillfactor = 25);

CREATE TABLE replaced_blocks (
    id          bigint PRIMARY KEY,
    pool        text COLLATE "C" NOT NULL,
    hour        timestamptz NOT NULL,
    replaced_at timestamptz NOT NULL,
    replaced_by integer NOT NULL REFERENCES origins,
    packed      bytea NOT NULL
);
CREATE INDEX replaced_blocks_by_hour ON replaced_blocks (pool, hour);

-- Derived from the facts

CREATE TABLE stale (
    pool  text COLLATE "C" PRIMARY KEY,
    spans bytea NOT NULL
) WITH (fillfactor = 50);

CREATE TABLE tallies (
    pool                     text COLLATE "C" NOT NULL,
    starts                   timestamptz NOT NULL,
    ends                     timestamptz NOT NULL,
    rated_until              timestamptz NOT NULL,
    account                  text COLLATE "C" NOT NULL,
    day                      timestamptz NOT NULL,
    month_seconds            bigint NOT NULL,
    minutes                  bigint NOT NULL,
    missing_minutes          bigint NOT NULL,
    assumed_minutes          bigint NOT NULL,
    unbilled_millicu_seconds bigint NOT NULL,
    kinds                    bigint[] NOT NULL,
    prices                   bigint[] NOT NULL,
    billed_millicu_seconds   bigint[] NOT NULL,
    queues                   text[] NOT NULL,
    teams                    text[] NOT NULL,
    used_millicu_seconds     bigint[] NOT NULL,
    cost_high                bigint[] NOT NULL,
    cost_low                 bigint[] NOT NULL,
    PRIMARY KEY (pool, starts)
);

CREATE TABLE day_sums (
    pool    text COLLATE "C" NOT NULL,
    starts  timestamptz NOT NULL,
    ends    timestamptz NOT NULL,
    names   text NOT NULL,
    numbers bytea NOT NULL,
    PRIMARY KEY (pool, starts)
);

-- Derived for the report schema alone

CREATE TABLE pool_names (
    pool text COLLATE "C" PRIMARY KEY,
    name text NOT NULL
);

CREATE TABLE account_names (
    account  text COLLATE "C" PRIMARY KEY,
    name     text NOT NULL,
    currency text NOT NULL,
    timezone text NOT NULL,
    budget   numeric
);

-- What stood in the minutes of one rated hour, in thousandths of a CU; -1 is missing.
-- An array of the pool's with a single element holds for every minute.
-- queue_used has all minutes of each queue in turn, each in width bytes, lowest first: 0 if missing, else 1 + its number of units.
CREATE TABLE minutes (
    pool       text COLLATE "C" NOT NULL,
    starts     timestamptz NOT NULL,
    account    text COLLATE "C" NOT NULL,
    count      bigint NOT NULL,
    subscribed bigint[] NOT NULL,
    minimum    bigint[] NOT NULL,
    maximum    bigint[] NOT NULL,
    planned    bigint[] NOT NULL,
    actual     bigint[] NOT NULL,
    assumed    boolean[] NOT NULL,
    used       bigint[] NOT NULL,
    queues     text[] NOT NULL,
    unit       bigint NOT NULL,
    width      bigint NOT NULL,
    queue_used bytea NOT NULL,
    PRIMARY KEY (pool, starts)
);

CREATE TABLE runs (
    pool          text COLLATE "C" NOT NULL,
    plan_start    timestamptz NOT NULL,
    schedule      text NOT NULL,
    plan          text NOT NULL,
    elastic_cu    integer NOT NULL,
    plan_end      timestamptz NOT NULL,
    actual_start  timestamptz,
    actual_end    timestamptz,
    start_assumed boolean NOT NULL,
    status        text NOT NULL,
    reason        text NOT NULL,
    PRIMARY KEY (pool, plan_start, schedule)
);

-- The daemon's state

CREATE TABLE feeds (
    source            text COLLATE "C" NOT NULL,
    kind              integer NOT NULL,
    name              text NOT NULL,
    position          integer,
    due_after_seconds bigint NOT NULL,
    fetch_from        timestamptz,
    last_success      timestamptz,
    error             text NOT NULL DEFAULT '',
    warning           text NOT NULL DEFAULT '',
    dropped           bigint NOT NULL DEFAULT 0,
    doubled           bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (source, kind)
);

CREATE TABLE lease (
    term      bigint NOT NULL,
    beat      bigint NOT NULL,
    holder    text NOT NULL,
    last_pass timestamptz
);
INSERT INTO lease VALUES (0, 0, '', NULL);

CREATE TABLE tokens (
    sha256     bytea PRIMARY KEY,
    name_key   text COLLATE "C" NOT NULL,
    name       text NOT NULL,
    role       text NOT NULL,
    author     text NOT NULL,
    created_at timestamptz NOT NULL,
    revoked_at timestamptz
);
CREATE UNIQUE INDEX tokens_by_name ON tokens (name_key) WHERE revoked_at IS NULL;

-- +goose StatementBegin
DO $$
DECLARE
    extension_schema name;
BEGIN
    BEGIN
        ALTER TABLE blocks ALTER packed SET COMPRESSION lz4;
        ALTER TABLE day_sums ALTER names SET COMPRESSION lz4, ALTER numbers SET COMPRESSION lz4;
        ALTER TABLE minutes ALTER queues SET COMPRESSION lz4, ALTER queue_used SET COMPRESSION lz4;
        ALTER TABLE tallies ALTER queues SET COMPRESSION lz4, ALTER teams SET COMPRESSION lz4,
            ALTER used_millicu_seconds SET COMPRESSION lz4, ALTER cost_high SET COMPRESSION lz4, ALTER cost_low SET COMPRESSION lz4;
    EXCEPTION WHEN feature_not_supported THEN
        NULL; -- A server built without lz4 compresses more slowly.
    END;

    -- This setting exists only where the library is preloaded. Elsewhere CREATE EXTENSION would end the session.
    IF current_setting('timescaledb.disable_load', true) = 'off' THEN
        BEGIN
            CREATE EXTENSION IF NOT EXISTS timescaledb SCHEMA public;
        EXCEPTION WHEN insufficient_privilege THEN
            NULL;
        END;
    END IF;
    SELECT nspname INTO extension_schema FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace WHERE extname = 'timescaledb';
    IF FOUND THEN
        EXECUTE format($sql$
            SELECT %I.create_hypertable(name::regclass, time_column::name, chunk_time_interval => interval '7 days', create_default_indexes => false)
            FROM (VALUES ('blocks', 'hour'), ('tallies', 'starts'), ('minutes', 'starts')) AS t (name, time_column)
        $sql$, extension_schema);
    END IF;
END
$$;
-- +goose StatementEnd
