-- name: EvictHolder
-- A paused daemon can sit on the write lock. Its connections carry its name.
SELECT count(pg_terminate_backend(a.pid))
FROM lease l JOIN pg_stat_activity a ON a.application_name = left(l.holder, 63)
WHERE l.term = $1 AND l.beat = $2 AND l.holder <> ''
  AND a.datname = current_database() AND a.usename = current_user AND a.pid <> pg_backend_pid() AND a.xact_start IS NOT NULL;
