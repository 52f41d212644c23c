"""Stamps meta["access_outcome"] on every response and every download error."""

from dataclasses import replace

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Headers, Response

from occam_crawler.access.outcomes import AccessOutcome
from occam_crawler.access.page import Page
from occam_crawler.access.page.media import is_file, is_xml
from occam_crawler.access.sites.repeats import alias_group, as_repeat, fingerprint
from occam_crawler.ladder.climb import OUTCOME, PAGE, Climb, climb_of
from occam_crawler.ladder.exceptions import Fault
from occam_crawler.ladder.faults import as_fault
from occam_crawler.ladder.judging import judge
from occam_crawler.middlewares.base import Component

# Reading a small file to its end costs less than a new connection does.
_SMALL_FILE = 64 * 1024


class ClassifierMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._skip_file, signals.headers_received)

    def process_response(self, request: Request, response: Response) -> Response:
        climb = climb_of(request)
        if climb is None:
            return response
        if climb.current.error:
            stamp_error(request, climb, climb.current.error, response.status)
            return response
        judged = judge(self.runtime, climb, response)
        climb.current.judged = None
        request.meta[PAGE] = judged.page
        request.meta[OUTCOME] = self._against_site(climb, judged.page, judged.verdict)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        climb = climb_of(request)
        # Any other IgnoreRequest is a decision not to fetch, and no attempt.
        if climb and (isinstance(exception, Fault) or not isinstance(exception, IgnoreRequest)):
            stamp_error(request, climb, exception)

    def _against_site(self, climb: Climb, page: Page, verdict: AccessOutcome) -> AccessOutcome:
        if not verdict.ok or self.runtime.scope is None or page.forwards_to:
            return verdict
        text = fingerprint(page)
        if text is None:
            return verdict
        alias = alias_group(page.url, page.markup.canonical)
        climb.current.short_text = (text, alias)
        return as_repeat(verdict) if self.runtime.repeats[climb.site].see(text, alias) else verdict

    def _skip_file(self, headers: Headers, body_length: int | str, request: Request) -> None:
        climb = climb_of(request)
        if climb is None or climb.wants_file:
            return
        content_type = (headers.get("Content-Type") or b"").decode("latin-1")
        is_small = isinstance(body_length, int) and body_length <= _SMALL_FILE
        may_be_sitemap = climb.is_seed and is_xml(content_type)
        if is_file(content_type) and not (is_small or may_be_sitemap):
            raise StopDownload(fail=False)


def stamp_error(
    request: Request, climb: Climb, error: Exception, status: int | None = None
) -> None:
    fault = climb.current.error = as_fault(error)
    verdict = fault.verdict
    request.meta.pop(PAGE, None)
    request.meta[OUTCOME] = replace(
        verdict,
        final_url=verdict.final_url or request.url,
        http_status=verdict.http_status or status,
    )
