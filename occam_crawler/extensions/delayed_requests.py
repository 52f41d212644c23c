"""Delays under a scheduler that has no not-before time of its own, such as Scrapy's."""

import asyncio
import time

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, IgnoreRequest

from occam_crawler.ladder.climb import NOT_BEFORE
from occam_crawler.middlewares.base import Component


class DelayedRequests(Component):
    """Takes a delayed request on its way to the scheduler, so it holds no slot, nor fails."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._waiting: dict[Request, asyncio.TimerHandle] = {}
        crawler.signals.connect(self._hold, signals.request_scheduled)
        crawler.signals.connect(self._keep_open, signals.spider_idle)
        crawler.signals.connect(self._cancel, signals.spider_closed)

    def _hold(self, request: Request) -> None:
        if getattr(self.crawler.engine.scheduler, "holds_delayed_requests", False):
            return
        delay = request.meta.pop(NOT_BEFORE, 0) - time.time()
        if delay > 0:
            self._waiting[request] = asyncio.get_event_loop().call_later(
                delay, self._release, request
            )
            raise IgnoreRequest

    def _release(self, request: Request) -> None:
        del self._waiting[request]
        self.crawler.engine.crawl(request)

    def _keep_open(self) -> None:
        if self._waiting:
            raise DontCloseSpider

    def _cancel(self) -> None:
        while self._waiting:
            self._waiting.popitem()[1].cancel()
