"""Scrapy extensions: what listens to a crawl's signals."""
