"""The download handler for http and https: it sends each request to its rung, under a deadline."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Self

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response

from occam_crawler import compat
from occam_crawler.access.policy.plan import AccessPlan
from occam_crawler.access.strategies import Strategy
from occam_crawler.download.address_guard import AddressGuard
from occam_crawler.ladder.climb import TRUSTED_HOST, Climb, climb_of
from occam_crawler.ladder.pacing import check_pace
from occam_crawler.ladder.shared import Runtime, one_per_crawler
from occam_crawler.scope.addresses import AddressRules
from occam_crawler.scope.urls import host_of

if TYPE_CHECKING:
    from occam_crawler.download.browser.pool import BrowserPool


class LadderDownloadHandler:
    lazy = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        # Scrapy asks once for each scheme, and both are to share one browser.
        return one_per_crawler(crawler, cls, lambda: cls(crawler))

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._runtime = Runtime.of(crawler)
        self._runtime.serves_browser = True
        self._http: dict[tuple[bool, AddressGuard | None], HTTP11DownloadHandler] = {}
        self._trusting = AddressGuard(AddressRules(["0.0.0.0/0", "::/0"]))
        self._browsers: BrowserPool | None = None

    async def download_request(self, request: Request) -> Response:
        runtime, climb = self._runtime, climb_of(request)
        plan = runtime.plans.for_host(host_of(request.url))
        if request.meta.get("proxy"):
            await self._guard(request).check_name(host_of(request.url))
        if climb is None:
            download = self._fetch(request, plan)
            if runtime.is_guest:
                return await download
            return await _within(runtime.deadline(plan, Strategy.HTTP), download)
        if climb.strategy is Strategy.HTTP:
            async with self._clocked(request, climb) as seconds:
                return await _within(seconds, self._fetch(request, plan))
        slot = self._crawler.engine.downloader.slots[request.meta["download_slot"]]
        sent_at = slot.lastseen
        # Starting a browser and waiting for a free tab are not the site's doing.
        async with self._pool().tab_for(request, climb, slot) as visit:
            if slot.delay:
                # The slot took the request for sent long ago, and may have sent others since.
                turn = slot.lastseen + slot.delay if slot.lastseen != sent_at else 0.0
                slot.lastseen = max(turn, time.monotonic())
                await asyncio.sleep(slot.lastseen - time.monotonic())
            async with self._clocked(request, climb) as seconds:
                return await _within(seconds, visit(seconds))

    async def close(self) -> None:
        browsers, self._browsers = self._browsers, None
        while self._http:
            await self._http.popitem()[1].close()
        if browsers:
            await browsers.close()

    @asynccontextmanager
    async def _clocked(self, request: Request, climb: Climb) -> AsyncIterator[float]:
        """Time one hop of an attempt, and yield the seconds that are left to it."""
        # A request can sit in its slot's queue while a sibling is told to back off.
        check_pace(self._runtime, request.url)
        current = climb.current
        current.hop_started_at = time.time()
        current.started_at = current.started_at or current.hop_started_at
        seconds = self._runtime.deadline(climb.plan, climb.strategy) - current.seconds
        own = request.meta.get("download_timeout")
        if own and climb.strategy is not Strategy.VISIBLE:
            is_lenient = self._runtime.is_guest and climb.strategy is Strategy.HTTP
            is_lenient &= "fetch_timeout" not in self._runtime.options.model_fields_set
            seconds = own if is_lenient else min(seconds, own)
        try:
            yield seconds
        finally:
            current.seconds += time.time() - current.hop_started_at
            current.hop_started_at = None

    def _fetch(self, request: Request, plan: AccessPlan) -> Awaitable[Response]:
        # A handler for each kind, so that no request is given a connection that it could not make.
        verify = self._runtime.verifies_certificates(plan)
        address_guard = None if request.meta.get("proxy") else self._guard(request)
        if (verify, address_guard) not in self._http:
            endpoints = address_guard.endpoint if address_guard else None
            handler = compat.http_handler(self._crawler, verify=verify, endpoints=endpoints)
            self._http[verify, address_guard] = handler
        return self._http[verify, address_guard].download_request(request)

    def _guard(self, request: Request) -> AddressGuard:
        is_trusted = request.meta.get(TRUSTED_HOST) == host_of(request.url)
        return self._trusting if is_trusted else self._runtime.address_guard

    def _pool(self) -> "BrowserPool":
        if self._browsers is None:
            # A crawl that needs no browser does not even import Playwright.
            from occam_crawler.download.browser.pool import BrowserPool

            self._browsers = BrowserPool(self._crawler)
        return self._browsers


async def _within(seconds: float, download: Awaitable[Response]) -> Response:
    try:
        async with asyncio.timeout(seconds):
            return await download
    except TimeoutError as error:
        raise DownloadTimeoutError(f"no complete answer within {seconds:.3g} s") from error
