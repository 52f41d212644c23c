"""What a browser saw happen to a short page, and what that says of its verdict.

Requests fail and scripts throw beside many real pages, so a failure alone proves nothing. It
counts when the page has nothing of its own, or has answered the failure with a notice. A notice is
known by the time at which it came, and so in any words or language.

The sizes here are judgements, and were not fitted to data.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from occam_crawler.page.words import count_words
from occam_crawler.urls.parsing import path_of
from occam_crawler.verdict.exchanges import Exchange, Role, failures_in, is_name_of_extra, role_of
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason
from occam_crawler.verdict.signals import NEAR_EMPTY, SHORT, TINY
from occam_crawler.verdict.unfilled import reads_as_loading

_A_NOTICE, _A_LEAD = 30, 25
"""The most words of an error message, and of the text above a box that was never filled."""
_TELLING = 12
"""The fewest characters by which a text is known to have come from a response."""
_TOO_MANY_REQUESTS = 429
_BY_WORDING = (Reason.REFUSAL, Reason.ERROR_PAGE, Reason.NOT_FOUND)


class ShownText(NamedTuple):
    text: str
    at: float
    """When it came, in seconds since the epoch."""
    is_heading: bool = False


class Thrown(NamedTuple):
    """An exception that nothing caught."""

    message: str
    script: str
    is_own: bool = True


@dataclass(frozen=True)
class BrowserEvidence:
    url: str
    texts: Sequence[ShownText] = ()
    empty_boxes: Sequence[str] = ()
    """The id and classes of each."""
    exchanges: Sequence[Exchange] = ()
    thrown: Sequence[Thrown] = ()
    has_late_timer: bool = False
    """One of its own scripts is to go on within two minutes."""
    has_placeholder: bool = False
    has_consent_dialog: bool = False
    is_streaming: bool = False
    """A WebSocket or an event stream was still adding text."""

    @property
    def has_gap(self) -> bool:
        """Whether it has a placeholder, or an empty box that may be meant for content."""
        return self.has_placeholder or not all(map(is_name_of_extra, self.empty_boxes))

    @property
    def says_it_is_loading(self) -> bool:
        return any(reads_as_loading(each.text) for each in self.texts)

    def has_notice_after(self, request: Exchange) -> bool:
        """Say whether some text has come since a request ended, but only a few words."""
        return 0 < _body_words(each for each in self.texts if each.at >= request.at) <= _A_NOTICE


class Ruling(NamedTuple):
    signal: str
    reason: Reason | None = None
    """None if the page is to be judged as if it had come with the status of `request`."""
    request: Exchange | None = None

    def applied_to(self, verdict: AccessOutcome) -> AccessOutcome:
        if self.reason:
            verdict = replace(verdict, outcome=self.reason.outcome, reason=self.reason)
        markers = (self.signal, *verdict.detected_markers)
        return replace(verdict, signals=(self.signal,), detected_markers=markers)


class _Limits(NamedTuple):
    """The most words of its own with which a page takes a failed request's verdict, if it shows:"""

    the_error: int
    """The request's status or message."""
    a_notice: int
    """Some other short text, which came after the failure."""
    a_gap: int
    """A placeholder or an empty box."""
    loading: int
    """The word that it is still loading."""


_NEVER = -1
_LIMITS = {
    Role.NAMESAKE: _Limits(the_error=SHORT, a_notice=TINY, a_gap=_A_LEAD, loading=TINY),
    Role.DATA: _Limits(the_error=TINY, a_notice=NEAR_EMPTY, a_gap=NEAR_EMPTY, loading=TINY),
    Role.OPTIONAL: _Limits(
        the_error=NEAR_EMPTY // 2, a_notice=_NEVER, a_gap=_NEVER, loading=_NEVER
    ),
}


def is_open_to_evidence(verdict: AccessOutcome) -> bool:
    """Say whether a page is short, and neither its status nor a wall's machinery has decided."""
    if verdict.word_count_estimate > SHORT or not 200 <= (verdict.http_status or 0) < 300:
        return False
    is_by_wording = verdict.reason in (*_BY_WORDING, Reason.CONSENT_WALL) or is_guess(verdict)
    return verdict.has_links_to_follow or is_by_wording


def is_guess(verdict: AccessOutcome) -> bool:
    """Say whether a page is refused only for what its text seems to mean.

    "Your request is being processed" sounds like a wall, and is as often a placeholder.
    """
    return any(marker.startswith("meaning:") for marker in verdict.detected_markers[:1])


def ruling_on(verdict: AccessOutcome, evidence: BrowserEvidence) -> Ruling | None:
    """Return what overrules the verdict on a page as it looks. The first rule to apply wins."""
    if not is_open_to_evidence(verdict):
        return None
    rules = (_by_failed_request, _by_late_content, _by_consent_dialog, _by_exception)
    return next(filter(None, (rule(verdict, evidence) for rule in rules)), None)


def _by_failed_request(verdict: AccessOutcome, evidence: BrowserEvidence) -> Ruling | None:
    failures = [
        each for each in failures_in(evidence.exchanges) if _is_fatal(each, verdict, evidence)
    ]
    if not failures:
        return None
    return ruling_by(min(failures, key=lambda each: _precedence(each, evidence.url)))


def ruling_by(request: Exchange) -> Ruling:
    """Return the ruling on a page that stands or falls with a failed request."""
    signal = request.signal
    if request.is_aborted:
        return Ruling(signal, Reason.JS_SHELL)
    if request.status is None:
        return Ruling(signal, Reason.ERROR_PAGE)
    return Ruling(signal, request=request)


