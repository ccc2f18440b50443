-- +goose Up

-- What has lately changed of each group of pools or accounts. internal/store/versions.go has the format.
-- It matters only to work that is under way, and so is not backed up.
CREATE TABLE change_logs (
    subject INTEGER PRIMARY KEY,
    changes BLOB NOT NULL
) STRICT;

-- The one row has the last ID that was given out. An import stamps its facts with one before it stores anything.
CREATE TABLE origin_ids (
    last INTEGER NOT NULL
) STRICT;
INSERT INTO origin_ids VALUES (0);

-- The times of the rows that an unfinished import or retraction has stored. internal/store/staged.go explains them.
CREATE TABLE staged_ranges (
    holds  TEXT NOT NULL, -- jobs, scans, blocks, changes or published changes
    pool   TEXT NOT NULL, -- the account, for scans
    starts INTEGER NOT NULL,
    ends   INTEGER NOT NULL,
    origin INTEGER NOT NULL,
    weight INTEGER NOT NULL,
    PRIMARY KEY (holds, pool, starts)
) STRICT, WITHOUT ROWID;

-- The jobs that count, each with its import's number.
CREATE VIEW published_jobs AS
SELECT pool, starts, job_id, ends, running, millicu, queue, team, user_name, labels,
       CASE WHEN import < 0 THEN (SELECT number FROM imports WHERE origin = -import) ELSE import END AS import
FROM jobs j
WHERE NOT EXISTS (SELECT 1 FROM staged_ranges s
                  WHERE holds = 'jobs' AND s.pool = j.pool AND s.starts <= j.starts AND j.starts < s.ends);

-- Changes to stored hours, on their way to blocks and replaced_blocks. internal/store/staged_hours.go explains them.
CREATE TABLE next_blocks (
    pool   TEXT NOT NULL,
    hour   INTEGER NOT NULL,
    packed BLOB NOT NULL, -- empty if the hour is deleted
    PRIMARY KEY (pool, hour)
) STRICT;

CREATE TABLE next_replaced_blocks (
    id          INTEGER PRIMARY KEY,
    pool        TEXT NOT NULL,
    hour        INTEGER NOT NULL,
    replaced_at INTEGER NOT NULL,
    replaced_by INTEGER NOT NULL,
    packed      BLOB NOT NULL
) STRICT;
CREATE INDEX next_replaced_blocks_by_hour ON next_replaced_blocks (pool, hour);

CREATE VIEW staged_hours AS SELECT holds, pool, starts, ends FROM staged_ranges;

-- The rows of each of those tables that count.

CREATE VIEW published_next_blocks AS
SELECT n.pool, hour, packed FROM next_blocks n
JOIN staged_hours s ON holds = 'published changes' AND s.pool = n.pool AND starts <= hour AND hour < ends;

CREATE VIEW published_blocks AS
SELECT pool, hour,
       coalesce((SELECT n.packed FROM published_next_blocks n WHERE n.pool = b.pool AND n.hour = b.hour), packed) AS packed
FROM blocks b
WHERE NOT EXISTS (SELECT 1 FROM staged_hours s WHERE holds = 'blocks' AND s.pool = b.pool AND starts <= hour AND hour < ends)
  AND NOT EXISTS (SELECT 1 FROM published_next_blocks n WHERE n.pool = b.pool AND n.hour = b.hour AND length(n.packed) = 0);

CREATE VIEW published_replaced_blocks AS
SELECT id, pool, hour, replaced_at, replaced_by, packed FROM replaced_blocks
UNION ALL
SELECT (SELECT coalesce(max(id), 0) FROM replaced_blocks) + id, n.pool, hour, replaced_at, replaced_by, packed
FROM next_replaced_blocks n
JOIN staged_hours s ON holds = 'published changes' AND s.pool = n.pool AND starts <= hour AND hour < ends;

-- The scans that count. internal/store/staged_scans.go explains them.

CREATE VIEW published_scans AS
SELECT account, job_id, ran_at, bytes, status, team, origin, recorded_at FROM scans
WHERE origin NOT IN (SELECT origin FROM staged_ranges WHERE holds = 'scans');

CREATE VIEW published_spare_scans AS
SELECT account, job_id, ran_at, bytes, status, team, origin, recorded_at FROM spare_scans s
WHERE EXISTS (SELECT 1 FROM origins o WHERE o.id = s.origin AND live)
   OR EXISTS (SELECT 1 FROM imports i WHERE i.origin = s.origin AND i.recorded_at = s.recorded_at);
