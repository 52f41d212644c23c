"""The control check: finding out whether a failure is one path's or the whole server's.

While a check runs, its server gets no other request. A rate limit or an outage then pauses the
host, and after each pause one control is sent before any page is.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from datetime import datetime

from scrapy.crawler import Crawler

from occam_crawler import clock
from occam_crawler.fetch.checks.checker import Checker
from occam_crawler.fetch.checks.control_requests import ControlRequests
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.internals.engine import DownloadSlots
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.fetch.ladder.exceptions import Fault, NotYet
from occam_crawler.fetch.ladder.signals import host_evicted
from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.policy.backoff import backoff
from occam_crawler.policy.checks import control
from occam_crawler.policy.checks.control import Buster, Step, Symptom
from occam_crawler.policy.checks.findings import Check, CheckKind, Finding
from occam_crawler.policy.checks.server_health import Failure, ServerHealth, Stoppage
from occam_crawler.policy.checks.witnesses import Witness
from occam_crawler.policy.sites.pace import Pace
from occam_crawler.policy.strategies import Strategy
from occam_crawler.urls.parsing import host_of, part_of, server_of
from occam_crawler.verdict.outcomes import AccessOutcome, Flag, Reason

_LOOK_AGAIN = 0.1


@dataclass
class _Server:
    health: ServerHealth = field(default_factory=ServerHealth)
    checking: asyncio.Lock = field(default_factory=asyncio.Lock)
    has_recalled: bool = False


class ControlChecks:
    def __init__(self, crawler: Crawler, hosts: HostRegistry, checker: Checker) -> None:
        self._hosts = hosts
        self._checker = checker
        self._slots = DownloadSlots(crawler)
        self._servers: dict[str, dict[str, _Server]] = {}
        """By host, and then by the host with its port."""
        self.stored_witnesses: Callable[[Climb], Awaitable[list[Witness]]] | None = None
        """Set by a crawl, whose store has what earlier runs were served."""
        crawler.signals.connect(self._forget, host_evicted)

    # Before an attempt.

    async def wait_for_check(self, climb: Climb) -> None:
        """Wait for a check that is under way, and make one that waited for a pause to end."""
        if not self._is_held(climb):
            return
        server = self._server(climb)
        async with server.checking:
            stoppage = server.health.stoppage
            if stoppage and not self._is_holding(climb):
                await self._see_if_over(climb, server.health, stoppage)

    def check_part(self, climb: Climb) -> None:
        """Raise a Fault for a URL whose first directory has been given up."""
        if not self._checker.may_check(climb):
            return
        if finding := self._server(climb).health.closure_of(climb.url, clock.steady()):
            state = "down" if finding is Finding.OUTAGE else "rate-limited"
            message = f"not requested: {part_of(climb.url)} stays {state}"
            raise Fault(control.REASONS[finding], message, markers=(Flag.HOST_CLOSED,))

    def hold_back(self, climb: Climb) -> None:
        """Raise NotYet for a request that was already in its slot's queue when a check began."""
        if self._is_held(climb):
            raise NotYet(clock.steady() + _LOOK_AGAIN, "a control check is under way")

    def _is_held(self, climb: Climb) -> bool:
        if not (self._checker.is_enabled and climb.target.waits_for_controls):
            return False
        server = self._server(climb)
        return server.checking.locked() or server.health.stoppage is not None

    async def is_wait_a_wall(self, climb: Climb) -> bool:
        """Say whether a 403 that keeps naming a wait is the path's own, and so no rate limit."""
        has_waited = climb.attempts and control.named_a_wait(climb.attempts[-1])
        if not (has_waited and self._checker.may_check(climb)):
            return False
        server = self._server(climb)
        last, health = climb.attempts[-1], server.health
        failure = Failure(
            climb.url, last.strategy, climb.plan.session, last.outcome, _sent_at(last)
        )
        is_doubted = health.refuses_some(failure) or health.is_waited_for_in_vain
        if not control.is_due_after_wait(climb.attempts, climb.plan, is_doubted=is_doubted):
            return False
        async with server.checking:
            if self._is_holding(climb):
                return False
            finding = await self._explain(climb, server, failure)
        if finding is not Finding.OWN_REFUSAL:
            return False
        self._shared_pace(climb).forgive()
        return last.outcome.http_status == 403

    async def _see_if_over(self, climb: Climb, health: ServerHealth, stoppage: Stoppage) -> None:
        """After a pause, send one control, and pause again if it is refused."""
        finding = await self._requests(climb, stoppage.witness, stoppage.failure).ask_witness()
        if finding in (Finding.RATE_LIMIT, Finding.OUTAGE):
            finding = health.interpret(finding, clock.steady())
            if finding is not stoppage.finding:
                stoppage.finding = finding
                self._record(climb, stoppage.witness, stoppage.failure, finding)
            await self._pause(climb, health, stoppage)
        elif not self._is_closed(climb):
            health.recover(clock.steady())

    # After an attempt.

    async def explained(self, climb: Climb, verdict: AccessOutcome) -> AccessOutcome:
        """Return an attempt's verdict, as a rate limit or an outage if it proves to be one."""
        if not self._checker.is_enabled or climb.current.started_at is None:
            return verdict
        if server_of(verdict.final_url or climb.url) != server_of(climb.url):
            return verdict
        server, now = self._server(climb), clock.steady()
        health = server.health
        _update_witnesses(health, climb, verdict)
        symptom = control.symptom_of(verdict)
        health.count(symptom, climb.current.started_at, now)
        if symptom is None:
            return verdict
        failure = Failure(
            climb.url, climb.strategy, climb.plan.session, verdict, now, _title_of(climb)
        )
        finding = Finding.INCONCLUSIVE
        if self._is_due(climb, server, verdict):
            async with server.checking:
                finding = await self._explain(climb, server, failure)
        if finding is Finding.OWN_REFUSAL and not climb.attempts:
            health.count_own(failure)
        if finding in control.REASONS:
            return _as(verdict, control.REASONS[finding], Flag.WHOLE_HOST)
        if finding is Finding.INCONCLUSIVE and verdict.http_status == 503:
            return self._by_status(climb, health, failure)
        return verdict

    def _is_due(self, climb: Climb, server: _Server, verdict: AccessOutcome) -> bool:
        if not self._checker.may_check(climb) or verdict.http_status == 429:
            return False
        is_from_the_start = climb.target.last_capture and not server.health.has_served
        if verdict.reason == Reason.REPEATED_TEXT and is_from_the_start:
            return False  # The refresh holds it back, and judges it beside the site's other pages.
        return bool(server.health.stoppage) or control.is_due_now(
            verdict,
            climb.attempts,
            by_browser=climb.strategy.uses_browser,
            drops=server.health.drops,
        )

    def _by_status(self, climb: Climb, health: ServerHealth, failure: Failure) -> AccessOutcome:
        """Call a 503 an outage if it names a wait, or if nothing has ever worked."""
        verdict, now = failure.verdict, clock.steady()
        if verdict.reason == Reason.RATE_LIMITED:
            shared = self._shared_pace(climb)
            shared.is_down = health.interpret(Finding.OUTAGE, now) is Finding.OUTAGE
            return _as(verdict, Reason.OUTAGE) if shared.is_down else verdict
        pace = self._own_pace(climb)
        is_lasting = pace.is_down or control.has_failed_before(climb.attempts)
        is_notice = control.is_unavailable(verdict) and not climb.target.is_sitemap
        if health.has_served or not (is_lasting and is_notice):
            return verdict
        waits = sum(attempt.outcome.reason == Reason.OUTAGE for attempt in climb.attempts)
        pace.pause(backoff(climb.plan.delay_seconds, waits + 1), now, fresh_url=not waits)
        pace.is_down = True
        return _as(verdict, Reason.OUTAGE)

    # The check itself, under the server's lock.

    async def _explain(self, climb: Climb, server: _Server, failure: Failure) -> Finding:
        """Return what a failure is, by a check unless one has just shown that."""
        health = server.health
        if finding := health.known_finding(failure):
            return finding
        if health.is_walled(failure) and not climb.attempts:
            return Finding.OWN_REFUSAL
        await self._recall_witnesses(climb, server)
        witness = health.witness_for(failure)
        if witness is None or not health.may_spend(failure):
            return Finding.OWN_REFUSAL if health.refuses_some(failure) else Finding.INCONCLUSIVE
        steps = health.steps_for(failure, witness, climb.attempts)
        finding, taken = await self._requests(climb, witness, failure).take(steps)
        health.spend(len(taken))
        finding = health.conclude(failure, witness, finding, clock.steady())
        # For a dead link that stays one, the `missing_page` check is what the summary shows.
        if failure.symptom is not Symptom.STAND_IN or finding in control.REASONS:
            self._record(climb, witness, failure, finding)
        if finding is Finding.INCONCLUSIVE:
            health.witnesses.discard(witness)
        elif finding in control.REASONS:
            if finding is not Finding.OUTAGE:
                self._slow_down(climb, failure, finding)
            if taken[-1] is Step.CONTROL:
                health.stoppage = Stoppage(finding, witness, failure, clock.steady())
                await self._pause(climb, health, health.stoppage)
        return finding

    async def _recall_witnesses(self, climb: Climb, server: _Server) -> None:
        """Take in what worked for earlier runs, if the server has served this one nothing."""
        if server.has_recalled or server.health.has_served:
            return
        server.has_recalled = True
        remembered = self._hosts.known_to(climb.target).checks.of_kind(CheckKind.CONTROL)
        stored = await self.stored_witnesses(climb) if self.stored_witnesses else []
        limits = [check for check in remembered if check.finding is Finding.RATE_LIMIT]
        for witness in (*map(_witness_in, limits), *stored):
            server.health.witnesses.add(witness)

    def _slow_down(self, climb: Climb, failure: Failure, finding: Finding) -> None:
        """Slow a host down. A server that is only unsteady is to get its pace back soon."""
        pace, now = self._own_pace(climb), clock.steady()
        is_deliberate = failure.symptom in (*control.WALLS, Symptom.NAMED_WAIT)
        is_dropping_all = failure.symptom is Symptom.DROPPED and finding is Finding.RATE_LIMIT
        if is_deliberate or is_dropping_all:
            is_sure = is_deliberate and finding is Finding.RATE_LIMIT
            pace.stay_slower(self._slots.delay(host_of(climb.url)), is_sure=is_sure)
        else:
            pace.slow_down(now, now)

    async def _pause(self, climb: Climb, health: ServerHealth, stoppage: Stoppage) -> None:
        """Leave the host alone for the stoppage's next wait, or give up if they are used up."""
        pace, now = self._own_pace(climb), clock.steady()
        pace.is_down = stoppage.finding is Finding.OUTAGE
        wait = control.next_wait(stoppage.finding, climb.plan, stoppage.waits, now - stoppage.since)
        stoppage.waits += 1
        if wait is not None and not self._is_closed(climb):
            pace.paused_until = max(pace.paused_until, now + wait)
            return
        if health.buster is Buster.IN_DOUBT:
            health.buster = Buster.REFUSED
        elif await self._answers_elsewhere(climb, health, stoppage):
            until = now + climb.plan.max_wait_seconds
            health.closed_parts[part_of(stoppage.failure.url)] = stoppage.finding, until
        else:
            pace.close(now)
        health.stoppage = None

    async def _answers_elsewhere(
        self, climb: Climb, health: ServerHealth, stoppage: Stoppage
    ) -> bool:
        witness = health.witness_elsewhere(stoppage)
        if witness is None:
            return False
        finding = await self._requests(climb, witness, stoppage.failure).ask_witness()
        return finding is Finding.OWN_REFUSAL

    def _requests(self, climb: Climb, witness: Witness, failure: Failure) -> ControlRequests:
        return ControlRequests(
            self._checker, self._server(climb).health, climb.target, witness, failure
        )

    def _record(self, climb: Climb, witness: Witness, failure: Failure, finding: Finding) -> None:
        subject = str(finding) if finding in control.REASONS else failure.subject(witness)
        evidence = {"rung": str(witness.rung), "session": witness.session}
        check = Check(CheckKind.CONTROL, witness.url, finding, subject, time.time(), evidence)
        self._checker.record(climb, check)

    def _server(self, climb: Climb) -> _Server:
        if climb.plan.visitor:
            return climb.plan.visitor.own(_Server, server_of(climb.url))
        servers, name = self._servers.setdefault(host_of(climb.url), {}), server_of(climb.url)
        if name not in servers:
            servers[name] = _Server()
        return servers[name]

    def _shared_pace(self, climb: Climb) -> Pace:
        return self._hosts.pace(host_of(climb.url))

    def _own_pace(self, climb: Climb) -> Pace:
        return self._hosts.own_pace(host_of(climb.url), climb.plan)

    def _is_holding(self, climb: Climb) -> bool:
        paces = self._hosts.paces(host_of(climb.url), climb.plan)
        return any(pace.is_holding(clock.steady()) for pace in paces)

    def _is_closed(self, climb: Climb) -> bool:
        paces = self._hosts.paces(host_of(climb.url), climb.plan)
        return any(pace.is_closed(clock.steady()) for pace in paces)

    def _forget(self, host: str) -> None:
        self._servers.pop(host, None)


