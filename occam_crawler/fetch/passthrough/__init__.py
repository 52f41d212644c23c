"""The ladder in someone else's project, where it leaves all but walls and shells to Scrapy."""
