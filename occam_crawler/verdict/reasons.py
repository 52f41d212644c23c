"""Every outcome and reason, each with what follows it and what a person can do about it.

A new reason is one member of `Reason`. TABLE and the reports are made from these.
"""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from shlex import quote
from typing import Self

from occam_crawler.verdict.basic_auth import realm_in
from occam_crawler.verdict.document_gaps import MISSING, named_after, remedy_for_gaps
from occam_crawler.verdict.payment import price_in


class Move(Enum):
    ACCEPT = auto()
    FINAL = auto()
    RENDER = auto()
    """The next rung at once; final when a browser saw it with none of its requests refused."""
    CLIMB = auto()
    LEAP = auto()
    """Straight to stealth."""
    WAIT = auto()
    """The same rung, on a budget of its own."""
    REPEAT = auto()
    REPEAT_THEN_CLIMB = auto()
    REPEAT_THEN_FINAL = auto()


@dataclass(frozen=True)
class Row:
    move: Move
    queues: bool = True
    """A URL that ends here goes to the monkey queue."""
    counts: bool = True
    """A URL that ends here counts in its site's success rate."""
    wall: bool = False
    """The site refused, which spends its budget."""


_NOT_A_PAGE = Row(Move.FINAL, queues=False, counts=False)
_UNREACHABLE = Row(Move.REPEAT_THEN_FINAL)
_TO_A_PERSON = Row(Move.FINAL)
_PART_OF_A_DOCUMENT = Row(Move.FINAL, queues=False)

_SOLVE = "Run `scrapy monkey solve` or `scrapy session login {url}` to get past it in a window"
_SOLVE_OR_IMPORT = f"{_SOLVE}, or give it your browser's cookies with `scrapy session import`."
_BASIC = (
    f"It asks for a user and password by HTTP Basic. {_SOLVE}, or put an Authorization header in "
    "its playbook's DEFAULT_REQUEST_HEADERS."
)
_LATER = "Check that the site is up, and try again later."


