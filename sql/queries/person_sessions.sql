-- name: AddPersonSession
INSERT INTO person_sessions (sha256, kind, provider, name, login, group_names, expires_at)
VALUES ($1, $2, $3, $4, $5, $6, $7);

-- name: FindPersonSession
SELECT provider, name, login, group_names FROM person_sessions WHERE sha256 = $1 AND kind = $2 AND expires_at > $3;

-- name: TradePersonLink
UPDATE person_sessions SET sha256 = $2, kind = 'cookie', expires_at = $3 WHERE sha256 = $1 AND kind = 'link';

-- name: DeletePersonSession
DELETE FROM person_sessions WHERE sha256 = $1;

-- name: DeleteExpiredPersonSessions
DELETE FROM person_sessions WHERE expires_at <= $1;
