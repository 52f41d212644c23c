-- With these, a crawl asks for what it needs of a site or a file, and holds no list of them all.
CREATE INDEX records_saved ON records (html_path) WHERE html_path IS NOT NULL;

CREATE INDEX sites_unsettled ON sites (site) WHERE settled = 0;

CREATE INDEX seeds_order ON seeds (position, key);

CREATE INDEX notes_of_scope ON notes (kind) WHERE kind IN ('alias', 'login_rule');
