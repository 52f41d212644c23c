"""Scrapy's redirect middlewares, made to tell the ladder of their hops and their failures."""

from scrapy import Request
from scrapy.downloadermiddlewares import redirect
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from occam_crawler.access.outcomes import Reason
from occam_crawler.compat import follow_refresh
from occam_crawler.ladder.climb import OUTCOME, PAGE, Climb, climb_of
from occam_crawler.ladder.exceptions import Fault
from occam_crawler.middlewares.classifier import stamp_error
from occam_crawler.scope.urls import REDIRECT_STATUSES, host_of, resolve


class RedirectMiddleware(redirect.RedirectMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if response.status not in REDIRECT_STATUSES:
            return response
        climb = climb_of(request)
        try:
            result = super().process_response(request, response)
        except (IgnoreRequest, ValueError) as error:
            if climb is None:
                raise
            climb.current.error = (
                _loop(self) if isinstance(error, IgnoreRequest) else _nowhere(response)
            )
            return response
        if isinstance(result, Request):
            return _as_hop(result, request, climb) or response
        if climb and resolve(_location(response), request.url) is None:
            climb.current.error = _nowhere(response)
        return result


class MetaRefreshMiddleware(redirect.MetaRefreshMiddleware):
    """Follows a refresh only from a page that is a mere signpost, and never from a wall."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        climb = climb_of(request)
        if climb is None:
            return super().process_response(request, response)
        page = request.meta.get(PAGE)
        if not page or page.rendered or not request.meta[OUTCOME].has_links_to_follow:
            return response
        if not page.forwards_to or request.meta.get("dont_redirect"):
            return response
        try:
            hop = follow_refresh(self, request, response, page.forwards_to)
        except IgnoreRequest:
            stamp_error(request, climb, _loop(self), response.status)
            return response
        del hop.meta[PAGE]
        return _as_hop(hop, request, climb) or response


def _as_hop(hop: Request, request: Request, climb: Climb | None) -> Request | None:
    # Filters must see the URL as the server will, with its dot segments resolved.
    url = resolve(hop.url)
    if url is None:
        if climb:
            message = f"redirects to {hop.url[:200]!r}, which is no valid URL"
            climb.current.error = Fault(Reason.REDIRECT_OUT_OF_SCOPE, message)
        return None
    if hop.meta.get("download_slot") == host_of(request.url):
        del hop.meta["download_slot"]
    if climb:
        climb.current.redirected = True
        # The duplicate filter has seen this hop in an earlier attempt, and would drop it silently.
        hop.dont_filter |= climb.rescheduled
    return hop if url == hop.url else hop.replace(url=url)


def _location(response: Response) -> str:
    return (response.headers.get("Location") or b"").decode(errors="replace")


def _nowhere(response: Response) -> Fault:
    message = f"redirects to {_location(response)[:200]!r}, which is no http or https URL"
    return Fault(Reason.REDIRECT_OUT_OF_SCOPE, message)


def _loop(middleware: redirect.BaseRedirectMiddleware) -> Fault:
    message = f"more than REDIRECT_MAX_TIMES ({middleware.max_redirect_times}) redirects"
    return Fault(Reason.REDIRECT_LOOP, message)
