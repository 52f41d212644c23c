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
from occam_crawler.policy.checks.control import Step
from occam_crawler.policy.checks.findings import CheckKind, Finding
from occam_crawler.policy.checks.server_health import Failure
from occam_crawler.policy.checks.witnesses import Witness
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

_LONGEST_REST = 1.0
"""Seconds before a refused URL is asked for again. Many limits count by the second."""
_CACHE_BUSTER = "occam_check"


class ControlRequests:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker

    async def take(
        self, steps: Sequence[Step], page: Target, witness: Witness, failure: Failure
    ) -> tuple[Finding, Sequence[Step]]:
        """Take steps until one shows that a refusal is not the path's own. Return those taken."""
        for number, step in enumerate(steps, 1):
            if step is Step.CONTROL:
                finding = await self.ask_witness(page, witness, failure)
            else:
                finding = await self._ask_again(page, failure)
            if finding is not Finding.OWN_REFUSAL:
                return finding, steps[:number]
        return Finding.OWN_REFUSAL, steps

    async def ask_witness(self, page: Target, witness: Witness, failure: Failure) -> Finding:
        """Ask for a URL that worked, and then past any cache. A cache's answer shows nothing."""
        had_clearance = witness.had_clearance or witness.is_stored
        answer = await self._fetch_as(witness, witness.url, page)
        finding = control.read_control(answer.verdict, failure.verdict, had_clearance=had_clearance)
        if finding is not Finding.OWN_REFUSAL:
            return finding
        is_cached = _is_cached(answer)
        is_worth_it = is_cached or not witness.rung.uses_browser
        if not (is_worth_it and control.may_bust_cache(failure.url, failure.verdict)):
            return finding
        answer = await self._fetch_as(witness, _with_cache_buster(witness.url), page)
        if is_cached and (_is_cached(answer) or _was_not_sent(answer.verdict)):
            return Finding.INCONCLUSIVE
        return control.read_past_cache(answer.verdict, failure.verdict, had_clearance=had_clearance)

    async def _ask_again(self, page: Target, failure: Failure) -> Finding:
        await asyncio.sleep(min(page.plan.delay_seconds, _LONGEST_REST))
        again = await self._checker.fetch(CheckKind.CONTROL, page, page.url, failure.rung)
        return control.read_repeat(again.verdict, failure.verdict)

    async def _fetch_as(self, witness: Witness, url: str, page: Target) -> CheckAnswer:
        """Ask for a URL as the witness was asked for, without what the refused page expects."""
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
