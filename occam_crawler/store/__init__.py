"""What is kept: the frontier and records in SQL, and the files of a crawl folder."""
