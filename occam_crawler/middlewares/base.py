"""What the ladder's middlewares have in common."""

from typing import Self

from scrapy.crawler import Crawler

from occam_crawler.ladder.shared import Runtime


class Component:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.runtime = Runtime.of(crawler)