class Outcome(StrEnum):
    """The ten classes of verdict. The reason gives the detail."""

    row: Row
    remedy: str

    def __new__(cls, value: str, row: Row = _TO_A_PERSON, remedy: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_, member.row, member.remedy = value, row, remedy
        return member

    SUCCESS = "success_real_content", Row(Move.ACCEPT, queues=False)
    THIN_CONTENT = (
        "thin_content",
        Row(Move.RENDER),
        "It shows no content of its own. Allow a browser if none was tried; otherwise set "
        "`wait_for`, `content_selector` or `patient_mode: true` in its playbook.",
    )
    SOFT_BLOCK = (
        "soft_block",
        Row(Move.CLIMB, wall=True),
        f"It shows a wall in place of the page. {_SOLVE_OR_IMPORT}",
    )
    CHALLENGE = (
        "challenge_not_cleared",
        Row(Move.CLIMB, wall=True),
        f"It asks the visitor to pass a bot check. {_SOLVE_OR_IMPORT}",
    )
    HARD_BLOCK = (
        "hard_block",
        Row(Move.LEAP, wall=True),
        f"It refuses this crawler. {_SOLVE_OR_IMPORT}",
    )
    NETWORK_ERROR = "network_error", Row(Move.REPEAT_THEN_CLIMB), _LATER
    TIMEOUT = (
        "timeout",
        Row(Move.REPEAT_THEN_CLIMB),
        f"{_LATER} If it is only slow, raise OCCAM_FETCH_TIMEOUT.",
    )
    NON_HTML = (
        "non_html",
        _NOT_A_PAGE,
        "It is a file and not a web page. Use `-a documents=all` to keep documents. Other "
        "files need another download tool.",
    )
    ROBOTS_DENIED = (
        "robots_denied",
        _NOT_A_PAGE,
        "Its robots.txt does not allow it. Ask the site, or use another source.",
    )
    UNKNOWN_FAILURE = (
        "unknown_failure",
        Row(Move.FINAL, queues=False),
        "Check the URL in your own browser.",
    )


class Reason(StrEnum):
    """The fixed reasons. A reason can also be a media type, or `http_` and a status.

    One that has no row or no remedy of its own takes its outcome's.
    """

    outcome: Outcome
    row: Row | None
    remedy: str

    def __new__(
        cls,
        value: str,
        outcome: Outcome = Outcome.UNKNOWN_FAILURE,
        row: Row | None = None,
        remedy: str = "",
    ) -> Self:
        member = str.__new__(cls, value)
        member._value_, member.outcome, member.row, member.remedy = value, outcome, row, remedy
        return member

    JS_SHELL = "js_shell", Outcome.THIN_CONTENT
    BOILERPLATE_ONLY = "boilerplate_only", Outcome.THIN_CONTENT
    PARTIAL = (
        "partial",
        Outcome.THIN_CONTENT,
        None,
        "Part of the page is loaded by a script or a frame. Allow a browser, or leave that "
        "part out with `skip_selectors` in its playbook.",
    )
    EXPECTED_MISSING = (
        "expected_missing",
        Outcome.THIN_CONTENT,
        Row(Move.CLIMB),
        "The playbook's `expect` selector matches nothing. Try it on the page, which a crawl "
        "saves in rejected/.",
    )

    REFUSAL = "refusal", Outcome.SOFT_BLOCK
    CONSENT_WALL = "consent_wall", Outcome.SOFT_BLOCK
    PAYWALL = (
        "paywall",
        Outcome.SOFT_BLOCK,
        _TO_A_PERSON,
        "It is for subscribers. If you are one, run `scrapy session login {url}` (or `scrapy "
        "session import`), then use that session.",
    )
    REPEATED_TEXT = (
        "repeated_text",
        Outcome.SOFT_BLOCK,
        None,
        "Many URLs show this same text. Open the file in rejected/. If it is the site's "
        f'"not found" page, run `scrapy monkey dismiss`. Otherwise it is a wall. {_SOLVE}.',
    )

    HELD_BACK = (
        "held_back",
        Outcome.SOFT_BLOCK,
        Row(Move.FINAL, queues=False),
        "It looks like an outage notice, so the last good copy is kept. If the page has "
        "really changed, run `scrapy refresh` with `--accept-loss HOST`.",
    )
    JS_CHALLENGE = (
        "js_challenge",
        Outcome.CHALLENGE,
        None,
        "Its script check did not clear. Allow a browser if none was tried, or set "
        f"`patient_on_block: true` in its playbook. {_SOLVE}.",
    )
    CAPTCHA = "captcha", Outcome.CHALLENGE, None, f"It asks for a CAPTCHA. {_SOLVE_OR_IMPORT}"

    FORBIDDEN = "forbidden", Outcome.HARD_BLOCK
    RATE_LIMITED = (
        "rate_limited",
        Outcome.HARD_BLOCK,
        Row(Move.WAIT),
        "It is rate-limited. Try later, with a larger DOWNLOAD_DELAY in its playbook.",
    )
    LEGAL = (
        "legal",
        Outcome.HARD_BLOCK,
        _NOT_A_PAGE,
        "It is withheld for legal reasons. Look for another source.",
    )
    PAYMENT_REQUIRED = (
        "payment_required",
        Outcome.HARD_BLOCK,
        Row(Move.FINAL, wall=True),
        "It asks for {price}, and this crawler pays for nothing. Ask the site, or use another "
        "source.",
    )
    LOGIN_REQUIRED = (
        "login_required",
        Outcome.HARD_BLOCK,
        Row(Move.FINAL, wall=True),
        "It needs a sign-in. Run `scrapy session login {url}` (or `scrapy session import`), then "
        "use that session.",
    )

    OUTAGE = (
        "outage",
        Outcome.NETWORK_ERROR,
        Row(Move.WAIT),
        "The site is down or in maintenance. When it is back, run `scrapy monkey retry`.",
    )
    ERROR_PAGE = "error_page", Outcome.NETWORK_ERROR
    CONNECTION_RESET = "connection_reset", Outcome.NETWORK_ERROR
    BAD_RESPONSE = "bad_response", Outcome.NETWORK_ERROR
    BROWSER_CRASHED = "browser_crashed", Outcome.NETWORK_ERROR
    DNS_FAILURE = (
        "dns_failure",
        Outcome.NETWORK_ERROR,
        _UNREACHABLE,
        "There is no such host. Check the name.",
    )
    CONNECTION_REFUSED = "connection_refused", Outcome.NETWORK_ERROR, _UNREACHABLE
    HOST_UNREACHABLE = "host_unreachable", Outcome.NETWORK_ERROR, _UNREACHABLE
    BAD_CERTIFICATE = (
        "bad_certificate",
        Outcome.NETWORK_ERROR,
        _UNREACHABLE,
        "Its certificate is not trusted. Trust its authority, or set "
        "DOWNLOAD_VERIFY_CERTIFICATES: false in its playbook.",
    )
    TLS_ERROR = "tls_error", Outcome.NETWORK_ERROR, _UNREACHABLE
    PROXY_ERROR = (
        "proxy_error",
        Outcome.NETWORK_ERROR,
        Row(Move.REPEAT_THEN_FINAL),
        "Your proxy refused, or could not be reached. Check its address, user, password and "
        "access rules.",
    )

    DEADLINE = "deadline", Outcome.TIMEOUT

    NO_TEXT = "no_text", Outcome.NON_HTML, None, "It holds no text."
    LOCKED = "locked", Outcome.NON_HTML, None, "It is encrypted. Open it with its password."
    BROKEN = "broken", Outcome.NON_HTML, None, "It cannot be read as the type that it claims to be."
    DOCUMENT_TOO_LARGE = (
        "document_too_large",
        Outcome.NON_HTML,
        None,
        "The document is too large or has too many pages. If its download was stopped, raise "
        "DOWNLOAD_MAXSIZE.",
    )
    CONVERSION_FAILED = (
        "conversion_failed",
        Outcome.NON_HTML,
        None,
        "Its conversion ran out of time or memory. OCCAM_FETCH_TIMEOUT gives it more time.",
    )

    DISALLOWED = "disallowed", Outcome.ROBOTS_DENIED
    ROBOTS_UNAVAILABLE = (
        "robots_unavailable",
        Outcome.ROBOTS_DENIED,
        None,
        "Its robots.txt could not be read, and nothing is fetched without it. Try again soon. If "
        "the site shows a wall, pass it with `scrapy session login {url}` and use that session.",
    )

    NOT_FOUND = (
        "not_found",
        Outcome.UNKNOWN_FAILURE,
        _NOT_A_PAGE,
        "There is no such page. Check the URL.",
    )
    PARKED_DOMAIN = "parked_domain", Outcome.UNKNOWN_FAILURE
    REDIRECT_LOOP = "redirect_loop", Outcome.UNKNOWN_FAILURE
    REDIRECT_OUT_OF_SCOPE = "redirect_out_of_scope", Outcome.UNKNOWN_FAILURE, _NOT_A_PAGE
    OUT_OF_SCOPE = "out_of_scope", Outcome.UNKNOWN_FAILURE, _NOT_A_PAGE
    TOO_LARGE = (
        "too_large",
        Outcome.UNKNOWN_FAILURE,
        None,
        "It is past the size limit. Raise DOWNLOAD_MAXSIZE if you need it.",
    )
    TOO_DEEP = "too_deep", Outcome.UNKNOWN_FAILURE
    TOO_MANY_LINKS = "too_many_links", Outcome.UNKNOWN_FAILURE
    URL_TOO_LONG = "url_too_long", Outcome.UNKNOWN_FAILURE
    ADDRESS_REFUSED = (
        "address_refused",
        Outcome.UNKNOWN_FAILURE,
        None,
        "Its address is private. If it is yours, list it in OCCAM_ALLOW_PRIVATE.",
    )
    SITE_BUDGET_EXHAUSTED = (
        "site_budget_exhausted",
        Outcome.UNKNOWN_FAILURE,
        _TO_A_PERSON,
        "It was not requested, because the site kept refusing other URLs. Run `scrapy monkey "
        "solve` for the site, which fetches this URL too.",
    )
    BROWSER_UNAVAILABLE = (
        "browser_unavailable",
        Outcome.UNKNOWN_FAILURE,
        _TO_A_PERSON,
        "It needs a browser. Install Chromium, or set OCCAM_BROWSER_PATH.",
    )
    LEASE_EXPIRED = (
        "lease_expired",
        Outcome.UNKNOWN_FAILURE,
        Row(Move.REPEAT),
        "The crawler died or stalled on it. Try again, or raise OCCAM_LEASE_SECONDS.",
    )
    ANALYSIS_FAILED = (
        "analysis_failed",
        Outcome.UNKNOWN_FAILURE,
        Row(Move.REPEAT),
        "The worker that was judging it died or stalled. Check the machine's memory and your own "
        "markers, or raise OCCAM_FETCH_TIMEOUT.",
    )
    MANUAL = "manual", Outcome.UNKNOWN_FAILURE, _TO_A_PERSON, f"It was left to a person. {_SOLVE}."
    UNEXPECTED_ERROR = "unexpected_error", Outcome.UNKNOWN_FAILURE


UNREACHABLE = frozenset(reason for reason in Reason if reason.row is _UNREACHABLE)
"""The network errors that no other rung would get past."""

_OWN_REMEDIES: dict[str | None, str] = {reason: reason.remedy for reason in Reason}


def next_step(url: str, outcome: str, reason: str | None, markers: Collection[str] = ()) -> str:
    """Return what a person can do about a failure."""
    if gaps := remedy_for_gaps(markers):
        return gaps
    remedy = _OWN_REMEDIES.get(reason) or Outcome(outcome).remedy
    remedy = remedy if realm_in(markers) is None else _BASIC
    return remedy.format(url=quote(url), price=price_in(markers) or "payment")


# A reason of None stands for every reason that has no row of its own.
TABLE: dict[tuple[Outcome, str | None], Row] = {
    **{(outcome, None): outcome.row for outcome in Outcome},
    **{(reason.outcome, reason): reason.row for reason in Reason if reason.row},
}


def row_of(outcome: str, reason: str | None, markers: Collection[str] = ()) -> Row:
    """Return the table's row for an outcome, or for its stored form."""
    if reason == Reason.PARTIAL and named_after(MISSING, markers):
        return _PART_OF_A_DOCUMENT
    outcome = Outcome(outcome)
    return TABLE.get((outcome, reason)) or TABLE[outcome, None]
