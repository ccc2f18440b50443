-- +goose Up

-- Files that were sent to the console, and wait there to be checked and confirmed. They are not backed up.
CREATE TABLE uploads (
    id         TEXT PRIMARY KEY,
    owner      TEXT NOT NULL,
    kind       TEXT NOT NULL, -- facts or bill
    file       TEXT NOT NULL,
    choices    TEXT NOT NULL, -- how to read it, as the console's form posted that
    import     INTEGER NOT NULL, -- 0 until it is imported
    expires_at INTEGER NOT NULL
) STRICT;

-- A table of its own, so that changing a choice does not rewrite the file.
CREATE TABLE upload_contents (
    id      TEXT PRIMARY KEY,
    content BLOB NOT NULL
) STRICT;
