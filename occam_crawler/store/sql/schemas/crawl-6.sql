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

-- A barren URL has led to nothing new. A refresh asks for it last, in the state 'postponed', and
-- gives its place under max_pages to another: see store/room.py.
ALTER TABLE urls ADD COLUMN is_barren INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sites ADD COLUMN refunded BIGINT NOT NULL DEFAULT 0;
CREATE INDEX urls_barren ON urls (site) WHERE is_barren = 1;
CREATE INDEX urls_postponed ON urls (site) WHERE state = 'postponed';
CREATE INDEX records_gone ON records (site) WHERE change = 'gone';
CREATE INDEX urls_waiting ON urls (site, depth, shape, key) WHERE state = 'found' AND origin = 3;

UPDATE urls SET is_barren = 1
WHERE (state = 'done' AND origin = 3) OR key IN (SELECT key FROM records WHERE line LIKE '%"trap": "%');

-- Shapes are written another way, and what earlier trials found does not count. A dropped URL is
-- decided anew when a page next links to it.
UPDATE urls SET shape = NULL WHERE shape IS NOT NULL;
DELETE FROM notes WHERE kind = 'parameters';

ALTER TABLE filtered ADD COLUMN url TEXT;
ALTER TABLE filtered ADD COLUMN referrer TEXT;
CREATE INDEX filtered_named ON filtered (site, reason) WHERE url IS NOT NULL;
