"""What the pipelines have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from scrapy.exceptions import DropItem

from occam_crawler.crawl.leased_urls import LeasedUrl
from occam_crawler.crawl.state import CrawlComponent
from occam_crawler.errors import StorageError
from occam_crawler.store.lines import ManifestLine


class SettledLine(ManifestLine):
    """The item of a URL whose result waited for the end of the pass. It is stored already."""


class Pipeline(CrawlComponent):
    async def process_item(self, item: Any) -> Any:
        if type(item) is ManifestLine:
            leased = self.crawl.leased_urls.get(item.url)
            if leased is None or leased.downloading or self.crawl.failure:
                raise late()
            await self.process(leased, item)
        return item

    async def process(self, leased: LeasedUrl, line: ManifestLine) -> None:
        raise NotImplementedError

    @contextmanager
    def storing(self) -> Iterator[None]:
        """Stop the crawl if the body cannot write, and drop the item."""
        try:
            yield
        except StorageError as error:
            self.crawl.commits.fail(error)
            raise late() from error


def late() -> DropItem:
    return DropItem("its lease has lapsed, and the URL will be fetched again", log_level="DEBUG")
