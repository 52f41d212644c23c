"""The verdict on one attempt."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    """There are exactly ten classes; detail goes in the reason."""

    SUCCESS = "success_real_content"
    THIN_CONTENT = "thin_content"
    SOFT_BLOCK = "soft_block"
    CHALLENGE = "challenge_not_cleared"
    HARD_BLOCK = "hard_block"
    NETWORK_ERROR = "network_error"
    TIMEOUT = "timeout"
    NON_HTML = "non_html"
    ROBOTS_DENIED = "robots_denied"
    UNKNOWN_FAILURE = "unknown_failure"


class Reason(StrEnum):
    """The fixed reasons. A reason can also be a media type, or `http_` and a status."""

    JS_SHELL = "js_shell"
    BOILERPLATE_ONLY = "boilerplate_only"

    REFUSAL = "refusal"
    CONSENT_WALL = "consent_wall"
    REPEATED_TEXT = "repeated_text"

    JS_CHALLENGE = "js_challenge"
    CAPTCHA = "captcha"

    FORBIDDEN = "forbidden"
    RATE_LIMITED = "rate_limited"
    LEGAL = "legal"
    LOGIN_REQUIRED = "login_required"

    ERROR_PAGE = "error_page"
    CONNECTION_RESET = "connection_reset"
    BAD_RESPONSE = "bad_response"
    BROWSER_CRASHED = "browser_crashed"
    DNS_FAILURE = "dns_failure"
    CONNECTION_REFUSED = "connection_refused"
    HOST_UNREACHABLE = "host_unreachable"
    BAD_CERTIFICATE = "bad_certificate"
    TLS_ERROR = "tls_error"
    PROXY_ERROR = "proxy_error"

    DEADLINE = "deadline"

    DISALLOWED = "disallowed"
    ROBOTS_UNAVAILABLE = "robots_unavailable"

    NOT_FOUND = "not_found"
    PARKED_DOMAIN = "parked_domain"
    REDIRECT_LOOP = "redirect_loop"
    REDIRECT_OUT_OF_SCOPE = "redirect_out_of_scope"
    OUT_OF_SCOPE = "out_of_scope"
    TOO_LARGE = "too_large"
    TOO_DEEP = "too_deep"
    TOO_MANY_LINKS = "too_many_links"
    URL_TOO_LONG = "url_too_long"
    ADDRESS_REFUSED = "address_refused"
    SITE_BUDGET_EXHAUSTED = "site_budget_exhausted"
    BROWSER_UNAVAILABLE = "browser_unavailable"
    LEASE_EXPIRED = "lease_expired"
    MANUAL = "manual"
    UNEXPECTED_ERROR = "unexpected_error"


class Flag(StrEnum):
    """Markers that tell of the fetch and not of the page. The policy reads them."""

    REQUEST_REFUSED = "fetch:request_refused"
    """The browser was refused a script or data that the page asked for."""
    ROBOTS_TXT = "fetch:robots_txt"
    """It was robots.txt that failed, so the URL itself was not asked for."""
    HOST_CLOSED = "fetch:host_closed"
    """The host wants a longer wait than the plan allows, so the URL was not asked for."""


UNREACHABLE = frozenset(
    {
        Reason.DNS_FAILURE,
        Reason.CONNECTION_REFUSED,
        Reason.HOST_UNREACHABLE,
        Reason.BAD_CERTIFICATE,
        Reason.TLS_ERROR,
    }
)
"""The network errors that no other rung would get past."""


@dataclass(frozen=True, slots=True)
class AccessOutcome:
    outcome: Outcome
    reason: str | None = None
    http_status: int | None = None
    detected_markers: tuple[str, ...] = ()
    waf_hint: str | None = None
    challenge_detected: bool = False
    word_count_estimate: int = 0
    link_density_estimate: float = 0.0
    final_url: str | None = None

    @property
    def ok(self) -> bool:
        return self.outcome is Outcome.SUCCESS

    @property
    def has_links_to_follow(self) -> bool:
        """Real and thin pages do; a wall's links lead into the wall."""
        return self.outcome in (Outcome.SUCCESS, Outcome.THIN_CONTENT)

    @property
    def label(self) -> str:
        return f"{self.outcome}/{self.reason}" if self.reason else str(self.outcome)
