"""Fetching a robots.txt: plainly, or by the means with which a page is to pass the same wall."""

from dataclasses import replace
from typing import Any, NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK

from occam_crawler.analysis.options import AnalysisOptions, Detail
from occam_crawler.fetch.hosts.pacing import retry_after_of
from occam_crawler.fetch.ladder.climb import CLIMB, FIRST_BYTES, SKIP, Climb, Target
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.ladder.faults import check_proxy
from occam_crawler.fetch.ladder.judging import RENDERED, Judge, raw_of
from occam_crawler.fetch.ladder.requests import on_one_rung
from occam_crawler.fetch.ladder.stopping import stoppable_of
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.policy.strategies import Strategy
from occam_crawler.urls.parsing import host_of
from occam_crawler.verdict.outcomes import AccessOutcome, Reason
from occam_crawler.verdict.statuses import GATEWAY_STATUSES

MAX_BYTES = 2 * 2**20

_META = {
    "dont_obey_robotstxt": True,
    "dont_cache": True,
    "allow_offsite": True,
    "dont_retry": True,
    "download_maxsize": 0,
    "download_warnsize": 0,
    FIRST_BYTES: MAX_BYTES,
}


class RobotsFile(NamedTuple):
    body: bytes = b""
    """Empty, it allows all."""
    wall: AccessOutcome | None = None
    is_refused: bool = False
    """The site neither gave the file nor said that there is none."""


class RobotsUnavailable(Fault):
    def __init__(
        self, message: str, retry_after: float | None = None, *, is_outage: bool = False
    ) -> None:
        super().__init__(Reason.ROBOTS_UNAVAILABLE, message)
        self.is_outage = is_outage
        """The site has put a notice that it is down in the file's place."""
        self.retry_after = retry_after or 0.0


def says_try_later(status: int | None) -> bool:
    """Say whether a status means that the file may exist, so that nothing is allowed without it."""
    return status in (408, 429) or (status or 0) >= 500


def _has_rules(body: bytes) -> bool:
    return b"user-agent:" in body.lower()


def _check_answered(response: Response) -> None:
    """Raise a Fault if a response leaves it open whether the site has a robots.txt."""
    is_rendered_page = RENDERED in response.flags and isinstance(response, HtmlResponse)
    if is_rendered_page and response.status < 300:
        raise Fault(Reason.BAD_RESPONSE, "the check led to a page, and not to the file")
    if response.status == 407:
        raise Fault(Reason.PROXY_ERROR, "the proxy answered with status 407")
    if says_try_later(response.status):
        wait = retry_after_of(response)
        is_outage = response.status in GATEWAY_STATUSES and bool(response.body or wait)
        raise RobotsUnavailable(f"status {response.status}", wait, is_outage=is_outage)


def _file_in(response: Response) -> RobotsFile:
    """Return the rules in a response. An error, or a web page without rules, has none."""
    body = response.body
    is_page = body.lstrip().startswith(b"<") and not _has_rules(body)
    if response.status >= 300 or is_page:
        return RobotsFile(is_refused=response.status not in (404, 410))
    if len(body) > MAX_BYTES:
        # Half a line could name a shorter path, and so allow or forbid too much.
        body = body[:MAX_BYTES].rpartition(b"\n")[0]
    return RobotsFile(body)


class RobotsFiles:
    def __init__(self, crawler: Crawler, judge: Judge) -> None:
        self._crawler = crawler
        self._judge = judge

    async def fetch(
        self, origin: str, meta: dict[str, Any], plan: AccessPlan, rung: Strategy | None
    ) -> RobotsFile:
        """Fetch robots.txt. With a rung, use the plan's session and the server's clearance."""
        url = f"{origin}/robots.txt"
        # The file is for all who ask the host, so it is not fetched in one visitor's name.
        plan = replace(plan, expect=None, wait_for=None, visitor=None)
        plan = on_one_rung(plan, rung or Strategy.HTTP)
        target = Target(
            url, host_of(url), replace(plan, documents=()), is_robots=True, wants_file=True
        )
        climb = Climb(target, url)
        own = _META | meta | ({CLIMB: climb} if rung else {SKIP: True})
        request = Request(url, NO_CALLBACK, meta=own)
        response = await self._download(request, climb)
        if response is None:
            return RobotsFile(is_refused=True)
        check_proxy(request, raw_of(response, climb))
        if wall := await self._wall_in(response, climb):
            return RobotsFile(wall=wall)
        _check_answered(response)
        return _file_in(response)

    async def _download(self, request: Request, climb: Climb) -> Response | None:
        """Return the response, or None if the request was dropped or its redirects loop."""
        stats = self._crawler.stats
        stats.inc_value("robotstxt/request_count")
        try:
            response = await stoppable_of(self._crawler).download(request, climb)
        except IgnoreRequest as error:
            if isinstance(error, Fault) and error.verdict.reason != Reason.REDIRECT_LOOP:
                raise
            return None
        except Exception as error:
            stats.inc_value(f"robotstxt/exception_count/{type(error)}")
            raise
        stats.inc_value("robotstxt/response_count")
        stats.inc_value(f"robotstxt/response_status_count/{response.status}")
        return response

    async def _wall_in(self, response: Response, climb: Climb) -> AccessOutcome | None:
        raw = raw_of(response, climb)
        has_rules = raw.status == 200 and _has_rules(raw.body)
        if has_rules or raw.status in (404, 410) or not (raw.body or raw.status >= 400):
            return None
        analysis = climb.current.analysis or await self._judge.analyse(
            climb, raw, AnalysisOptions(Detail.VERDICT)
        )
        verdict = analysis.outcome
        is_outage = says_try_later(raw.status) and not verdict.challenge_detected
        return verdict if verdict.is_wall and not is_outage else None
