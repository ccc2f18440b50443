-- name: AddToken
INSERT INTO tokens (sha256, name_key, name, role, author, created_at) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT DO NOTHING;

-- name: Tokens
SELECT name, role, author, created_at, revoked_at FROM tokens ORDER BY created_at, name_key;

-- name: FindToken
SELECT name, role, author, created_at, revoked_at FROM tokens WHERE sha256 = $1 AND revoked_at IS NULL;

-- name: RevokeToken
UPDATE tokens SET revoked_at = $2 WHERE name_key = $1 AND revoked_at IS NULL;
