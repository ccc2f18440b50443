-- +goose Up

-- Sign-ins to the console. They count only while their token is valid, and are not backed up.
CREATE TABLE sessions (
    sha256       BLOB PRIMARY KEY,
    token_sha256 BLOB NOT NULL,
    kind         TEXT NOT NULL, -- cookie, or link for one that is traded for a cookie, once
    expires_at   INTEGER NOT NULL
) STRICT;
