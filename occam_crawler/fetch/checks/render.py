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
from occam_crawler.policy.checks.render import Handling, as_unrendered, subject_of
from occam_crawler.policy.strategies import Strategy
from occam_crawler.urls.actions import acts
from occam_crawler.urls.hosts import same_site
from occam_crawler.urls.sign_outs import signs_out
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

_MAY_LACK_MOST = (Doubt.UNFINISHED, Doubt.SHORT)
_SEEN_BY_BROWSER = ("request:", "browser:")
"""They start the signal of a verdict that rests on what happened to the page in the browser."""
_NO_PROOF = Additions(Finding.INCONCLUSIVE)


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
        scope, layouts = self._judge.layout_scope(climb), self._hosts.server(climb.url).layouts
        return replace(options, layout_scope=scope, settled_layouts=layouts.settled)

    async def judged(
        self, climb: Climb, raw: RawResponse, options: AnalysisOptions, analysis: PageAnalysis
    ) -> PageAnalysis:
        """Return a page's analysis, corrected by what a browser shows of such pages."""
        layout = analysis.layout
        if layout is None:
            return analysis
        self._hosts.server(climb.url).layouts.count_page(layout)
        async with self._turns.setdefault(layout.key, asyncio.Lock()):
            await self._hosts.recall(climb.url)
            handling = self._handling(climb, layout)
            if handling is Handling.CHECK and _is_worth_asking(climb, analysis):
                await self._check(climb, raw, options, layout)
                handling = self._handling(climb, layout)
        if known := self._hosts.server(climb.url).layouts.finding_for(layout, mask_urls(climb.url)):
            self._checker.announce(climb, known)
        if handling is Handling.RENDER:
            return _as_thin(analysis)
        if handling is Handling.BELIEVE and not analysis.outcome.ok:
            whole = replace(options, is_whole=True)
            return await self._judge.analyse(climb, raw, whole, redirected=climb.current.redirected)
        return analysis

    def _handling(self, climb: Climb, layout: Layout) -> Handling:
        layouts, url = self._hosts.server(climb.url).layouts, mask_urls(climb.url)
        return layouts.handling_of(layout, url, is_read_alone=climb.target.is_users_own)

    async def _check(
        self, climb: Climb, raw: RawResponse, options: AnalysisOptions, layout: Layout
    ) -> None:
        subject, url = subject_of(layout), mask_urls(climb.url)
        earlier = self._hosts.server(climb.url).checks.of(CheckKind.RENDER, subject)
        known = earlier.evidence if earlier else {}
        rung = climb.plan.rung_for(Strategy.PLAYWRIGHT)
        answer = await self._checker.fetch(CheckKind.RENDER, climb.target, climb.fetch_url, rung)
        try:
            found = await self._compare(raw, answer, options, layout, known.get("seen", ()))
        except Fault:
            found = _NO_PROOF
        await self._hosts.recall(climb.url)
        evidence = _evidence(found, known)
        check = Check(CheckKind.RENDER, url, found.finding, subject, time.time(), evidence)
        self._checker.record(climb, check)
        self._hosts.server(climb.url).layouts.count_check(layout, found.finding)

    async def _compare(
        self,
        raw: RawResponse,
        answer: CheckAnswer,
        options: AnalysisOptions,
        layout: Layout,
        seen: list[int],
    ) -> Additions:
        """Say what the browser added. A page that it could not load whole proves no absence."""
        if not (answer.raw and answer.raw.is_html and answer.analysis):
            return _NO_PROOF
        if not (answer.verdict.ok or _is_only_tiny(answer.verdict)):
            is_pages_own = layout.doubt in _MAY_LACK_MOST and _has_failed_by_itself(answer.verdict)
            return Additions(Finding.ADDS_A_LITTLE, seen) if is_pages_own else _NO_PROOF
        plain = await self._judge.as_shown(raw, options)
        rendered = await self._judge.as_shown(answer.raw, options)
        found = additions(plain, rendered, seen)
        if found.finding is not Finding.ADDS_NOTHING:
            return found if answer.verdict.ok else _NO_PROOF
        failed = answer.failed_requests
        if layout.doubt in _MAY_LACK_MOST:
            return _NO_PROOF if failed or rendered.extras.says_it_is_loading else found
        return _NO_PROOF if any(same_site(url, raw.url) for url in failed) else found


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


def _evidence(found: Additions, earlier: dict[str, Any]) -> dict[str, Any]:
    """Return what the layout's next check goes by."""
    if found.finding is Finding.ADDS_NOTHING:
        return earlier | {"agreeing": earlier.get("agreeing", 0) + 1}
    if found.finding is Finding.ADDS_A_LITTLE:
        return {"seen": list(found.seen), "has_menu": found.has_links}
    return earlier if found.finding is Finding.INCONCLUSIVE else {}
