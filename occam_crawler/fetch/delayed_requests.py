"""Delays under a scheduler that has no not-before time of its own, such as Scrapy's."""

import asyncio
import logging
import pickle
from pathlib import Path
from typing import Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, IgnoreRequest
from scrapy.utils.request import request_from_dict

from occam_crawler import clock
from occam_crawler.config.layers import Plans
from occam_crawler.fetch.internals.engine import is_closing
from occam_crawler.fetch.ladder.climb import NOT_BEFORE, climb_of
from occam_crawler.fetch.services import services_of
from occam_crawler.store.atomic import FileMode, Sync, write_file
from occam_crawler.store.formats import DELAYED_REQUESTS

logger = logging.getLogger(__name__)


class DelayedRequests:
    """Holds a delayed request outside the scheduler, so that it occupies no download slot.

    Under JOBDIR, those that are still waiting at the end are kept there for the next run.
    """

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, services_of(crawler).plans)

    def __init__(self, crawler: Crawler, plans: Plans) -> None:
        self.crawler = crawler
        self._plans = plans
        self._waiting: dict[Request, asyncio.TimerHandle] = {}
        jobdir = crawler.settings["JOBDIR"]
        self._file = Path(jobdir, "access_delayed.pickle") if jobdir else None
        self._kept = []
        if self._file and self._file.exists():
            stored = pickle.loads(self._file.read_bytes())
            self._kept = DELAYED_REQUESTS.read(stored, self._file)["requests"]
        crawler.signals.connect(self._restore, signals.spider_opened)
        crawler.signals.connect(self._hold, signals.request_scheduled)
        crawler.signals.connect(self._keep_open, signals.spider_idle)
        crawler.signals.connect(self._close, signals.spider_closed)

    def _restore(self, spider: Spider) -> None:
        while self._kept:
            request = request_from_dict(pickle.loads(self._kept.pop()), spider=spider)
            longest = self._plans.for_url(request.url).longest_wait
            if request.meta[NOT_BEFORE] > clock.horizon(longest):
                request.meta[NOT_BEFORE] = clock.steady()
            self._wait(request)

    def _hold(self, request: Request) -> None:
        if getattr(self.crawler.engine.scheduler, "holds_delayed_requests", False):
            return
        if request.meta.get(NOT_BEFORE, 0) > clock.steady():
            self._wait(request)
            raise IgnoreRequest
        request.meta.pop(NOT_BEFORE, None)

    def _wait(self, request: Request) -> None:
        delay = request.meta[NOT_BEFORE] - clock.steady()
        self._waiting[request] = asyncio.get_event_loop().call_later(delay, self._release, request)

    def _release(self, request: Request) -> None:
        # Once the engine is closing, its scheduler may have written its queue already.
        if not is_closing(self.crawler.engine):
            del self._waiting[request], request.meta[NOT_BEFORE]
            self.crawler.engine.crawl(request)

    def _keep_open(self) -> None:
        if not all((climb := climb_of(each)) and climb.is_cancelled for each in self._waiting):
            raise DontCloseSpider

    def _close(self, spider: Spider) -> None:
        for timer in self._waiting.values():
            timer.cancel()
        if self._file is None:
            for request in self._waiting:
                logger.info("Dropped %s: the spider closed while it was waiting", request)
            return
        for request in self._waiting:
            try:
                self._kept.append(pickle.dumps(request.to_dict(spider=spider)))
            except (ValueError, TypeError, AttributeError, pickle.PicklingError) as error:
                logger.warning("%s cannot be kept in JOBDIR: %s", request.url, error)
        if self._kept:
            data = pickle.dumps(DELAYED_REQUESTS.stamp({"requests": self._kept}))
            write_file(self._file, data, mode=FileMode.PRIVATE, sync=Sync.FILE_AND_FOLDER)
        else:
            self._file.unlink(missing_ok=True)
