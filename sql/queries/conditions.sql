-- name: Conditions
SELECT kind, account, account_name, pool_name, detail, since, message, basis, started, gone_since
FROM conditions ORDER BY kind, account, pool, detail;

-- name: PutCondition
INSERT INTO conditions (kind, account, pool, detail, account_name, pool_name, since, message, basis, started, gone_since, severity)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
ON CONFLICT (kind, account, pool, detail) DO UPDATE
SET account_name = excluded.account_name, pool_name = excluded.pool_name, since = excluded.since,
    message = excluded.message, basis = excluded.basis, started = excluded.started, gone_since = excluded.gone_since,
    severity = excluded.severity;

-- name: DeleteCondition
DELETE FROM conditions WHERE kind = $1 AND account = $2 AND pool = $3 AND detail = $4;

-- name: TolerancePercent
SELECT tolerance_percent FROM leader_notes WHERE tolerance_percent IS NOT NULL;

-- name: SetTolerancePercent
UPDATE leader_notes SET tolerance_percent = $1;

-- name: RatingFailure
SELECT rating_fails_since, rating_error FROM leader_notes WHERE rating_fails_since IS NOT NULL;

-- name: NoteRatingFailure
UPDATE leader_notes SET rating_fails_since = coalesce(rating_fails_since, $1), rating_error = $2;

-- name: ClearRatingFailure
UPDATE leader_notes SET rating_fails_since = NULL, rating_error = '' WHERE rating_fails_since IS NOT NULL;
