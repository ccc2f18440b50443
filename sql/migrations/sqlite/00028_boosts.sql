-- +goose Up

CREATE TABLE boosts (
    id          INTEGER PRIMARY KEY,
    pool        TEXT NOT NULL,
    queue       TEXT NOT NULL, -- empty in a pool that is sized by plans
    cu          INTEGER NOT NULL,
    starts_at   INTEGER NOT NULL,
    ends_at     INTEGER NOT NULL, -- as it was asked for
    reason      TEXT NOT NULL,
    recorded_at INTEGER NOT NULL,
    author      TEXT NOT NULL
) STRICT;

-- A boost's earliest end counts. One at its start takes it back.
CREATE TABLE boost_ends (
    boost       INTEGER NOT NULL REFERENCES boosts,
    ends_at     INTEGER NOT NULL,
    recorded_at INTEGER NOT NULL,
    author      TEXT NOT NULL,
    PRIMARY KEY (boost, ends_at)
) STRICT;
