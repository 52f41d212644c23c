"""What someone else's spider gets as it is, though it is not a web page's real content."""

from scrapy import Request
from scrapy.crawler import Crawler

from occam_crawler.access.outcomes import Outcome
from occam_crawler.access.policy import row_for
from occam_crawler.ladder.climb import OUTCOME, Climb


def is_wanted(crawler: Crawler, request: Request, climb: Climb) -> bool:
    page, verdict = climb.current.page, request.meta[OUTCOME]
    if page is None or verdict.ok:
        return False
    if page.status >= 300:
        is_wall = page.is_html and row_for(verdict).wall
        return not is_wall and _handles(crawler, request, page.status)
    # The answer to a form or a HEAD is often empty.
    is_bare_answer = climb.original.method != "GET" and verdict.outcome is Outcome.THIN_CONTENT
    return not page.is_html or page.status in (204, 205) or is_bare_answer


def _handles(crawler: Crawler, request: Request, status: int) -> bool:
    """Say whether the spider has asked for responses with a status, in any of Scrapy's ways."""
    meta, settings = request.meta, crawler.settings
    return (
        meta.get("handle_httpstatus_all", settings.getbool("HTTPERROR_ALLOW_ALL"))
        or status in meta.get("handle_httpstatus_list", ())
        or status in getattr(crawler.spider, "handle_httpstatus_list", ())
        or status in map(int, settings.getlist("HTTPERROR_ALLOWED_CODES"))
    )
