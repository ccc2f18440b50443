-- +goose Up

CREATE TABLE change_logs (
    subject bigint PRIMARY KEY,
    changes bytea NOT NULL
) WITH (fillfactor = 25);

-- Writers to different pools run side by side, so they cannot number a row by the highest that they see.
CREATE SEQUENCE origin_ids AS integer;
CREATE SEQUENCE import_numbers;
CREATE SEQUENCE row_ids;
ALTER TABLE replaced_blocks ALTER id SET DEFAULT nextval('row_ids');
ALTER TABLE replaced_scans ALTER id SET DEFAULT nextval('row_ids');
ALTER TABLE adjustment_causes ALTER id SET DEFAULT nextval('row_ids');

-- +goose StatementBegin
CREATE FUNCTION catch_up_sequences() RETURNS void LANGUAGE sql SET search_path = poolmeter AS $$
    SELECT setval('origin_ids', (SELECT coalesce(max(id), 0) + 1 FROM origins), false),
           setval('import_numbers', (SELECT coalesce(max(number), 0) + 1 FROM imports), false),
           setval('row_ids', 1 + greatest(0, (SELECT max(id) FROM replaced_blocks), (SELECT max(id) FROM replaced_scans),
                                             (SELECT max(id) FROM adjustment_causes)), false);
$$;
-- +goose StatementEnd

SELECT catch_up_sequences();

CREATE TABLE staged_ranges (
    holds  text NOT NULL, -- jobs or blocks
    pool   text COLLATE "C" NOT NULL,
    starts bigint NOT NULL,
    ends   bigint NOT NULL,
    origin integer NOT NULL,
    PRIMARY KEY (holds, pool, starts)
);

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
                    AND s.starts <= extract(epoch FROM b.hour) AND extract(epoch FROM b.hour) < s.ends);

CREATE OR REPLACE VIEW report.stored_jobs AS
SELECT pool AS stored_as, job_id, starts, ends, millicu, queue, team, user_name, labels FROM published_jobs;
