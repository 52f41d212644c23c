"""Scrapy's redirect middlewares, made to tell the controller of their hops and their failures."""

from dataclasses import replace
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import redirect
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from occam_crawler.fetch.internals.middlewares import follow_refresh
from occam_crawler.fetch.ladder.climb import Climb, climb_of
from occam_crawler.fetch.ladder.controller import LadderController
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.ladder.judging import CLIMBED, RENDERED, raw_of
from occam_crawler.fetch.services import services_of
from occam_crawler.page.response import RawResponse
from occam_crawler.urls.parsing import REDIRECT_STATUSES, host_of, resolve, without_credentials
from occam_crawler.verdict.outcomes import Reason


def _as_archived(response: Response, climb: Climb) -> RawResponse:
    """Keep a body only if that is what redirects. Any other may still be compressed."""
    raw = raw_of(response, climb)
    return replace(raw, body=b"") if response.status in REDIRECT_STATUSES else raw


class ReportingRedirects(redirect.BaseRedirectMiddleware):
    _controller: LadderController

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._controller = services_of(crawler).controller
        return middleware

    def _spelling_of(self, url: str) -> str | None:
        """Resolve a URL's dot segments, so that filters see it as the server will."""
        resolved = resolve(url)
        return resolved and without_credentials(resolved)

    def _as_hop(
        self, hop: Request, request: Request, response: Response, climb: Climb | None
    ) -> Request | None:
        url = self._spelling_of(hop.url)
        if url is None:
            return None
        if hop.meta.get("download_slot") == host_of(request.url):
            del hop.meta["download_slot"]
        if climb:
            self._controller.note_redirect(climb, [_as_archived(response, climb)])
            # The duplicate filter has seen this hop in an earlier attempt, and would drop it.
            hop.dont_filter |= climb.current.is_rescheduled
        return hop if url == hop.url else hop.replace(url=url)

    def _loop(self) -> Fault:
        limit = self.crawler.settings.getint("REDIRECT_MAX_TIMES")
        return Fault(Reason.REDIRECT_LOOP, f"more than REDIRECT_MAX_TIMES ({limit}) redirects")


class RedirectMiddleware(ReportingRedirects, redirect.RedirectMiddleware):
    leaves_bad_targets = False
    """Whether a Location that is no web URL is left to Scrapy, or fails the attempt."""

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
            if climb is None or (self.leaves_bad_targets and isinstance(error, ValueError)):
                raise
            fault = self._loop() if isinstance(error, IgnoreRequest) else fault
        else:
            if isinstance(result, Request):
                if hop := self._as_hop(result, request, response, climb):
                    return hop
            elif self.leaves_bad_targets or resolve(location, request.url):
                return result  # The request has asked that it not be followed.
        if climb:
            self._controller.note_fault(climb, fault)
        return response


class MetaRefreshMiddleware(ReportingRedirects, redirect.MetaRefreshMiddleware):
    """Follows a refresh only if the page has nothing else to say."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        climb = climb_of(request)
        if climb is None:
            return (
                response
                if CLIMBED in response.flags
                else super().process_response(request, response)
            )
        try:
            hop = self._hop_for(request, climb, response)
        except IgnoreRequest:
            self._controller.judge_error(request, climb, self._loop(), response.status)
            return response
        return (
            isinstance(hop, Request) and self._as_hop(hop, request, response, climb)
        ) or response

    def _hop_for(self, request: Request, climb: Climb, response: Response) -> Request | Response:
        analysis = climb.current.analysis
        if not (analysis and analysis.forwards_to and analysis.outcome.has_links_to_follow):
            return response
        if RENDERED in response.flags or request.meta.get("dont_redirect"):
            return response
        return follow_refresh(self, request, response, analysis.forwards_to)
