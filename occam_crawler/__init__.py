"""A Scrapy crawler whose success can be believed."""

from occam_crawler.addon import Addon

__all__ = ["Addon"]
