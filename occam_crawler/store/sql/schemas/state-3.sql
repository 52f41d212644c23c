-- What the checks of a server found. `key` is a digest of the check's kind and subject.
CREATE TABLE checks (
    server TEXT NOT NULL,
    key TEXT NOT NULL,
    result TEXT NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (server, key)
);

-- Render checks have taken the place of these.
DROP TABLE idle_signs;
