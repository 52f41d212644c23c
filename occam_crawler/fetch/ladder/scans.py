"""Letting the downloads go on while some documents wait for OCR."""

from collections.abc import Iterator
from contextlib import contextmanager

from scrapy.crawler import Crawler

from occam_crawler.fetch.internals.engine import one_more_download
from occam_crawler.fetch.ladder.signals import download_freed

_MAX_BYTES = 256 * 2**20
"""Of the documents that wait. Any further one keeps its place, so that memory stays bounded."""


class WaitingScans:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._bytes = 0

    @contextmanager
    def aside(self, size: int) -> Iterator[bool]:
        """Give a document's place among the downloads to another request. Yield whether it did."""
        size = max(size, _MAX_BYTES // 256)
        if self._bytes + size > _MAX_BYTES:
            yield False
            return
        self._bytes += size
        try:
            with one_more_download(self._crawler):
                self._crawler.signals.send_catch_log(download_freed)
                yield True
        finally:
            self._bytes -= size
