-- name: AddToken
INSERT INTO tokens (sha256, name_key, name, role, author, created_at, scope) VALUES ($1, $2, $3, $4, $5, $6, $7)
ON CONFLICT DO NOTHING;

-- name: Tokens
SELECT name, role, author, created_at, revoked_at, scope FROM tokens ORDER BY created_at, name_key;

-- name: FindToken
SELECT name, role, author, created_at, revoked_at, scope FROM tokens WHERE sha256 = $1 AND revoked_at IS NULL
  AND sha256 NOT IN (SELECT sha256 FROM suspended_tokens);

-- name: RevokeToken
UPDATE tokens SET revoked_at = $2 WHERE name_key = $1 AND revoked_at IS NULL;

-- name: SuspendToken
INSERT INTO suspended_tokens (sha256, suspended_at)
VALUES ((SELECT sha256 FROM tokens WHERE name_key = $1 AND revoked_at IS NULL), $2);

-- name: SuspendedTokens
SELECT t.name_key, s.suspended_at FROM suspended_tokens s JOIN tokens t ON t.sha256 = s.sha256 WHERE t.revoked_at IS NULL;

-- name: ResumeToken
DELETE FROM suspended_tokens WHERE sha256 IN (SELECT sha256 FROM tokens WHERE name_key = $1 AND revoked_at IS NULL);
