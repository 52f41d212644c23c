-- An export counts as loaded only once its file is gone: see store/export_cursors.py.
ALTER TABLE export_cursors ADD COLUMN consumed BIGINT;
ALTER TABLE export_cursors ADD COLUMN is_withdrawn INTEGER NOT NULL DEFAULT 0;
ALTER TABLE export_cursors ADD COLUMN stamp TEXT;
ALTER TABLE export_cursors ADD COLUMN machine TEXT;

-- Nothing says which options wrote such a file last, so its next export has every row.
UPDATE export_cursors SET finished = NULL
WHERE file IN (SELECT file FROM export_cursors GROUP BY file HAVING count(*) > 1);

-- The number of the last export that began with each set of options.
CREATE TABLE export_numbers (
    options TEXT PRIMARY KEY,
    number BIGINT NOT NULL
);

INSERT INTO export_numbers SELECT options, max(begun) FROM export_cursors GROUP BY options;
