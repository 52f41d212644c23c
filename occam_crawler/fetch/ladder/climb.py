"""One URL's way up the ladder, and the meta keys that carry it. Only the controller changes it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from scrapy import Request
from scrapy.http import Headers

from occam_crawler.analysis.extras import NOTHING_WANTED, WantedExtras
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.page.response import RawResponse
from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.policy.checks.findings import CheckKind
from occam_crawler.policy.plan import AccessPlan, CaptureKind
from occam_crawler.policy.results import PageCapture
from occam_crawler.policy.strategies import Strategy
from occam_crawler.verdict.outcomes import AccessOutcome

# Public: see docs/addon.md.
STRATEGY = "access_strategy"
OUTCOME = "access_outcome"
ATTEMPTS = "access_attempts"
SKIP = "access_skip"
EXPECT = "access_expect"
NOT_BEFORE = "access_not_before"
"""The whole interface for delays: a request that is scheduled with this key, a time by
`clock.steady`, is held back by the frontier or else by a timer."""

CLIMB = "access_climb"
FIRST_BYTES = "access_first_bytes"
"""Only so much of the body is wanted, however long it is."""
TRUSTED_HOST = "access_trusted_host"
"""A host and port that the user named as a source. This request alone may reach it."""


@dataclass(frozen=True)
class Window:
    """A person's request for a window, which a start on `visible` then opens."""

    session_name: str
    awaits_wall: bool
    """Content counts only after a wall: the person has yet to find the sign-in."""


@dataclass(frozen=True)
class LastCapture:
    """The verdict on a URL when it last had real content."""

    verdict: AccessOutcome
    rung: Strategy | None
    """None if a public source gave it."""
    conditions: Mapping[str, str]
    """The headers that ask the verdict's final URL whether it is still the same."""
    saved: RawResponse | None = None
    """The saved page, if it is to be read again by other rules when the server answers 304."""
    hashes: tuple[str | None, str | None] | None = None
    """Of its headers and its body, if a response with the same ones need not be analysed."""

    def conditions_for(self, url: str, rung: Strategy) -> Mapping[str, str]:
        return self.conditions if rung is Strategy.HTTP and url == self.verdict.final_url else {}


@dataclass(frozen=True)
class Target:
    """What is asked for."""

    url: str
    site: str
    plan: AccessPlan
    is_seed: bool = False
    extends_scope: bool = False
    """It is a seed whose redirect may take another host into the crawl."""
    is_users_own: bool = False
    """The user gave it to be read by itself, so no site offered it."""
    is_article: bool = False
    """A wiki has shown that it is only a page, though its URL looks like a command."""
    is_sitemap: bool = False
    is_robots: bool = False
    """A robots.txt behind a wall."""
    check: CheckKind | None = None
    """The check that it is asked for by."""
    wants_file: bool = False
    """The body is wanted even if it is no web page."""
    fallbacks: tuple[str, ...] = ()
    """A bare domain's other spellings, to try in turn if it cannot be reached."""
    window: Window | None = None
    last_capture: LastCapture | None = None
    secrets: tuple[str, ...] = ()
    """Those of the seed that led here."""
    query: str = ""
    template: str = ""
    """What is known of its site's template."""
    extras: WantedExtras = NOTHING_WANTED
    wants_screenshot: bool = False
    wants_wall_screenshot: bool = False
    """For the person who gets the URL, if it ends at a wall."""

    def documents(self, *, is_json: bool = False) -> tuple[str, ...]:
        """Return the types of file to keep, for a response that `is_json` or may be anything.

        Beside the plan's, that is JSON if the schema is written for it, and a seed that is JSON.
        """
        schema, named = self.plan.extract, self.plan.documents
        keeps_json = (schema is not None and schema.is_for_json) or (self.is_seed and is_json)
        return (*named, "json") if keeps_json and not self.wants_file else named

    @property
    def wants_pictures(self) -> bool:
        """Whether a screenshot is to be taken, at the end or by an action."""
        kinds = {action.capture for action in self.plan.actions} - {None, CaptureKind.HTML}
        return self.wants_screenshot or (self.is_users_own and bool(kinds))

    @property
    def is_unrecorded(self) -> bool:
        """Whether it is the crawler's own request, whose one attempt is judged and not recorded."""
        return self.is_robots or self.check is not None

    @property
    def waits_for_controls(self) -> bool:
        """Whether it is held back during a control check, which needs only robots.txt itself."""
        return not self.is_robots and self.check is not CheckKind.CONTROL


