-- name: FindScan
SELECT job_id, ran_at, bytes, status, team, origin FROM scans WHERE account = $1 AND job_id = $2;

-- name: Scans
SELECT job_id, ran_at, bytes, status, team, origin FROM scans WHERE account = $1 AND ran_at >= $2 AND ran_at < $3 ORDER BY ran_at;

-- name: FirstScan
SELECT min(ran_at) FROM scans WHERE account = $1;

-- name: PutScan
INSERT INTO scans (account, job_id, ran_at, bytes, status, team, origin, recorded_at) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (account, job_id) DO UPDATE
SET ran_at = $3, bytes = $4, status = $5, team = $6, origin = $7, recorded_at = $8;

-- name: KeepReplacedScan
INSERT INTO replaced_scans (id, account, job_id, ran_at, bytes, status, team, origin, recorded_at)
SELECT (SELECT coalesce(max(id), 0) + 1 FROM replaced_scans), account, job_id, ran_at, bytes, status, team, origin, recorded_at
FROM scans WHERE account = $1 AND job_id = $2;

-- name: ReplacedScans
SELECT r.job_id, r.ran_at, r.bytes, r.status, r.team, o.name, r.recorded_at FROM replaced_scans r JOIN origins o ON o.id = r.origin
WHERE account = $1 AND ran_at >= $2 AND ran_at < $3 ORDER BY ran_at, r.id;
