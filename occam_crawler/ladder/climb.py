"""One URL's way up the ladder, and the meta keys that carry it."""

from dataclasses import dataclass, field
from typing import Any

from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.http.request import NO_CALLBACK

from occam_crawler.access.attempts import AccessAttempt
from occam_crawler.access.outcomes import AccessOutcome
from occam_crawler.access.page import Page
from occam_crawler.access.policy.plan import AccessPlan
from occam_crawler.access.strategies import Strategy
from occam_crawler.scope.urls import is_web

# Public: see docs/deployment.md.
STRATEGY = "access_strategy"
OUTCOME = "access_outcome"
ATTEMPTS = "access_attempts"
PAGE = "access_page"
SKIP = "access_skip"
NOT_BEFORE = "access_not_before"
"""The whole interface for delays: a request that is scheduled with this key, a time in seconds
since the epoch, is held back by the frontier or else by a timer."""

CLIMB = "access_climb"
TRUSTED_HOST = "access_trusted_host"
"""A host that the user named as a source. This request alone may reach it, if it is private."""


@dataclass(eq=False)
class Clearance:
    """What a browser was given for passing a script check."""

    server: str
    agent: str
    cookies: list[Any] = field(repr=False)
    by_person: bool = False
    worked: bool = False
    jars: set[Any] = field(default_factory=set)
    """The cookie jars that have been given the cookies."""


@dataclass(frozen=True)
class Judged:
    response: Response
    page: Page
    verdict: AccessOutcome


@dataclass
class AttemptState:
    """What is gathered during one attempt, over all its redirects."""

    begun: bool = False
    started_at: float | None = None
    seconds: float = 0.0
    """Spent downloading. Waiting for a turn does not count."""
    hop_started_at: float | None = None
    error: Exception | None = None
    redirected: bool = False
    request_refused: bool = False
    retry_after: float | None = None
    clearance: Clearance | None = None
    """Earned by a browser, or carried by a plain request."""
    storage: dict[str, Any] | None = field(default=None, repr=False)
    """The cookies and storage of a window in which a person got through."""
    judged: Judged | None = field(default=None, repr=False)
    """What a browser's page settled on."""
    short_text: tuple[str, str] | None = None
    """A short page's fingerprint and alias group."""
    cache_writes: list[tuple[Request, Response]] = field(default_factory=list)


@dataclass
class Climb:
    url: str
    """As asked for."""
    fetch_url: str
    """Where each attempt starts. It differs from `url` once a fallback has answered."""
    plan: AccessPlan
    site: str
    attempts: list[AccessAttempt] = field(default_factory=list)
    strategy: Strategy = Strategy.HTTP
    current: AttemptState = field(default_factory=AttemptState)
    is_seed: bool = False
    wants_file: bool = False
    """The body is wanted even if it is no web page."""
    fallbacks: list[str] = field(default_factory=list)
    first_error: tuple[AccessOutcome, Exception | None] | None = None
    """How the URL as asked for failed, while its fallbacks are being tried."""
    headers: Headers = field(default_factory=Headers, repr=False)
    cookies: Any = field(default=None, repr=False)
    priority: int = 0
    dont_filter: bool = True
    rescheduled: bool = False
    method: str = "GET"
    is_sitemap: bool = False
    save_session_as: str | None = None
    in_window: bool = False
    """A person asked for the window, so a start on `visible` opens it."""
    awaits_wall: bool = False
    """In the window, content counts only after a wall: the person has yet to find the sign-in."""


def climb_of(request: Request) -> Climb | None:
    climb: Climb | None = request.meta.get(CLIMB)
    return climb


def is_exempt(request: Request) -> bool:
    """Say whether a request opted out, or is a component's own and has no callback to reach."""
    return (
        bool(request.meta.get(SKIP)) or request.callback is NO_CALLBACK or not is_web(request.url)
    )
