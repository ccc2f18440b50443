-- Rated hours keep their charges and shares as text, which takes far less room on PostgreSQL than nine arrays.

-- +goose Up

DROP TABLE rated_hours;

-- A row for each hour on the account's clock.
CREATE TABLE rated_hours (
    starts                   INTEGER NOT NULL,
    seconds                  INTEGER NOT NULL,
    rated_seconds            INTEGER NOT NULL, -- fewer than the hour has, while it runs
    seconds_into_day         INTEGER NOT NULL, -- at its start
    unbilled_millicu_seconds INTEGER NOT NULL,
    month_seconds            INTEGER NOT NULL,
    checksum                 INTEGER NOT NULL,
    minutes                  INTEGER NOT NULL,
    missing_minutes          INTEGER NOT NULL,
    assumed_minutes          INTEGER NOT NULL,
    above_range_minutes      INTEGER NOT NULL,
    pool                     TEXT NOT NULL,
    account                  TEXT NOT NULL,
    -- These two are lines of four fields, with tabs between. Prices and costs are in ten-billionths,
    -- and quantities in thousandths of a CU-second.
    charges                  TEXT NOT NULL, -- kind, price, quantity billed, cost
    shares                   TEXT NOT NULL, -- queue, team, quantity used, cost
    PRIMARY KEY (pool, starts)
) STRICT;
CREATE INDEX rated_hours_with_reading ON rated_hours (pool, starts) WHERE assumed_minutes < minutes;

-- The sum of a whole month's days, in the same format as theirs.
CREATE TABLE month_sums (
    pool    TEXT NOT NULL,
    starts  INTEGER NOT NULL,
    ends    INTEGER NOT NULL,
    names   TEXT NOT NULL,
    numbers BLOB NOT NULL,
    PRIMARY KEY (pool, starts)
) STRICT;

-- The running hours of the pools that share a lock, as the leader last rated them.
CREATE TABLE running_hours (
    subject INTEGER PRIMARY KEY,
    -- A line for each pool: its name, and the hour's start and end, with tabs between.
    pools   TEXT NOT NULL,
    -- A record for each pool. The byte 1E stands between records, and 1F between their three parts: a line, the charges
    -- and the shares. The line has these columns of rated_hours, with tabs between: pool, account, starts, seconds,
    -- rated_seconds, seconds_into_day, month_seconds, the four counts of minutes, unbilled_millicu_seconds and checksum.
    hours   TEXT NOT NULL,
    minutes TEXT NOT NULL -- Only PostgreSQL's views need any.
) STRICT;

-- The stale time of the pools that share a lock. internal/store/stale.go has the format.
DROP TABLE stale;
CREATE TABLE stale_times (
    subject INTEGER PRIMARY KEY,
    pools   BLOB NOT NULL
) STRICT;

-- All time is stale while that table is empty, and no pass has rated it.
DELETE FROM day_sums;
UPDATE lease SET last_pass = NULL;
