-- +goose Up

CREATE TABLE boosts (
    id          bigint PRIMARY KEY,
    pool        text COLLATE "C" NOT NULL,
    queue       text NOT NULL, -- empty in a pool that is sized by plans
    cu          bigint NOT NULL,
    starts_at   timestamptz NOT NULL,
    ends_at     timestamptz NOT NULL, -- as it was asked for
    reason      text NOT NULL,
    recorded_at timestamptz NOT NULL,
    author      text NOT NULL
);

-- A boost's earliest end counts. One at its start takes it back.
CREATE TABLE boost_ends (
    boost       bigint NOT NULL REFERENCES boosts,
    ends_at     timestamptz NOT NULL,
    recorded_at timestamptz NOT NULL,
    author      text NOT NULL,
    PRIMARY KEY (boost, ends_at)
);
