"""Records each attempt and carries out the policy: accept, reschedule or drop."""

import logging
import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from occam_crawler.access.attempts import AccessAttempt, Action, Decision, timestamp
from occam_crawler.access.outcomes import UNREACHABLE, Flag, Outcome, Reason
from occam_crawler.access.strategies import Strategy
from occam_crawler.ladder.climb import (
    NOT_BEFORE,
    OUTCOME,
    PAGE,
    STRATEGY,
    AttemptState,
    Climb,
    climb_of,
)
from occam_crawler.ladder.controller import decide_now, end_climb, failure, is_trial
from occam_crawler.ladder.exceptions import Fault, NotYet
from occam_crawler.ladder.faults import describe
from occam_crawler.ladder.passthrough import is_wanted
from occam_crawler.ladder.public_sources import Sources
from occam_crawler.ladder.signals import attempt_finished
from occam_crawler.middlewares.base import Component
from occam_crawler.scope.urls import host_of
from occam_crawler.sources.base import SourceError

logger = logging.getLogger(__name__)

_OF_ONE_ATTEMPT = (
    OUTCOME,
    PAGE,
    "download_latency",
    "redirect_reasons",
    "redirect_times",
    "redirect_ttl",
    "redirect_urls",
)


class PolicyMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._sources = Sources(crawler)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        climb = climb_of(request)
        if climb is None:
            return response
        verdict = request.meta[OUTCOME]
        wanted = self.runtime.is_guest and is_wanted(self.crawler, request, climb)
        if instead := await self._conclude(request, climb, len(response.body), wanted=wanted):
            return instead
        if verdict.ok or wanted or (climb.wants_file and verdict.outcome is Outcome.NON_HTML):
            return response
        raise failure(request, climb)

    async def process_exception(
        self, request: Request, exception: Exception
    ) -> Request | Response | None:
        climb = climb_of(request)
        if climb is None:
            return None
        if isinstance(exception, NotYet):
            logger.debug("%s waits: %s", climb.url, exception)
            return self._again(request, climb, exception.not_before)
        if isinstance(exception, IgnoreRequest) and not isinstance(exception, Fault):
            return None
        if instead := self._fall_back(request, climb) or await self._conclude(request, climb, 0):
            return instead
        raise failure(request, climb) from exception

    def _fall_back(self, request: Request, climb: Climb) -> Request | None:
        """Try a bare domain's next spelling. If none answers, the first one's error stands."""
        verdict = request.meta[OUTCOME]
        unreachable = verdict.reason in (*UNREACHABLE, Reason.DEADLINE, Reason.CONNECTION_RESET)
        if climb.first_error is None and not (climb.fallbacks and unreachable):
            return None
        has_answered = not unreachable or climb.current.redirected
        if has_answered and verdict.reason != Reason.ADDRESS_REFUSED:
            return None
        climb.first_error = climb.first_error or (verdict, climb.current.error)
        if climb.fallbacks:
            climb.fetch_url = climb.fallbacks.pop(0)
            return self._again(request, climb, None)
        request.meta[OUTCOME], climb.current.error = climb.first_error
        climb.fetch_url, climb.first_error = climb.url, None
        return None

    async def _conclude(
        self, request: Request, climb: Climb, size: int, *, wanted: bool = False
    ) -> Request | Response | None:
        """Record the attempt. Return the next one's request, or a public source's response."""
        attempt = self._record(request, climb, size)
        self._account(climb, attempt)
        if not wanted and self._sources.applies(climb, attempt):
            try:
                return await self._from_source(request, climb, attempt)
            except SourceError as error:
                note = f"the public source failed too: {error}"
                attempt.capture_error = "; ".join(filter(None, (attempt.capture_error, note)))
        decision = (
            Decision(Action.STOP, "the spider wants it")
            if wanted
            else decide_now(self.runtime, climb)
        )
        site = self.runtime.budgets.get(climb.site)
        if site and decision.next_strategy and not is_trial(self.runtime, climb):
            site.take_turn(climb.url, attempt)
        self._announce(request, climb, decision)
        if decision.next_strategy:
            climb.strategy = decision.next_strategy
            return self._again(request, climb, time.time() + decision.delay_seconds)
        end_climb(self.crawler, request, climb)
        return None

    async def _from_source(self, request: Request, climb: Climb, failed: AccessAttempt) -> Response:
        assert climb.plan.source
        started_at = time.time()
        page, verdict = await self._sources.fetch(climb)
        cause = f"{failed.outcome.label}; asking the public source"
        self._announce(request, climb, Decision(Action.RETRY, cause, Strategy.HTTP))
        climb.current = AttemptState(started_at=started_at, seconds=time.time() - started_at)
        request.meta.update({PAGE: page, OUTCOME: verdict})
        attempt = self._record(request, climb, len(page.body))
        attempt.source = str(climb.plan.source.adapter)
        if site := self.runtime.budgets.get(climb.site):
            site.charge(climb.url, attempt)
        self._announce(request, climb, decide_now(self.runtime, climb))
        end_climb(self.crawler, request, climb)
        return HtmlResponse(page.url, body=page.body, encoding="utf-8", flags=[attempt.source])

    def _record(self, request: Request, climb: Climb, size: int) -> AccessAttempt:
        current = climb.current
        attempt = AccessAttempt(
            attempt_index=len(climb.attempts) + 1,
            strategy=climb.strategy,
            started_at=timestamp(current.started_at or time.time()),
            duration_ms=round(current.seconds * 1000),
            outcome=request.meta[OUTCOME],
            capture_error=describe(current.error) if current.error else None,
            html_size_bytes=size,
            retry_after=current.retry_after,
            with_clearance=current.clearance is not None and climb.strategy is Strategy.HTTP,
        )
        climb.attempts.append(attempt)
        climb.fallbacks, climb.first_error = [], None
        return attempt

    def _account(self, climb: Climb, attempt: AccessAttempt) -> None:
        """Tell the site's budget, pace and memory of an attempt that went to the network."""
        verdict, sent_at = attempt.outcome, climb.current.started_at
        if climb.is_sitemap or (
            sent_at is None and Flag.ROBOTS_TXT not in verdict.detected_markers
        ):
            return
        site = self.runtime.budgets.get(climb.site)
        if site and (verdict.ok or not is_trial(self.runtime, climb)):
            site.charge(climb.url, attempt)
        self.runtime.knowledge.learn(climb, attempt)
        if verdict.reason == "http_503" and sent_at:
            # It names no wait, but it is how nginx says "too fast" unless told otherwise.
            self.runtime.pace(host_of(verdict.final_url or climb.url)).slow_down(
                sent_at, time.time()
            )

    def _announce(self, request: Request, climb: Climb, decision: Decision) -> None:
        """Give the last attempt its decision, and tell the stats, the log and all who listen."""
        attempt, stats = climb.attempts[-1], self.crawler.stats
        attempt.decision = decision
        self.crawler.signals.send_catch_log(
            attempt_finished,
            request=request,
            climb=climb,
            attempt=attempt,
            page=request.meta.get(PAGE),
        )
        stats.inc_value(f"access/outcome/{attempt.outcome.outcome}")
        stats.inc_value(f"access/rung/{attempt.backend}")
        if decision.action is Action.CLIMB:
            stats.inc_value("access/escalations")
        if logger.isEnabledFor(logging.DEBUG):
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

    def _again(self, request: Request, climb: Climb, not_before: float | None) -> Request:
        """Return a copy of the request as it was first made, for the scheduler to hold back."""
        meta = {key: value for key, value in request.meta.items() if key not in _OF_ONE_ATTEMPT}
        if meta.get("download_slot") == host_of(request.url):
            del meta["download_slot"]
        meta[STRATEGY] = climb.strategy.value
        if authorization := request.headers.get("Proxy-Authorization"):
            # Scrapy moved it there from meta["proxy"], which now names the proxy alone.
            climb.headers["Proxy-Authorization"] = authorization
        if not_before is not None:
            meta[NOT_BEFORE] = not_before
        # After a form's redirect it is the page that waits, for the form must not be sent again.
        is_answer = climb.method != "GET" and climb.current.redirected
        climb.current, climb.rescheduled = AttemptState(redirected=is_answer), True
        if is_answer:
            return request.replace(meta=meta, dont_filter=True)
        return request.replace(
            url=climb.fetch_url,
            headers=climb.headers.copy(),
            cookies=climb.cookies,
            priority=climb.priority,
            meta=meta,
            dont_filter=True,
        )
