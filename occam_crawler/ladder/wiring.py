"""Where the parts that a crawler's components share are made, each once, and closed.

Scrapy builds every component from the crawler alone. So a component names here, as it is built,
the parts that it needs, and keeps those and no others.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar

from scrapy import signals
from scrapy.crawler import Crawler

from occam_crawler.compat import attachments
from occam_crawler.config.playbooks import Playbook
from occam_crawler.ladder.analysis_workers import AnalysisWorkers
from occam_crawler.ladder.browser_checks import BrowserCheck
from occam_crawler.ladder.config import LadderConfig
from occam_crawler.ladder.controller import LadderController
from occam_crawler.ladder.guest_controller import GuestController
from occam_crawler.ladder.guest_sites import GuestSiteAccounts
from occam_crawler.ladder.hosts import HostRegistry
from occam_crawler.ladder.judging import Judge
from occam_crawler.ladder.sessions import Sessions
from occam_crawler.ladder.signals import host_evicted
from occam_crawler.ladder.sites import SiteAccounts
from occam_crawler.scope.addresses import AddressRules
from occam_crawler.scope.sites import Scope
from occam_crawler.store.clearances import ClearanceStore
from occam_crawler.store.database import Database
from occam_crawler.store.memory import BufferedSiteMemory
from occam_crawler.store.monkey import MonkeyQueue
from occam_crawler.store.sessions import SessionStore
from occam_crawler.store.state import open_state

T = TypeVar("T")


def once_per_crawler(make: Callable[[Crawler], T]) -> Callable[[Crawler], T]:
    @wraps(make)
    def get(crawler: Crawler) -> T:
        made = attachments(crawler)
        if get not in made:
            made[get] = make(crawler)
        part: T = made[get]
        return part

    return get


def configure(
    crawler: Crawler, overrides: Playbook, scope: Scope | None = None, *, is_refresh: bool = False
) -> LadderConfig:
    """Set the ladder up for one of this package's own spiders. Raise BadInput."""
    config = replace(LadderConfig.read(crawler.settings, overrides), is_refresh=is_refresh)
    attachments(crawler).update({config_of: config, scope_of: scope})
    return config


@once_per_crawler
def config_of(crawler: Crawler) -> LadderConfig:
    return LadderConfig.read(crawler.settings)


@once_per_crawler
def scope_of(crawler: Crawler) -> Scope | None:
    """Only the `site` spider has one."""
    return None


@once_per_crawler
def address_rules_of(crawler: Crawler) -> AddressRules:
    return AddressRules(config_of(crawler).options.allow_private)


@once_per_crawler
def browser_checks_of(crawler: Crawler) -> list[BrowserCheck]:
    return []


@once_per_crawler
def sessions_of(crawler: Crawler) -> Sessions:
    return Sessions(SessionStore(config_of(crawler).options.state_dir))


@once_per_crawler
def monkey_queue_of(crawler: Crawler) -> MonkeyQueue:
    return MonkeyQueue(_state_of(crawler)[0])


@once_per_crawler
def hosts_of(crawler: Crawler) -> HostRegistry:
    config = config_of(crawler)
    clearances = ClearanceStore(config.options.state_dir)
    return HostRegistry(crawler, config.plans, _state_of(crawler)[1], clearances)


@once_per_crawler
def site_accounts_of(crawler: Crawler) -> SiteAccounts:
    hosts, config = hosts_of(crawler), config_of(crawler)
    if not config.is_guest:
        return SiteAccounts(hosts, has_display=config.has_display)
    accounts = GuestSiteAccounts(hosts, has_display=config.has_display)
    crawler.signals.connect(accounts.close, host_evicted)
    return accounts


@once_per_crawler
def workers_of(crawler: Crawler) -> AnalysisWorkers:
    workers = config_of(crawler).new_workers()
    _at_the_end(crawler, lambda: workers.close())
    return workers


@once_per_crawler
def judge_of(crawler: Crawler) -> Judge:
    return Judge(workers_of(crawler), sessions_of(crawler), is_guest=config_of(crawler).is_guest)


@once_per_crawler
def controller_of(crawler: Crawler) -> LadderController:
    hosts, sites = hosts_of(crawler), site_accounts_of(crawler)
    kind = GuestController if config_of(crawler).is_guest else LadderController
    return kind(crawler, config_of(crawler), hosts, sites, judge_of(crawler))


@once_per_crawler
def _state_of(crawler: Crawler) -> tuple[Database, BufferedSiteMemory]:
    database = open_state(config_of(crawler).options)
    memory = BufferedSiteMemory(database)

    async def close() -> None:
        await memory.close()
        database.close()

    _at_the_end(crawler, close)
    return database, memory


def _at_the_end(crawler: Crawler, close: Callable[[], Any]) -> None:
    attachments(crawler)[close] = close  # A signal holds its receivers weakly.
    crawler.signals.connect(close, signals.engine_stopped)
