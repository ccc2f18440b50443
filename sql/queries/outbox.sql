-- name: Channels
SELECT name, least_severity, invoices, buyers, statements FROM channels WHERE removed_at IS NULL ORDER BY channel;

-- name: PutChannel
INSERT INTO channels (channel, name, least_severity, invoices, buyers, statements, error)
VALUES ($1, $2, $3, $4, $5, $6, '')
ON CONFLICT (channel) DO UPDATE
SET name = excluded.name, least_severity = excluded.least_severity, invoices = excluded.invoices,
    buyers = excluded.buyers, statements = excluded.statements, removed_at = NULL;

-- name: RemoveChannel
UPDATE channels SET removed_at = $2, failing_since = NULL, error = '' WHERE channel = $1;

-- name: ForgetNoticesOfRemovedChannels
DELETE FROM outbox WHERE channel IN (SELECT channel FROM channels WHERE removed_at < $1);

-- name: ForgetRemovedChannels
DELETE FROM channels WHERE removed_at < $1;

-- name: FailingChannels
SELECT name, failing_since, error FROM channels WHERE failing_since IS NOT NULL ORDER BY channel;

-- name: NoteChannelFailure
UPDATE channels SET failing_since = coalesce(failing_since, $2), error = $3 WHERE channel = $1;

-- name: ClearChannelFailure
UPDATE channels SET failing_since = NULL, error = '' WHERE channel = $1 AND failing_since IS NOT NULL;

-- name: AddNotice
INSERT INTO outbox (place, id, channel, event, audience, happened_at, account_name, pool_name, detail, message,
    kind, since, invoice, held, team, team_name, error)
VALUES ((SELECT coalesce(max(place), 0) + 1 FROM outbox), $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13,
    $14, $15, '');

-- name: WaitingConditions
SELECT id, event, audience, happened_at, account_name, pool_name, detail, message, kind, since, invoice,
       team_name, rejected_since, rejected_at, error
FROM outbox WHERE channel = $1 AND invoice = 0 AND team = '' ORDER BY place LIMIT $2;

-- name: WaitingDocuments
SELECT id, event, audience, happened_at, account_name, pool_name, detail, message, kind, since, invoice,
       team_name, rejected_since, rejected_at, error
FROM outbox WHERE channel = $1 AND (invoice > 0 OR team <> '') AND NOT held ORDER BY place;

-- name: HasNotice
SELECT place FROM outbox WHERE id = $1;

-- name: RejectNotice
UPDATE outbox SET rejected_since = $2, rejected_at = $3, error = $4 WHERE id = $1;

-- name: DeleteNotice
DELETE FROM outbox WHERE id = $1;

-- name: DeleteInvoiceNotices
DELETE FROM outbox WHERE invoice > 0 AND invoice = $1;

-- name: ReleaseInvoiceNotices
UPDATE outbox SET held = false, rejected_at = NULL
WHERE invoice > 0 AND invoice = $1 AND channel IN (SELECT channel FROM channels WHERE removed_at IS NULL);

-- name: UnsentInvoices
SELECT invoice, account_name, name, held, outbox.error FROM outbox JOIN channels USING (channel)
WHERE invoice > 0 AND (held OR rejected_since IS NOT NULL) AND removed_at IS NULL ORDER BY invoice, place;

-- name: NoteRestore
INSERT INTO outbox_restores (restored_at) VALUES ($1);

-- name: RestoreSince
SELECT restored_at FROM outbox_restores WHERE restored_at >= $1 LIMIT 1;
