-- name: AwaitStatement
INSERT INTO statement_mails (team, month, team_name, settled) VALUES ($1, $2, $3, false)
ON CONFLICT (team, month) DO NOTHING;

-- name: AwaitedStatements
SELECT team_name, month FROM statement_mails WHERE NOT settled ORDER BY month, team;

-- name: EndStatementWait
DELETE FROM statement_mails WHERE team = $1 AND month = $2 AND NOT settled;

-- name: GiveUpStatement
UPDATE statement_mails SET settled = true WHERE team = $1 AND month = $2 AND NOT settled;

-- name: ReleaseStatementNotices
UPDATE outbox SET held = false, rejected_at = NULL
WHERE team = $1 AND detail = $2 AND channel IN (SELECT channel FROM channels WHERE removed_at IS NULL);

-- name: DeleteStatementNotices
DELETE FROM outbox WHERE team = $1 AND detail = $2;

-- name: UnsentStatements
SELECT team_name, detail, name, held, outbox.error FROM outbox JOIN channels USING (channel)
WHERE team <> '' AND (held OR rejected_since IS NOT NULL) AND removed_at IS NULL ORDER BY detail, team, place;

-- name: NoteStatementMailed
INSERT INTO mailed_statements (team, month) VALUES ($1, $2) ON CONFLICT (team, month) DO NOTHING;

-- name: WasStatementMailed
SELECT 1 FROM mailed_statements WHERE team = $1 AND month = $2;
