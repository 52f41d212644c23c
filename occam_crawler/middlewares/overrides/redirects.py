"""Scrapy's redirect middlewares, made to tell the controller of their hops and their failures."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import redirect
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from occam_crawler.access.outcomes import Reason
from occam_crawler.compat import follow_refresh
from occam_crawler.ladder.climb import PAGE, Climb, climb_of
from occam_crawler.ladder.controller import LadderController
from occam_crawler.ladder.exceptions import Fault
from occam_crawler.ladder.judging import RENDERED
from occam_crawler.ladder.wiring import controller_of
from occam_crawler.scope.urls import REDIRECT_STATUSES, host_of, resolve


class _Reporting(redirect.BaseRedirectMiddleware):
    _controller: LadderController

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._controller = controller_of(crawler)
        return middleware

    def _as_hop(self, hop: Request, request: Request, climb: Climb | None) -> Request | None:
        # Filters must see the URL as the server will, with its dot segments resolved.
        url = resolve(hop.url)
        if url is None:
            return None
        if hop.meta.get("download_slot") == host_of(request.url):
            del hop.meta["download_slot"]
        if climb:
            self._controller.note_redirect(climb)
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
            if climb is None:
                raise
            fault = self._loop() if isinstance(error, IgnoreRequest) else fault
        else:
            if isinstance(result, Request):
                if hop := self._as_hop(result, request, climb):
                    return hop
            elif resolve(location, request.url):
                return result  # The request has asked that it not be followed.
        if climb:
            self._controller.note_fault(climb, fault)
        return response


class MetaRefreshMiddleware(_Reporting, redirect.MetaRefreshMiddleware):
    """Follows a refresh only from a page that is a mere signpost, and never from a wall."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        climb = climb_of(request)
        if climb is None:
            return super().process_response(request, response)
        analysis = climb.current.analysis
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
        return self._as_hop(hop, request, climb) or response
