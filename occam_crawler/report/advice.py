"""The playbook lines that would have saved attempts, and what to try next for a failure."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from shlex import quote
from typing import Any

import yaml

from occam_crawler.access.outcomes import Outcome, Reason
from occam_crawler.access.strategies import Strategy
from occam_crawler.scope.urls import host_of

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


@dataclass
class _Host:
    captured: Counter[Strategy] = field(default_factory=Counter)
    failed_below: Counter[Strategy] = field(default_factory=Counter)
    """Attempts on each rung that a captured URL had to climb from."""
    rate_limits: int = 0
    longest_wait: float = 0.0
    hopeless: int = 0
    """Attempts after the first at URLs that stayed behind a CAPTCHA."""


class Advice:
    def __init__(self) -> None:
        self._hosts: dict[str, _Host] = defaultdict(_Host)

    def add(self, line: Mapping[str, Any]) -> None:
        host, attempts = self._hosts[host_of(line["url"])], line["attempts"]
        verdict, last = line["final_access_outcome"], Strategy(attempts[-1]["strategy"])
        if verdict["outcome"] == Outcome.SUCCESS:
            host.captured[last] += 1
        elif verdict["reason"] == Reason.CAPTCHA:
            host.hopeless += len(attempts) - 1
        for attempt in attempts:
            seen = attempt["outcome"]
            if seen["reason"] == Reason.RATE_LIMITED and seen["http_status"]:
                host.rate_limits += 1
                host.longest_wait = max(host.longest_wait, attempt["retry_after"] or 0)
            elif verdict["outcome"] == Outcome.SUCCESS and attempt["strategy"] != last:
                host.failed_below[Strategy(attempt["strategy"])] += 1

    def to_yaml(self) -> str:
        """Return playbooks that can be pasted into the file that OCCAM_PLAYBOOKS names."""
        blocks = ((name, _lines(host)) for name, host in sorted(self._hosts.items()))
        return "".join(
            yaml.safe_dump({name: None}).replace(" null", "") + "".join(f"  {x}\n" for x in lines)
            for name, lines in blocks
            if lines
        )


def _lines(host: _Host) -> list[str]:
    lines = []
    rung, pages = next(iter(host.captured.most_common(1)), (Strategy.HTTP, 0))
    saved = sum(n for below, n in host.failed_below.items() if below.height < rung.height)
    if saved and 2 * pages > host.captured.total() and rung is not Strategy.VISIBLE:
        lines.append(f"preferred_start_strategy: {rung}  # saves {saved} failed attempt(s)")
    if host.hopeless and not host.captured.keys() - {Strategy.HTTP}:
        lines.append(f"max_strategy: http  # saves {host.hopeless} attempt(s) at a CAPTCHA")
    if host.rate_limits:
        delay = min(max(host.longest_wait, 1), 10)
        lines.append(
            f"settings: {{DOWNLOAD_DELAY: {delay:g}, CONCURRENT_REQUESTS_PER_DOMAIN: 1}}"
            f"  # {host.rate_limits} attempt(s) were rate-limited"
        )
    return lines
