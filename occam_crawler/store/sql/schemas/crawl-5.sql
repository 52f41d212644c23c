-- A site's template is learnt from the outlines in its first captures, by key.
CREATE INDEX records_of_sites ON records (site, key) WHERE text_key IS NOT NULL;

-- The parameters of a URL that may be a trap: see urls/traps.py. Its origin is then 3 or 4.
ALTER TABLE urls ADD COLUMN shape TEXT;
CREATE INDEX urls_shapes ON urls (site, shape) WHERE state = 'found' AND origin > 2;

-- What a schema has found on a URL's last capture: see store/extracted.py.
CREATE TABLE extracted (
    key TEXT PRIMARY KEY,
    entry TEXT NOT NULL
);
