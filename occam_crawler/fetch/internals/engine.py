"""Access to Scrapy's engine and downloader."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from time import monotonic
from typing import Any

from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from scrapy.http import Request


def attachments(crawler: Crawler) -> dict[Any, Any]:
    """Return a place on the crawler. Its extensions cannot be had before all are built."""
    found: dict[Any, Any] = vars(crawler).setdefault("occam_attachments", {})
    return found


def is_closing(engine: ExecutionEngine) -> bool:
    return engine._slot is None or engine._slot.closing is not None


def is_interactive(engine: ExecutionEngine) -> bool:
    """Say whether this is `scrapy shell`, the one caller that keeps an idle spider open."""
    return engine._slot is not None and not engine._slot.close_if_idle


def wake(engine: ExecutionEngine) -> None:
    """Have the engine ask the scheduler now. Left alone, it asks every five seconds."""
    if engine._slot and not engine._slot.closing:
        engine._slot.nextcall.schedule()


def requests_in_downloader(crawler: Crawler) -> Iterable[Request]:
    return crawler.engine.downloader.active


async def yield_item(crawler: Crawler, item: Any) -> None:
    """Send an item through the pipelines and to the feeds, as if a callback had yielded it."""
    await crawler.engine.scraper.start_itemproc_async(item, response=None)


@contextmanager
def one_more_download(crawler: Crawler) -> Iterator[None]:
    """Raise CONCURRENT_REQUESTS by one, unless it is unlimited."""
    downloader = crawler.engine.downloader
    more = downloader.total_concurrency > 0
    downloader.total_concurrency += more
    wake(crawler.engine)
    try:
        yield
    finally:
        downloader.total_concurrency -= more


class DownloadSlots:
    """The downloader's slots, by key. Scrapy has settings for them, but no way to change one."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    def names(self) -> Iterable[str]:
        return self._slots.keys()

    def exists(self, key: str) -> bool:
        return key in self._slots

    def delay(self, key: str) -> float:
        slot = self._slots.get(key)
        return slot.delay if slot else self._crawler.settings.getfloat("DOWNLOAD_DELAY")

    def concurrency(self, key: str) -> int:
        return int(self._slots[key].concurrency)

    def least_gap(self, key: str) -> float:
        """Return the delay at the short end of its jitter."""
        slot = self._slots.get(key)
        return slot.delay * max(0.0, 1 - slot.jitter) if slot else 0.0

    def wait(self, key: str) -> float:
        """Return the seconds until the slot may send again, at the soonest."""
        slot = self._slots.get(key)
        return slot.lastseen + self.least_gap(key) - monotonic() if slot else 0.0

    def is_idle(self, key: str) -> bool:
        slot = self._slots.get(key)
        return not slot or not (slot.active or monotonic() < slot.lastseen + slot.delay)

    def withdraw(self, is_unwanted: Callable[[Request], bool], error: Exception) -> None:
        """Fail requests that are waiting in a slot's queue, where each holds a download place."""
        queued = [(slot, each) for slot in self._slots.values() for each in slot.queue]
        for slot, (request, result) in queued:
            if is_unwanted(request):
                slot.queue.remove((request, result))
                result.errback(error)

    def restart_delay(self, key: str) -> None:
        if slot := self._slots.get(key):
            slot.lastseen = monotonic()

    def lengthen_delay(self, key: str, at_least: float) -> None:
        if slot := self._slots.get(key):
            slot.delay = max(slot.delay, at_least)

    def configure(self, key: str, settings: Mapping[str, Any]) -> None:
        """Set a slot as DOWNLOAD_SLOTS does: the live one, and any that takes its place."""
        self._crawler.engine.downloader.per_slot_settings[key] = dict(settings)
        if slot := self._slots.get(key):
            slot.delay = settings.get("delay", self._crawler.settings.getfloat("DOWNLOAD_DELAY"))
            slot.jitter = settings.get("jitter", slot.jitter)

    def configured(self, key: str) -> Mapping[str, Any]:
        return self._crawler.engine.downloader.per_slot_settings.get(key, {})

    def drop(self, key: str, settings: Mapping[str, Any]) -> None:
        """Close an idle slot, and leave `settings` for any that takes its place."""
        if key in self._slots:
            self._slots.pop(key).close()
        if settings:
            self.configure(key, settings)
        else:
            self._crawler.engine.downloader.per_slot_settings.pop(key, None)

    @property
    def _slots(self) -> dict[str, Any]:
        return self._crawler.engine.downloader.slots
