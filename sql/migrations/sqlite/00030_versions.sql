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

-- The times of the rows that an unfinished import has stored. internal/store/staged.go explains them.
CREATE TABLE staged_ranges (
    holds  TEXT NOT NULL, -- jobs or blocks
    pool   TEXT NOT NULL,
    starts INTEGER NOT NULL,
    ends   INTEGER NOT NULL,
    origin INTEGER NOT NULL,
    PRIMARY KEY (holds, pool, starts)
) STRICT, WITHOUT ROWID;

-- The jobs that count, each with its import's number.
CREATE VIEW published_jobs AS
SELECT pool, starts, job_id, ends, running, millicu, queue, team, user_name, labels,
       CASE WHEN import < 0 THEN (SELECT number FROM imports WHERE origin = -import) ELSE import END AS import
FROM jobs j
WHERE NOT EXISTS (SELECT 1 FROM staged_ranges s
                  WHERE holds = 'jobs' AND s.pool = j.pool AND s.starts <= j.starts AND j.starts < s.ends);

CREATE VIEW published_blocks AS
SELECT pool, hour, packed FROM blocks b
WHERE NOT EXISTS (SELECT 1 FROM staged_ranges s
                  WHERE holds = 'blocks' AND s.pool = b.pool
                    AND s.starts <= b.hour AND b.hour < s.ends);
