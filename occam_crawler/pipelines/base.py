"""What the pipelines have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from occam_crawler.crawl.state import Crawl, LeasedUrl
from occam_crawler.errors import StorageError


class Pipeline:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Crawl.of(crawler))

    def __init__(self, crawl: Crawl) -> None:
        self.crawl = crawl

    def leased_url(self, item: Any) -> LeasedUrl:
        leased = self.crawl.leased_urls.get(ItemAdapter(item)["url"])
        if leased is None or leased.downloading or self.crawl.failure:
            raise late()
        return leased

    @contextmanager
    def storing(self) -> Iterator[None]:
        """Stop the crawl if the body cannot write, and drop the item."""
        try:
            yield
        except StorageError as error:
            self.crawl.fail(error)
            raise late() from error


def late() -> DropItem:
    return DropItem("its lease has lapsed, and the URL will be fetched again", log_level="DEBUG")
