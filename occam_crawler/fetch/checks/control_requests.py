"""The requests of a control check: for a URL that worked, and for the one that was refused."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from secrets import token_hex
from urllib.parse import urlsplit

from occam_crawler.analysis.extras import NOTHING_WANTED
from occam_crawler.fetch.checks.checker import CheckAnswer, Checker
from occam_crawler.fetch.ladder.climb import Target
from occam_crawler.page.intermediaries import is_from_cache
from occam_crawler.policy.checks import control
from occam_crawler.policy.checks.control import Buster, Step
from occam_crawler.policy.checks.findings import CheckKind, Finding
from occam_crawler.policy.checks.server_health import Failure, ServerHealth
from occam_crawler.policy.checks.witnesses import Witness
from occam_crawler.urls.parsing import part_of
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

_LONGEST_REST = 1.0
"""Seconds before a refused URL is asked for again. Many limits count by the second."""
_CACHE_BUSTER = "occam_check"


class ControlRequests:
    """Those about one failure."""

    def __init__(
        self,
        checker: Checker,
        health: ServerHealth,
        page: Target,
        witness: Witness,
        failure: Failure,
    ) -> None:
        self._checker = checker
        self._page = page
        self._witness = witness
        self._failure = failure
        self._had_clearance = witness.had_clearance or witness.is_stored
        self._health = health

    async def take(self, steps: Sequence[Step]) -> tuple[Finding, Sequence[Step]]:
        """Take steps until one shows that a refusal is not the path's own. Return those taken."""
        for number, step in enumerate(steps, 1):
            finding = await (self.ask_witness() if step is Step.CONTROL else self._ask_again())
            if finding is not Finding.OWN_REFUSAL:
                return finding, steps[:number]
        return Finding.OWN_REFUSAL, steps

    async def ask_witness(self) -> Finding:
        """Ask for a URL that worked, and then past any cache. A cache's answer shows nothing."""
        failure, buster = self._failure, self._health.buster
        may_bust = buster is not Buster.REFUSED and control.may_bust_cache(
            failure.url, failure.verdict
        )
        if may_bust and buster is Buster.SERVED:  # A cache's answer would give a limiter a rest.
            return await self._ask_past_cache_first()
        answer = await self._fetch_as_witness(self._witness.url)
        finding = self._read(answer)
        may_be_cached = _is_cached(answer) or not self._witness.rung.uses_browser
        if finding is Finding.OWN_REFUSAL and may_be_cached and may_bust:
            return await self._ask_past_cache(is_cached=_is_cached(answer))
        return finding

    def _read(self, answer: CheckAnswer) -> Finding:
        failed = self._failure.verdict
        return control.read_control(answer.verdict, failed, had_clearance=self._had_clearance)

    def _read_past_cache(self, answer: CheckAnswer) -> Finding:
        failed = self._failure.verdict
        return control.read_past_cache(answer.verdict, failed, had_clearance=self._had_clearance)

    async def _ask_past_cache_first(self) -> Finding:
        """Ask a server that has served the parameter. Some of its URLs may still not take it."""
        url, health = self._witness.url, self._health
        answer = await self._fetch_as_witness(_with_cache_buster(url))
        finding = self._read(answer)
        if finding not in control.REASONS:
            return finding
        if self._read_past_cache(answer) is Finding.OWN_REFUSAL:
            return self._read(await self._fetch_as_witness(url))
        if part_of(url) != health.buster_served_in and not control.is_unavailable(answer.verdict):
            health.buster = Buster.IN_DOUBT
        return finding

    async def _ask_past_cache(self, *, is_cached: bool) -> Finding:
        answer = await self._fetch_as_witness(_with_cache_buster(self._witness.url))
        if is_cached and (_is_cached(answer) or _was_not_sent(answer.verdict)):
            return Finding.INCONCLUSIVE
        finding = self._read_past_cache(answer)
        if self._read(answer) is Finding.OWN_REFUSAL and not _is_cached(answer):
            self._health.buster = Buster.SERVED
            self._health.buster_served_in = part_of(self._witness.url)
        elif finding in control.REASONS and not (
            is_cached or control.is_unavailable(answer.verdict)
        ):
            self._health.buster = Buster.IN_DOUBT
        return finding

    async def _ask_again(self) -> Finding:
        page, failure = self._page, self._failure
        await asyncio.sleep(min(page.plan.delay_seconds, _LONGEST_REST))
        again = await self._checker.fetch(CheckKind.CONTROL, page, page.url, failure.rung)
        return control.read_repeat(again.verdict, failure.verdict)

    async def _fetch_as_witness(self, url: str) -> CheckAnswer:
        """Ask for a URL as the witness was asked for, without what the refused page expects."""
        page, witness = self._page, self._witness
        plan = replace(page.plan, expect=None, wait_for=None)
        target = replace(page, url=url, plan=plan, is_seed=witness.is_seed, extras=NOTHING_WANTED)
        return await self._checker.fetch(CheckKind.CONTROL, target, url, witness.rung)


def _is_cached(answer: CheckAnswer) -> bool:
    return answer.raw is not None and is_from_cache(answer.raw.headers)


def _was_not_sent(verdict: AccessOutcome) -> bool:
    return verdict.outcome is Outcome.ROBOTS_DENIED or verdict.reason == Reason.OUT_OF_SCOPE


def _with_cache_buster(url: str) -> str:
    parts = urlsplit(url)
    parameters = filter(None, (parts.query, f"{_CACHE_BUSTER}={token_hex(4)}"))
    return parts._replace(query="&".join(parameters)).geturl()
