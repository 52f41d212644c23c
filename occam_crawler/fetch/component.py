"""The base class of the ladder's middlewares, extensions and download handler."""

from typing import Self

from scrapy.crawler import Crawler

from occam_crawler.fetch.parts import parts_of


class Component:
    """Its constructor names the attributes of `Parts` that it uses, and receives only those."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return parts_of(crawler).build(cls)
