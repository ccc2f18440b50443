-- +goose Up

-- The teams, accounts and pools that a token is limited to, as JSON. It is empty for the whole ledger.
ALTER TABLE tokens ADD COLUMN scope text NOT NULL DEFAULT '';
