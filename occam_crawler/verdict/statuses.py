"""Verdicts from the status code, and when a wall in the body overrides it."""

from http import HTTPStatus

from occam_crawler.page.page import Page
from occam_crawler.verdict.evidence import Case
from occam_crawler.verdict.markers import Wall
from occam_crawler.verdict.outcomes import Outcome, Reason

Verdict = tuple[Outcome, str | None]

WALL_REASONS = {
    Wall.CAPTCHA: Reason.CAPTCHA,
    Wall.CHALLENGE: Reason.JS_CHALLENGE,
    Wall.BLOCK: Reason.REFUSAL,
    Wall.LOGIN: Reason.LOGIN_REQUIRED,
    Wall.PAYWALL: Reason.PAYWALL,
    Wall.CONSENT: Reason.CONSENT_WALL,
    Wall.NOT_FOUND: Reason.NOT_FOUND,
    Wall.PARKED: Reason.PARKED_DOMAIN,
    Wall.ERROR: Reason.ERROR_PAGE,
    Wall.SHELL: Reason.JS_SHELL,
}
_STATUS_REASONS = {
    401: Reason.LOGIN_REQUIRED,
    402: Reason.PAYMENT_REQUIRED,
    404: Reason.NOT_FOUND,
    407: Reason.PROXY_ERROR,
    410: Reason.NOT_FOUND,
    429: Reason.RATE_LIMITED,
    451: Reason.LEGAL,
}

GATEWAY_STATUSES = (502, 503, 504)
"""They say that the site cannot answer now, whatever is asked."""

FIREWALL_STATUSES = frozenset(
    {406, 412, 417, 418} | ({*range(400, 500), *range(600, 1000)} - set(HTTPStatus))
)
"""A plain GET that accepts any type cannot earn these four, nor a status that no standard has."""


def is_rate_limit(status: int, has_retry_after: bool) -> bool:
    return status == 429 or (status in (403, 503) and has_retry_after)


def is_empty_refusal(page: Page) -> bool:
    """Say whether a response is a firewall's bare status, such as 406 or 999 with no text."""
    if page.response.status not in FIREWALL_STATUSES:
        return False
    if page.response.is_html and not page.limit_passed:
        return not (page.content.words or page.markup.scripts or page.markup.frames)
    return not page.response.body.strip()


def by_status(page: Page) -> Verdict | None:
    """Return what the status alone says, or None if it promises a page."""
    status = page.response.status
    if is_rate_limit(status, "retry-after" in page.response.headers):
        return verdict_of(Reason.RATE_LIMITED)
    if status == 403:
        return verdict_of(Reason.FORBIDDEN)
    if status in _STATUS_REASONS:
        return verdict_of(_STATUS_REASONS[status])
    if 500 <= status < 600 or status == 408:
        return Outcome.NETWORK_ERROR, f"http_{status}"
    if 200 <= status < 300 and status not in (204, 205):
        return None
    return Outcome.UNKNOWN_FAILURE, f"http_{status}"


def overrule_status(page: Page, case: Case | None) -> Verdict | None:
    """Like `by_status`, but a wall in a failed response may say more than its status does."""
    failure = by_status(page)
    if failure is None or case is None:
        return failure
    is_vendors_captcha = case.wall is Wall.CAPTCHA and case.vendor and page.response.status == 401
    if is_vendors_captcha or (case.wall is Wall.CHALLENGE and case.structural):
        return verdict_of(WALL_REASONS[case.wall])
    is_for_members = page.response.status == 402 and case.wall in (Wall.LOGIN, Wall.PAYWALL)
    if failure[1] in _STATUS_REASONS.values() and not is_for_members:
        return failure
    if case.wall in (Wall.CAPTCHA, Wall.CHALLENGE, Wall.LOGIN, Wall.PAYWALL):
        return verdict_of(WALL_REASONS[case.wall])
    return verdict_of(Reason.FORBIDDEN) if case.wall is Wall.BLOCK else failure


def verdict_of(reason: Reason) -> Verdict:
    return reason.outcome, reason
