-- The embedded database's migration describes these tables.

-- +goose Up

CREATE TABLE speakers (
    source text COLLATE "C" NOT NULL,
    pool   text COLLATE "C" NOT NULL,
    state  text NOT NULL,
    PRIMARY KEY (source, pool)
);

CREATE TABLE driven (
    pool    text COLLATE "C" PRIMARY KEY,
    version bigint NOT NULL,
    state   text NOT NULL
);

CREATE TABLE resizes (
    id       text COLLATE "C" PRIMARY KEY,
    pool     text COLLATE "C" NOT NULL,
    asked_at timestamptz NOT NULL,
    from_cu  integer NOT NULL,
    to_cu    integer NOT NULL,
    why      text NOT NULL,
    change   text NOT NULL,
    result   text NOT NULL
);
CREATE INDEX resizes_by_time ON resizes (pool, asked_at);

CREATE TABLE drift (
    source     text COLLATE "C" NOT NULL,
    pool       text COLLATE "C" NOT NULL,
    difference text COLLATE "C" NOT NULL
);
