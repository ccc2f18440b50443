-- The embedded database's migration describes these.

-- +goose Up

ALTER TABLE channels ADD COLUMN statements boolean NOT NULL DEFAULT false;

ALTER TABLE outbox ADD COLUMN team text COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE outbox ADD COLUMN team_name text NOT NULL DEFAULT '';

CREATE TABLE statement_mails (
    team      text COLLATE "C" NOT NULL,
    month     text COLLATE "C" NOT NULL,
    team_name text NOT NULL,
    settled   boolean NOT NULL,
    PRIMARY KEY (team, month)
);

CREATE TABLE mailed_statements (
    team  text COLLATE "C" NOT NULL,
    month text COLLATE "C" NOT NULL,
    PRIMARY KEY (team, month)
);
