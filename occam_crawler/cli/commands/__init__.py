"""The commands that this project adds to `scrapy`. Each is named after its module."""
