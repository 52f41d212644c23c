"""The ladder's controller. It begins each attempt, finishes it and ends the URL.

Nothing else changes a Climb or its AttemptState: the middlewares and the download handler report
here what they see.
"""

import asyncio
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.http.request import NO_CALLBACK

from occam_crawler import clock
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.checks.checker import Checker
from occam_crawler.fetch.checks.control import ControlChecks
from occam_crawler.fetch.checks.missing_page import MissingPages
from occam_crawler.fetch.checks.render import RenderChecks
from occam_crawler.fetch.hosts.pacing import check_pace, retry_after_of
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.hosts.sites import SiteAccounts
from occam_crawler.fetch.ladder import public_sources
from occam_crawler.fetch.ladder.announcements import announce_attempt
from occam_crawler.fetch.ladder.climb import (
    ATTEMPTS,
    CLIMB,
    NOT_BEFORE,
    OUTCOME,
    SKIP,
    STRATEGY,
    AttemptState,
    BrowserResult,
    Clearance,
    Climb,
    climb_of,
)
from occam_crawler.fetch.ladder.config import LadderConfig
from occam_crawler.fetch.ladder.exceptions import AccessFailed, Cancelled, Fault, GivenUp, NotYet
from occam_crawler.fetch.ladder.faults import (
    as_fault,
    budget_exhausted,
    check_proxy,
    describe,
    is_attempts_error,
)
from occam_crawler.fetch.ladder.judging import Judge, options_for, raw_of, saved_if_unmodified
from occam_crawler.fetch.ladder.requests import (
    is_for_own_browser,
    is_forms_answer,
    new_climb,
    next_request,
)
from occam_crawler.fetch.ladder.scans import WaitingScans
from occam_crawler.fetch.ladder.signals import climb_ended
from occam_crawler.fetch.ladder.stopping import stoppable_of
from occam_crawler.page.response import RawResponse
from occam_crawler.policy.attempts import AccessAttempt, Action, Decision, timestamp
from occam_crawler.policy.checks.control import named_a_wait
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.policy.sources.base import SourceError
from occam_crawler.policy.strategies import Strategy
from occam_crawler.urls.parsing import is_web
from occam_crawler.verdict.outcomes import UNREACHABLE, AccessOutcome, Outcome, Reason

logger = logging.getLogger(__name__)

_NO_ANSWER = (*UNREACHABLE, Reason.DEADLINE, Reason.CONNECTION_RESET)


