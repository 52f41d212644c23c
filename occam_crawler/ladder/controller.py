"""Applying the pure policy to a live climb: gathering its budget, and recording how it ends."""

import logging
import random
import time

from scrapy import Request
from scrapy.crawler import Crawler

from occam_crawler.access.attempts import AccessAttempt, Decision, timestamp
from occam_crawler.access.outcomes import AccessOutcome, Outcome, Reason
from occam_crawler.access.policy import Budget, decide, row_for
from occam_crawler.access.strategies import Strategy
from occam_crawler.ladder.climb import ATTEMPTS, CLIMB, OUTCOME, Climb
from occam_crawler.ladder.exceptions import AccessFailed
from occam_crawler.ladder.faults import describe
from occam_crawler.ladder.shared import Runtime
from occam_crawler.ladder.signals import climb_ended
from occam_crawler.scope.urls import host_of

logger = logging.getLogger(__name__)


def decide_now(runtime: Runtime, climb: Climb) -> Decision:
    """Decide what follows the climb's last attempt, by what is known of its site at this moment."""
    last = climb.attempts[-1]
    if last.outcome.ok:
        return decide(climb.attempts, climb.plan, Budget())
    site = runtime.budgets.get(climb.site)
    known_rung = runtime.knowledge.known_rung(climb)
    clearance = runtime.knowledge.server(climb.url).clearance
    may_pass = clearance is not None and (
        row_for(last.outcome).wall
        if clearance.by_person
        else last.outcome.reason == Reason.JS_CHALLENGE
    )
    budget = Budget(
        spent=bool(site and site.is_spent(climb.url)),
        # A wall below the rung that siblings need is expected, and says nothing of this URL.
        known_wall=bool(site and site.is_known_wall(climb.url, last))
        and last.strategy.height >= known_rung.height,
        known_rung=known_rung,
        clearance=may_pass and not last.with_clearance,
        display=runtime.has_display,
        jitter=random.random(),
    )
    return decide(climb.attempts, climb.plan, budget)


def is_trial(runtime: Runtime, climb: Climb) -> bool:
    """Say whether the last attempt only tried a rung below the one that siblings have needed."""
    is_first_http = len(climb.attempts) == 1 and climb.attempts[0].strategy is Strategy.HTTP
    return is_first_http and runtime.knowledge.known_rung(climb) is not Strategy.HTTP


def end_climb(crawler: Crawler, request: Request, climb: Climb) -> None:
    """Settle the accounts, and leave in meta only what is safe to copy into another request."""
    runtime = Runtime.of(crawler)
    if site := runtime.budgets.get(climb.site):
        site.settle(climb.url, climb.attempts)
    last = climb.attempts[-1]
    if last.outcome.reason == Reason.RATE_LIMITED and last.outcome.http_status:
        runtime.pace(host_of(last.outcome.final_url or climb.url)).gave_up()
    request.meta[ATTEMPTS] = climb.attempts
    del request.meta[CLIMB]
    crawler.signals.send_catch_log(climb_ended, request=request, climb=climb)


def failure(request: Request, climb: Climb) -> AccessFailed:
    failed = AccessFailed(climb.url, climb.attempts)
    request.meta[OUTCOME] = failed.outcome
    return failed


def end_unjudged(
    crawler: Crawler, request: Request, climb: Climb, error: BaseException | None
) -> None:
    """End a climb whose request a component outside the ladder dropped, or raised an error for."""
    message = describe(error) if error else "dropped"
    logger.warning("%s was not judged: %s", climb.url, message)
    verdict = AccessOutcome(Outcome.UNKNOWN_FAILURE, Reason.UNEXPECTED_ERROR, final_url=request.url)
    index, now = len(climb.attempts) + 1, timestamp(time.time())
    climb.attempts.append(AccessAttempt(index, climb.strategy, now, 0, verdict, message))
    climb.attempts[-1].decision = decide(climb.attempts, climb.plan, Budget())
    end_climb(crawler, request, climb)
