-- The files of the page that a URL showed before it began to redirect: see store/captures.py.
ALTER TABLE records ADD COLUMN kept_path TEXT;
CREATE INDEX records_kept ON records (kept_path) WHERE kept_path IS NOT NULL;

-- Results that may be part of an outage, and so wait for the end of the pass: see store/doubts.py.
-- state goes open -> to_hold -> held, or open -> to_release -> released -> placed.
CREATE TABLE doubts (
    key TEXT PRIMARY KEY,
    site TEXT NOT NULL,
    pass INTEGER NOT NULL,
    state TEXT NOT NULL,
    worker TEXT NOT NULL,
    is_delivered INTEGER NOT NULL,
    doubt TEXT NOT NULL,
    proposal TEXT,
    warc BYTEA
);
CREATE INDEX doubts_states ON doubts (state, key);
CREATE INDEX doubts_sites ON doubts (site, pass);

-- Every capture's WARC records, as gzip members.
CREATE TABLE warc (
    position BIGINT NOT NULL,
    key TEXT NOT NULL,
    text_key TEXT,
    data BYTEA NOT NULL,
    PRIMARY KEY (position, key)
);
CREATE INDEX warc_keys ON warc (key);

-- What exports have said, for each set of options: see store/exports.py.
CREATE TABLE exported (
    options TEXT NOT NULL,
    key TEXT NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (options, key)
);

CREATE TABLE export_cursors (
    options TEXT NOT NULL,
    file TEXT NOT NULL,
    begun BIGINT NOT NULL,
    finished BIGINT,
    PRIMARY KEY (options, file)
);
