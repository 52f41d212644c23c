"""When a page is compared with a browser's, and what follows for the pages of its layout."""

from collections import Counter
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from occam_crawler.analysis.layouts import Doubt, Layout
from occam_crawler.policy.checks.findings import Check, CheckKind, Finding
from occam_crawler.policy.checks.server_checks import ServerChecks
from occam_crawler.verdict.outcomes import AccessOutcome, Flag, Outcome, Reason

MOVES_LAYOUT = (Finding.ADDS_CONTENT, Finding.ADDS_VALUE, Finding.ADDS_LINKS)

_MAX_FAILURES_OF_LAYOUT, _MAX_FAILURES_IN_A_ROW = 2, 4
_AGREEING_WITH_DATA = 3
"""For pages that send for data. The first may have no reviews, or be in stock as it says."""
_MAX_HELD = 5000
"""The most layouts that are counted for one server."""


class _Rule(NamedTuple):
    question: str
    """Doubts that have the same one share a finding."""
    is_for_one_page: bool
    """It pays for a single page, and so a Reader acts on it too."""
    layouts_pages: int = 1
    """The check waits until the layout has had so many."""
    allowance: int = 10
    """It is made only while the server has had fewer checks, or its pages have earned more."""
    pages_per_check: int = 50
    """So many of the server's pages earn one check."""
    agreeing: int = 1
    """So many pages must gain nothing before the others are believed. One may be an empty list."""


_RULES = {
    Doubt.UNFINISHED: _Rule("unfinished", is_for_one_page=True, agreeing=2),
    Doubt.LACKS_FIELD: _Rule("field", is_for_one_page=True, agreeing=2),
    Doubt.SHORT: _Rule("page", is_for_one_page=True),
    Doubt.WRITTEN_TO: _Rule("page", is_for_one_page=True),
    Doubt.HAS_RECORDS: _Rule("page", is_for_one_page=False),
    Doubt.EMPTY_BOX: _Rule("page", is_for_one_page=False, allowance=2),
    Doubt.SCRIPTS: _Rule("page", is_for_one_page=False, layouts_pages=5),
}
_LARGE_LAYOUT = _Rule(
    "page", is_for_one_page=False, layouts_pages=40, allowance=15, pages_per_check=34
)
"""Small layouts cannot use up this one's room. 1 in 34 keeps a large site's checks under 3%."""
_QUESTIONS = tuple(dict.fromkeys(rule.question for rule in _RULES.values()))


class Handling(Enum):
    CHECK = auto()
    RENDER = auto()
    """The page goes to a browser."""
    BELIEVE = auto()
    """The page is whole, whatever it was called."""
    LEAVE = auto()
    """Nothing is known, so the page's verdict stands."""


def subject_of(layout: Layout) -> str:
    return f"{layout.key} {_RULES[layout.doubt].question}"


def layout_of(check: Check) -> str:
    """Return the key of the layout that a render check is about."""
    return check.subject.partition(" ")[0]


def wants_renewing(check: Check, now: float) -> bool:
    """Say whether a layout is to be checked again, though its pages may not have changed."""
    is_too_old = check.finding is Finding.ADDS_NOTHING and check.has_expired(now)
    return check.kind is CheckKind.RENDER and (is_too_old or check.finding is Finding.INCONCLUSIVE)


def as_unrendered(verdict: AccessOutcome) -> AccessOutcome:
    """Return the verdict on a page, as it came over http, to which a browser is known to add."""
    markers = (*verdict.detected_markers, Flag.NEEDS_RENDERING.value)
    if not verdict.ok:
        return replace(verdict, detected_markers=markers)
    return replace(
        verdict,
        outcome=Outcome.THIN_CONTENT,
        reason=Reason.PARTIAL,
        detected_markers=markers,
        confidence=1.0,
        signals=("render:adds_to_it",),
    )


