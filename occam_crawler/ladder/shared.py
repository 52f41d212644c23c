"""The one object through which a crawler's components find each other's state."""

import os
import sys
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, TypeVar

from scrapy import signals
from scrapy.crawler import Crawler

from occam_crawler.access.classifier import Hints
from occam_crawler.access.policy.plan import AccessPlan
from occam_crawler.access.sites.budget import SiteBudget
from occam_crawler.access.sites.pace import Pace
from occam_crawler.access.sites.repeats import Repeats
from occam_crawler.access.strategies import Strategy
from occam_crawler.config.layers import Plans
from occam_crawler.config.markers import load_markers
from occam_crawler.config.options import Options
from occam_crawler.config.playbooks import Playbook, load_playbooks
from occam_crawler.download.address_guard import AddressGuard
from occam_crawler.ladder.climb import Climb
from occam_crawler.ladder.knowledge import Knowledge
from occam_crawler.ladder.sessions import Sessions
from occam_crawler.scope.addresses import AddressRules
from occam_crawler.scope.sites import Scope
from occam_crawler.store.database import Database
from occam_crawler.store.memory import SiteMemory
from occam_crawler.store.monkey import MonkeyQueue
from occam_crawler.store.sessions import SessionStore
from occam_crawler.store.state import open_state

T = TypeVar("T")

WINDOW_SECONDS = 280.0


class Load(Enum):
    """What a browser is about to load."""

    PAGE = auto()
    FRAME = auto()
    RESOURCE = auto()
    PART_OF_CHECK = auto()
    """A resource that a script check demands."""


Check = Callable[[Climb, str, Load], Awaitable[None]]
"""Raises a Fault if the browser may not load a URL on a climb's behalf."""


@dataclass(frozen=True)
class Ownership:
    """What one of this package's own spiders adds to the ladder."""

    scope: Scope | None = None
    overrides: Playbook | None = None


def one_per_crawler(crawler: Crawler, kind: type[T], make: Callable[[], T]) -> T:
    """Return the crawler's object of a kind, made on first use."""
    objects: dict[type, Any] = vars(crawler).setdefault("occam_objects", {})
    if kind not in objects:
        objects[kind] = make()
    found: T = objects[kind]
    return found


class Runtime:
    @classmethod
    def of(cls, crawler: Crawler, ownership: Ownership | None = None) -> "Runtime":
        """Return the crawler's runtime. The first call makes it, and raises BadInput if it must."""
        return one_per_crawler(crawler, cls, lambda: cls(crawler, ownership))

    def __init__(self, crawler: Crawler, ownership: Ownership | None) -> None:
        self.options = Options.read(crawler.settings, os.environ)
        self.is_guest = ownership is None
        """The spider is someone else's, and has its own use for files and cookies."""
        self.scope = ownership.scope if ownership else None
        self.plans = Plans(
            load_playbooks(self.options.playbooks), ownership.overrides if ownership else None
        )
        self.markers = load_markers(self.options.markers)
        self.addresses = AddressRules(self.options.allow_private)
        self.address_guard = AddressGuard(self.addresses)
        self.state: Database = open_state(self.options)
        self.sessions = Sessions(SessionStore(self.options.state_dir))
        self.knowledge = Knowledge(SiteMemory(self.state))
        self.monkey = MonkeyQueue(self.state)
        self.budgets: dict[str, SiteBudget] = {}
        """By site. Only a scheduler that can hold siblings back opens one."""
        self.repeats: dict[str, Repeats] = defaultdict(Repeats)
        self.checks: list[Check] = []
        self.serves_browser = False
        """False if the project has a download handler of its own, which knows no rungs."""
        self.has_display = has_display()
        self._paces: dict[str, Pace] = {}
        self._settings = crawler.settings
        crawler.signals.connect(self._close, signals.engine_stopped)

    def pace(self, host: str) -> Pace:
        if host not in self._paces:
            self._paces[host] = Pace(self.plans.for_host(host).max_wait_seconds)
        return self._paces[host]

    def hints(self, climb: Climb) -> Hints:
        current = climb.current
        return Hints(
            climb.plan.block_markers, current.redirected, current.request_refused, self.markers
        )

    def verifies_certificates(self, plan: AccessPlan) -> bool:
        own = plan.settings.download_verify_certificates
        return self._settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES") if own is None else own

    def deadline(self, plan: AccessPlan, strategy: Strategy) -> float:
        """Return the seconds that one attempt may take.

        A set OCCAM_FETCH_TIMEOUT is never exceeded. Its default gives way to a playbook's timeout
        and to patience.
        """
        own, limit = plan.settings.download_timeout, self.options.fetch_timeout
        if strategy is Strategy.VISIBLE:
            return WINDOW_SECONDS
        if "fetch_timeout" in self.options.model_fields_set:
            return min(limit, own or limit)
        return own or limit * plan.patience(strategy)

    async def _close(self) -> None:
        await self.knowledge.save()
        self.state.close()


def has_display() -> bool:
    is_desktop = sys.platform in ("darwin", "win32")
    return is_desktop or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
