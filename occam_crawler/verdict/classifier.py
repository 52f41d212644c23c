"""The verdict on a response."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from occam_crawler.page.damage import damage
from occam_crawler.page.forms import PASSWORD
from occam_crawler.page.page import Page
from occam_crawler.page.words import fold
from occam_crawler.urls.login import looks_like_sign_in
from occam_crawler.urls.parsing import is_app_route, is_named_like_media
from occam_crawler.verdict.answers import is_a_spare_popup, is_an_answer
from occam_crawler.verdict.basic_auth import basic_auth_marker
from occam_crawler.verdict.evidence import Case, Evidence
from occam_crawler.verdict.features import WALLS
from occam_crawler.verdict.markers import Markers, Wall, bundled_markers
from occam_crawler.verdict.outcomes import AccessOutcome, Flag, Outcome, Reason
from occam_crawler.verdict.payment import price_marker
from occam_crawler.verdict.signals import MEDIUM
from occam_crawler.verdict.statuses import (
    WALL_REASONS,
    by_status,
    is_empty_refusal,
    overrule_status,
    verdict_of,
)
from occam_crawler.verdict.teaser import teaser_notice
from occam_crawler.verdict.thin import Thinness, thinness
from occam_crawler.verdict.unfilled import unfilled_parts

_MAX_MARKERS = 12
_SIGN_IN_PAGE_WORDS = 80
_KEEP_OUT = (Wall.BLOCK, Wall.CAPTCHA, Wall.CHALLENGE, Wall.LOGIN, Wall.PAYWALL)
_REFUSALS = (Outcome.SOFT_BLOCK, Outcome.CHALLENGE, Outcome.HARD_BLOCK)
_CERTAIN, _LIKELY, _TOSS_UP = 1.0, 0.9, 0.5


@dataclass(frozen=True)
class Hints:
    """What the crawl knows about a page that the page cannot say."""

    block_markers: Sequence[str] = ()
    """Phrases that, on this site, prove a wall."""
    redirected: bool = False
    request_refused: bool = False
    """A browser was refused a script or data that the page asked for."""
    markers: Markers = field(default_factory=bundled_markers)


class _Finding(NamedTuple):
    reason: Reason | None
    """None for real content."""
    confidence: float
    signals: Sequence[str]
    case: Case | None = None

    @property
    def is_sure_refusal(self) -> bool:
        if self.case is None or self.reason is None or self.confidence < _LIKELY:
            return False
        return self.case.wall in _KEEP_OUT and self.reason.outcome in _REFUSALS


def classify(page: Page, hints: Hints | None = None) -> AccessOutcome:
    """Judge a response by its status, its headers and what a reader would see of it."""
    verdict = _classify(page, hints or Hints())
    if page.response.status == 401 and (asked := basic_auth_marker(page.response.headers)):
        return replace(verdict, detected_markers=(asked, *verdict.detected_markers))
    if verdict.reason == Reason.FORBIDDEN and is_named_like_media(page.response.url):
        return replace(verdict, detected_markers=(*verdict.detected_markers, Flag.DATA))
    return verdict


def _classify(page: Page, hints: Hints) -> AccessOutcome:
    response = page.response
    seen = AccessOutcome(
        Outcome.UNKNOWN_FAILURE,
        http_status=response.status,
        waf_hint=hints.markers.vendor_in_headers(response.header_lines),
        final_url=response.url,
    )
    return (
        _by_headers(page, hints, seen)
        or _without_reading(page, seen)
        or _by_content(page, hints, seen)
    )


def _by_headers(page: Page, hints: Hints, seen: AccessOutcome) -> AccessOutcome | None:
    """Judge a response that names its price, or whose headers say that it is a wall."""
    response = page.response
    price = price_marker(response.headers, response.body) if response.status >= 400 else None
    if price:
        seen = replace(seen, detected_markers=(price,))
        return _as(seen, *verdict_of(Reason.PAYMENT_REQUIRED), _status(page), price)
    declared = hints.markers.wall_in_headers(response.header_lines)
    if declared is None:
        return None
    vendor, wall, line = declared
    marker = f"{vendor}:{line}"
    case = Case(wall, markers=[marker], vendor=vendor, structural=True)
    outcome, reason = overrule_status(page, case) or verdict_of(WALL_REASONS[wall])
    return _as(replace(seen, waf_hint=vendor, detected_markers=(marker,)), outcome, reason, marker)


def _without_reading(page: Page, seen: AccessOutcome) -> AccessOutcome | None:
    """Judge a response that has no content to read: it is empty, a file, too costly or damaged."""
    response, failure = page.response, by_status(page)
    if failure and is_empty_refusal(page):
        seen = replace(seen, detected_markers=(Flag.EMPTY,))
        return _as(seen, *verdict_of(Reason.FORBIDDEN), _status(page))
    if not response.is_html:
        if failure == verdict_of(Reason.FORBIDDEN) and response.media_type.endswith("json"):
            seen = replace(seen, detected_markers=(Flag.DATA,))
        outcome, reason = failure or (Outcome.NON_HTML, response.media_type)
        return _as(seen, outcome, reason, _status(page))
    if page.limit_passed:
        outcome, reason = failure or verdict_of(Reason(page.limit_passed))
        return _as(seen, outcome, reason, _status(page))
    if not failure and (wrong := damage(page)):
        seen = replace(seen, detected_markers=(Flag.DAMAGED,))
        return _as(seen, Outcome.NETWORK_ERROR, Reason.BAD_RESPONSE, wrong)
    return None


def _by_content(page: Page, hints: Hints, seen: AccessOutcome) -> AccessOutcome:
    """Judge a page by what it shows. Under a failing status that can only name the failure."""
    evidence, content = Evidence(page, hints.markers), page.content
    case = _own_marker(page, hints) or _wall(evidence)
    if disguised := _wall_under_404(page, hints, evidence, case):
        case, reason = disguised.case, disguised.reason
        assert reason
        reason = Reason.FORBIDDEN if reason is Reason.REFUSAL else reason
        verdict = _as(seen, reason.outcome, reason, _status(page), *disguised.signals)
    elif failure := overrule_status(page, case):
        verdict = _as(seen, *failure, _status(page), *(case.markers[:3] if case else ()))
    else:
        finding = _find(page, hints, evidence, case)
        case, reason = finding.case, finding.reason
        verdict = _as(seen, reason.outcome if reason else Outcome.SUCCESS, reason, *finding.signals)
        verdict = replace(verdict, confidence=round(finding.confidence, 3))
    vendor = case.vendor if case else None
    return replace(
        verdict,
        detected_markers=_markers_of(verdict, case, evidence, hints),
        waf_hint=vendor or seen.waf_hint or evidence.sensor,
        word_count_estimate=content.words,
        link_density_estimate=round(content.link_words / max(content.words, 1), 3),
    )


def _markers_of(
    verdict: AccessOutcome, case: Case | None, evidence: Evidence, hints: Hints
) -> tuple[str, ...]:
    """Return the markers to report with a failure, those of the deciding case first."""
    if verdict.ok:
        return ()
    deciding = case.markers if case else []
    others = verdict.signals if verdict.reason == Reason.PARTIAL else evidence.markers
    found = tuple(dict.fromkeys((*deciding, *others)))[:_MAX_MARKERS]
    if verdict.outcome is Outcome.THIN_CONTENT and hints.request_refused:
        return (*found, Flag.REQUEST_REFUSED)
    return found


def _wall_under_404(
    page: Page, hints: Hints, evidence: Evidence, case: Case | None
) -> _Finding | None:
    """Find a block page or a sign-in that is served as "not found", and so is no dead link."""
    if page.response.status not in (404, 410):
        return None
    if _was_sent_to_sign_in(page, hints):
        return _Finding(Reason.LOGIN_REQUIRED, _CERTAIN, ["redirect:sign_in"], case)
    if case and (case.is_users or case.vendor) and case.wall in _KEEP_OUT:
        return _Finding(WALL_REASONS[case.wall], _CERTAIN, case.markers[:3], case)
    if evidence.strongest([Wall.NOT_FOUND]) or not page.content.words:
        return None
    finding = _find(page, hints, evidence, case)
    return finding if finding.is_sure_refusal else None


def _as(seen: AccessOutcome, outcome: Outcome, reason: str | None, *signals: str) -> AccessOutcome:
    is_challenge = outcome is Outcome.CHALLENGE
    shown = tuple(map(str, signals))
    return replace(
        seen, outcome=outcome, reason=reason, challenge_detected=is_challenge, signals=shown
    )


def _status(page: Page) -> str:
    return f"status:{page.response.status}"


def _words(page: Page) -> str:
    return f"words:{page.content.words}"


def _find(page: Page, hints: Hints, evidence: Evidence, case: Case | None) -> _Finding:
    """Judge a page whose status promises content: by what is certain, or else by the model."""
    thin = thinness(page, evidence.cases[Wall.SHELL])
    if case and case.wall is Wall.CONSENT and thin and thin.reason is Reason.JS_SHELL:
        case = None  # It is an app's cookie banner, and the app is still to come.
    if certain := _if_certain(page, hints, evidence, case, thin):
        return certain
    finding = _by_model(page, evidence, case, thin)
    if finding.reason is Reason.LOGIN_REQUIRED and not (case and case.is_beyond_wording):
        return _if_teaser(page) or finding
    if finding.reason:
        return finding
    return _if_teaser(page) or _if_not_whole(page) or finding


def _if_certain(
    page: Page, hints: Hints, evidence: Evidence, case: Case | None, thin: Thinness | None
) -> _Finding | None:
    """Judge a page by what the model cannot know: a user's markers, a vendor's, or its URL."""
    if case and case.is_certain:
        return _Finding(WALL_REASONS[case.wall], _CERTAIN, case.markers[:4], case)
    # A wall that is this plain says more than the URL does.
    plain = case.wall if case and (thin or case.is_beyond_wording) else None
    is_at_sign_in = plain in (None, Wall.LOGIN) and _was_sent_to_sign_in(page, hints)
    if is_at_sign_in and (plain or _could_be_sign_in(page, evidence, thin)):
        return _Finding(Reason.LOGIN_REQUIRED, _CERTAIN, ["redirect:sign_in"], case)
    if not plain and is_app_route(page.response.url) and not page.response.rendered:
        return _Finding(Reason.JS_SHELL, _CERTAIN, ["url:app_route"])
    return None


def _was_sent_to_sign_in(page: Page, hints: Hints) -> bool:
    return hints.redirected and looks_like_sign_in(page.response.url)


def _by_model(page: Page, evidence: Evidence, case: Case | None, thin: Thinness | None) -> _Finding:
    """Weigh a page. Where a rule overrules the model, the confidence is that of a toss-up."""
    # NumPy is slow to import, and the process of a crawl with workers never needs it.
    from occam_crawler.verdict.weighing import weigh

    weighing = weigh(page, evidence, thin)
    if thin and (weighing.wall or thin.is_certain):
        finding = _as_thin(page, evidence, case, thin, max(weighing.chance, _TOSS_UP))
    elif weighing.wall is Wall.PAYWALL and _is_long_and_asks_nothing(page, evidence):
        return _Finding(None, _TOSS_UP, [_words(page)])
    elif weighing.wall:
        finding = _as_wall(case, weighing.wall, weighing.chance, weighing.signals)
    else:
        return _Finding(None, 1 - weighing.chance, [_words(page), *weighing.signals])
    excuse = _why_no_wall(page, finding.case) if finding.case else None
    return _Finding(None, _TOSS_UP, [excuse]) if excuse else finding


def _is_long_and_asks_nothing(page: Page, evidence: Evidence) -> bool:
    """Say whether a page is too long to be only a paywall's notice, and has no phrase of one."""
    asks = evidence.cases[Wall.PAYWALL].points or evidence.cases[Wall.LOGIN].points
    return page.content.prose_words > MEDIUM and not asks