class Layouts:
    """The layouts of one server."""

    def __init__(self, checks: ServerChecks) -> None:
        self._checks = checks
        self._pages = 0
        self._pages_of: Counter[str] = Counter()
        self._failures_of: Counter[str] = Counter()
        self._failures_in_a_row = 0
        self.settled: frozenset[str] = frozenset()
        """The keys of the layouts that have moved, or to which a browser adds nothing."""
        self.has_moved = False
        """Whether any layout has moved."""
        self._take_stock()

    def _take_stock(self) -> None:
        final = (*MOVES_LAYOUT, Finding.ADDS_NOTHING)
        checks = self._checks.of_kind(CheckKind.RENDER)
        self.settled = frozenset(layout_of(check) for check in checks if check.finding in final)
        self.has_moved = any(check.finding in MOVES_LAYOUT for check in checks)

    def count_page(self, layout: Layout) -> None:
        self._pages += 1
        if layout.key in self._pages_of or len(self._pages_of) < _MAX_HELD:
            self._pages_of[layout.key] += 1

    def count_check(self, layout: Layout, finding: Finding) -> None:
        """Take note of a check that has just been recorded."""
        self._take_stock()
        has_failed = finding is Finding.INCONCLUSIVE
        self._failures_in_a_row = self._failures_in_a_row + 1 if has_failed else 0
        if has_failed:
            self._failures_of[layout.key] += 1

    def finding_for(self, layout: Layout, url: str) -> Check | None:
        """Return the check that settles a page: one that moved its layout, or else its own."""
        made = self._made(layout)
        if moved := next((check for check in made if check.finding in MOVES_LAYOUT), None):
            return moved
        rule = _RULES[layout.doubt]
        own = self._checks.of(CheckKind.RENDER, subject_of(layout))
        if own and own.url == url and own.finding is not Finding.INCONCLUSIVE:
            return own
        # A graver doubt's answer settles the usual one too.
        for check in made:
            needed = _AGREEING_WITH_DATA if check.evidence.get("asks_for_data") else rule.agreeing
            is_enough = check.evidence.get("agreeing", 0) >= needed
            applies = check is own or rule.question == "page"
            if check.finding is Finding.ADDS_NOTHING and is_enough and applies:
                return check
        return None

    def handling_of(self, layout: Layout, url: str, *, is_read_alone: bool) -> Handling:
        """Decide what becomes of a page. The first rule to apply wins."""
        if known := self.finding_for(layout, url):
            if known.finding is not Finding.ADDS_NOTHING:
                return Handling.RENDER
            # Each crawl needs a menu that scripts make, but only from one page.
            wants_menu = known.evidence.get("has_menu") and not is_read_alone
            return (
                Handling.RENDER
                if wants_menu and self._pages_of[layout.key] == 1
                else Handling.BELIEVE
            )
        rule = _RULES[layout.doubt]
        if (is_read_alone and not rule.is_for_one_page) or self._keeps_failing(layout):
            return Handling.LEAVE
        if self._can_pay(layout, is_read_alone=is_read_alone):
            return Handling.CHECK
        return (
            Handling.RENDER
            if rule.is_for_one_page and self._mostly_needs_browser()
            else Handling.LEAVE
        )

    def why_unchecked(self, layout: Layout) -> str | None:
        """Return why no check settles a page, if one was tried or the page itself calls for one."""
        made = self._made(layout)
        failed = [check for check in made if check.finding is Finding.INCONCLUSIVE]
        if failed:
            return failed[0].evidence.get("cause") or str(Finding.INCONCLUSIVE)
        if made or not _RULES[layout.doubt].is_for_one_page:
            return None
        return "other checks kept failing" if self._keeps_failing(layout) else "no check was left"

    def _made(self, layout: Layout) -> list[Check]:
        found = (self._checks.of(CheckKind.RENDER, f"{layout.key} {each}") for each in _QUESTIONS)
        return [check for check in found if check]

    def _keeps_failing(self, layout: Layout) -> bool:
        failures = self._failures_of[layout.key]
        is_small = self._pages_of[layout.key] < _LARGE_LAYOUT.layouts_pages
        return failures >= _MAX_FAILURES_OF_LAYOUT or (
            is_small and self._failures_in_a_row >= _MAX_FAILURES_IN_A_ROW
        )

    def _can_pay(self, layout: Layout, *, is_read_alone: bool) -> bool:
        """Say whether there is room for a check: by the page's doubt, or by its layout's size."""
        made, pages = self._checks.requests[CheckKind.RENDER], self._pages_of[layout.key]
        rules = [_RULES[layout.doubt]]
        if not is_read_alone:
            rules += [_RULES[Doubt.SCRIPTS], _LARGE_LAYOUT]
        return any(
            pages >= rule.layouts_pages
            and made < max(rule.allowance, self._pages // rule.pages_per_check)
            for rule in rules
        )

    def _mostly_needs_browser(self) -> bool:
        findings = [check.finding for check in self._checks.of_kind(CheckKind.RENDER)]
        return 2 * sum(finding in MOVES_LAYOUT for finding in findings) > len(findings)
