-- +goose Up

-- What the leader's last review left, as JSON: fleet.Figures and fleet.CostCounters. A backup needs neither.
CREATE TABLE review_documents (
    name     TEXT NOT NULL PRIMARY KEY,
    document TEXT NOT NULL
) STRICT;

-- Only the report schema reads this.
ALTER TABLE conditions ADD COLUMN severity TEXT NOT NULL DEFAULT '';
