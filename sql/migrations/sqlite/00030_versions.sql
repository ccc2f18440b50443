-- +goose Up

-- What has lately changed of each group of pools or accounts. internal/store/versions.go has the format.
-- It matters only to work that is under way, and so is not backed up.
CREATE TABLE change_logs (
    subject INTEGER PRIMARY KEY,
    changes BLOB NOT NULL
) STRICT;

-- The one row has the last ID that was given out. An import stamps its facts with one before it stores anything.
CREATE TABLE origin_ids (
    last INTEGER NOT NULL
) STRICT;
INSERT INTO origin_ids VALUES (0);
