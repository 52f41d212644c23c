"""A browser tab, opened through scrapy-playwright and then used for one visit at a time."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page as BrowserPage
from scrapy import Request
from scrapy.http import Response

from occam_crawler.fetch.browser.chromium import CLEANUP_SECONDS, Chromium
from occam_crawler.fetch.browser.contexts import NO_AUTOMATION_FLAG, Context
from occam_crawler.fetch.browser.page_watcher import PageWatcher
from occam_crawler.fetch.browser.probe import SCRIPT, Probe
from occam_crawler.fetch.browser.settling import QUIET
from occam_crawler.fetch.browser.tab_frames import TabFrames
from occam_crawler.fetch.browser.visit import NavigationFailed, Visit
from occam_crawler.fetch.ladder.exceptions import Fault, NotYet
from occam_crawler.fetch.ladder.faults import as_fault, describe
from occam_crawler.urls.parsing import host_of
from occam_crawler.verdict.outcomes import Reason

T = TypeVar("T")


class Tab:
    def __init__(self, chromium: Chromium, context: Context, host: str) -> None:
        self.chromium = chromium
        self.context = context
        self.host = host
        self.is_reusable = False
        self._idle_since = 0.0
        self._page: BrowserPage | None = None
        self._probe: Probe | None = None
        self._frame_id = ""
        self._frames: TabFrames | None = None
        self._visit: Visit | None = None
        self._began: Callable[[], None] = lambda: None

    async def visit(self, began: Callable[[], None], visit: Visit, seconds: float) -> Response:
        """Load a page and wait for it, calling `began` once the tab is open. Raise a Fault."""
        self._visit, self._began, self.is_reusable = visit, began, False
        if visitor := visit.climb.plan.visitor:
            self.chromium.visitors[visitor.key] = visitor
        loading = asyncio.create_task(self._load(visit, seconds))
        try:
            await asyncio.wait((loading, visit.interrupted), return_when=asyncio.FIRST_COMPLETED)
            if visit.interrupted.done():
                visit.interrupted.result()
                assert self._page
                return await visit.response_without_page(self._page.context)
            response = loading.result()
            self.is_reusable = not self.context.window
            return response
        except (Fault, NotYet):
            raise
        except Exception as error:
            raise self._explain(error) from error
        finally:
            self._visit, self._idle_since = None, time.monotonic()
            if self._frame_id:
                self.chromium.guard.tabs[self._frame_id] = None
            loading.cancel()
            loading.add_done_callback(lambda task: task.cancelled() or task.exception())

    @property
    def idle_for(self) -> float:
        return time.monotonic() - self._idle_since

    async def is_responsive(self) -> bool:
        """Say whether the last page has left the tab fit for use. It may have begun to spin."""
        if self.idle_for < QUIET:
            return True  # It has only just answered.
        try:
            return bool(self._probe and await asyncio.wait_for(self._probe.state(), 1))
        except Exception:
            return False

    async def close(self) -> None:
        if self._page:
            with suppress(Exception):
                await asyncio.wait_for(self._page.close(), CLEANUP_SECONDS)
        self.chromium.guard.tabs.pop(self._frame_id, None)

    async def _load(self, visit: Visit, seconds: float) -> Response:
        url, started = visit.request.url, time.monotonic()
        try:
            await (self._go(self._page, url) if self._page else self._open(url))
        except PlaywrightError as error:
            # A page that navigates at once upsets the handler, and is no failure.
            if visit.document is None or "net::" in error.message:
                await asyncio.wait([visit.interrupted], timeout=1)
                raise
        assert self._page and self._probe
        watcher = PageWatcher(visit, self._page, self._probe, self.chromium.streams)
        response = await watcher.until_settled(seconds - (time.monotonic() - started))
        analysis = visit.result.analysis
        is_wall = analysis and analysis.outcome.is_wall
        if not (visit.is_watched or is_wall or visit.climb.plan.visitor):
            await self.chromium.cookies.after(self._page.context, visit.climb.plan.session)
        visit.request.meta["download_latency"] = visit.latency
        return response

    async def _open(self, url: str) -> None:
        meta = {
            "playwright": True,
            "playwright_context": self.context.name,
            "playwright_context_kwargs": self.context.options(self.chromium),
            "playwright_include_page": True,
            "playwright_page_init_callback": self._adopt,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
        }
        await self.chromium.handler.download_request(Request(url, meta=meta))

    async def _go(self, page: BrowserPage, url: str) -> None:
        """Navigate an open tab. The handler would add ten calls to the browser, all for nothing."""
        if page.url.partition("#")[0] == url.partition("#")[0]:
            # A change of fragment alone would leave the last view standing, and load nothing.
            await page.goto("about:blank")
        await self._prepare(page)
        await page.goto(url, wait_until="commit", timeout=0)

    async def _prepare(self, page: BrowserPage) -> None:
        visit = self._visit
        if visit is None:
            await page.close()
            return
        request = visit.request
        self.chromium.guard.tabs[self._frame_id] = visit
        assert self._frames
        self._frames.forget()
        visit.frames = self._frames
        self._began()
        await self.chromium.cookies.before(page.context, request, visit.climb.plan.session)

    async def _adopt(self, page: BrowserPage, _: Request) -> None:
        self._page = page
        page.on("request", self._to_visit(Visit.on_request))
        page.on("requestfinished", self._to_visit(Visit.on_request_ended))
        page.on("requestfailed", self._to_visit(Visit.on_request_ended))
        page.on("response", self._to_visit(Visit.on_response))
        page.on("pageerror", self._to_visit(Visit.on_page_error))
        page.on("crash", self._to_visit(_on_crash))
        if not self.context.window:
            page.on("popup", _close_popup)
        await page.add_init_script(SCRIPT + (NO_AUTOMATION_FLAG if self.context.desktop else ""))
        session = await page.context.new_cdp_session(page)
        self._frame_id = (await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        self._probe, self._frames = Probe(session), TabFrames(session)
        await self._frames.start()
        await self.chromium.hide_toolbars(self._frame_id)
        if not self.chromium.has_route:
            # The guard sees every request already, and a route turns the browser's cache off.
            await page.unroute_all()
        await self._prepare(page)

    def _to_visit(self, handle: Callable[[Visit, T], None]) -> Callable[[T], None]:
        """Return a listener that serves whichever visit the tab is making."""
        return lambda event: handle(self._visit, event) if self._visit else None

    def _explain(self, error: Exception) -> Fault:
        if isinstance(error, NavigationFailed) and "ERR_SOCKS" in str(error):
            return self.chromium.proxy.faults.get(host_of(error.url)) or as_fault(error)
        return as_fault(error) if "net::" in str(error) else _crashed(describe(error))


def _on_crash(visit: Visit, _: BrowserPage) -> None:
    visit.interrupt(_crashed("the renderer crashed"))


def _crashed(message: str) -> Fault:
    return Fault(Reason.BROWSER_CRASHED, message)


async def _close_popup(popup: BrowserPage) -> None:
    with suppress(PlaywrightError):
        await popup.close()
