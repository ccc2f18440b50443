-- name: ChangeLogs
SELECT subject, changes FROM change_logs WHERE subject >= $1 AND subject <= $2;

-- name: PutChangeLog
INSERT INTO change_logs (subject, changes) VALUES ($1, $2) ON CONFLICT (subject) DO UPDATE SET changes = excluded.changes;
