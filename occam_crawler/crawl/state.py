"""What the spider, the scheduler and the pipelines of one crawl share."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from occam_crawler.config.run import RunConfig
from occam_crawler.config.seeds import Seed
from occam_crawler.corpus.brake import is_accepted
from occam_crawler.corpus.report.changes import Changes
from occam_crawler.corpus.report.cuts import Cuts
from occam_crawler.corpus.report.held_back import HeldBack
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.action_guard import ActionGuard
from occam_crawler.crawl.recording.revalidation import Revalidation
from occam_crawler.crawl.records.keeping import RecordKeeper
from occam_crawler.crawl.stored_links import StoredLinks
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.fetch.parts import Parts
from occam_crawler.page.usage import ContentSignals
from occam_crawler.store.folder import CrawlFolder
from occam_crawler.store.frontier import Frontier
from occam_crawler.store.lines import QueueItem, SiteSummary
from occam_crawler.store.sql.database import Database
from occam_crawler.store.work import Lease, Limits, Link, UnitOfWork
from occam_crawler.urls.parsing import host_of, part_of
from occam_crawler.urls.scope import Scope

LEASED_URL = "access_flight"
"""The meta key of a request's LeasedUrl."""

_SEEDS_HELD = 1000
_SITES_SHOWN = 200


@dataclass(eq=False)
class LeasedUrl:
    """A leased URL, from its claim until its unit of work is committed."""

    lease: Lease
    climb: Climb
    unit: UnitOfWork
    expires_at: float
    seed: Seed
    monkey: QueueItem | None = None
    downloading: bool = True
    is_lost: bool = False
    """A component dropped its item, so no result will come."""

    def __post_init__(self) -> None:
        self.host = host_of(self.lease.link.url)
        self.part = part_of(self.lease.link.url)


@dataclass
class Totals:
    """What is shown of a crawl at its end."""

    first_sites: list[SiteSummary] = field(default_factory=list)
    sites: int = 0
    captured: int = 0
    queued: int = 0
    unfinished: int = 0
    files_left_out: int = 0
    records: int | None = None
    filtered: Counter[str] = field(default_factory=Counter)
    pass_number: int = 1
    unchanged: int = 0
    changes: Changes = field(default_factory=Changes)
    held_back: HeldBack = field(default_factory=HeldBack)
    cuts: Cuts = field(default_factory=Cuts)

    def add(self, summary: SiteSummary) -> None:
        if len(self.first_sites) < _SITES_SHOWN:
            self.first_sites.append(summary)
        self.sites += 1
        self.filtered.update(summary["filtered_counts"])
        self.captured += summary["captured"]
        self.queued += summary["queued"]
        self.unfinished += summary["urls_unfinished"]
        self.files_left_out += summary["files_left_out"]