@dataclass(frozen=True)
class OriginalRequest:
    """What each attempt's request starts from, before any middleware has added to it."""

    method: str = "GET"
    headers: Headers = field(default_factory=Headers, repr=False)
    cookies: Any = field(default=None, repr=False)
    priority: int = 0
    dont_filter: bool = True


@dataclass(eq=False)
class Clearance:
    """The cookies and user agent of a browser that passed a JavaScript challenge."""

    server: str
    agent: str
    cookies: list[Any] = field(repr=False)
    by_person: bool = False
    session: str | None = None
    """The one that the browser had, whose cookies are among these."""
    may_sign_in: bool = False
    """Then it lasts only for this crawl: a later one is signed in only by naming a session."""
    credentials: Mapping[str, str] = field(default_factory=dict, repr=False)
    """For HTTP Basic, as a session has them."""
    jar: Any = None
    """The key of the cookie jar whose request earned it."""
    is_restored: bool = False


@dataclass(frozen=True)
class BrowserResult:
    """What a browser reports beside its response."""

    analysis: PageAnalysis | None = None
    """Of the page as it settled, so that it is not judged a second time."""
    clearance: Clearance | None = None
    storage: dict[str, Any] | None = field(default=None, repr=False)
    """The cookies and storage of a window in which a person got through."""
    screenshot: bytes | None = field(default=None, repr=False)
    captures: Sequence[PageCapture] = field(default=(), repr=False)
    failed_requests: Collection[str] = ()
    """The scripts and data that could not be loaded, each URL without its query."""
    asks_for_its_data: bool = False
    """In a check, the page sent for data that on another page may be content."""


@dataclass(eq=False)
class AttemptState:
    """What is gathered during one attempt, over all its redirects."""

    strategy: Strategy | None = None
    """None until the attempt has begun."""
    is_rescheduled: bool = False
    started_at: float | None = None
    hop_started_at: float | None = None
    """Set while a download is under way."""
    seconds: float = 0.0
    """Spent downloading. Waiting for a turn does not count."""
    is_aside: bool = False
    """It waits for OCR, and takes no place among the downloads."""
    is_filled_by_scripts: bool = False
    """Render checks have found that of some of its server's pages."""
    redirected: bool = False
    hops: list[RawResponse] = field(default_factory=list, repr=False)
    """The responses that redirected."""
    clearance: Clearance | None = None
    """Carried by a plain request."""
    browser: BrowserResult = field(default_factory=BrowserResult)
    error: Fault | None = None
    raw: RawResponse | None = field(default=None, repr=False)
    analysis: PageAnalysis | None = field(default=None, repr=False)


@dataclass(eq=False)
class Climb:
    target: Target
    fetch_url: str
    """Where each attempt starts. It differs from `url` once a fallback is being tried."""
    attempts: list[AccessAttempt] = field(default_factory=list)
    current: AttemptState = field(default_factory=AttemptState)
    original: OriginalRequest = field(default_factory=OriginalRequest)
    earlier: Sequence[AccessAttempt] = ()
    """The attempts before Scrapy's last retry of the request."""
    first_error: Fault | None = None
    """How the URL as asked for failed, while its fallbacks are being tried."""
    is_cancelled: bool = False

    @property
    def url(self) -> str:
        return self.target.url

    @property
    def site(self) -> str:
        return self.target.site

    def as_stored(self, landing: str) -> str:
        """Return a URL that it was redirected to, without the secrets of a visitor's headers."""
        visitor = self.plan.visitor
        return visitor.masked_landing(landing, self.url) if visitor else landing

    def stored_attempts(self) -> list[AccessAttempt]:
        """Return the attempts, each with its final URL as it is stored."""
        return list(map(self._stored, self.attempts)) if self.plan.visitor else self.attempts

    def _stored(self, attempt: AccessAttempt) -> AccessAttempt:
        verdict = attempt.outcome
        final_url = verdict.final_url and self.as_stored(verdict.final_url)
        return replace(attempt, outcome=replace(verdict, final_url=final_url))

    @property
    def plan(self) -> AccessPlan:
        return self.target.plan

    @property
    def strategy(self) -> Strategy:
        return self.current.strategy or Strategy.HTTP

    @property
    def next_fallback(self) -> str | None:
        spellings = (self.url, *self.target.fallbacks)
        untried = spellings[spellings.index(self.fetch_url) + 1 :] if not self.attempts else ()
        return next(iter(untried), None)


def climb_of(request: Request) -> Climb | None:
    climb = request.meta.get(CLIMB)
    return climb if isinstance(climb, Climb) else None
