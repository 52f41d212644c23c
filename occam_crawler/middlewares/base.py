"""What the ladder's middlewares and extensions have in common."""

from typing import Self

from scrapy.crawler import Crawler


class Component:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
