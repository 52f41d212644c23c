"""Reporting a finished attempt to the stats, the log and signal handlers."""

import logging

from scrapy import Request
from scrapy.crawler import Crawler

from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.fetch.ladder.signals import attempt_finished
from occam_crawler.policy.attempts import escalations

logger = logging.getLogger(__name__)


def announce_attempt(crawler: Crawler, request: Request, climb: Climb) -> None:
    attempt, stats = climb.attempts[-1], crawler.stats
    crawler.signals.send_catch_log(
        attempt_finished, request=request, climb=climb, attempt=attempt, raw=climb.current.raw
    )
    stats.inc_value(f"access/outcome/{attempt.outcome.outcome}")
    stats.inc_value(f"access/rung/{attempt.backend}")
    # By what was tried: a decision to climb can be taken back while the URL waits.
    if escalations(climb.attempts[-2:]):
        stats.inc_value("access/escalations")
    if (decision := attempt.decision) and logger.isEnabledFor(logging.DEBUG):
        step = decision.next_strategy
        logger.debug(
            "%s attempt %d on %s: %s%s -> %s%s (%s)",
            climb.url,
            attempt.attempt_index,
            attempt.strategy,
            attempt.outcome.label,
            f" [{attempt.capture_error}]" if attempt.capture_error else "",
            decision.action,
            f" on {step} in {decision.delay_seconds:g} s" if step else "",
            decision.cause,
        )
