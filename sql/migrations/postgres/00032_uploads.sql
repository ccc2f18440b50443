-- The embedded database's migration describes these tables.

-- +goose Up

CREATE TABLE uploads (
    id         text PRIMARY KEY,
    owner      text NOT NULL,
    kind       text NOT NULL,
    file       text NOT NULL,
    choices    text NOT NULL,
    import     bigint NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE TABLE upload_contents (
    id      text PRIMARY KEY,
    content bytea NOT NULL
);
