CREATE TABLE seeds (
    key TEXT PRIMARY KEY,
    position BIGINT NOT NULL,
    site TEXT NOT NULL,
    seed TEXT NOT NULL
);

-- known: every page ever found. admitted: those that count against max_pages.
-- settled: 1 when the site has nothing left to do under the limits.
CREATE TABLE sites (
    site TEXT PRIMARY KEY,
    known BIGINT NOT NULL DEFAULT 0,
    admitted BIGINT NOT NULL DEFAULT 0,
    sitemaps BIGINT NOT NULL DEFAULT 0,
    settled INTEGER NOT NULL DEFAULT 0
);

-- In a fleet, a site is one worker's until expires_at, by the database's clock.
CREATE TABLE site_leases (
    site TEXT PRIMARY KEY,
    worker TEXT,
    expires_at DOUBLE PRECISION NOT NULL
);

CREATE TABLE workers (
    worker TEXT PRIMARY KEY,
    has_room INTEGER NOT NULL,
    seen_at DOUBLE PRECISION NOT NULL
);

-- state goes found -> queued <-> leased -> done.
-- due is a queued URL's not-before time, and a leased one's expiry.
CREATE TABLE urls (
    key TEXT PRIMARY KEY,
    position BIGINT NOT NULL,
    url TEXT NOT NULL,
    site TEXT NOT NULL,
    host TEXT NOT NULL,
    part TEXT NOT NULL,
    seed TEXT NOT NULL,
    depth INTEGER NOT NULL,
    origin INTEGER NOT NULL,
    state TEXT NOT NULL,
    due DOUBLE PRECISION NOT NULL DEFAULT 0,
    token TEXT,
    progress TEXT
);

CREATE INDEX urls_found ON urls (site, origin, depth, position) WHERE state = 'found';

CREATE INDEX urls_queued ON urls (site, host, depth, position) WHERE state = 'queued';

CREATE INDEX urls_open ON urls (site, depth) WHERE state IN ('queued', 'leased');

CREATE INDEX urls_leased ON urls (due) WHERE state = 'leased';

-- line is the manifest's line, and monkey the monkey queue's item if there is one.
-- fingerprint and alias are kept for short pages, to find one text at many URLs.
CREATE TABLE records (
    key TEXT PRIMARY KEY,
    position BIGINT NOT NULL,
    site TEXT NOT NULL,
    line TEXT NOT NULL,
    monkey TEXT,
    html_path TEXT,
    fingerprint TEXT,
    alias TEXT
);

CREATE INDEX records_order ON records (position, key);

CREATE INDEX records_short ON records (site, fingerprint) WHERE fingerprint IS NOT NULL;

CREATE TABLE filtered (
    site TEXT NOT NULL,
    key TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (site, key)
);

-- What a crawl has learnt about a site and must still know after a resume.
CREATE TABLE notes (
    site TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (site, kind, key)
);
