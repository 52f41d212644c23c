"""The middlewares that take the place of Scrapy's own."""
