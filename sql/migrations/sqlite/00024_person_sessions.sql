-- +goose Up

-- Sign-ins to the console that rest on no token. They hold no rights, since those follow from the config at each
-- request. They are not backed up.
CREATE TABLE person_sessions (
    sha256      BLOB PRIMARY KEY,
    kind        TEXT NOT NULL, -- as in sessions
    provider    TEXT NOT NULL, -- who vouched for the person; empty for the first link of a ledger
    name        TEXT NOT NULL,
    login       TEXT NOT NULL,
    group_names TEXT NOT NULL, -- a JSON list
    expires_at  INTEGER NOT NULL
) STRICT;
