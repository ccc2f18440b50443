-- name: FindScan
SELECT job_id, ran_at, bytes, status, team, origin, recorded_at FROM published_scans WHERE account = $1 AND job_id = $2;

-- name: Scans
SELECT job_id, ran_at, bytes, status, team, origin, recorded_at FROM published_scans
WHERE account = $1 AND ran_at >= $2 AND ran_at < $3 ORDER BY ran_at;

-- name: ScansFrom
SELECT job_id, ran_at, bytes, status, team, origin, recorded_at FROM scans
WHERE account = $1 AND ran_at >= $2 AND ran_at < $3 AND origin = $4 AND recorded_at = $5;

-- name: FirstScan
SELECT min(ran_at) FROM published_scans WHERE account = $1;

-- name: PutScan
INSERT INTO scans (account, job_id, ran_at, bytes, status, team, origin, recorded_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (account, job_id) DO UPDATE
SET ran_at = $3, bytes = $4, status = $5, team = $6, origin = $7, recorded_at = $8;

-- name: KeepReplacedScan
INSERT INTO replaced_scans (account, job_id, ran_at, bytes, status, team, origin, recorded_at)
SELECT account, job_id, ran_at, bytes, status, team, origin, recorded_at
FROM scans WHERE account = $1 AND job_id = $2;

-- name: ReplacedScans
SELECT job_id, ran_at, bytes, status, team, origin, recorded_at FROM replaced_scans
WHERE account = $1 AND ran_at >= $2 AND ran_at < $3 ORDER BY ran_at, id;

-- name: DeleteScan
DELETE FROM scans WHERE account = $1 AND job_id = $2;

-- name: PutSpareScan
INSERT INTO spare_scans (account, job_id, ran_at, bytes, status, team, origin, recorded_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (account, job_id, origin) DO UPDATE SET ran_at = $3, bytes = $4, status = $5, team = $6, recorded_at = $8;

-- name: OtherScansOfJob
SELECT job_id, ran_at, bytes, status, team, origin, recorded_at FROM (
    SELECT job_id, ran_at, bytes, status, team, origin, recorded_at, id FROM replaced_scans WHERE account = $1 AND job_id = $2
    UNION ALL
    SELECT job_id, ran_at, bytes, status, team, origin, recorded_at, NULL FROM published_spare_scans
    WHERE account = $1 AND job_id = $2
) AS others ORDER BY id NULLS LAST;
