"""The plan for fetching one URL, with every layer of configuration applied."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from occam_crawler.page.more_items import MoreKind
from occam_crawler.page.selectors import Selectors
from occam_crawler.policy.backoff import MAX_BACKOFF
from occam_crawler.policy.strategies import Strategy
from occam_crawler.policy.visitor import Visitor
from occam_crawler.records.schema import Schema
from occam_crawler.urls.rules import UrlRules

PATIENCE = 3
"""How many times longer every wait is for a patient plan or rung."""


class BackendPolicy(StrEnum):
    HTTP_THEN_BROWSER = "http_then_browser"
    HTTP = "http"
    BROWSER = "browser"


class EscalationMode(StrEnum):
    ADAPTIVE = "adaptive"
    STATIC = "static"


@dataclass(frozen=True)
class PublicSource:
    adapter: str
    """A key of `policy.sources.adapters.ADAPTERS`."""
    base_url: str | None = None


class CaptureKind(StrEnum):
    HTML = "html"
    SCREENSHOT = "screenshot"
    FULL_SCREENSHOT = "full_screenshot"


@dataclass(frozen=True)
class PageAction:
    """One step that a browser takes before the page is judged. It has one of the first five."""

    click: str | None = None
    scroll: int = 0
    """The most times to scroll to the bottom, for as long as the page grows."""
    wait_for: str | None = None
    wait: float = 0.0
    """In seconds."""
    capture: CaptureKind | None = None
    repeat: int = 1
    """The most times to click, for as long as there is something to."""
    clicks_all: bool = False
    """Each element that matches is clicked once."""

    def __str__(self) -> str:
        kinds = ("click", "scroll", "wait_for", "wait", "capture")
        return next(f"{kind} {getattr(self, kind)}" for kind in kinds if getattr(self, kind))


@dataclass(frozen=True)
class HostSettings:
    """A playbook's Scrapy settings. None leaves the crawl-wide setting in force."""

    download_delay: float | None = None
    download_delay_jitter: float | None = None
    concurrent_requests_per_domain: int | None = None
    user_agent: str | None = None
    default_request_headers: Mapping[str, str] = field(default_factory=dict)
    download_timeout: float | None = None
    download_verify_certificates: bool | None = None


@dataclass(frozen=True)
class AccessPlan:
    preferred_start_strategy: Strategy | None = None
    max_strategy: Strategy = Strategy.VISIBLE
    max_attempts: int = 3
    max_escalations: int = 3
    delay_seconds: float = 3.0
    backend_policy: BackendPolicy = BackendPolicy.HTTP_THEN_BROWSER
    escalation_mode: EscalationMode = EscalationMode.ADAPTIVE
    patient_mode: bool = False
    patient_on_block: bool = False
    allow_stealth: bool = True
    allow_visible: bool = False
    skip_playwright_on_block: bool = True
    public_reference: bool = False
    max_rate_limit_waits: int = 3
    max_wait_seconds: float = 300.0
    part_budget: int = 10
    site_budget: int = 60
    tier: int = 2
    wait_for: str | None = None
    content_selector: str | None = None
    skip_selectors: tuple[str, ...] = ()
    block_markers: tuple[str, ...] = ()
    session: str | None = None
    source: PublicSource | None = None
    settings: HostSettings = field(default_factory=HostSettings)
    backoff_before_climb: bool = True
    """Whether a wall's backoff also comes before a higher rung. config/layers.py sets it."""
    expect: str | None = None
    actions: tuple[PageAction, ...] = ()
    documents: tuple[str, ...] = ()
    """The types of file to keep, as keys of `documents.types.DOCUMENT_TYPES`."""
    extract: Schema | None = None
    currency: str | None = None
    """The code for records whose page does not say."""
    url_rules: UrlRules = field(default_factory=UrlRules)
    avoid_traps: bool = True
    save_main_html: bool = False
    save_records: tuple[Schema, ...] = ()
    """The schemas whose records are saved with each page's main HTML."""
    checks: bool = True
    proxy: str | None = field(default=None, repr=False)
    """Empty for none, and None to leave it to the environment. It may hold a password."""
    visitor: Visitor | None = field(default=None, repr=False)

    def for_visitor(self, visitor: Visitor | None) -> "AccessPlan":
        """Return the plan for a visitor. It opens no window, whose cookies would be saved."""
        return replace(self, visitor=visitor, allow_visible=False) if visitor else self

    @cached_property
    def rungs(self) -> list[Strategy]:
        """The automatic rungs that this plan permits, cheapest first. Never empty."""
        ladder = list(filter(self._permits, Strategy))
        if self.patient_on_block and any(rung.is_patient for rung in ladder):
            ladder = [rung for rung in ladder if rung.is_patient or not rung.is_stealth]
        if self.backend_policy is BackendPolicy.BROWSER:
            return [rung for rung in ladder if rung.uses_browser] or ladder
        return ladder

    def _permits(self, rung: Strategy) -> bool:
        if rung.needs_person or rung.height > self.max_strategy.height:
            return False
        if rung.is_stealth and not self.allow_stealth:
            return False
        return not (rung.uses_browser and self.backend_policy is BackendPolicy.HTTP)

    @property
    def longest_wait(self) -> float:
        """The most seconds that a URL is ever put off for."""
        return max(self.max_wait_seconds, MAX_BACKOFF)

    @property
    def initial_strategy(self) -> Strategy:
        if self.preferred_start_strategy is Strategy.VISIBLE:
            return Strategy.VISIBLE
        first = Strategy.PLAYWRIGHT if self.actions else Strategy.HTTP
        return self.rung_for(self.preferred_start_strategy or first)

    @property
    def only_waits(self) -> bool:
        """Whether its actions only give a page time, so that it can do without a browser."""
        return bool(self.actions) and all(action.wait for action in self.actions)

    @property
    def selectors(self) -> Selectors:
        return Selectors(self.content_selector, self.skip_selectors, self.expect)

    @property
    def unfetched_kinds(self) -> tuple[MoreKind, ...]:
        """The ways to continue a list for which this plan has no action."""
        clicks = any(action.click and action.repeat > 1 for action in self.actions)
        scrolls = any(action.scroll for action in self.actions)
        return tuple(
            kind
            for kind in MoreKind
            if not (scrolls if kind is MoreKind.INFINITE_SCROLL else clicks)
        )

    @property
    def allows_checks(self) -> bool:
        return self.checks and self.escalation_mode is EscalationMode.ADAPTIVE

    @property
    def may_climb_to_browser(self) -> bool:
        """Whether a page that came over http may be fetched again in a browser."""
        return (
            self.escalation_mode is EscalationMode.ADAPTIVE
            and self.rungs[-1].uses_browser
            and self.max_attempts > 1
            and self.max_escalations > 0
            and not self.public_reference
        )

    @property
    def allows_render_checks(self) -> bool:
        return self.checks and self.may_climb_to_browser

    def rung_for(self, wanted: Strategy) -> Strategy:
        """Return the first permitted rung at or above `wanted`, or else the highest."""
        rungs = self.rungs
        return next((rung for rung in rungs if rung.height >= wanted.height), rungs[-1])

    def patience(self, strategy: Strategy) -> int:
        """Return the factor by which waits are lengthened on a rung."""
        return PATIENCE if self.patient_mode or strategy.is_patient else 1
