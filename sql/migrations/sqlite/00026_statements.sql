-- +goose Up

ALTER TABLE channels ADD COLUMN statements INTEGER NOT NULL DEFAULT 0;

-- Only the notice of a statement has a team. Its month is in detail.
ALTER TABLE outbox ADD COLUMN team TEXT NOT NULL DEFAULT '';
ALTER TABLE outbox ADD COLUMN team_name TEXT NOT NULL DEFAULT '';

-- A row is written when one of a team's accounts closes a month, and deleted when the statement goes to the outbox.
-- One that is given up is settled and stays, so that no later close mails it. Like the outbox, it is not backed up.
CREATE TABLE statement_mails (
    team      TEXT NOT NULL,
    month     TEXT NOT NULL, -- such as 2026-03
    team_name TEXT NOT NULL,
    settled   INTEGER NOT NULL,
    PRIMARY KEY (team, month)
) STRICT;

-- The statements that a mail server has taken, so that a later mail can say that it replaces one.
CREATE TABLE mailed_statements (
    team  TEXT NOT NULL,
    month TEXT NOT NULL,
    PRIMARY KEY (team, month)
) STRICT;
