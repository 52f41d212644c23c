"""Thin adapters from Scrapy onto the ladder. They serve any spider; addon.py gives their order."""
