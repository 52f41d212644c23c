-- A capture may have `heading_ids`, which earlier releases cannot load.
-- The passages that exports left out of a page that repeats others: see store/omissions.py.
CREATE TABLE omissions (
    options TEXT NOT NULL,
    key TEXT NOT NULL,
    until_pass BIGINT NOT NULL,
    omission TEXT NOT NULL
);

CREATE INDEX omissions_of_pages ON omissions (options, key);