def _as_thin(
    page: Page, evidence: Evidence, case: Case | None, thin: Thinness, chance: float
) -> _Finding:
    """Name a page that has next to nothing of its own: by a proven wall, or else as thin."""
    if case:
        return _Finding(WALL_REASONS[case.wall], chance, case.markers[:4], case)
    return _Finding(thin.reason, chance, [_words(page), *evidence.cases[Wall.SHELL].markers[:3]])


def _as_wall(case: Case | None, meant: Wall, chance: float, signals: Sequence[str]) -> _Finding:
    """Name a wall by its proven case, or else by what its text means."""
    if case and case.is_beyond_wording:
        signals = case.markers[:4]
    elif case is None or meant is Wall.PAYWALL:  # A paywall has a sign-in's phrases too.
        case = Case(meant, markers=[f"meaning:{meant}"])
    return _Finding(WALL_REASONS[case.wall], chance, signals, case)


def _why_no_wall(page: Page, case: Case) -> str | None:
    """Return a signal if a page only sounds like a wall, as an empty search does."""
    if case.is_beyond_wording:
        return None
    is_backed = case.points > 0
    if is_an_answer(page, case.wall if is_backed or case.wall is Wall.NOT_FOUND else None):
        return "answer"
    if is_backed:
        is_spare = case.wall is Wall.NOT_FOUND and is_a_spare_popup(page, case.markers)
        return "popup" if is_spare else None
    if case.wall is Wall.CONSENT and _only_tells_of_cookies(page):
        return "cookies:no_button"
    return "nothing_to_come" if case.wall is Wall.SHELL and not _may_change(page) else None


