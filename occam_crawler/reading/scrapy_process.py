"""The child side of a ScrapyProcess. It exits when its input closes."""

import asyncio
import gc
import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from occam_crawler.crawl.spider import SiteSpider
from occam_crawler.errors import BadInput, StorageError
from occam_crawler.fetch.workers.child import Parent
from occam_crawler.masking import mask
from occam_crawler.reading import jobs
from occam_crawler.reading.process import START, STATS
from occam_crawler.reading.results import FileJob, Job, MapJob, SavedPageJob
from occam_crawler.reading.spider import ReadingSpider

_SECONDS_TO_STOP = 4


class _Server:
    """Takes (number, job) to read and (number, None) to cancel, and answers (number, result)."""

    def __init__(self, parent: Parent) -> None:
        self.messages: asyncio.Queue[tuple[int, Job | None] | None] = asyncio.Queue()
        self._parent = parent
        self._reads: dict[int, asyncio.Task[None]] = {}

    async def serve(self, spider: ReadingSpider) -> None:
        gc.freeze()
        self.send(START, None)
        while message := await self.messages.get():
            number, job = message
            if job:
                task = self._reads[number] = asyncio.create_task(self._read(spider, number, job))
                task.add_done_callback(partial(self._reads.pop, number))
            elif number == STATS:
                self.send(STATS, spider.crawler.stats.get_stats())
            elif number in self._reads:
                self._reads[number].cancel()
        for task in self._reads.values():
            task.cancel()

    def send(self, number: int, result: object) -> None:
        self._parent.send((number, result))

    async def _read(self, spider: ReadingSpider, number: int, job: Job) -> None:
        try:
            if isinstance(job, MapJob):
                self.send(number, await jobs.map_site(spider, job))
            elif isinstance(job, FileJob):
                self.send(number, await jobs.convert(spider, job))
            elif isinstance(job, SavedPageJob):
                self.send(number, await jobs.analyse_saved(spider, job))
            else:
                self.send(number, await jobs.run(spider, job, jobs.climb_for(spider, job)))
        except Exception as error:
            self.send(number, _for_the_parent(error))


def main() -> None:
    """Read the settings and any crawl's arguments from the parent, and then run."""
    gc.enable()
    parent = Parent()
    server, settings = _Server(parent), Settings()
    try:
        given, arguments = parent.receive()
        settings.setmodule("occam_crawler.settings", "project")
        settings.setdict(given, "cmdline")
        process = AsyncCrawlerProcess(settings)
        if settings["LOG_LEVEL"] != "DEBUG":
            logging.disable(logging.DEBUG)
        crawler = process.create_crawler(SiteSpider if arguments else ReadingSpider)
        own = arguments or {"access": jobs.reading_access(), "work": server.serve}
        running = process.crawl(crawler, **own)
        loop = running.get_loop()
        deliver = partial(loop.call_soon_threadsafe, partial(_deliver, server, crawler))
        threading.Thread(target=_listen, args=(parent, deliver), daemon=True).start()
        process.start()
        running.result()
        if isinstance(crawler.spider, SiteSpider) and crawler.spider.crawl.failure:
            raise crawler.spider.crawl.failure
        if arguments:
            server.send(START, crawler.stats.get_value("finish_reason"))
    except Exception as error:
        server.send(START, _for_the_parent(error))
        os._exit(1)
    sys.stderr.flush()
    os._exit(0)


def _listen(parent: Parent, deliver: Callable[[Any], object]) -> None:
    while message := parent.receive():
        deliver(message)
    with suppress(RuntimeError):
        deliver(None)
    threading.Event().wait(_SECONDS_TO_STOP)
    os._exit(1)  # The workers and the browser end with it.


def _deliver(server: _Server, crawler: Crawler, message: Any) -> None:
    server.messages.put_nowait(message)
    if message is None and isinstance(crawler.spider, SiteSpider):
        asyncio.ensure_future(crawler.stop_async())  # noqa: RUF006


def _for_the_parent(error: Exception) -> Exception:
    if isinstance(error, BadInput | StorageError):
        return type(error)(str(error))
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return RuntimeError(mask(f"{type(error).__name__}: {error}"))
