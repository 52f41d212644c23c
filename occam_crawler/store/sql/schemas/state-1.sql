-- Site memory. server is a host with its port.
CREATE TABLE rungs (
    server TEXT NOT NULL,
    key TEXT NOT NULL,
    part TEXT NOT NULL,
    rung TEXT NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (server, key)
);

CREATE TABLE recon (
    server TEXT PRIMARY KEY,
    recon TEXT NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL
);

-- The monkey queue. item is JSON, and crawl is the folder that the URL came from, if any.
CREATE TABLE monkey (
    key TEXT PRIMARY KEY,
    site TEXT NOT NULL,
    item TEXT NOT NULL,
    crawl TEXT,
    queued_at DOUBLE PRECISION NOT NULL
);

CREATE INDEX monkey_site ON monkey (site);

-- The sites that their last crawl found blocked as a whole.
CREATE TABLE blocked_sites (
    site TEXT PRIMARY KEY
);
