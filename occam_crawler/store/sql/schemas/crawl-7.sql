-- A capture may have `heading_ids`, which earlier releases cannot load.
-- The passages that exports left out of a page that repeats others: see store/omissions.py.
CREATE TABLE omissions (
    options TEXT NOT NULL,
    key TEXT NOT NULL,
    until_pass BIGINT NOT NULL,
    omission TEXT NOT NULL
);

CREATE INDEX omissions_of_pages ON omissions (options, key);

-- A URL's row is an entry, and a record is always a scraped one. The indexes keep their names
-- (records_..., doubts_...), since SQLite could only build them anew.
ALTER TABLE records RENAME TO entries;
ALTER TABLE exported RENAME COLUMN entry TO page;
ALTER TABLE extracted RENAME COLUMN entry TO extraction;

-- See store/suspects.py.
ALTER TABLE doubts RENAME TO suspects;
ALTER TABLE suspects RENAME COLUMN doubt TO suspect;

-- Without origin in it, SQLite passed this index over and read all of a site's URLs on trial.
-- The origins above 2 are Origin.VARIANT and Origin.TRAP.
DROP INDEX urls_shapes;
CREATE INDEX urls_shapes ON urls (site, shape, origin) WHERE state = 'found' AND origin > 2;

-- See store/export_releases.py. An earlier release may have exported any pass so far.
CREATE TABLE export_releases (fingerprint TEXT PRIMARY KEY, last_pass BIGINT NOT NULL);

INSERT INTO export_releases SELECT '', number FROM passes
WHERE EXISTS (SELECT 1 FROM entries) ORDER BY number DESC LIMIT 1;
