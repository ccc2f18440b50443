-- +goose Up

-- For remote write: JSON of meter.Speakers.
CREATE TABLE speakers (
    source TEXT NOT NULL,
    pool   TEXT NOT NULL,
    state  TEXT NOT NULL,
    PRIMARY KEY (source, pool)
) STRICT;

-- JSON of scheduler.Driven. The version keeps a pass from overwriting a resume.
CREATE TABLE driven (
    pool    TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    state   TEXT NOT NULL
) STRICT;

CREATE TABLE resizes (
    id       TEXT PRIMARY KEY, -- the idempotency key
    pool     TEXT NOT NULL,
    asked_at INTEGER NOT NULL,
    from_cu  INTEGER NOT NULL,
    to_cu    INTEGER NOT NULL,
    why      TEXT NOT NULL,
    change   TEXT NOT NULL,
    result   TEXT NOT NULL
) STRICT;
CREATE INDEX resizes_by_time ON resizes (pool, asked_at);

-- How the vendor's settings differed from the catalog when a source last looked. Pools and sources have their names.
CREATE TABLE drift (
    source     TEXT NOT NULL,
    pool       TEXT NOT NULL,
    difference TEXT NOT NULL
) STRICT;