def _may_change(page: Page) -> bool:
    """Say whether a browser could show more than this response does."""
    markup = page.markup
    return not page.response.rendered and bool(markup.scripts or markup.frames or markup.refresh)


def _only_tells_of_cookies(page: Page) -> bool:
    return "cookie" in page.content.text.lower() and not page.content.has("button, input, a")


def _if_teaser(page: Page) -> _Finding | None:
    notice = teaser_notice(page)
    if notice is None:
        return None
    text, chance = notice
    return _Finding(Reason.PAYWALL, chance, ["teaser"], Case(Wall.PAYWALL, markers=[text]))


def _if_not_whole(page: Page) -> _Finding | None:
    """Find that real content lacks what the user expects, or that more of it is to come."""
    if not page.markup.has_expected:
        return _Finding(Reason.EXPECTED_MISSING, 1.0, [f"expect:{page.selectors.expect}"])
    parts = [] if page.response.rendered else unfilled_parts(page)
    return _Finding(Reason.PARTIAL, _LIKELY, parts) if parts else None


def _wall(evidence: Evidence) -> Case | None:
    """Return the wall that the evidence proves, if any."""
    case = evidence.strongest(WALLS)
    if case is None or case.wall not in (Wall.BLOCK, Wall.CAPTCHA, Wall.CHALLENGE):
        return case
    # A vendor's refusal is often made from the template of its check.
    if evidence.cases[Wall.BLOCK].vendor and not evidence.cases[Wall.CAPTCHA].vendor:
        return evidence.cases[Wall.BLOCK]
    # These three share their wording, so machinery decides among them: a page that offers a way
    # through is no plain refusal, and a JavaScript challenge may ask to "verify you are human".
    offers = [evidence.cases[Wall.CAPTCHA], evidence.cases[Wall.CHALLENGE]]
    proven = [offer for offer in offers if offer.structural and offer.points >= 3]
    if proven:
        return max(proven, key=lambda offer: (offer.vendor is not None, offer.points))
    return evidence.strongest((Wall.CAPTCHA, Wall.CHALLENGE)) or case


def _own_marker(page: Page, hints: Hints) -> Case | None:
    if not hints.block_markers:
        return None
    text = fold(f"{page.markup.title} {page.content.text} {page.content.boilerplate_text}")
    found = [marker for marker in hints.block_markers if fold(marker) in text]
    return Case(Wall.BLOCK, markers=found, is_users=True) if found else None


def _could_be_sign_in(page: Page, evidence: Evidence, thin: Thinness | None) -> bool:
    is_short = page.content.prose_words <= _SIGN_IN_PAGE_WORDS
    has_signals = evidence.cases[Wall.LOGIN].points > 0 or page.content.has("form")
    return bool(thin) or page.content.has(PASSWORD) or (is_short and has_signals)
