"""What a person can try next for each kind of failure."""

from shlex import quote

from occam_crawler.access.outcomes import Outcome, Reason

_SOLVE = "Run `scrapy monkey solve` or `scrapy session login {url}` to get past it in a window"
_OR_IMPORT = ", or give it your browser's cookies with `scrapy session import`."
_LATER = "Check that the site is up, and try again later."
_NEXT_STEPS: dict[str, str] = {
    Reason.LOGIN_REQUIRED: "It needs a sign-in. Run `scrapy session login {url}` (or `scrapy "
    "session import`), then use that session.",
    Reason.CAPTCHA: f"It asks for a CAPTCHA. {_SOLVE}{_OR_IMPORT}",
    Reason.JS_CHALLENGE: (
        "Its script check did not clear. Allow a browser if none was tried, or set "
        f"`patient_on_block: true` in its playbook. {_SOLVE}."
    ),
    Reason.REPEATED_TEXT: (
        "Many URLs show this same text. Look at the evidence, and dismiss it if it is the site's "
        f'"not found". {_SOLVE} if it is a wall.'
    ),
    Reason.RATE_LIMITED: (
        "It is rate-limited. Try later, with a larger DOWNLOAD_DELAY in its playbook."
    ),
    Reason.LEGAL: "It is withheld for legal reasons. Look for another source.",
    Reason.SITE_BUDGET_EXHAUSTED: "It was not requested, because its siblings were refused. Solve "
    "one of them, and it is fetched too.",
    Reason.BROWSER_UNAVAILABLE: "It needs a browser. Install Chromium, or set OCCAM_BROWSER_PATH.",
    Reason.LEASE_EXPIRED: (
        "The crawler died or stalled on it. Try again, or raise OCCAM_LEASE_SECONDS."
    ),
    Reason.MANUAL: f"It was left to a person. {_SOLVE}.",
    Reason.NOT_FOUND: "There is no such page. Check the URL.",
    Reason.ADDRESS_REFUSED: (
        "Its address is private. If it is yours, list it in OCCAM_ALLOW_PRIVATE."
    ),
    Reason.DNS_FAILURE: "There is no such host. Check the name.",
    Reason.BAD_CERTIFICATE: "Its certificate is not trusted. Trust its authority, or set "
    "DOWNLOAD_VERIFY_CERTIFICATES: false in its playbook.",
    Reason.TOO_LARGE: "It is past the size limit. Raise DOWNLOAD_MAXSIZE if you need it.",
    Outcome.HARD_BLOCK: f"It refuses this crawler. {_SOLVE}{_OR_IMPORT}",
    Outcome.SOFT_BLOCK: f"It shows a wall in place of the page. {_SOLVE}{_OR_IMPORT}",
    Outcome.THIN_CONTENT: "It shows no content of its own. Allow a browser if none was tried; "
    "otherwise set `wait_for`, `content_selector` or `patient_mode: true` in its playbook.",
    Outcome.NETWORK_ERROR: _LATER,
    Outcome.TIMEOUT: f"{_LATER} If it is only slow, raise OCCAM_FETCH_TIMEOUT.",
    Outcome.NON_HTML: "It is a file and not a web page. Download it with another tool.",
    Outcome.ROBOTS_DENIED: "Its robots.txt does not allow it. Ask the site, or use another source.",
    Outcome.UNKNOWN_FAILURE: "Check the URL in your own browser.",
}


def next_step(url: str, outcome: str, reason: str | None) -> str:
    """Return what a person can do about a failure."""
    return (_NEXT_STEPS.get(reason or "") or _NEXT_STEPS[outcome]).format(url=quote(url))
