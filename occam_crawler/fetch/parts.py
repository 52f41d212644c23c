"""Builds the objects that one crawler's components share, and closes them at the end."""

from inspect import signature
from typing import Self, TypeVar

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.misc import load_object

from occam_crawler.config.playbooks import Playbook
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.fetch.hosts.sites import SiteAccounts
from occam_crawler.fetch.internals.engine import attachments
from occam_crawler.fetch.ladder.browser_checks import BrowserCheck
from occam_crawler.fetch.ladder.config import LadderConfig
from occam_crawler.fetch.ladder.controller import LadderController
from occam_crawler.fetch.ladder.judging import Judge
from occam_crawler.fetch.ladder.signals import host_evicted
from occam_crawler.fetch.mode import ADDON, Mode
from occam_crawler.store.state.clearances import ClearanceStore
from occam_crawler.store.state.folder import open_state
from occam_crawler.store.state.memory import BufferedSiteMemory
from occam_crawler.store.state.monkey import MonkeyQueue
from occam_crawler.store.state.sessions import SessionStore
from occam_crawler.urls.addresses import AddressRules
from occam_crawler.urls.scope import Scope

T = TypeVar("T")


class Parts:
    def __init__(
        self,
        crawler: Crawler,
        mode: Mode,
        access: Playbook | None = None,
        scope: Scope | None = None,
    ) -> None:
        """Build the parts, with `access` overriding the playbooks. Raise BadInput."""
        self.crawler, self.mode, self.scope = crawler, mode, scope
        self.config = config = LadderConfig.read(crawler.settings, access)
        self.options, self.plans = config.options, config.plans
        self._state = open_state(self.options)
        self._memory = BufferedSiteMemory(self._state)
        self.monkey = MonkeyQueue(self._state)
        self.addresses = AddressRules(self.options.allow_private)
        self.browser_checks: list[BrowserCheck] = []
        headers = crawler.settings.getdict("DEFAULT_REQUEST_HEADERS")
        self.sessions = Sessions(SessionStore(self.options.state_dir), headers)
        clearances = ClearanceStore(self.options.state_dir)
        self.hosts = HostRegistry(crawler, self.plans, self._memory, clearances)
        self.workers = config.new_workers()
        self.judge = Judge(self.workers, self.sessions, mode.detail)
        self.sites: SiteAccounts = self.build(load_object(f"{__package__}.{mode.site_accounts}"))
        self.controller: LadderController = self.build(
            load_object(f"{__package__}.{mode.controller}")
        )
        attachments(crawler)[Parts] = self
        crawler.signals.connect(self.sites.forget_host, host_evicted)
        crawler.signals.connect(self._close, signals.engine_stopped)

    def build(self, kind: type[T]) -> T:
        """Make an object, passing to each parameter of its constructor the part of that name."""
        return kind(*(getattr(self, name) for name in signature(kind).parameters))

    async def _close(self) -> None:
        self.workers.close()
        await self._memory.close()
        self._state.close()


def mode_of(crawler: Crawler) -> Mode:
    parts: Parts | None = attachments(crawler).get(Parts)
    return parts.mode if parts else ADDON


def parts_of(crawler: Crawler) -> Parts:
    """Return the parts that one of our spiders has built, or else build them for the add-on."""
    parts: Parts | None = attachments(crawler).get(Parts)
    if parts is None:
        parts = Parts(crawler, ADDON)
        parts.workers.warm_up()
    return parts


class Component:
    """A middleware, extension or handler. It receives the parts that its constructor names."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return parts_of(crawler).build(cls)
