"""The ladder as Scrapy components, which work in any Scrapy project."""
