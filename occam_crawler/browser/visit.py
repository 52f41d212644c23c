"""One attempt in one tab: watching the page, waiting for it, and making a Response of it."""

import asyncio
import time
from dataclasses import replace
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page as BrowserPage
from playwright.async_api import Request as BrowserRequest
from playwright.async_api import Response as BrowserResponse
from scrapy import Request
from scrapy.http import Headers, HtmlResponse, Response

from occam_crawler.access.classifier import classify
from occam_crawler.access.media import is_file
from occam_crawler.access.outcomes import AccessOutcome, Outcome, Reason
from occam_crawler.access.page import Page
from occam_crawler.access.strategies import Strategy
from occam_crawler.browser.settling import PATIENCE, QUIET, Activity, is_settled
from occam_crawler.runtime.climb import Clearance, Climb
from occam_crawler.runtime.exceptions import Fault
from occam_crawler.runtime.shared import Runtime
from occam_crawler.scope.hosts import same_site
from occam_crawler.scope.urls import server_of

MAX_LOADS = 6
"""Navigations in one visit, redirects apart. A check that fails tends to reload for ever."""

_STATE = "window[Symbol.for('probe')]?.state()"
_HTML = "[location.href, window[Symbol.for('probe')]?.html()]"
_CARRIES_CONTENT = frozenset({"document", "script", "xhr", "fetch"})
_REFUSALS = frozenset({401, 403, 429, 503})
_REDIRECTS = frozenset({301, 302, 303, 307, 308})
# Chromium shows a page of its own for these, though the server did answer.
_ANSWERED = ("ERR_HTTP_RESPONSE_CODE_FAILURE", "ERR_INVALID_AUTH_CREDENTIALS")
_LOOK_AT_LEAST_EVERY = 1.0


