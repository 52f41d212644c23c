"""What a browser saw happen to a short page, and what that says of its verdict.

Requests fail and scripts throw beside many real pages, so a failure alone proves nothing. It
counts when the page has nothing of its own, or has answered the failure with a notice. A notice is
known by the time at which it came, and so in any words or language.

The sizes here are judgements, and were not fitted to data.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from occam_crawler.page.words import count_words
from occam_crawler.urls.parsing import path_of
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason
from occam_crawler.verdict.signals import NEAR_EMPTY, SHORT, TINY

_A_NOTICE, _A_LEAD = 30, 25
"""The most words of an error message, and of the text above a box that was never filled."""
_TELLING = 12
"""The fewest characters by which a text is known to have come from a response."""
_TOO_MANY_REQUESTS = 429
_BY_WORDING = (Reason.REFUSAL, Reason.ERROR_PAGE, Reason.NOT_FOUND)

# Words in the name of a request, a script or a box that a page can do without.
_EXTRAS = frozenset(
    """
    ad ads adserver adsbygoogle advert adverts advertising sponsor promo promos banner banners
    analytics beacon collect gtag gtm matomo metrics pageview pixel rum sentry telemetry track
    tracker tracking views visit hit counter ping heartbeat health favicon manifest consent cookie
    cookies flags experiments config settings i18n locale locales translations geo geoip version
    cart basket wishlist notifications comments likes recommendations related newsletter chat
    widget share social modal portal popup overlay toast tooltip announcer spacer divider icon map
    """.split()  # noqa: SIM905
)
_REPORTS = frozenset({"event", "events", "log", "logs", "stats", "errors", "report"})
"""These are extras when something is posted to them."""
_WHO_AM_I = re.compile(
    r"/(me|self|who-?am-?i|(current[-_]?)?(user|session|customer)|current|user-?info|viewer|profile"
    r"|account|identity|csrf|token|refresh|login|auth(/.*)?)(\.\w+)?/?$"
)
_NAME_WORD = re.compile(r"[a-z0-9]+")


class ShownText(NamedTuple):
    text: str
    at: float
    """When it came, in seconds since the epoch."""
    is_heading: bool = False


@dataclass(frozen=True)
class Exchange:
    """A request of the page's for data or a script, and how it has ended."""

    url: str
    at: float
    """When it was answered, or else sent."""
    status: int | None = None
    is_own: bool = True
    """It went to the page's own site."""
    method: str = "GET"
    is_script: bool = False
    is_pending: bool = False
    is_aborted: bool = False
    """The page cancelled it, or the crawler did not allow it."""
    retry_after: str | None = None
    strings: Sequence[str] = ()
    """The texts in its body."""

    @property
    def has_succeeded(self) -> bool:
        return self.status is not None and self.status < 400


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


class _Role(Enum):
    """What a request is to its page, as far as its URL tells."""

    NAMESAKE = auto()
    """It names the page, as /api/items/7 does /items/7."""
    DATA = auto()
    OPTIONAL = auto()
    """An advert, analytics, "who am I", or anything else from another site."""


class _Limits(NamedTuple):
    """The most words of its own with which a page takes a failed request's verdict, if it shows:"""

    the_error: int
    """The request's status or message."""
    a_notice: int
    """Some other short text, which came after the failure."""
    a_gap: int
    """A placeholder or an empty box."""


