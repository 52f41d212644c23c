"""The Scrapy project's settings. The add-on and the spiders bring the rest."""

from occam_crawler.about import NAME

BOT_NAME = NAME
SPIDER_MODULES = ["occam_crawler.crawl.spider"]
COMMANDS_MODULE = "occam_crawler.cli.commands"
ADDONS = {"occam_crawler.Addon": 500}

LOG_LEVEL = "WARNING"
