"""The add-on's last middleware, which runs after the project's own."""

import logging
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES

from occam_crawler.fetch.ladder.climb import OUTCOME, climb_of
from occam_crawler.fetch.ladder.exceptions import AccessFailed, Fault
from occam_crawler.fetch.ladder.judging import CLIMBED, WITHHELD
from occam_crawler.fetch.passthrough.rules import failure_of
from occam_crawler.messages import plural
from occam_crawler.verdict.outcomes import Outcome, Reason
from occam_crawler.verdict.reasons import next_step

logger = logging.getLogger(__name__)

_IF_IT_IS_WANTED = 'If that form is what the spider wants, set meta["access_skip"].'


class GateMiddleware:
    """Keeps walls from callbacks, gives errbacks the attempts, and logs each request it drops."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        priority = crawler.settings.getpriority("ROBOTSTXT_OBEY") or 0
        self._robots_is_ours = priority <= SETTINGS_PRIORITIES["addon"]
        crawler.signals.connect(self._summarise, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Response:
        if {CLIMBED, WITHHELD}.isdisjoint(response.flags) or not (failed := failure_of(request)):
            return response
        if WITHHELD not in response.flags:
            level = logging.WARNING if request.meta[OUTCOME].is_wall else logging.INFO
            logger.log(level, "Passed on as it was first served: %s", _story(failed))
            return response
        page: Any = request.meta.get("playwright_page")
        if page and not request.errback:  # Nobody else would close it.
            await page.close()
        raise self._dropped(request, failed)

    def process_exception(self, request: Request, exception: Exception) -> None:
        failed = None if climb_of(request) else failure_of(request)
        if isinstance(exception, Fault) and failed:
            raise self._dropped(request, failed) from exception
        if failed:
            raise failed.joined_with(exception)
        if isinstance(exception, Fault) and not request.meta.get("dont_obey_robotstxt"):
            logger.warning("Dropped %s: %s", request, exception)

    def _dropped(self, request: Request, failed: AccessFailed) -> AccessFailed:
        verdict = request.meta[OUTCOME] = failed.outcome
        is_expected = verdict.outcome is Outcome.ROBOTS_DENIED and not self._robots_is_ours
        story = _story(failed)
        if verdict.reason == Reason.LOGIN_REQUIRED:
            story += f" {_IF_IT_IS_WANTED}"
        logger.log(logging.INFO if is_expected else logging.WARNING, "Dropped %s", story)
        self.crawler.stats.inc_value("access/dropped")
        return failed

    def _summarise(self) -> None:
        stats = self.crawler.stats
        logger.info(
            "The ladder climbed %s, and dropped %s",
            plural(stats.get_value("access/escalations", 0), "time"),
            plural(stats.get_value("access/dropped", 0), "request"),
        )


def _story(failed: AccessFailed) -> str:
    verdict = failed.outcome
    advice = next_step(failed.url, verdict.outcome, verdict.reason, verdict.detected_markers)
    return f"{failed}. {advice}"
