"""Work on a stored crawl: checking its files, listing its changes, and exporting it."""