class Crawl:
    def __init__(
        self, parts: Parts, config: RunConfig, scope: Scope, folder: CrawlFolder, database: Database
    ) -> None:
        self.parts = parts
        self.crawler = crawler = parts.crawler
        self.options, self.plans = parts.options, parts.plans
        self.scope = scope
        self._new_seeds = config.seeds
        self.query, self.reads_sitemaps = config.query, config.sitemaps
        self.limits = Limits(config.max_pages, config.max_depth, is_guided=bool(config.query))
        self.folder = folder
        self.database = database
        self.corpus = Corpus(folder, database, is_shared=self.options.frontier_url is not None)
        self.worker = self.corpus.worker
        self.keeper = RecordKeeper(self.corpus, self.plans, parts.workers)
        self.refresh_age = config.older_than if config.refresh else None
        """For a refresh, the seconds that must have passed since a URL was last fetched."""
        self.is_later_pass = False
        self.accept_loss = config.accept_loss
        self.accepted_hosts: set[str] = set()
        """The hosts whose losses count in this pass, whichever worker was told so."""
        self.content_signals: dict[str, dict[str, ContentSignals]] = {}
        """For each open site, by origin: what its robots.txt said when it could last be read."""
        self.revalidation = Revalidation(
            crawler.settings,
            self.options,
            scope,
            parts.sessions,
            self.corpus.files,
            is_full=config.full,
        )
        self.actions = ActionGuard(
            scope, self.plans, parts.sessions, self.corpus, self.revalidation
        )
        self.is_drained = asyncio.Event()
        """Set once nothing is left to fetch, and the pass's doubts are settled."""
        self.frontier = Frontier(database)
        self._seeds: dict[str, Seed] = {}
        self._seeds_in_scope = 0
        self.leased_urls: dict[str, LeasedUrl] = {}
        """By URL."""
        self.stored_links = StoredLinks()
        self.pending: list[tuple[UnitOfWork, asyncio.Future[bool]]] = []
        self.wake = asyncio.Event()
        self.soonest_host: Callable[[], tuple[str, float] | None] = lambda: None
        """Returns the host whose queued URLs are due first, and when."""
        self.failure: Exception | None = None
        self.retry_urls: Collection[str] = ()
        self.manifest_is_stale = False
        self.totals: Totals | None = None
        """Set once the crawl has ended and its files are written."""
        crawler.signals.connect(self._close, signals.engine_stopped)

    async def add_seeds(self) -> None:
        """Store this run's seeds."""
        await self.load_seeds()  # A host keeps the site that an earlier run gave it.
        seeds, self._new_seeds = self._new_seeds, []
        await self.frontier.add_seeds([(self.scope.add_seed(seed.url), seed) for seed in seeds])
        await self.load_seeds()

    async def load_seeds(self) -> None:
        """Take the hosts of all the seeds into the scope, also those that other workers brought."""
        if (count := await self.corpus.seeds.count()) > self._seeds_in_scope:
            self._seeds_in_scope = count
            async for site, seed in self.corpus.seeds.all():
                self._take_in(site, seed)

    async def seed(self, key: str) -> Seed:
        if key not in self._seeds:
            site, seed = await self.corpus.seeds.get(key)
            self._take_in(site, seed)
            if len(self._seeds) >= _SEEDS_HELD:
                del self._seeds[next(iter(self._seeds))]
            self._seeds[key] = seed
        return self._seeds[key]

    def _take_in(self, site: str, seed: Seed) -> None:
        self.scope.add_seed(seed.url, site)
        if self.options.trust_seeds:
            self.parts.addresses.trust_seed(seed.url)

    def commit(self, unit: UnitOfWork) -> asyncio.Future[bool]:
        """Store a unit of work with the next batch. The future says whether it was accepted."""
        stored: asyncio.Future[bool] = asyncio.get_event_loop().create_future()
        if self.failure:
            stored.set_result(False)
        else:
            self.pending.append((unit, stored))
            self.wake.set()
        return stored

    def accepts_loss(self, link: Link) -> bool:
        return is_accepted(link.url, link.site, self.accepted_hosts)

    async def settle_records(self) -> None:
        await self.keeper.settle(
            {self.scope.site_of(f"http://{h}/") or h for h in self.accepted_hosts}
        )

    def is_current(self, leased: LeasedUrl) -> bool:
        """Say whether this process still holds the lease."""
        return self.leased_urls.get(leased.lease.link.url) is leased and self.failure is None

    def fail(self, error: Exception) -> None:
        """Stop the crawl, leaving the store as its last commit left it."""
        if self.failure is None:
            self.failure = error
            self.wake.set()
        while self.pending:
            if not (stored := self.pending.pop()[1]).done():
                stored.set_result(False)

    def _close(self) -> None:
        self.database.close()
        self.folder.close()


class CrawlComponent:
    """A Scrapy component that works only under the `site` spider, and is given its crawl."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        crawl = getattr(crawler.spider, "crawl", None)
        if not isinstance(crawl, Crawl):
            raise NotConfigured("this component belongs to the `site` spider")
        return cls(crawl)

    def __init__(self, crawl: Crawl) -> None:
        self.crawl = crawl
