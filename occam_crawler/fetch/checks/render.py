"""The render check: loading a page in a browser, to see whether http gave all of it."""

import asyncio
import time
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

from occam_crawler.analysis.layouts import Doubt, Layout
from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.checks.checker import CheckAnswer, Checker
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.ladder.judging import Judge
from occam_crawler.masking import mask_urls
from occam_crawler.page.response import RawResponse
from occam_crawler.policy.checks.additions import Additions, additions
from occam_crawler.policy.checks.findings import Check, CheckKind, Finding
from occam_crawler.policy.checks.render import MOVES_LAYOUT, Handling, as_unrendered, subject_of
from occam_crawler.policy.strategies import Strategy
from occam_crawler.urls.actions import acts
from occam_crawler.urls.hosts import same_site
from occam_crawler.urls.parsing import path_of
from occam_crawler.urls.sign_outs import signs_out
from occam_crawler.verdict.document_gaps import named_after
from occam_crawler.verdict.exchanges import REQUEST
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason
from occam_crawler.verdict.shortfalls import INCOMPLETE, UNCHECKED, with_signal

_MAY_LACK_MOST = (Doubt.UNFINISHED, Doubt.SHORT)
_SEEN_BY_BROWSER = (REQUEST, "browser:")
"""They start the signal of a verdict that rests on what happened to the page in the browser."""


class RenderChecks:
    def __init__(self, hosts: HostRegistry, checker: Checker, judge: Judge) -> None:
        self._hosts = hosts
        self._checker = checker
        self._judge = judge
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        """For each layout, whose pages wait while one of them is checked."""

    def with_layout(self, climb: Climb, options: AnalysisOptions) -> AnalysisOptions:
        """Ask for the layout of a page that a render check may be made of."""
        may_check = self._checker.may_check(climb) and climb.plan.allows_render_checks
        if not may_check or climb.strategy is not Strategy.HTTP:
            return options
        scope, layouts = self._judge.layout_scope(climb), self._hosts.known_to(climb.target).layouts
        return replace(options, layout_scope=scope, settled_layouts=layouts.settled)

    async def judged(
        self, climb: Climb, raw: RawResponse, options: AnalysisOptions, analysis: PageAnalysis
    ) -> PageAnalysis:
        """Return a page's analysis, corrected by what a browser shows of such pages."""
        layout = analysis.layout
        if layout is None:
            return analysis
        self._hosts.known_to(climb.target).layouts.count_page(layout)
        async with self._turns.setdefault(layout.key, asyncio.Lock()):
            await self._hosts.recall(climb.url)
            handling = self._handling(climb, layout)
            if handling is Handling.CHECK and _is_worth_asking(climb, analysis):
                await self._check(climb, raw, options, layout)
                handling = self._handling(climb, layout)
        if known := self._hosts.known_to(climb.target).layouts.finding_for(
            layout, mask_urls(climb.url)
        ):
            self._checker.announce(climb, known)
        if handling is Handling.RENDER:
            return _as_thin(analysis)
        if handling is Handling.BELIEVE and not analysis.outcome.ok:
            whole = replace(options, is_whole=True)
            return await self._judge.analyse(climb, raw, whole, redirected=climb.current.redirected)
        return analysis if handling is Handling.BELIEVE else self._left_as_it_is(climb, analysis)

    def _left_as_it_is(self, climb: Climb, analysis: PageAnalysis) -> PageAnalysis:
        """Have an accepted page's signals say so if it needed a check that it could not have."""
        assert analysis.layout
        cause = self._hosts.known_to(climb.target).layouts.why_unchecked(analysis.layout)
        if not (cause and analysis.outcome.ok):
            return analysis
        return replace(analysis, outcome=with_signal(analysis.outcome, UNCHECKED + cause))

    def _handling(self, climb: Climb, layout: Layout) -> Handling:
        layouts, url = self._hosts.known_to(climb.target).layouts, mask_urls(climb.url)
        return layouts.handling_of(layout, url, is_read_alone=climb.target.is_users_own)

    async def _check(
        self, climb: Climb, raw: RawResponse, options: AnalysisOptions, layout: Layout
    ) -> None:
        subject, url = subject_of(layout), mask_urls(climb.url)
        earlier = self._hosts.known_to(climb.target).checks.of(CheckKind.RENDER, subject)
        known = earlier.evidence if earlier else {}
        rung = climb.plan.rung_for(Strategy.PLAYWRIGHT)
        answer = await self._checker.fetch(CheckKind.RENDER, climb.target, climb.fetch_url, rung)
        try:
            found = await self._compare(raw, answer, options, layout, known.get("seen", ()))
        except Fault as fault:
            found = _no_proof(fault.verdict.label)
        await self._hosts.recall(climb.url)
        evidence = _evidence(found, known, asks_for_data=answer.browser.asks_for_its_data)
        check = Check(CheckKind.RENDER, url, found.finding, subject, time.time(), evidence)
        self._checker.record(climb, check)
        self._hosts.known_to(climb.target).layouts.count_check(layout, found.finding)

    async def _compare(
        self,
        raw: RawResponse,
        answer: CheckAnswer,
        options: AnalysisOptions,
        layout: Layout,
        seen: list[int],
    ) -> Additions:
        """Say what the browser added. A page that it could not load whole proves no absence."""
        verdict = answer.verdict
        if not (answer.raw and answer.raw.is_html and answer.analysis):
            return _no_proof(verdict.label)
        if not (verdict.ok or _is_only_tiny(verdict)):
            is_pages_own = layout.doubt in _MAY_LACK_MOST and _has_failed_by_itself(verdict)
            return Additions(Finding.FAILS_IN_BROWSER) if is_pages_own else _no_proof(verdict.label)
        plain = await self._judge.as_shown(raw, options)
        rendered = await self._judge.as_shown(answer.raw, options)
        found = additions(plain, rendered, seen)
        if found.finding is not Finding.ADDS_NOTHING:
            return found if verdict.ok else _no_proof(verdict.label)
        cause = _why_unfinished(answer, rendered, layout)
        return _no_proof(cause) if cause else found


