-- +goose Up

-- What the console needs to show a page of a form again. Neither table is backed up.
CREATE TABLE form_pages (
    sha256     BLOB PRIMARY KEY, -- of the author and the page's address
    typed      TEXT NOT NULL,    -- what was last posted from the page, encoded as a query
    status     INTEGER NOT NULL, -- with html, the page itself if it answered a post; else 0
    html       BLOB,
    expires_at INTEGER NOT NULL
) STRICT;

-- Posts that are being carried out or were just now, so that a repeat gets the same answer.
CREATE TABLE form_posts (
    sha256     BLOB PRIMARY KEY, -- of the author, the address and the values
    next_page  TEXT NOT NULL,    -- empty while the post is being carried out
    notice     TEXT NOT NULL,
    expires_at INTEGER NOT NULL
) STRICT;
