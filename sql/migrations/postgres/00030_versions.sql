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
