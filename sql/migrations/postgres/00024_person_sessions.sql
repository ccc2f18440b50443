-- The embedded database's migration describes this table.

-- +goose Up

CREATE TABLE person_sessions (
    sha256      bytea PRIMARY KEY,
    kind        text NOT NULL,
    provider    text NOT NULL,
    name        text NOT NULL,
    login       text NOT NULL,
    group_names text NOT NULL,
    expires_at  timestamptz NOT NULL
);
