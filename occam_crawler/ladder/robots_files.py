"""Fetching a robots.txt: plainly, or by the means with which a page is to pass the same wall."""

from dataclasses import replace
from typing import Any, NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK

from occam_crawler.access.outcomes import AccessOutcome, Reason
from occam_crawler.access.policy.plan import AccessPlan
from occam_crawler.access.strategies import Strategy
from occam_crawler.ladder.climb import CLIMB, FIRST_BYTES, SKIP, Climb, Target
from occam_crawler.ladder.exceptions import Fault
from occam_crawler.ladder.judging import RENDERED, Judge, page_of
from occam_crawler.ladder.requests import on_one_rung
from occam_crawler.scope.urls import host_of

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


class RobotsFiles:
    def __init__(self, crawler: Crawler, judge: Judge) -> None:
        self._crawler = crawler
        self._judge = judge

    async def fetch(
        self, origin: str, meta: dict[str, Any], plan: AccessPlan, rung: Strategy | None
    ) -> RobotsFile:
        """With a rung, the plan's session and the server's clearance go along. Raise its error."""
        url = f"{origin}/robots.txt"
        plan = replace(on_one_rung(plan, rung or Strategy.HTTP), expect=None, wait_for=None)
        target = Target(
            url, host_of(url), replace(plan, documents=()), is_robots=True, wants_file=True
        )
        climb = Climb(target, url)
        own = _META | meta | ({CLIMB: climb} if rung else {SKIP: True})
        try:
            response = await self._crawler.engine.download_async(
                Request(url, NO_CALLBACK, meta=own)
            )
        except IgnoreRequest as error:
            if isinstance(error, Fault) and error.verdict.reason != Reason.REDIRECT_LOOP:
                raise
            return RobotsFile()
        if wall := await self._wall_in(response, climb):
            return RobotsFile(wall=wall)
        if (
            RENDERED in response.flags
            and isinstance(response, HtmlResponse)
            and response.status < 300
        ):
            raise Fault(Reason.BAD_RESPONSE, "the check led to a page, and not to the file")
        if response.status == 407:
            raise Fault(Reason.PROXY_ERROR, "the proxy answered with status 407")
        if response.status >= 500 or response.status == 408:
            raise Fault(Reason.ROBOTS_UNAVAILABLE, f"status {response.status}")
        body = response.body if response.status < 300 else b""
        # Half a line could name a shorter path, and so allow or forbid too much.
        return RobotsFile(body if len(body) <= MAX_BYTES else body[:MAX_BYTES].rpartition(b"\n")[0])

    async def _wall_in(self, response: Response, climb: Climb) -> AccessOutcome | None:
        page = page_of(response, climb.target.plan)
        has_rules = page.status == 200 and b"user-agent:" in page.body.lower()
        if has_rules or page.status in (404, 410) or not (page.body or page.status >= 400):
            return None
        analysis = climb.current.analysis or await self._judge.analyse(
            climb, page, verdict_only=True
        )
        verdict = analysis.outcome
        is_outage = page.status >= 500 and not verdict.challenge_detected
        return verdict if verdict.is_wall and not is_outage else None
