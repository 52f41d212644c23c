"""The browsers of one crawler: started on first need, replaced when dead, closed when idle."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

from scrapy import Request
from scrapy.core.downloader import Slot
from scrapy.crawler import Crawler
from scrapy.http import Response

from occam_crawler.access.outcomes import Reason
from occam_crawler.download.browser.chromium import Chromium
from occam_crawler.download.browser.contexts import Context
from occam_crawler.download.browser.locate import HOW_TO_INSTALL, find_browser
from occam_crawler.download.browser.tab import Tab
from occam_crawler.download.browser.tab_queue import Line
from occam_crawler.download.browser.visit import Visit
from occam_crawler.ladder.climb import Climb
from occam_crawler.ladder.exceptions import Fault
from occam_crawler.ladder.faults import describe
from occam_crawler.ladder.shared import Runtime
from occam_crawler.scope.urls import host_of

logger = logging.getLogger(__name__)

_MAX_VISITS = 4
_LAUNCH_SECONDS = 60
_LAUNCH_TRIES = 2
# The last page's scripts run on in an idle tab.
_IDLE_TAB_SECONDS = 8
_LEFT_SECONDS = 1

Build = tuple[str, bool]
"""An executable, and whether it runs headless."""


class BrowserPool:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._runtime = Runtime.of(crawler)
        limit = crawler.settings.getint("PLAYWRIGHT_MAX_PAGES_PER_CONTEXT")
        self._max_tabs = limit or 2 * _MAX_VISITS
        self._turns = asyncio.Semaphore(limit or _MAX_VISITS)
        self._lines: dict[tuple[Context, str], Line] = defaultdict(Line)
        self._window_turn = asyncio.Semaphore(1)
        self._lock = asyncio.Lock()
        self._running: dict[Build, Chromium] = {}
        self._unavailable: dict[Build | None, str] = {}
        self._idle: list[Tab] = []
        self._busy = 0
        self._used_at = time.monotonic()
        self._janitor = asyncio.create_task(self._close_idle())
        configured = self._runtime.options.browser_path
        self._full = find_browser(configured)
        self._light = find_browser(configured, light=True)

    @asynccontextmanager
    async def tab_for(
        self, request: Request, climb: Climb, slot: Slot
    ) -> AsyncIterator[Callable[[float], Awaitable[Response]]]:
        """Wait for a tab, and yield the call that makes the visit within some seconds.

        However the visit ends, the tab is then closed, or kept if it is fit for the next.
        """
        context = Context.for_request(self._runtime, request, climb)
        max_size = request.meta.get(
            "download_maxsize", self._crawler.settings.getint("DOWNLOAD_MAXSIZE")
        )
        host = host_of(request.url)
        line, turns = (
            self._lines[context, host],
            self._window_turn if context.window else self._turns,
        )
        async with line.turn() as ticket, turns:
            self._busy += 1
            tab = None
            try:
                tab = await self._take(context, host)
                began = partial(line.begin, ticket)
                yield partial(
                    tab.visit, Visit(self._runtime, request, climb, slot, max_size), began
                )
            finally:
                if tab and tab.is_reusable:
                    self._idle.append(tab)
                elif tab:
                    await tab.close()
                self._busy -= 1
                self._used_at = time.monotonic()

    async def close(self) -> None:
        async with self._lock:
            self._janitor.cancel()
            await self._close_browsers()

    async def _take(self, context: Context, host: str) -> Tab:
        if tab := self._idle_tab(context, host):
            self._idle.remove(tab)
            tab.host = host
            if await tab.is_responsive():
                return tab
            await tab.close()
        chromium = await self._chromium(context)
        while self._idle and len(self._idle) + self._busy > self._max_tabs:
            await self._idle.pop(0).close()
        return Tab(chromium, context, host, with_jar=self._runtime.is_guest)

    def _idle_tab(self, context: Context, host: str) -> Tab | None:
        """Return the host's own tab, which keeps its renderer, or one that its host has left."""
        tabs = [tab for tab in self._idle if tab.context == context]
        own = (tab for tab in reversed(tabs) if tab.host == host)
        is_full = len(self._idle) + self._busy > self._max_tabs
        left = (tab for tab in tabs if is_full or tab.idle_for > _LEFT_SECONDS)
        return next(own, None) or next(left, None)

    async def _chromium(self, context: Context) -> Chromium:
        path = (self._full if context.desktop else None) or self._light
        if path is None:
            configured = self._runtime.options.browser_path
            missing = f"OCCAM_BROWSER_PATH ({configured}) is no executable" if configured else None
            raise self._give_up(None, missing or "no browser was found")
        build = (path, not context.window)
        async with self._lock:
            if build in self._unavailable:
                raise self._give_up(build, "")
            if build in self._running and not await self._running[build].is_alive():
                logger.warning("The browser died; starting another")
                await self._running.pop(build).close()
            if build not in self._running:
                self._running[build] = await self._launch(build)
            return self._running[build]

    async def _launch(self, build: Build) -> Chromium:
        for _ in range(_LAUNCH_TRIES):
            chromium = Chromium(self._crawler, build[0], headless=build[1])
            try:
                await asyncio.wait_for(chromium.start(), _LAUNCH_SECONDS)
            except Exception as error:
                logger.debug("%s did not start", build[0], exc_info=True)
                cause = f"{build[0]} did not start ({describe(error)})"
                await chromium.close()
            else:
                return chromium
        raise self._give_up(build, cause)

    def _give_up(self, build: Build | None, cause: str) -> Fault:
        if build not in self._unavailable:
            self._unavailable[build] = f"{cause}; {HOW_TO_INSTALL}"
            logger.warning("Some pages need a browser, but %s", self._unavailable[build])
        return Fault(Reason.BROWSER_UNAVAILABLE, self._unavailable[build])

    async def _close_idle(self) -> None:
        idle_seconds = self._runtime.options.browser_idle_seconds
        while True:
            await asyncio.sleep(min(idle_seconds, _IDLE_TAB_SECONDS) / 4)
            async with self._lock:
                while self._idle and self._idle[0].idle_for > _IDLE_TAB_SECONDS:
                    await self._idle.pop(0).close()
                if not self._busy and time.monotonic() - self._used_at > idle_seconds:
                    await self._close_browsers()

    async def _close_browsers(self) -> None:
        running, self._running, self._idle = self._running, {}, []
        await asyncio.gather(*(chromium.close() for chromium in running.values()))