class LadderController:
    def __init__(
        self,
        crawler: Crawler,
        config: LadderConfig,
        hosts: HostRegistry,
        sites: SiteAccounts,
        judge: Judge,
        checker: Checker,
    ) -> None:
        self._crawler = crawler
        self._config = config
        self._hosts = hosts
        self._sites = sites
        self._judge = judge
        self._checker = checker
        self.controls = ControlChecks(crawler, hosts, checker)
        self.missing_pages = MissingPages(crawler, hosts, checker)
        self._renders = RenderChecks(hosts, checker, judge)
        self._scans = WaitingScans(crawler)
        self.stoppable = stoppable_of(crawler)
        self.has_browser = False
        """Set by the ladder's download handler, which a project may have replaced."""

    # Before the download.

    async def begin_attempt(self, request: Request) -> None:
        """Choose the rung, unless this is a later hop. Raise NotYet, a Fault or AccessFailed."""
        if not_before := request.meta.pop(NOT_BEFORE, None):
            await asyncio.sleep(not_before - clock.steady())  # It has come by no scheduler.
        if request.meta.get(SKIP) or not is_web(request.url) or self._is_for_a_component(request):
            for key in (CLIMB, ATTEMPTS):
                request.meta.pop(key, None)
            return
        climb = request.meta[CLIMB] = climb_of(request) or new_climb(request, self._config.plans)
        if climb.is_cancelled:
            raise Cancelled
        # Being rescheduled needs dont_filter, which would also turn the offsite filter off.
        request.dont_filter = climb.original.dont_filter
        await self._hosts.recall(climb.url)
        if climb.current.strategy is None:
            async with self.stoppable.step(climb):
                await self.controls.wait_for_check(climb)
                if await self.controls.is_wait_a_wall(climb):
                    self._take_for_a_wall(climb)
            rung = climb.current.strategy = self._choose_rung(request, climb)
            request.meta[STRATEGY] = rung.value
            climb.current.is_filled_by_scripts = self._hosts.known_to(
                climb.target
            ).layouts.has_moved
            self._check_may_start(request, climb)
            self.controls.check_part(climb)
        check_pace(self._hosts, request.url, climb.plan)

    def _take_for_a_wall(self, climb: Climb) -> None:
        """Correct the attempts that got a 403 whose Retry-After has proved to mean nothing."""
        for attempt in climb.attempts:
            verdict = attempt.outcome
            if verdict.http_status == 403 and named_a_wait(attempt):
                attempt.outcome = replace(verdict, reason=Reason.FORBIDDEN)
        self._sites.charge_wall(climb)

    def _is_for_a_component(self, request: Request) -> bool:
        """Say whether a request is some component's own, and so is not judged."""
        return request.callback is NO_CALLBACK and CLIMB not in request.meta

    def _choose_rung(self, request: Request, climb: Climb) -> Strategy:
        """Return the rung of the attempt that begins. Raise NotYet to wait, or GivenUp."""
        if not climb.attempts:
            return self._sites.first_rung(climb)
        last = climb.attempts[-1]
        planned = last.decision
        if climb.current.error:
            # A page that was taken back has no decision stored.
            return (planned or self._sites.decide(climb)).next_strategy or last.strategy
        # While the URL waited, a sibling may have got through or been given up.
        decision = self._sites.decide(climb)
        if decision.next_strategy is None:
            last.decision = decision
            raise GivenUp
        if planned is None or decision.next_strategy is not planned.next_strategy:
            last.decision = replace(decision, delay_seconds=planned.delay_seconds if planned else 0)
            logger.debug("%s: %s (%s)", climb.url, decision.action, decision.cause)
        if not self._sites.take_turn(climb):
            raise NotYet(clock.steady(), "a sibling is climbing")
        return decision.next_strategy

    def _check_may_start(self, request: Request, climb: Climb) -> None:
        """Raise a Fault if the attempt is to fail without a request."""
        if climb.current.error:
            raise climb.current.error
        if not climb.attempts and climb.strategy.needs_person and not climb.target.window:
            raise Fault(Reason.MANUAL, "not requested: left to a person")
        if not climb.attempts and self._is_spent(request, climb):
            raise budget_exhausted()
        if climb.strategy.uses_browser and not (self.has_browser or is_for_own_browser(request)):
            message = "the project's own DOWNLOAD_HANDLERS keep the ladder from its browser"
            raise Fault(Reason.BROWSER_UNAVAILABLE, message)

    def _is_spent(self, request: Request, climb: Climb) -> bool:
        return self._sites.is_spent(climb)

    # During the download.

    @contextmanager
    def downloading(self, request: Request, climb: Climb) -> Iterator[float]:
        """Time one hop of an attempt, and yield the seconds that are left to it."""
        # A request can sit in its slot's queue while a sibling is told to back off.
        check_pace(self._hosts, request.url, climb.plan)
        self.controls.hold_back(climb)
        current, now = climb.current, clock.steady()
        current.hop_started_at, current.started_at = now, current.started_at or now
        try:
            yield self._seconds_left(climb, request.meta.get("download_timeout"))
        finally:
            current.seconds += clock.steady() - now
            current.hop_started_at = None

    def _seconds_left(self, climb: Climb, download_timeout: float | None) -> float:
        left = self._config.deadline(climb.plan, climb.strategy) - climb.current.seconds
        return left if climb.strategy.needs_person else min(left, download_timeout or left)

    def deadline_if_unjudged(self, plan: AccessPlan) -> float | None:
        """Return the seconds for a request that has no climb, such as one for robots.txt."""
        return self._config.deadline(plan, Strategy.HTTP)

    def note_clearance(self, climb: Climb, clearance: Clearance) -> None:
        climb.current.clearance = clearance

    def note_redirect(self, climb: Climb, hops: Iterable[RawResponse] = ()) -> None:
        climb.current.redirected = True
        climb.current.hops += hops
        climb.current.raw = climb.current.analysis = None

    def note_browser_result(self, climb: Climb, result: BrowserResult) -> None:
        climb.current.browser = result

    def completed(self, request: Request, rendered: Response) -> Response:
        """Return a browser's response as the spider is to get it."""
        return rendered

    def note_fault(self, climb: Climb, fault: Fault) -> None:
        """Fail an attempt whose response is still on its way up through the middlewares."""
        climb.current.error = fault

    # The verdict.

    async def judge_response(self, request: Request, climb: Climb, response: Response) -> None:
        current, raw = climb.current, saved_if_unmodified(raw_of(response, climb), climb)
        options = self._renders.with_layout(climb, options_for(response, climb))
        await self._hosts.recall(climb.url)  # It may have been evicted, after a redirect.
        try:
            if current.error:
                raise current.error
            check_proxy(request, raw)
            analysis = current.browser.analysis or await self._judge.analyse(
                climb, raw, options, redirected=current.redirected
            )
            analysis = await self._renders.judged(climb, raw, options, analysis)
            analysis = await self._judge.with_deferred_records(climb, raw, analysis)
            if self._judge.workers.can_improve(analysis):
                with self._scans.aside(len(raw.body)) as current.is_aside:
                    analysis = await self._judge.workers.with_ocr(raw, options, analysis)
                current.is_aside = False
                await self._hosts.recall(climb.url)
        except Fault as fault:
            self.judge_error(request, climb, fault, response.status)
            return
        if raw.status != response.status:
            analysis = replace(
                analysis, outcome=replace(analysis.outcome, http_status=response.status)
            )
        analysis = await self.missing_pages.judged(climb, analysis)
        analysis = self._sites.beside_other_pages(climb, analysis)
        self._set_verdict(request, climb, raw, analysis)

    def judge_error(
        self, request: Request, climb: Climb, error: BaseException, status: int | None = None
    ) -> None:
        fault = climb.current.error = as_fault(error)
        climb.current.raw = climb.current.analysis = None
        request.meta[OUTCOME] = replace(
            fault.verdict,
            final_url=fault.verdict.final_url or request.url,
            http_status=fault.verdict.http_status or status,
        )

    def _set_verdict(
        self, request: Request, climb: Climb, raw: RawResponse, analysis: PageAnalysis
    ) -> None:
        climb.current.raw, climb.current.analysis = raw, analysis
        request.meta[OUTCOME] = analysis.outcome

    # After the verdict.

    async def finish_with_response(
        self, request: Request, climb: Climb, response: Response
    ) -> Request | Response:
        """Return the response if it is wanted, or the next request. Raise AccessFailed."""
        if climb.target.is_unrecorded:
            return response
        verdict = await self._explain(request, climb)
        self._add_attempt(request, climb, len(response.body), retry_after_of(response))
        if instead := await self._follow_policy(request, climb):
            return instead
        is_file = climb.target.wants_file and verdict.outcome is Outcome.NON_HTML
        if verdict.ok or is_file:
            return response
        raise self._failure(request, climb)

    async def finish_with_error(
        self, request: Request, climb: Climb, error: Exception
    ) -> Request | Response | None:
        """Return the next request, or None for an error that is no attempt. Raise AccessFailed."""
        if isinstance(error, NotYet):
            logger.debug("%s waits: %s", climb.url, error)
            return self._next_attempt(request, climb, climb.strategy, error.not_before)
        if isinstance(error, GivenUp):
            self._end(request, climb)
            raise self._failure(request, climb)
        if climb.target.is_unrecorded or not is_attempts_error(error):
            return None
        if self._try_next_spelling(request, climb):
            return self._next_attempt(request, climb, climb.strategy, None)
        await self._explain(request, climb)
        self._add_attempt(request, climb)
        if instead := await self._follow_policy(request, climb):
            return instead
        raise self._failure(request, climb) from error

    async def _explain(self, request: Request, climb: Climb) -> AccessOutcome:
        """Correct an attempt's verdict by what a control check shows, and return it."""
        async with self.stoppable.step(climb):
            verdict = await self.controls.explained(climb, request.meta[OUTCOME])
        request.meta[OUTCOME] = verdict
        return verdict

    def end_unjudged(self, request: Request, climb: Climb, error: BaseException | None) -> None:
        """End a climb whose request a component outside the ladder dropped, or failed on."""
        message = describe(error) if error else "dropped"
        logger.warning("%s was not judged: %s", climb.url, message)
        self.judge_error(request, climb, Fault(Reason.UNEXPECTED_ERROR, message))
        self._add_attempt(request, climb).decision = Decision(Action.STOP, "it was not judged")
        self._end(request, climb)

    def cancel(self, climb: Climb) -> None:
        """Stop a climb's download, analysis or check. It never ends."""
        self.stoppable.stop(climb)
        self._sites.settle(climb)

    def _try_next_spelling(self, request: Request, climb: Climb) -> bool:
        """Move on to a bare domain's next spelling. If none answers, the first error stands."""
        reason, fallback = request.meta[OUTCOME].reason, climb.next_fallback
        if climb.first_error is None and not (fallback and reason in _NO_ANSWER):
            return False
        has_answered = reason not in _NO_ANSWER or climb.current.redirected
        if has_answered and reason != Reason.ADDRESS_REFUSED:
            return False
        climb.first_error = climb.first_error or climb.current.error
        climb.fetch_url = fallback or climb.url
        if climb.first_error and not fallback:
            self.judge_error(request, climb, climb.first_error)
            request.meta[OUTCOME] = replace(request.meta[OUTCOME], final_url=climb.url)
        return fallback is not None

    def _add_attempt(
        self, request: Request, climb: Climb, size: int = 0, retry_after: float | None = None
    ) -> AccessAttempt:
        """Add the attempt that has just got its verdict to the climb's list."""
        current = climb.current
        attempt = AccessAttempt(
            attempt_index=len(climb.earlier) + len(climb.attempts) + 1,
            strategy=climb.strategy,
            started_at=timestamp(clock.as_shown(current.started_at or clock.steady())),
            duration_ms=round(current.seconds * 1000),
            outcome=request.meta[OUTCOME],
            capture_error=describe(current.error) if current.error else None,
            html_size_bytes=size,
            retry_after=retry_after,
            with_clearance=current.clearance is not None,
        )
        climb.attempts.append(attempt)
        climb.first_error = None
        return attempt

    async def _follow_policy(self, request: Request, climb: Climb) -> Request | Response | None:
        """Return the next attempt's request or a public source's response, or else end the URL."""
        attempt = climb.attempts[-1]
        self._sites.charge(climb)
        if not climb.is_cancelled and public_sources.applies(climb):
            try:
                return await self._from_source(request, climb)
            except SourceError as error:
                note = f"the public source failed too: {error}"
                attempt.capture_error = "; ".join(filter(None, (attempt.capture_error, note)))
        decision = attempt.decision = self._sites.decide(climb)
        announce_attempt(self._crawler, request, climb)
        if decision.next_strategy is None:
            self._end(request, climb)
            return None
        self._sites.take_turn(climb)
        not_before = clock.steady() + decision.delay_seconds
        return self._next_attempt(request, climb, decision.next_strategy, not_before)

    async def _from_source(self, request: Request, climb: Climb) -> Response:
        assert climb.plan.source
        started_at, failed = clock.steady(), climb.attempts[-1]
        raw, analysis = await public_sources.fetch(self._crawler, self._judge, climb)
        cause = f"{failed.outcome.label}; asking the public source"
        failed.decision = Decision(Action.RETRY, cause, Strategy.HTTP)
        announce_attempt(self._crawler, request, climb)
        climb.current = AttemptState(started_at=started_at, seconds=clock.steady() - started_at)
        self._set_verdict(request, climb, raw, analysis)
        adapter = str(climb.plan.source.adapter)
        self._add_attempt(request, climb, len(raw.body)).source = adapter
        await self._follow_policy(request, climb)
        return HtmlResponse(raw.url, body=raw.body, encoding="utf-8", flags=[adapter])

    def _next_attempt(
        self, request: Request, climb: Climb, rung: Strategy, not_before: float | None
    ) -> Request:
        following = next_request(request, climb, rung, not_before)
        climb.current = AttemptState(is_rescheduled=True, redirected=is_forms_answer(climb))
        return following

    def _end(self, request: Request, climb: Climb) -> None:
        """Settle the accounts, and leave in meta only what is safe to copy into another request."""
        self._sites.settle(climb)
        request.meta[ATTEMPTS] = [*climb.earlier, *climb.attempts]
        del request.meta[CLIMB]
        self._crawler.signals.send_catch_log(climb_ended, request=request, climb=climb)

    def _failure(self, request: Request, climb: Climb) -> AccessFailed:
        failed = AccessFailed(climb.url, climb.attempts)
        request.meta[OUTCOME] = failed.outcome
        return failed