def _no_proof(cause: str) -> Additions:
    return Additions(Finding.INCONCLUSIVE, cause=cause)


def _why_unfinished(answer: CheckAnswer, rendered: PageAnalysis, layout: Layout) -> str | None:
    """Return what may have kept a browser from adding to a page. A short one needs less reason."""
    assert answer.raw
    if shortfall := named_after(INCOMPLETE, answer.verdict.signals):
        return shortfall
    is_short = layout.doubt in _MAY_LACK_MOST
    if is_short and rendered.extras.says_it_is_loading:
        return "browser:still_loading"
    failed = sorted(answer.browser.failed_requests)
    needed = [url for url in failed if is_short or same_site(url, answer.raw.url)]
    return f"{REQUEST}failed {path_of(needed[0])[:80]}" if needed else None


def _as_thin(analysis: PageAnalysis) -> PageAnalysis:
    """Keep a page's links but not its text, which many pages may share until their scripts run."""
    return replace(
        analysis,
        outcome=as_unrendered(analysis.outcome),
        markdown=None,
        text_hash=None,
        text_key=None,
        short_text=None,
        outline=None,
    )


def _is_worth_asking(climb: Climb, analysis: PageAnalysis) -> bool:
    """Say whether to make the check. A partial page that is read alone just goes to a browser."""
    if climb.target.is_users_own and analysis.outcome.is_unfilled:
        return False
    return not (climb.is_cancelled or acts(climb.url) or signs_out(climb.url))


def _is_only_tiny(verdict: AccessOutcome) -> bool:
    """Say whether a browser's page was called a shell for nothing but its few words."""
    return verdict.reason == Reason.JS_SHELL and not _rests_on_what_happened(verdict)


def _has_failed_by_itself(verdict: AccessOutcome) -> bool:
    """Say whether the page was served, and then its own data or script failed."""
    return verdict.outcome is not Outcome.THIN_CONTENT and _rests_on_what_happened(verdict)


def _rests_on_what_happened(verdict: AccessOutcome) -> bool:
    return any(signal.startswith(_SEEN_BY_BROWSER) for signal in verdict.signals)


def _evidence(found: Additions, earlier: dict[str, Any], *, asks_for_data: bool) -> dict[str, Any]:
    """Return what the layout's next check goes by."""
    if found.finding is Finding.ADDS_NOTHING:
        asks_for_data |= earlier.get("asks_for_data", False)
        return earlier | {
            "agreeing": earlier.get("agreeing", 0) + 1,
            "asks_for_data": asks_for_data,
        }
    if found.finding is Finding.ADDS_A_LITTLE:
        return {"seen": list(found.seen), "has_menu": found.has_links}
    return {} if found.finding in MOVES_LAYOUT else earlier | {"cause": found.cause}
