-- In the queries for running jobs, $4 is a day before the span. "starts + 0" keeps the long ones on their own index.

-- name: JobsStarting
SELECT starts, ends, millicu, queue, team, user_name, job_id, labels, running, import
FROM jobs WHERE pool = $1 AND starts >= $2 AND starts < $3;

-- name: JobsRunning
SELECT starts, ends, millicu, queue, team, user_name, job_id, labels, running, import
FROM jobs WHERE pool = $1 AND starts >= $4 AND starts < $3 AND ends > $2
UNION ALL
SELECT starts, ends, millicu, queue, team, user_name, job_id, labels, running, import
FROM jobs WHERE pool = $1 AND ends - starts > 86400 AND ends > $2 AND starts + 0 < $4;

-- name: UseOfJobsRunning
SELECT starts, ends, millicu, queue, team, user_name
FROM jobs WHERE pool = $1 AND starts >= $4 AND starts < $3 AND ends > $2
UNION ALL
SELECT starts, ends, millicu, queue, team, user_name
FROM jobs WHERE pool = $1 AND ends - starts > 86400 AND ends > $2 AND starts + 0 < $4;

-- name: FindJob
SELECT starts, ends, millicu, queue, team, user_name, job_id, labels, running, import
FROM jobs WHERE pool = $1 AND starts = $2 AND job_id = $3;

-- name: TeamsOfJobs
SELECT DISTINCT team FROM published_jobs WHERE pool = $1 AND starts >= $2 AND starts < $3 AND team <> '' ORDER BY team;

-- name: FirstJobStart
SELECT starts FROM published_jobs WHERE pool = $1 ORDER BY starts LIMIT 1;

-- name: AddJob
INSERT INTO jobs (pool, starts, job_id, ends, running, millicu, queue, team, user_name, labels, import)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11);

-- name: ReplaceJob
UPDATE jobs SET ends = $4, running = $5, millicu = $6, queue = $7, team = $8, user_name = $9, labels = $10, import = $11
WHERE pool = $1 AND starts = $2 AND job_id = $3;

-- name: DeleteJob
DELETE FROM jobs WHERE pool = $1 AND starts = $2 AND job_id = $3;

-- name: PutSpareJobs
INSERT INTO spare_jobs (pool, hour, digest, packed, imports) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (pool, hour, digest) DO UPDATE SET imports = spare_jobs.imports || excluded.imports;

-- name: SpareJobs
SELECT hour, packed, imports FROM spare_jobs WHERE pool = $1 AND hour >= $2 AND hour < $3;

-- name: DeleteSpareJobs
DELETE FROM spare_jobs WHERE pool = $1 AND hour = $2 AND packed = $3;

-- name: JobCoverage
SELECT starts, ends, import FROM job_coverage WHERE pool = $1 AND ends > $2 AND starts < $3;

-- name: AddJobCoverage
INSERT INTO job_coverage (pool, starts, ends, import) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING;

-- name: DeleteJobCoverage
DELETE FROM job_coverage WHERE pool = $1 AND starts = $2 AND ends = $3 AND import = $4;

-- name: JobBounds
SELECT pool, starts, ends FROM job_bounds;

-- name: PutJobBounds
INSERT INTO job_bounds (pool, starts, ends) VALUES ($1, $2, $3)
ON CONFLICT (pool) DO UPDATE SET starts = excluded.starts, ends = excluded.ends;
