"""What the pipelines have in common."""

from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from occam_crawler.crawl.state import Crawl, LeasedUrl
from occam_crawler.errors import StorageError
from occam_crawler.items import PageItem, SettledItem


class Pipeline:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(Crawl.of(crawler))

    def __init__(self, crawl: Crawl) -> None:
        self.crawl = crawl

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, SettledItem):
            await self.process(self._leased_url(item), fields_of(item))
        return item

    async def process(self, leased: LeasedUrl, line: MutableMapping[str, Any]) -> None:
        raise NotImplementedError

    def _leased_url(self, item: Any) -> LeasedUrl:
        leased = self.crawl.leased_urls.get(fields_of(item)["url"])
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


def fields_of(item: Any) -> MutableMapping[str, Any]:
    """A user's pipeline may have made another kind of item of it, which takes longer to adapt."""
    return vars(item) if type(item) is PageItem else ItemAdapter(item)


def late() -> DropItem:
    return DropItem("its lease has lapsed, and the URL will be fetched again", log_level="DEBUG")