def _update_witnesses(health: ServerHealth, climb: Climb, verdict: AccessOutcome) -> None:
    if verdict.has_links_to_follow:
        health.serve(_witness_of(climb, verdict), was_down=_was_down(climb))
        if climb.current.browser.clearance:
            health.cleared(climb.attempts)
    elif verdict.reason == Reason.REPEATED_TEXT and (text := _short_text_of(climb)):
        health.witnesses.discard_copies(text)


def _witness_of(climb: Climb, verdict: AccessOutcome) -> Witness:
    current = climb.current
    return Witness(
        verdict.final_url or climb.url,
        climb.strategy,
        climb.plan.session,
        clock.steady(),
        is_seed=climb.target.is_seed,
        had_clearance=bool(current.clearance or current.browser.clearance or climb.plan.session),
        short_text=_short_text_of(climb),
        title=_title_of(climb),
    )


def _title_of(climb: Climb) -> str | None:
    return climb.current.analysis.title if climb.current.analysis else None


def _short_text_of(climb: Climb) -> str | None:
    analysis = climb.current.analysis
    return analysis.short_text.fingerprint if analysis and analysis.short_text else None


def _witness_in(check: Check) -> Witness:
    rung, session = Strategy(check.evidence["rung"]), check.evidence["session"]
    return Witness(check.url, rung, session, clock.as_steady(check.checked_at), is_stored=True)


def _sent_at(attempt: AccessAttempt) -> float:
    """Return by `clock.steady` when an attempt began, which may have been in an earlier run."""
    return clock.as_steady(datetime.fromisoformat(attempt.started_at).timestamp())


def _was_down(climb: Climb) -> bool:
    return bool(climb.attempts) and control.is_unavailable(climb.attempts[-1].outcome)


def _as(verdict: AccessOutcome, reason: Reason, *flags: Flag) -> AccessOutcome:
    """Return a verdict under another reason. Its signals say what it looked like alone."""
    markers = (marker for marker in verdict.detected_markers if marker != Flag.DATA)
    return replace(
        verdict,
        outcome=reason.outcome,
        reason=reason,
        challenge_detected=False,
        detected_markers=(*markers, *flags),
        signals=(*verdict.signals, f"alone:{verdict.reason}"),
    )
