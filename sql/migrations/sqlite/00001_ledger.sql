-- Times are Unix seconds. Pools, accounts, sources and tokens are named by their keys: case-folded names.

-- +goose Up

-- "PMTR" marks the file as a ledger.
PRAGMA application_id = 1347245138;

-- Facts

CREATE TABLE revisions (
    id          INTEGER PRIMARY KEY,
    counts_from INTEGER NOT NULL,
    applied_at  INTEGER NOT NULL,
    author      TEXT NOT NULL,
    via         TEXT NOT NULL,
    yaml        TEXT NOT NULL
) STRICT;

CREATE TABLE stops (
    pool        TEXT NOT NULL,
    stopped_at  INTEGER NOT NULL,
    recorded_at INTEGER NOT NULL,
    author      TEXT NOT NULL,
    PRIMARY KEY (pool, stopped_at)
) STRICT;

CREATE TABLE origins (
    id   INTEGER PRIMARY KEY,
    live INTEGER NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (live, name)
) STRICT;

-- One pool's samples and readings in one hour of UTC, packed by internal/store/block.go.
CREATE TABLE blocks (
    pool   TEXT NOT NULL,
    hour   INTEGER NOT NULL,
    packed BLOB NOT NULL,
    PRIMARY KEY (pool, hour)
) STRICT;

-- Ten minutes of an hour that has no block yet, packed like one.
CREATE TABLE heads (
    pool   TEXT NOT NULL,
    starts INTEGER NOT NULL,
    packed BLOB NOT NULL,
    PRIMARY KEY (pool, starts)
) STRICT;

-- The values that corrections replaced, packed like blocks.
CREATE TABLE replaced_blocks (
    id          INTEGER PRIMARY KEY,
    pool        TEXT NOT NULL,
    hour        INTEGER NOT NULL,
    replaced_at INTEGER NOT NULL,
    replaced_by INTEGER NOT NULL REFERENCES origins,
    packed      BLOB NOT NULL
) STRICT;
CREATE INDEX replaced_blocks_by_hour ON replaced_blocks (pool, hour);

-- Derived from the facts

-- The times in which a pool's tallies are missing or out of date, as varints of each start and end. The last has no end.
CREATE TABLE stale (
    pool  TEXT PRIMARY KEY,
    spans BLOB NOT NULL
) STRICT, WITHOUT ROWID;

-- A tally for each hour on the account's clock.
-- The BLOB columns are arrays of varints, and queues and teams end each name with a line end.
CREATE TABLE tallies (
    pool                     TEXT NOT NULL,
    starts                   INTEGER NOT NULL,
    ends                     INTEGER NOT NULL,
    rated_until              INTEGER NOT NULL,
    account                  TEXT NOT NULL,
    day                      INTEGER NOT NULL, -- its start
    month_seconds            INTEGER NOT NULL,
    minutes                  INTEGER NOT NULL,
    missing_minutes          INTEGER NOT NULL,
    assumed_minutes          INTEGER NOT NULL,
    unbilled_millicu_seconds INTEGER NOT NULL,
    -- One element for each kind and price. Prices are in ten-billionths.
    kinds                    BLOB NOT NULL,
    prices                   BLOB NOT NULL,
    billed_millicu_seconds   BLOB NOT NULL,
    -- One element for each share. Its cost in ten-billionths is high x 10^18 + low; cost_high leaves out the zeros at its end.
    queues                   TEXT NOT NULL,
    teams                    TEXT NOT NULL,
    used_millicu_seconds     BLOB NOT NULL,
    cost_high                BLOB NOT NULL,
    cost_low                 BLOB NOT NULL,
    PRIMARY KEY (pool, starts)
) STRICT;

-- The sum of a day's tallies, once none of them is stale. internal/store/daysums.go has the format.
CREATE TABLE day_sums (
    pool    TEXT NOT NULL,
    starts  INTEGER NOT NULL,
    ends    INTEGER NOT NULL,
    names   TEXT NOT NULL,
    numbers BLOB NOT NULL,
    PRIMARY KEY (pool, starts)
) STRICT;

-- The daemon's state

CREATE TABLE feeds (
    source            TEXT NOT NULL,
    kind              INTEGER NOT NULL,
    name              TEXT NOT NULL,
    position          INTEGER, -- in the daemon's configuration; NULL once it has left that
    due_after_seconds INTEGER NOT NULL,
    fetch_from        INTEGER,
    last_success      INTEGER,
    error             TEXT NOT NULL DEFAULT '',
    warning           TEXT NOT NULL DEFAULT '',
    dropped           INTEGER NOT NULL DEFAULT 0,
    doubled           INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (source, kind)
) STRICT;

-- The one row says which daemon does the scheduled work. Each new holder has a new term, and each renewal a new beat.
CREATE TABLE lease (
    term      INTEGER NOT NULL,
    beat      INTEGER NOT NULL,
    holder    TEXT NOT NULL, -- empty once released
    last_pass INTEGER
) STRICT;
INSERT INTO lease VALUES (0, 0, '', NULL);

CREATE TABLE tokens (
    sha256     BLOB PRIMARY KEY,
    name_key   TEXT NOT NULL,
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    author     TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    revoked_at INTEGER
) STRICT;
CREATE UNIQUE INDEX tokens_by_name ON tokens (name_key) WHERE revoked_at IS NULL;
