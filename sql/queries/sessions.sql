-- name: AddSession
INSERT INTO sessions (sha256, token_sha256, kind, expires_at) VALUES ($1, $2, $3, $4);

-- name: FindSession
SELECT t.name, t.role, t.author, t.created_at, t.revoked_at, t.scope
FROM sessions s JOIN tokens t ON t.sha256 = s.token_sha256
WHERE s.sha256 = $1 AND s.kind = $2 AND s.expires_at > $3 AND t.revoked_at IS NULL;

-- name: TradeLink
UPDATE sessions SET sha256 = $2, kind = 'cookie', expires_at = $3 WHERE sha256 = $1 AND kind = 'link';

-- name: DeleteSession
DELETE FROM sessions WHERE sha256 = $1;

-- name: DeleteExpiredSessions
DELETE FROM sessions WHERE expires_at <= $1;