def _precedence(request: Exchange, url: str) -> tuple[bool, int, float]:
    """Put a rate limit first, which must be waited out, and then the page's nearest and latest."""
    return request.status != _TOO_MANY_REQUESTS, role_of(request, url).value, -request.at


def _is_fatal(request: Exchange, verdict: AccessOutcome, evidence: BrowserEvidence) -> bool:
    """Say whether a failed request is why the page shows no more than it does."""
    role = role_of(request, evidence.url)
    if _is_empty(verdict):
        # A script that is missing does not show that the page is.
        tells = not request.is_script or request.status == _TOO_MANY_REQUESTS
        return tells and role is not Role.OPTIONAL and not request.is_aborted
    return not request.is_script and _page_shows_failure(request, _LIMITS[role], verdict, evidence)


def _page_shows_failure(
    request: Exchange, limits: _Limits, verdict: AccessOutcome, evidence: BrowserEvidence
) -> bool:
    """Say whether a page has an error, a notice or a gap, and too few words of its own beside it.

    Its own words are those that it had before the failure, or got from a request that succeeded.
    """
    delivered = _delivered(evidence)
    notice = [each for each in evidence.texts if each.at >= request.at and each not in delivered]
    own_words = _body_words(each for each in evidence.texts if each not in notice)
    if any(_shows_error(each.text, request) for each in notice):
        return own_words <= limits.the_error
    if _body_words(delivered):
        return False
    if evidence.says_it_is_loading and own_words <= limits.loading:
        return True
    if not notice:
        return evidence.has_gap and own_words <= limits.a_gap
    is_notice = verdict.reason in _BY_WORDING or _body_words(notice) <= _A_NOTICE
    return is_notice and own_words <= limits.a_notice


def _delivered(evidence: BrowserEvidence) -> list[ShownText]:
    """Return the texts that came in the data which the page did get."""
    sources = [
        each.strings
        for each in evidence.exchanges
        if each.has_succeeded and not is_name_of_extra(path_of(each.url))
    ]
    return [each for each in evidence.texts if any(_is_from(each.text, s) for s in sources)]


def _is_from(text: str, strings: Sequence[str]) -> bool:
    if text in strings:
        return True
    is_telling = len(text) >= _TELLING
    return is_telling and any(text in s or (len(s) >= _TELLING and s in text) for s in strings)


def _shows_error(text: str, request: Exchange) -> bool:
    """Say whether a short text has a failed request's status, or the message in its body."""
    if count_words(text) > _A_NOTICE:
        return False
    has_status = re.search(rf"(?<![\d.,$€£]){request.status}(?![.,]?\d)", text)
    return has_status is not None or _is_from(text, request.strings)


def _by_late_content(verdict: AccessOutcome, evidence: BrowserEvidence) -> Ruling | None:
    """Find a page that was still waiting for its content when time ran out."""
    awaits_data = _awaits_data(evidence)
    if not (awaits_data or evidence.has_late_timer) or _body_words(evidence.texts) > _A_LEAD:
        return None
    trails_off = any(each.text.endswith(("...", "…")) for each in evidence.texts)
    has_room = evidence.has_placeholder or trails_off or (awaits_data and evidence.has_gap)
    if is_guess(verdict) or (verdict.ok and has_room):
        return Ruling("browser:still_loading", Reason.JS_SHELL)
    return None


def _awaits_data(evidence: BrowserEvidence) -> bool:
    pending = (each for each in evidence.exchanges if each.is_pending)
    return any(role_of(each, evidence.url) is not Role.OPTIONAL for each in pending)


def _by_consent_dialog(verdict: AccessOutcome, evidence: BrowserEvidence) -> Ruling | None:
    """Find a consent dialog over an app that shows nothing, and is waiting for nothing else."""
    is_loading = _awaits_data(evidence) or (evidence.has_late_timer and evidence.texts)
    if _is_empty(verdict) and evidence.has_consent_dialog and not is_loading:
        return Ruling("browser:consent_dialog", Reason.CONSENT_WALL)
    return None


def _by_exception(verdict: AccessOutcome, evidence: BrowserEvidence) -> Ruling | None:
    """Find that a script of the page's own threw, and left it unfilled or showing the message."""
    if not verdict.has_links_to_follow or _awaits_data(evidence):
        return None
    if any(each.is_aborted for each in failures_in(evidence.exchanges)):
        return None  # A request that the crawler did not allow is no error of the site's.
    words = _body_words(evidence.texts)
    is_unfilled = _is_empty(verdict) or (words <= NEAR_EMPTY and evidence.has_gap)
    for thrown in evidence.thrown:
        if not thrown.is_own or is_name_of_extra(path_of(thrown.script)):
            continue
        is_shown = any(_is_from(each.text, [thrown.message]) for each in evidence.texts)
        if is_unfilled or (is_shown and words <= TINY):
            return Ruling("browser:uncaught_exception", Reason.ERROR_PAGE)
    return None


def _is_empty(verdict: AccessOutcome) -> bool:
    return verdict.outcome is Outcome.THIN_CONTENT and verdict.reason != Reason.EXPECTED_MISSING


def _body_words(texts: Iterable[ShownText]) -> int:
    return count_words(" ".join(each.text for each in texts if not each.is_heading))
