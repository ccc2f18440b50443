-- The embedded database's migration describes these tables.

-- +goose Up

CREATE TABLE form_pages (
    sha256     bytea PRIMARY KEY,
    typed      text NOT NULL,
    status     integer NOT NULL,
    html       bytea,
    expires_at timestamptz NOT NULL
);

CREATE TABLE form_posts (
    sha256     bytea PRIMARY KEY,
    next_page  text NOT NULL,
    notice     text NOT NULL,
    expires_at timestamptz NOT NULL
);
