"""What is kept: the frontier and entries in SQL, and the files of a crawl folder."""