class Visit:
    def __init__(self, runtime: Runtime, request: Request, climb: Climb, max_size: int) -> None:
        self.request = request
        self.climb = climb
        self.loads = 0
        self.interrupted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        """Done when there is no page to wait for: with an error, or for a bodiless answer."""
        self.document: BrowserResponse | None = None
        """The last navigation's response. Its status and headers are the ones to judge."""
        self._runtime = runtime
        self._max_size = max_size
        self._first: BrowserResponse | None = None
        self._pending: set[BrowserRequest] = set()
        self._active_at = time.monotonic()
        self._saw_check = any(a.outcome.reason == Reason.JS_CHALLENGE for a in climb.attempts)
        self._is_check: asyncio.Task[bool] | None = None

    @property
    def is_watched(self) -> bool:
        """Whether a person is at the window."""
        return self.climb.strategy is Strategy.VISIBLE

    @property
    def latency(self) -> float:
        """The seconds until the last document's first byte, which is what AutoThrottle goes by."""
        return (
            max(0.0, self.document.request.timing["responseStart"] / 1000) if self.document else 0
        )

    def interrupt(self, error: Exception | None = None) -> None:
        if not self.interrupted.done():
            self.interrupted.set_exception(error) if error else self.interrupted.set_result(None)

    def on_request(self, request: BrowserRequest) -> None:
        if request.resource_type in _CARRIES_CONTENT:
            self._pending.add(request)

    def on_request_ended(self, request: BrowserRequest) -> None:
        if request in self._pending:
            self._pending.remove(request)
            self._active_at = time.monotonic()
        failure = request.failure
        if failure and "ERR_ABORTED" not in failure and _is_navigation(request):
            if any(code in failure for code in _ANSWERED) and self.document:
                self.interrupt()
            elif not (self.is_watched and self.document):
                self.interrupt(NavigationFailed(request.url, failure))

    def on_response(self, response: BrowserResponse) -> None:
        status, headers = response.status, response.headers
        if not _is_navigation(response.request):
            refused = status in _REFUSALS and response.request.resource_type in _CARRIES_CONTENT
            self.climb.current.request_refused |= refused
            return
        if status in _REDIRECTS and "location" in headers:
            self.climb.current.redirected = True
            return
        # The requests of a document that was navigated away from never report their end.
        self._pending = {response.request}
        self._first = self._first or response
        self.document, self._is_check = response, None
        length = headers.get("content-length", "")
        is_download = headers.get("content-disposition", "").lower().startswith("attachment")
        if is_file(headers.get("content-type")) or is_download or status in (204, 205):
            if not self.is_watched:
                self.interrupt()
        elif length.isdecimal() and int(length) > self._max_size > 0:
            self.interrupt(self._too_large())

    async def is_check(self) -> bool:
        """Say whether the current document is a script check, which must get all it asks for."""
        if self.is_watched or self.document is None:
            return self.is_watched
        self._is_check = self._is_check or asyncio.create_task(self._judge_source(self.document))
        return await asyncio.shield(self._is_check)

    async def settle(self, page: BrowserPage, seconds: float) -> Response:
        """Wait for content, or for a check to clear, for as long as the page shows signs of it."""
        patience = self.climb.plan.patience(self.climb.strategy)
        # The verdict on a page that keeps busy says more than a timeout would.
        end = time.monotonic() + (
            seconds - 5 if self.is_watched else min(PATIENCE * patience, 0.8 * seconds)
        )
        seen: tuple[Page, AccessOutcome] | None = None
        version, looked_at, since = None, time.monotonic(), 0.0
        while True:
            await asyncio.sleep(QUIET if seen is None or seen[1].ok else 2 * QUIET)
            state = await _evaluate(page, _STATE)
            if not state or not state["parsed"] or self.document is None:
                continue
            now, latest = time.monotonic(), state.pop("version")
            idle_for = min(state["quiet_for"], now - self._active_at)
            activity = Activity(
                **state, requests=len(self._pending) + len(page.workers), idle_for=idle_for
            )
            is_due = now - looked_at >= _LOOK_AT_LEAST_EVERY or now >= end
            if not is_due and (activity.requests or idle_for < QUIET):
                continue
            if is_due or latest != version:
                if not (look := await self._look(page)):
                    continue
                since = since if seen and seen[1].label == look[1].label else now
                seen, version, looked_at = look, latest, now
            assert seen
            if now >= end or await self._is_done(page, *seen, activity, now - since, patience):
                return await self._response(page, seen[0], seen[1])

    async def bodiless_response(self) -> Response:
        assert self.document
        headers = await self._headers()
        if self.document.status == 200 and not is_file(self.document.headers.get("content-type")):
            headers["Content-Type"] = "application/octet-stream"
        return Response(self.document.url, self.document.status, headers, flags=["playwright"])

    async def _is_done(
        self,
        page: BrowserPage,
        seen: Page,
        verdict: AccessOutcome,
        activity: Activity,
        waited: float,
        patience: int,
    ) -> bool:
        if self.is_watched:
            return self._is_through(verdict) and is_settled(verdict, activity, waited, 1)
        if self.loads > MAX_LOADS:
            return True
        selector = self.climb.plan.wait_for
        if selector and verdict.has_links_to_follow and not await _has(page, selector):
            return False
        if seen.markup.refresh and (not verdict.ok or seen.forwards_to):
            activity = replace(activity, next_timer=max(0.0, seen.markup.refresh[0] - waited))
        elif not seen.markup.scripts and not activity.requests:
            return True
        return is_settled(verdict, activity, waited, patience)

    def _is_through(self, verdict: AccessOutcome) -> bool:
        """Say whether the person is done: real content, and not that of a sign-in provider."""
        at_home = same_site(verdict.final_url or "", self.request.url)
        return verdict.ok and at_home and not self.climb.awaits_wall

    async def _look(self, page: BrowserPage) -> tuple[Page, AccessOutcome] | None:
        document = self.document
        url, html = await _evaluate(page, _HTML) or (None, None)
        if html is None or document is None or document is not self.document:
            return None
        if not url.startswith(("http://", "https://")):
            return None
        if len(html) > self._max_size > 0:
            raise self._too_large()
        current, plan = self.climb.current, self.climb.plan
        current.redirected |= url != self.request.url
        body = html.encode(errors="replace")
        seen = Page(
            url,
            body,
            document.status,
            document.headers,
            True,
            plan.content_selector,
            plan.skip_selectors,
        )
        verdict = classify(seen, self._runtime.hints(self.climb))
        self._saw_check |= verdict.reason == Reason.JS_CHALLENGE
        if not verdict.has_links_to_follow:
            self.climb.awaits_wall = False
        return seen, verdict

    async def _response(self, page: BrowserPage, seen: Page, verdict: AccessOutcome) -> Response:
        assert self.document and self._first
        # A check can come and go between two looks, and then shows as a reload.
        reloaded = self._first is not self.document and self._first.url == self.document.url
        if verdict.ok and (self._saw_check or reloaded or self.is_watched):
            agent = self.document.request.headers["user-agent"]
            if cookies := await page.context.cookies(seen.url):
                self.climb.current.clearance = Clearance(server_of(seen.url), agent, list(cookies))
            if self.is_watched:
                self.climb.current.storage = {**await page.context.storage_state(), "agent": agent}
        headers = await self._headers()
        return HtmlResponse(
            seen.url, seen.status, headers, seen.body, encoding="utf-8", flags=["playwright"]
        )

    async def _headers(self) -> Headers:
        assert self.document
        headers = Headers()
        for header in await self.document.headers_array():
            if header["name"].lower() not in ("content-encoding", "content-length", "location"):
                headers.appendlist(header["name"], header["value"])
        return headers

    async def _judge_source(self, document: BrowserResponse) -> bool:
        try:
            page = Page(document.url, await document.body(), document.status, document.headers)
        except PlaywrightError:
            return False
        verdict = classify(page, self._runtime.hints(self.climb))
        # An unknown check looks like an empty page or a refusal, and gets its chance on stealth.
        may_be = (
            self.climb.strategy.is_stealth and not verdict.ok and verdict.reason != Reason.CAPTCHA
        )
        return verdict.reason == Reason.JS_CHALLENGE or may_be

    def _too_large(self) -> Fault:
        message = f"larger than DOWNLOAD_MAXSIZE ({self._max_size:,} bytes)"
        return Fault(Outcome.UNKNOWN_FAILURE, Reason.TOO_LARGE, message)


class NavigationFailed(Exception):
    def __init__(self, url: str, failure: str) -> None:
        super().__init__(failure)
        self.url = url


def _is_navigation(request: BrowserRequest) -> bool:
    try:
        return request.is_navigation_request() and request.frame.parent_frame is None
    except PlaywrightError:  # Its frame does not exist yet, so it is not the page's own.
        return False


async def _evaluate(page: BrowserPage, expression: str, argument: Any = None) -> Any:
    """Return the expression's value, or None if a navigation got in the way."""
    try:
        return await page.evaluate(expression, argument)
    except PlaywrightError as error:
        if page.is_closed() or "context was destroyed" not in error.message:
            raise
        return None


async def _has(page: BrowserPage, selector: str) -> bool:
    try:
        return await page.locator(f"css={selector}").count() > 0
    except PlaywrightError:
        return False
