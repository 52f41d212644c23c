"""The browsers of one crawler: started on first need, replaced when dead, closed when idle."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import lru_cache, partial

from scrapy.crawler import Crawler
from scrapy.http import Response

from occam_crawler.fetch.browser.chromium import Build, Chromium
from occam_crawler.fetch.browser.contexts import Context
from occam_crawler.fetch.browser.launcher import Launcher
from occam_crawler.fetch.browser.places import Places
from occam_crawler.fetch.browser.tab import Tab
from occam_crawler.fetch.browser.tab_queue import TabQueue
from occam_crawler.fetch.browser.visit import Visit
from occam_crawler.fetch.ladder.activities import under_way
from occam_crawler.fetch.ladder.config import LadderConfig

logger = logging.getLogger(__name__)

_MAX_VISITS = 4
_QUEUES_KEPT = 256
# The last page's scripts run on in an idle tab.
_IDLE_TAB_SECONDS = 8
_LEFT_SECONDS = 1


class BrowserPool:
    def __init__(
        self,
        crawler: Crawler,
        config: LadderConfig,
        new_chromium: Callable[[Build], Chromium],
        spare_tabs: int,
    ) -> None:
        self._crawler = crawler
        self._config = config
        self._launcher = Launcher(config.options.browser_path, new_chromium)
        limit = crawler.settings.getint("PLAYWRIGHT_MAX_PAGES_PER_CONTEXT")
        self._max_tabs = limit or 2 * _MAX_VISITS
        self._places = Places(limit or _MAX_VISITS, self._max_tabs, 0 if limit else spare_tabs)
        self._queue_for = lru_cache(_QUEUES_KEPT)(lambda context, host: TabQueue())
        self._window_turn = asyncio.Semaphore(1)
        self._lock = asyncio.Lock()
        self._running: dict[Build, Chromium] = {}
        self._idle: list[Tab] = []
        self._busy = 0
        self._used_at = time.monotonic()
        self._janitor = asyncio.create_task(self._close_idle())

    @asynccontextmanager
    async def tab_for(
        self, context: Context, host: str
    ) -> AsyncIterator[Callable[[Visit, float], Awaitable[Response]]]:
        """Wait for a tab, and yield the call that makes a visit within some seconds.

        However the visit ends, the tab is then closed, or kept if it is fit for the next.
        """
        queue = self._queue_for(context, host)
        place = self._window_turn if context.window else self._places.one_for(host)
        async with queue.turn() as ticket, place:
            self._busy += 1
            tab = None
            try:
                tab = await self._take_whatever_happens(context, host)
                yield partial(tab.visit, partial(queue.begin, ticket))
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

    async def _take_whatever_happens(self, context: Context, host: str) -> Tab:
        """Take a tab even if cancelled, so that no browser is half started and no tab is lost."""

        def keep(taken: asyncio.Future[Tab]) -> None:
            if not (taken.cancelled() or taken.exception()):
                self._idle.append(taken.result())

        taking = asyncio.ensure_future(self._take(context, host))
        try:
            return await asyncio.shield(taking)
        except asyncio.CancelledError:
            taking.add_done_callback(keep)
            raise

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
        return Tab(chromium, context, host)

    def _idle_tab(self, context: Context, host: str) -> Tab | None:
        """Return the host's own tab, which keeps its renderer, or one that its host has left."""
        tabs = [tab for tab in self._idle if tab.context == context]
        own = (tab for tab in reversed(tabs) if tab.host == host)
        is_full = len(self._idle) + self._busy > self._max_tabs
        left = (tab for tab in tabs if is_full or tab.idle_for > _LEFT_SECONDS)
        return next(own, None) or next(left, None)

    async def _chromium(self, context: Context) -> Chromium:
        build = self._launcher.build_for(context)
        async with self._lock:
            if build in self._running and not await self._running[build].is_alive():
                logger.warning("The browser died; starting another")
                await self._running.pop(build).close()
            if build not in self._running:
                with under_way(self._crawler, "starting a browser"):
                    self._running[build] = await self._launcher.launch(build)
            return self._running[build]

    async def _close_idle(self) -> None:
        idle_seconds = self._config.options.browser_idle_seconds
        while True:
            await asyncio.sleep(min(idle_seconds, _IDLE_TAB_SECONDS) / 4)
            async with self._lock:
                while self._idle and self._idle[0].idle_for > _IDLE_TAB_SECONDS:
                    await self._idle.pop(0).close()
                for chromium in self._running.values():
                    await chromium.close_deserted_contexts()
                if not self._busy and time.monotonic() - self._used_at > idle_seconds:
                    await self._close_browsers()

    async def _close_browsers(self) -> None:
        running, self._running, self._idle = self._running, {}, []
        await asyncio.gather(*(chromium.close() for chromium in running.values()))
