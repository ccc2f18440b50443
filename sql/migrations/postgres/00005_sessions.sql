-- The embedded database's migration describes this table.

-- +goose Up

CREATE TABLE sessions (
    sha256       bytea PRIMARY KEY,
    token_sha256 bytea NOT NULL,
    kind         text NOT NULL,
    expires_at   timestamptz NOT NULL
);
