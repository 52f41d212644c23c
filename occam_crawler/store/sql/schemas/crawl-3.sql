-- The first pass is the crawl itself, and each refresh is another. One is finished once its
-- change list has been written.
CREATE TABLE passes (
    number INTEGER PRIMARY KEY,
    finished INTEGER NOT NULL
);

INSERT INTO passes VALUES (1, 0);

ALTER TABLE urls ADD COLUMN referrer TEXT;

-- due is now also the time at which a URL that is done was finished.
UPDATE urls SET due = coalesce((SELECT position / 1e9 FROM records WHERE records.key = urls.key), 0)
WHERE state = 'done';

ALTER TABLE records ADD COLUMN pass INTEGER NOT NULL DEFAULT 1;

-- The URL's last real content: see store/captures.py. html_path now names that capture's files.
ALTER TABLE records ADD COLUMN capture TEXT;

ALTER TABLE records ADD COLUMN change TEXT;

ALTER TABLE records ADD COLUMN text_key TEXT;

ALTER TABLE records ADD COLUMN duplicate_of TEXT;

-- Only in a fleet, where the next to need it may not be the worker that holds the file.
ALTER TABLE records ADD COLUMN markdown TEXT;

CREATE INDEX records_texts ON records (site, text_key, key) WHERE text_key IS NOT NULL;

CREATE INDEX records_originals ON records (text_key)
WHERE text_key IS NOT NULL AND duplicate_of IS NULL;

-- A record as it was before something that an index must hear of, which pass is to tell it.
-- line is null if there was no record, and markdown is null if the text stayed.
CREATE TABLE earlier (
    key TEXT NOT NULL,
    position BIGINT NOT NULL,
    pass INTEGER NOT NULL,
    line TEXT,
    monkey TEXT,
    capture TEXT,
    fingerprint TEXT,
    alias TEXT,
    markdown TEXT,
    diff TEXT,
    PRIMARY KEY (key, position)
);

CREATE INDEX earlier_passes ON earlier (pass);
