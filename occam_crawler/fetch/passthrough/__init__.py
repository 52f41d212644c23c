"""The add-on's behaviour, which acts on walls and shells and leaves the rest to Scrapy."""
