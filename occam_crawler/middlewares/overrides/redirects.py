"""Scrapy's redirect middlewares, made to tell the controller of their hops and their failures."""

import re
from dataclasses import replace
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import redirect
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from occam_crawler.access.outcomes import Reason
from occam_crawler.access.page import Page
from occam_crawler.compat import follow_refresh
from occam_crawler.ladder.climb import PAGE, Climb, climb_of
from occam_crawler.ladder.controller import LadderController
from occam_crawler.ladder.exceptions import Fault
from occam_crawler.ladder.judging import RENDERED, page_of
from occam_crawler.ladder.passthrough import CLIMBED
from occam_crawler.ladder.requests import is_for_own_browser
from occam_crawler.ladder.wiring import config_of, controller_of
from occam_crawler.scope.urls import REDIRECT_STATUSES, host_of, resolve, without_credentials

_HIDES_PATH = re.compile(r"/(\.|%2e)|\\|%5c", re.IGNORECASE)


def _as_archived(response: Response, climb: Climb) -> Page:
    """Keep a body only if that is what redirects. Any other may still be compressed."""
    page = page_of(response, climb)
    return replace(page, body=b"") if response.status in REDIRECT_STATUSES else page


class _Reporting(redirect.BaseRedirectMiddleware):
    _controller: LadderController
    _is_guest: bool

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._controller = controller_of(crawler)
        middleware._is_guest = config_of(crawler).is_guest
        return middleware

    def _as_hop(
        self, hop: Request, request: Request, response: Response, climb: Climb | None
    ) -> Request | None:
        # Filters must see the URL as the server will, with its dot segments resolved.
        is_plain = self._is_guest and not _HIDES_PATH.search(hop.url)
        url = hop.url if is_plain else resolve(hop.url)
        if url is None:
            return None
        url = url if self._is_guest else without_credentials(url)  # Scrapy would not send them.
        if hop.meta.get("download_slot") == host_of(request.url):
            del hop.meta["download_slot"]
        if climb:
            self._controller.note_redirect(
                climb, [] if self._is_guest else [_as_archived(response, climb)]
            )
            # The duplicate filter has seen this hop in an earlier attempt, and would drop it.
            hop.dont_filter |= climb.current.is_rescheduled
        return hop if url == hop.url else hop.replace(url=url)

    def _loop(self) -> Fault:
        limit = self.crawler.settings.getint("REDIRECT_MAX_TIMES")
        return Fault(Reason.REDIRECT_LOOP, f"more than REDIRECT_MAX_TIMES ({limit}) redirects")


class RedirectMiddleware(_Reporting, redirect.RedirectMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if response.status not in REDIRECT_STATUSES:
            return response
        climb = climb_of(request)
        location = (response.headers.get("Location") or b"").decode(errors="replace")
        message = f"redirects to {location[:200]!r}, which is no http or https URL"
        fault = Fault(Reason.REDIRECT_OUT_OF_SCOPE, message)
        try:
            result = super().process_response(request, response)
        except (IgnoreRequest, ValueError) as error:
            if climb is None or (self._is_guest and isinstance(error, ValueError)):
                raise
            fault = self._loop() if isinstance(error, IgnoreRequest) else fault
        else:
            if isinstance(result, Request):
                if hop := self._as_hop(result, request, response, climb):
                    return hop
            elif self._is_guest or resolve(location, request.url):
                return result  # The request has asked that it not be followed.
        if climb:
            self._controller.note_fault(climb, fault)
        return response


class MetaRefreshMiddleware(_Reporting, redirect.MetaRefreshMiddleware):
    """Never follows a wall's refresh, and for our own spiders only that of a mere signpost."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        climb = climb_of(request)
        if climb is None:
            return (
                response
                if CLIMBED in response.flags
                else super().process_response(request, response)
            )
        analysis = climb.current.analysis
        if self._is_guest:
            is_wall = analysis and analysis.outcome.is_wall
            is_ladders = climb.strategy.uses_browser and not is_for_own_browser(request)
            return (
                response
                if is_wall or is_ladders
                else self._as_scrapy_does(request, climb, response)
            )
        if not (analysis and analysis.forwards_to and analysis.outcome.has_links_to_follow):
            return response
        if RENDERED in response.flags or request.meta.get("dont_redirect"):
            return response
        try:
            hop = follow_refresh(self, request, response, analysis.forwards_to)
        except IgnoreRequest:
            self._controller.judge_error(request, climb, self._loop(), response.status)
            return response
        del hop.meta[PAGE]
        return self._as_hop(hop, request, response, climb) or response

    def _as_scrapy_does(
        self, request: Request, climb: Climb, response: Response
    ) -> Request | Response:
        try:
            hop = super().process_response(request, response)
        except IgnoreRequest:
            self._controller.judge_error(request, climb, self._loop(), response.status)
            return response
        return (
            isinstance(hop, Request) and self._as_hop(hop, request, response, climb)
        ) or response
