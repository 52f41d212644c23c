"""What an accepted page may lack, because its scripts could not finish or were never run.

Such a page is saved. A signal says what happened, and the summary counts it as a cut.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from occam_crawler.verdict.browser_evidence import BrowserEvidence
from occam_crawler.verdict.exchanges import Exchange, Role, failures_in, role_of
from occam_crawler.verdict.outcomes import AccessOutcome

INCOMPLETE, UNCHECKED = "incomplete:", "unchecked:"
ACTION_FAILED = "action_failed:"
"""It starts the signal of a browser's step that could not be taken."""
_THERE_IS_NONE = (404, 410)
"""An API answers so for a product without reviews."""


class Shortfall(NamedTuple):
    cause: str
    request: Exchange | None = None
    """The one that failed."""

    @property
    def is_transient(self) -> bool:
        """Whether another visit may get what this one did not."""
        if self.request is None or self.request.is_forbidden:
            return False
        status = self.request.status
        return status is None or status == 429 or status >= 500


def shortfall_in(evidence: BrowserEvidence) -> Shortfall | None:
    """Return the clearest sign that a page in a browser was left unfinished."""
    failed = [each for each in failures_in(evidence.exchanges) if _is_missed(each, evidence)]
    if failed:
        request = min(failed, key=lambda each: each.status != 429)
        return Shortfall(request.signal, request)
    if evidence.is_streaming:
        return Shortfall("browser:still_streaming")
    if evidence.says_it_is_loading:
        return Shortfall("browser:still_loading")
    for request in _for_data(evidence.exchanges):
        if request.is_pending and role_of(request, evidence.url) is Role.NAMESAKE:
            return Shortfall(request.signal)
    return None


def asks_for_its_data(evidence: BrowserEvidence) -> bool:
    """Say whether a page sent for data that, on another page, may have been content."""
    return any(_may_be_content(each, evidence) for each in _for_data(evidence.exchanges))


def _is_missed(failed: Exchange, evidence: BrowserEvidence) -> bool:
    is_cancelled_by_page = failed.is_aborted and not failed.is_forbidden
    if failed.is_script or is_cancelled_by_page or failed.status in _THERE_IS_NONE:
        return False
    is_data = role_of(failed, evidence.url) is Role.DATA
    return _may_be_content(failed, evidence) or (is_data and evidence.has_notice_after(failed))


def _may_be_content(request: Exchange, evidence: BrowserEvidence) -> bool:
    """Say whether a request names its page, or is the site's own and there is room for it."""
    role = role_of(request, evidence.url)
    return role is Role.NAMESAKE or (role is Role.DATA and evidence.has_gap)


def _for_data(exchanges: Iterable[Exchange]) -> list[Exchange]:
    return [each for each in exchanges if not each.is_script]


def with_signal(verdict: AccessOutcome, signal: str) -> AccessOutcome:
    return replace(verdict, signals=(*verdict.signals, signal))


def is_unchecked(verdict: AccessOutcome) -> bool:
    return any(signal.startswith(UNCHECKED) for signal in verdict.signals)


def failed_actions(signals: Iterable[str]) -> list[str]:
    """Return each step that could not be taken, with the cause: `click #more: nothing matches`."""
    return [each.removeprefix(ACTION_FAILED) for each in signals if each.startswith(ACTION_FAILED)]
