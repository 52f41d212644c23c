"""The verdict on a response."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from occam_crawler.access.classifier.evidence import Case, Evidence
from occam_crawler.access.classifier.markers import Markers, Wall, bundled_markers
from occam_crawler.access.classifier.thin import thin_reason
from occam_crawler.access.outcomes import AccessOutcome, Flag, Outcome, Reason
from occam_crawler.access.page import Page
from occam_crawler.access.page.forms import PASSWORD
from occam_crawler.access.words import fold
from occam_crawler.scope.login import looks_like_sign_in
from occam_crawler.scope.urls import is_app_route

Verdict = tuple[Outcome, str | None]

_WALL_REASONS = {
    Wall.CAPTCHA: Reason.CAPTCHA,
    Wall.CHALLENGE: Reason.JS_CHALLENGE,
    Wall.BLOCK: Reason.REFUSAL,
    Wall.LOGIN: Reason.LOGIN_REQUIRED,
    Wall.CONSENT: Reason.CONSENT_WALL,
    Wall.NOT_FOUND: Reason.NOT_FOUND,
    Wall.PARKED: Reason.PARKED_DOMAIN,
    Wall.ERROR: Reason.ERROR_PAGE,
}
_STATUS_REASONS = {
    401: Reason.LOGIN_REQUIRED,
    404: Reason.NOT_FOUND,
    410: Reason.NOT_FOUND,
    429: Reason.RATE_LIMITED,
    451: Reason.LEGAL,
}
_WALL_VERDICTS: dict[Wall, Verdict] = {wall: (r.outcome, r) for wall, r in _WALL_REASONS.items()}
_STATUS_VERDICTS: dict[int, Verdict] = {n: (r.outcome, r) for n, r in _STATUS_REASONS.items()}
_FORBIDDEN: Verdict = (Outcome.HARD_BLOCK, Reason.FORBIDDEN)
_MAX_MARKERS = 12
_SIGN_IN_PAGE_WORDS = 80


@dataclass(frozen=True)
class Hints:
    """What the crawl knows about a page that the page cannot say."""

    block_markers: Sequence[str] = ()
    """Phrases that, on this site, prove a wall."""
    redirected: bool = False
    request_refused: bool = False
    """A browser was refused a script or data that the page asked for."""
    markers: Markers = field(default_factory=bundled_markers)


def classify(page: Page, hints: Hints | None = None) -> AccessOutcome:
    """Judge a response by its status, its headers and what a reader would see of it."""
    hints = hints or Hints()
    seen = AccessOutcome(
        Outcome.UNKNOWN_FAILURE,
        http_status=page.status,
        waf_hint=hints.markers.vendor_in_headers(page.header_lines),
        final_url=page.url,
    )
    if not page.is_html:
        outcome, reason = _by_status(page) or (Outcome.NON_HTML, page.media_type)
        return replace(seen, outcome=outcome, reason=reason)
    if page.limit_passed:
        outcome, reason = _by_status(page) or (Outcome.UNKNOWN_FAILURE, page.limit_passed)
        return replace(seen, outcome=outcome, reason=reason)

    evidence = Evidence(page, hints.markers)
    case = _own_marker(page, hints) or _wall(evidence)
    outcome, reason = _verdict(page, hints, evidence, case)
    found: list[str] = []
    if outcome is not Outcome.SUCCESS:
        found = list(dict.fromkeys((case.markers if case else []) + evidence.markers))[
            :_MAX_MARKERS
        ]
    if outcome is Outcome.THIN_CONTENT and hints.request_refused:
        found.append(Flag.REQUEST_REFUSED)
    content = page.content
    return AccessOutcome(
        outcome=outcome,
        reason=reason,
        http_status=page.status,
        detected_markers=tuple(found),
        waf_hint=(case and case.vendor) or seen.waf_hint or evidence.sensor,
        challenge_detected=outcome is Outcome.CHALLENGE,
        word_count_estimate=content.words,
        link_density_estimate=round(content.link_words / max(content.words, 1), 3),
        final_url=page.url,
    )


def is_rate_limit(status: int, has_retry_after: bool) -> bool:
    return status == 429 or (status == 503 and has_retry_after)


def _verdict(page: Page, hints: Hints, evidence: Evidence, case: Case | None) -> Verdict:
    by_status = _by_status(page)
    if by_status:
        return _overrule_status(by_status, case)
    thin = thin_reason(page, evidence.cases[Wall.SHELL])
    if case and not (case.wall is Wall.CONSENT and thin is Reason.JS_SHELL):
        return _WALL_VERDICTS[case.wall]
    if (
        hints.redirected
        and looks_like_sign_in(page.url)
        and _could_be_sign_in(page, evidence, thin)
    ):
        return _WALL_VERDICTS[Wall.LOGIN]
    if is_app_route(page.url) and not page.rendered:
        return Outcome.THIN_CONTENT, Reason.JS_SHELL
    return (Outcome.THIN_CONTENT, thin) if thin else (Outcome.SUCCESS, None)


def _by_status(page: Page) -> Verdict | None:
    """Return what the status alone says, or None if it promises a page."""
    status = page.status
    if is_rate_limit(status, "retry-after" in page.headers):
        return _STATUS_VERDICTS[429]
    if status == 403:
        return _FORBIDDEN
    if status in _STATUS_VERDICTS:
        return _STATUS_VERDICTS[status]
    if 500 <= status < 600:
        return Outcome.NETWORK_ERROR, f"http_{status}"
    if 200 <= status < 300 and status not in (204, 205):
        return None
    return Outcome.UNKNOWN_FAILURE, f"http_{status}"


def _overrule_status(by_status: Verdict, case: Case | None) -> Verdict:
    """Let a wall in the body of a failed response say more than its status does."""
    if case is None:
        return by_status
    if case.wall is Wall.CHALLENGE and case.structural:
        return _WALL_VERDICTS[case.wall]
    if by_status in _STATUS_VERDICTS.values():
        return by_status
    if case.wall in (Wall.CAPTCHA, Wall.CHALLENGE, Wall.LOGIN):
        return _WALL_VERDICTS[case.wall]
    return _FORBIDDEN if case.wall is Wall.BLOCK else by_status


def _wall(evidence: Evidence) -> Case | None:
    case = evidence.strongest(_WALL_VERDICTS)
    if case is None or case.wall not in (Wall.BLOCK, Wall.CAPTCHA, Wall.CHALLENGE):
        return case
    # These three share their wording, so machinery decides among them: a page that offers a way
    # through is no plain refusal, and a script check may well ask to "verify you are human".
    offers = [evidence.cases[Wall.CAPTCHA], evidence.cases[Wall.CHALLENGE]]
    proven = [offer for offer in offers if offer.structural and offer.points >= 3]
    if proven:
        return max(proven, key=lambda offer: (offer.vendor is not None, offer.points))
    return evidence.strongest((Wall.CAPTCHA, Wall.CHALLENGE)) or case


def _own_marker(page: Page, hints: Hints) -> Case | None:
    if not hints.block_markers:
        return None
    text = fold(f"{page.markup.title} {page.content.text} {page.content.furniture_text}")
    found = [marker for marker in hints.block_markers if fold(marker) in text]
    return Case(Wall.BLOCK, markers=found) if found else None


def _could_be_sign_in(page: Page, evidence: Evidence, thin: Reason | None) -> bool:
    is_short = page.content.prose_words <= _SIGN_IN_PAGE_WORDS
    has_signals = evidence.cases[Wall.LOGIN].points > 0 or page.content.has("form")
    return bool(thin) or page.content.has(PASSWORD) or (is_short and has_signals)
