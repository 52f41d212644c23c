"""The log of one document's own requests and uncaught exceptions, for the verdict's evidence."""

import asyncio
import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Request as BrowserRequest
from playwright.async_api import Response as BrowserResponse

from occam_crawler.urls.hosts import same_owner
from occam_crawler.verdict.browser_evidence import Thrown
from occam_crawler.verdict.exchanges import Exchange, failures_in

_KINDS = frozenset({"script", "xhr", "fetch"})
_MAX_REQUESTS, _MAX_THROWN, _MAX_BODIES = 500, 20, 20
_MAX_BODY, _READING_SECONDS = 200_000, 2
_URL_IN_STACK = re.compile(r"^\s+at .*?(https?://[^\s)]+?)(?::\d+)*\)?$", re.MULTILINE)


class PageLog:
    def __init__(self, url: str) -> None:
        self._url = url
        self._sent_at: dict[BrowserRequest, float] = {}
        self._responses: dict[BrowserRequest, BrowserResponse] = {}
        self._errors: list[PlaywrightError] = []
        self._forbidden: set[str] = set()

    def on_request(self, request: BrowserRequest) -> None:
        if request.resource_type in _KINDS and len(self._sent_at) < _MAX_REQUESTS:
            with suppress(PlaywrightError):  # A service worker's request has no frame.
                if request.frame.parent_frame is None:
                    self._sent_at[request] = time.time()

    def on_response(self, response: BrowserResponse) -> None:
        if response.request in self._sent_at:
            self._responses[response.request] = response

    def on_forbidden(self, url: str) -> None:
        if len(self._forbidden) < _MAX_REQUESTS:
            self._forbidden.add(url)

    def on_error(self, error: PlaywrightError) -> None:
        if len(self._errors) < _MAX_THROWN:
            self._errors.append(error)

    @property
    def has_trouble(self) -> bool:
        """Whether a script threw, or a request has failed or is unanswered."""
        answers = map(self._responses.get, self._sent_at)
        return bool(self._errors) or any(each is None or each.status >= 400 for each in answers)

    def thrown(self) -> list[Thrown]:
        thrown = []
        for error in self._errors:
            frame = _URL_IN_STACK.search(error.stack or "")
            script = frame[1] if frame else self._url
            thrown.append(Thrown(error.message, script, same_owner(script, self._url)))
        return thrown

    async def exchanges(self, *, with_texts: bool) -> list[Exchange]:
        """Return the requests so far. If one has failed, the latest may come with their texts."""
        # A redirect's hop ends as the request that it leads to does.
        found = {each: self._exchange(each) for each in self._sent_at if not each.redirected_to}
        if not (with_texts and failures_in(list(found.values()))):
            return list(found.values())
        data = [each for each in found if each in self._responses and not found[each].is_script]
        reads = {
            each: asyncio.create_task(_strings_of(self._responses[each]))
            for each in data[-_MAX_BODIES:]
        }
        if reads:
            await asyncio.wait(reads.values(), timeout=_READING_SECONDS)
        for request, read in reads.items():
            if not read.cancel():
                found[request] = replace(found[request], strings=read.result())
        return list(found.values())

    def _exchange(self, request: BrowserRequest) -> Exchange:
        exchange = Exchange(
            request.url,
            self._sent_at[request],
            is_own=same_owner(request.url, self._url),
            method=request.method,
            is_script=request.resource_type == "script",
            is_forbidden=request.url in self._forbidden,
        )
        response, failure = self._responses.get(request), request.failure
        if response is None:
            is_aborted = "ERR_ABORTED" in (failure or "")
            return replace(exchange, is_pending=not failure, is_aborted=is_aborted)
        # The browser's own times, as this process may hear of a response after the page has.
        timing = request.timing
        at = (timing["startTime"] + max(0, timing["responseStart"])) / 1000 or exchange.at
        retry_after = response.headers.get("retry-after")
        return replace(exchange, at=at, status=response.status, retry_after=retry_after)


async def _strings_of(response: BrowserResponse) -> list[str]:
    """Return the values in a JSON body, or else the whole body."""
    length = response.headers.get("content-length", "")
    if length.isdecimal() and int(length) > _MAX_BODY:
        return []
    try:
        text = (await response.body())[:_MAX_BODY].decode(errors="replace")
    except PlaywrightError:
        return []
    try:
        return list(_values_in(json.loads(text)))
    except (ValueError, RecursionError):
        return [text]


def _values_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _values_in(each)
    else:
        yield str(value).strip()
