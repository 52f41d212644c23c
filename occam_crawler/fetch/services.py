"""The objects that one crawler's middlewares, extensions and download handler share."""

from scrapy import signals
from scrapy.crawler import Crawler

from occam_crawler.config.playbooks import Playbook
from occam_crawler.errors import BadInput
from occam_crawler.fetch.checks.checker import Checker
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.fetch.internals.engine import attachments
from occam_crawler.fetch.ladder.config import LadderConfig
from occam_crawler.fetch.ladder.judging import Judge
from occam_crawler.fetch.ladder.load_rules import LoadRule
from occam_crawler.fetch.ladder.signals import host_evicted
from occam_crawler.fetch.mode import Mode
from occam_crawler.store.state.clearances import ClearanceStore
from occam_crawler.store.state.folder import open_state
from occam_crawler.store.state.memory import BufferedSiteMemory
from occam_crawler.store.state.monkey import MonkeyQueue
from occam_crawler.store.state.sessions import SessionStore
from occam_crawler.urls.addresses import AddressRules
from occam_crawler.urls.scope import Scope


class LadderServices:
    """Builds the shared objects, and closes them when the engine stops."""

    def __init__(
        self,
        crawler: Crawler,
        mode: Mode,
        access: Playbook | None = None,
        scope: Scope | None = None,
    ) -> None:
        """Let `access` override the playbooks. Raise BadInput."""
        self.crawler, self.mode, self.scope = crawler, mode, scope
        self.config = config = LadderConfig.read(crawler.settings, access)
        self.options, self.plans = config.options, config.plans
        self._state = open_state(self.options)
        self._memory = BufferedSiteMemory(self._state)
        self.monkey = MonkeyQueue(self._state)
        self.addresses = AddressRules(self.options.allow_private)
        self.min_delay = 0.0
        """The least seconds between two requests to a host, whatever else allows."""
        self.load_rules: list[LoadRule] = []
        headers = crawler.settings.getdict("DEFAULT_REQUEST_HEADERS")
        self.sessions = Sessions(SessionStore(self.options.state_dir), headers)
        clearances = ClearanceStore(self.options.state_dir)
        self.hosts = HostRegistry(crawler, self.plans, self._memory, clearances)
        self.workers = config.new_workers(mode.spare_workers)
        self.judge = Judge(self.workers, self.sessions, mode.detail)
        self.sites = mode.site_accounts(self.hosts)
        checker = Checker(crawler, self.hosts, self.sessions, is_enabled=mode.makes_checks)
        self.controller = mode.controller(
            crawler, config, self.hosts, self.sites, self.judge, checker
        )
        attachments(crawler).update({Mode: mode, LadderServices: self})
        crawler.signals.connect(self.sites.forget_host, host_evicted)
        crawler.signals.connect(self._close, signals.engine_stopped)

    async def _close(self) -> None:
        self.workers.close()
        await self._memory.close()
        self._state.close()


def choose_mode(crawler: Crawler, default: Mode) -> Mode:
    """Return the mode that one of our spiders has chosen, or else give the crawler `default`."""
    mode: Mode = attachments(crawler).setdefault(Mode, default)
    return mode


def services_of(crawler: Crawler) -> LadderServices:
    """Return the services that one of our spiders has built, or else build the add-on's."""
    attached = attachments(crawler)
    if Mode not in attached:
        raise BadInput('This component needs the add-on: set ADDONS = {"occam_crawler.Addon": 500}')
    services: LadderServices | None = attached.get(LadderServices)
    if services is None:
        services = LadderServices(crawler, attached[Mode])
        services.workers.warm_up()
    return services
