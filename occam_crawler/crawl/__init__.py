"""One run of the `site` spider: its folder, its store, and what it has in flight."""
