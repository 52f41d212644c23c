"""One attempt in one tab: what the browser reports of its navigations and requests."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace

from playwright.async_api import BrowserContext
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Request as BrowserRequest
from playwright.async_api import Response as BrowserResponse
from scrapy import Request
from scrapy.http import Headers, Response

from occam_crawler.analysis.options import AnalysisOptions, Detail
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.browser.basic_auth import BasicAuthPrompt
from occam_crawler.fetch.browser.cookies import cookies_of
from occam_crawler.fetch.browser.fetched_data import FetchedData
from occam_crawler.fetch.browser.page_log import PageLog
from occam_crawler.fetch.browser.tab_frames import TabFrames
from occam_crawler.fetch.ladder.climb import BrowserResult, Clearance, Climb
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.ladder.judging import RENDERED, STOPPED, Judge
from occam_crawler.page.media_types import is_file
from occam_crawler.page.response import RawResponse
from occam_crawler.urls.login import looks_like_sign_in
from occam_crawler.urls.parsing import REDIRECT_STATUSES, server_of
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

MAX_LOADS = 6
"""Navigations in one visit, redirects apart. A check that fails tends to reload for ever."""

_CARRIES_CONTENT = frozenset({"document", "script", "xhr", "fetch"})
_MAX_FAILURES = 20
_REFUSALS = frozenset({401, 403, 503})
# Chromium shows a page of its own for these, though the server did answer.
_ANSWERED = ("ERR_HTTP_RESPONSE_CODE_FAILURE", "ERR_INVALID_AUTH_CREDENTIALS")


class Visit:
    def __init__(
        self,
        request: Request,
        climb: Climb,
        judge: Judge,
        max_size: int,
        on_sent: Callable[[], None],
        on_answer: Callable[[], None],
    ) -> None:
        """Call `on_sent` as each navigation leaves, and `on_answer` when it is answered."""
        self.request = request
        self.climb = climb
        self.on_sent = on_sent
        self._on_answer = on_answer
        self._judge = judge
        self.result = BrowserResult()
        self.redirected = False
        self.hops: list[RawResponse] = []
        self.failed_requests: set[str] = set()
        self.awaits_wall = bool(climb.target.window and climb.target.window.awaits_wall)
        self._request_refused = False
        self.loads = 0
        self.interrupted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        """Done when there is no page to wait for: with an error, or for a bodiless answer."""
        self.document: BrowserResponse | None = None
        """The last navigation's response. Its status and headers are the ones to judge."""
        self.log = PageLog(request.url)
        self.fetched = FetchedData(climb.target.extras.schemas)
        self.max_size = max_size
        self.saw_challenge = any(a.outcome.reason == Reason.JS_CHALLENGE for a in climb.attempts)
        self.walls_seen: set[Outcome] = set()
        self.frames: TabFrames | None = None
        """Set by its tab."""
        self.prompt = BasicAuthPrompt()
        self._file: tuple[Response, str] | None = None
        self._first: BrowserResponse | None = None
        self._pending: set[BrowserRequest] = set()
        self._active_at = time.monotonic()
        self._as_served: asyncio.Task[AccessOutcome | None] | None = None

    @property
    def is_watched(self) -> bool:
        """Whether a person is at the window."""
        return self.climb.strategy.needs_person

    @property
    def takes_files(self) -> bool:
        return self.climb.target.wants_file or bool(self.climb.target.documents())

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
            self.log.on_request(request)
        if self.awaits_wall and _is_navigation(request):
            # A sign-in can be over before the page has been looked at.
            self.awaits_wall = request.method == "GET" and not looks_like_sign_in(request.url)

    def on_request_ended(self, request: BrowserRequest) -> None:
        if request in self._pending:
            self._pending.remove(request)
            self._active_at = time.monotonic()
        failure = request.failure
        if failure and "ERR_ABORTED" not in failure:
            self._note_failure(request)
        if failure and "ERR_ABORTED" not in failure and _is_navigation(request):
            if any(code in failure for code in _ANSWERED) and self.document:
                self.interrupt()
            elif not (self.is_watched and self.document):
                self.interrupt(NavigationFailed(request.url, failure))

    def on_response(self, response: BrowserResponse) -> None:
        status, headers = response.status, response.headers
        if not _is_navigation(response.request):
            self._on_resource(response)
            return
        self._on_answer()
        if status in REDIRECT_STATUSES and "location" in headers:
            self.redirected = True
            self.hops.append(RawResponse(response.url, b"", status, headers))
            return
        # The requests of a document that was navigated away from never report their end.
        self._pending = {response.request}
        self._first = self._first or response
        self.document, self._as_served = response, None
        self.log = PageLog(response.url)
        self.fetched.clear()
        length = headers.get("content-length", "")
        is_download = headers.get("content-disposition", "").lower().startswith("attachment")
        if is_file(headers.get("content-type")) or is_download or status in (204, 205):
            if not self.is_watched:
                self.interrupt()
        elif length.isdecimal() and int(length) > self.max_size > 0:
            self.interrupt(self.too_large())

    def _on_resource(self, response: BrowserResponse) -> None:
        self.log.on_response(response)
        self.fetched.on_response(response)
        request = response.request
        if response.status < 400 or request not in self._pending:
            return
        self._request_refused |= response.status in _REFUSALS
        self._note_failure(request)
        # A page seldom reads an error's body, and until it does the request may not end.
        self._pending.remove(request)
        self._active_at = time.monotonic()

    def on_page_error(self, error: PlaywrightError) -> None:
        self.log.on_error(error)

    def _note_failure(self, request: BrowserRequest) -> None:
        if request.resource_type in _CARRIES_CONTENT and len(self.failed_requests) < _MAX_FAILURES:
            self.failed_requests.add(request.url.partition("?")[0])

    def on_file(self, response: Response, agent: str) -> None:
        self._on_answer()
        self.redirected |= response.url != self.request.url
        self.saw_challenge |= self.loads > 1
        self._file = response, agent
        self.interrupt()

    async def keep_clearance(self, context: BrowserContext, url: str, agent: str) -> None:
        """Add to the result what the browser was given on its way past a wall."""
        # A challenge can come and go between two looks, and then shows as a reload.
        if not (self.saw_challenge or self._was_reloaded or self.is_watched):
            return
        credentials = self.prompt.credentials
        # A sign-in can be over before the page has been looked at, so no wall at all may mean one.
        signs_in = self.walls_seen != {Outcome.CHALLENGE} and bool(
            self.walls_seen or not credentials
        )
        # Those that a project's jar gave may be a sign-in, which is not for its other jars.
        given = cookies_of(self.request) if self.climb.target.wants_file else {}
        cookies = [c for c in await context.cookies(url) if given.get(c["name"]) != c["value"]]
        if credentials or cookies:
            clearance = Clearance(
                server_of(url),
                agent,
                cookies,
                self.is_watched,
                self.climb.plan.session,
                may_sign_in=self.is_watched and (signs_in or bool(credentials)),
                credentials=credentials,
                jar=self.request.meta.get("cookiejar"),
            )
            self.result = replace(self.result, clearance=clearance)
        if self.is_watched:
            storage = {**await context.storage_state(), "agent": agent}
            storage |= {"credentials": credentials, "signs_in": signs_in}
            self.result = replace(self.result, storage=storage)

    async def analyse(self, raw: RawResponse, options: AnalysisOptions) -> PageAnalysis:
        return await self._judge.analyse(
            self.climb,
            raw,
            options,
            redirected=self.redirected,
            request_refused=self._request_refused,
        )

    async def is_challenge(self) -> bool:
        """Say whether the current document was served as a JavaScript challenge."""
        verdict = await self._verdict_as_served()
        return verdict is not None and verdict.reason == Reason.JS_CHALLENGE

    async def needs_assets(self) -> bool:
        """Say whether the current document may be waiting for a picture or a font."""
        if self.climb.target.wants_pictures:
            return True
        verdict = await self._verdict_as_served()
        if verdict is None or verdict.ok or verdict.reason == Reason.CAPTCHA:
            return False
        # An unknown check looks like an empty page or a refusal, and gets its chance on stealth.
        return verdict.reason == Reason.JS_CHALLENGE or self.climb.strategy.is_stealth

    @property
    def activity(self) -> tuple[int, float]:
        """How many scripts and data the page is waiting for, and when the last arrived."""
        return len(self._pending), self._active_at

    @property
    def _was_reloaded(self) -> bool:
        first, last = self._first, self.document
        return bool(first and last and first is not last and first.url == last.url)

    async def headers(self) -> Headers:
        """Return the document's headers, less those that are not true of its DOM."""
        assert self.document
        document = self.document
        sent = [] if document.frame.page.is_closed() else await document.headers_array()
        headers = Headers()
        for header in sent:
            headers.appendlist(header["name"], header["value"])
        # What was sent may be only a 304, for a document in the browser's cache.
        for name, value in document.headers.items():
            headers.setdefault(name, value)
        for name in ("content-encoding", "content-length", "location"):
            headers.pop(name, None)
        return headers

    async def response_without_page(self, context: BrowserContext) -> Response:
        if self._file:
            response, agent = self._file
            await self.keep_clearance(context, response.url, agent)
            return response
        assert self.document
        headers = await self.headers()
        if self.document.status == 200 and not is_file(self.document.headers.get("content-type")):
            headers["Content-Type"] = "application/octet-stream"
        flags = [RENDERED, STOPPED]
        return Response(self.document.url, self.document.status, headers, flags=flags)

    async def as_file(self) -> Response | None:
        """Return the document as it was served, if only its body shows that it is no page."""
        document, verdict = self.document, await self._verdict_as_served()
        if not (document and verdict and verdict.outcome is Outcome.NON_HTML):
            return None
        headers, body = await self.headers(), await document.body()
        return Response(document.url, document.status, headers, body, [RENDERED])

    async def _verdict_as_served(self) -> AccessOutcome | None:
        if self.document is None:
            return None
        self._as_served = self._as_served or asyncio.create_task(self._judge_source(self.document))
        return await asyncio.shield(self._as_served)

    async def _judge_source(self, document: BrowserResponse) -> AccessOutcome | None:
        try:
            raw = RawResponse(
                document.url, await document.body(), document.status, document.headers
            )
            return (await self.analyse(raw, AnalysisOptions(Detail.VERDICT))).outcome
        except (PlaywrightError, Fault):
            return None

    def too_large(self) -> Fault:
        message = f"larger than DOWNLOAD_MAXSIZE ({self.max_size:,} bytes)"
        return Fault(Reason.TOO_LARGE, message)


class NavigationFailed(Exception):
    def __init__(self, url: str, failure: str) -> None:
        super().__init__(failure)
        self.url = url


def _is_navigation(request: BrowserRequest) -> bool:
    try:
        return request.is_navigation_request() and request.frame.parent_frame is None
    except PlaywrightError:  # Its frame does not exist yet, so it is not the page's own.
        return False
