"""A finished or stopped crawl as a corpus: its files checked, its changes listed, its export."""