_NEVER = -1
_LIMITS = {
    _Role.NAMESAKE: _Limits(the_error=SHORT, a_notice=TINY, a_gap=_A_LEAD),
    _Role.DATA: _Limits(the_error=TINY, a_notice=NEAR_EMPTY, a_gap=NEAR_EMPTY),
    _Role.OPTIONAL: _Limits(the_error=NEAR_EMPTY // 2, a_notice=_NEVER, a_gap=_NEVER),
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


def failures_in(exchanges: Sequence[Exchange]) -> list[Exchange]:
    """Return the requests that failed, less those that were made again and then succeeded."""
    mended = {_resource(each): each.at for each in exchanges if each.has_succeeded}
    failed = (each for each in exchanges if not (each.has_succeeded or each.is_pending))
    return [each for each in failed if mended.get(_resource(each), 0) < each.at]


def _resource(request: Exchange) -> str:
    return request.url.partition("?")[0]


def _by_failed_request(verdict: AccessOutcome, evidence: BrowserEvidence) -> Ruling | None:
    failures = [
        each for each in failures_in(evidence.exchanges) if _is_fatal(each, verdict, evidence)
    ]
    if not failures:
        return None
    request = min(failures, key=lambda each: _precedence(each, evidence.url))
    signal = f"request:{request.status or 'failed'} {path_of(request.url)[:80]}"
    if request.is_aborted:
        return Ruling(signal, Reason.JS_SHELL)
    if request.status is None:
        return Ruling(signal, Reason.ERROR_PAGE)
    return Ruling(signal, request=request)


def _precedence(request: Exchange, url: str) -> tuple[bool, int, float]:
    """Put a rate limit first, which must be waited out, and then the page's nearest and latest."""
    return request.status != _TOO_MANY_REQUESTS, _role(request, url).value, -request.at


def _is_fatal(request: Exchange, verdict: AccessOutcome, evidence: BrowserEvidence) -> bool:
    """Say whether a failed request is why the page shows no more than it does."""
    role = _role(request, evidence.url)
    if _is_empty(verdict):
        # A script that is missing does not show that the page is.
        tells = not request.is_script or request.status == _TOO_MANY_REQUESTS
        return tells and role is not _Role.OPTIONAL and not request.is_aborted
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
    if not notice:
        return _has_gap(evidence) and own_words <= limits.a_gap
    is_notice = verdict.reason in _BY_WORDING or _body_words(notice) <= _A_NOTICE
    return is_notice and own_words <= limits.a_notice


def _role(request: Exchange, page_url: str) -> _Role:
    path = path_of(request.url).lower()
    words = _words_in(path) - _words_in(path_of(page_url))
    is_report = request.method != "GET" and not words.isdisjoint(_REPORTS)
    if is_report or not words.isdisjoint(_EXTRAS):
        return _Role.OPTIONAL
    if not _subjects(request.url).isdisjoint(_subjects(page_url)):
        # Another site's analytics are told the page's name too, but in their query.
        is_named = request.is_own or _last_part(path) in _subjects(page_url)
        return _Role.NAMESAKE if is_named else _Role.OPTIONAL
    return _Role.DATA if request.is_own and not _WHO_AM_I.search(path) else _Role.OPTIONAL


def _subjects(url: str) -> set[str]:
    """Return what a URL may be about: the last part of its path or route, and its `id`."""
    parts = urlsplit(url.lower())
    ids = (value for name, value in parse_qsl(parts.query) if name.endswith(("id", "slug")))
    return {_last_part(parts.path), _last_part(parts.fragment), *ids} - {"", "index"}


def _last_part(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2].partition(".")[0]


def _words_in(name: str) -> set[str]:
    return set(_NAME_WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def _delivered(evidence: BrowserEvidence) -> list[ShownText]:
    """Return the texts that came in the data which the page did get."""
    sources = [
        each.strings
        for each in evidence.exchanges
        if each.has_succeeded and _words_in(path_of(each.url)).isdisjoint(_EXTRAS)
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
    has_room = evidence.has_placeholder or trails_off or (awaits_data and _has_gap(evidence))
    if is_guess(verdict) or (verdict.ok and has_room):
        return Ruling("browser:still_loading", Reason.JS_SHELL)
    return None


def _awaits_data(evidence: BrowserEvidence) -> bool:
    pending = (each for each in evidence.exchanges if each.is_pending)
    return any(_role(each, evidence.url) is not _Role.OPTIONAL for each in pending)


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
    is_unfilled = _is_empty(verdict) or (words <= NEAR_EMPTY and _has_gap(evidence))
    for thrown in evidence.thrown:
        if not (thrown.is_own and _words_in(path_of(thrown.script)).isdisjoint(_EXTRAS)):
            continue
        is_shown = any(_is_from(each.text, [thrown.message]) for each in evidence.texts)
        if is_unfilled or (is_shown and words <= TINY):
            return Ruling("browser:uncaught_exception", Reason.ERROR_PAGE)
    return None


def _is_empty(verdict: AccessOutcome) -> bool:
    return verdict.outcome is Outcome.THIN_CONTENT and verdict.reason != Reason.EXPECTED_MISSING


def _has_gap(evidence: BrowserEvidence) -> bool:
    boxes = map(_words_in, evidence.empty_boxes)
    return evidence.has_placeholder or any(names.isdisjoint(_EXTRAS) for names in boxes)


def _body_words(texts: Iterable[ShownText]) -> int:
    return count_words(" ".join(each.text for each in texts if not each.is_heading))
