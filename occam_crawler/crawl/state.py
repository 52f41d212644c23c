"""What the spider, the scheduler and the pipelines of one crawl share."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from occam_crawler.access.page import Page
from occam_crawler.config.run import RunConfig
from occam_crawler.config.seeds import Seed
from occam_crawler.ladder.climb import Climb
from occam_crawler.ladder.shared import Runtime
from occam_crawler.scope.urls import host_of, part_of
from occam_crawler.store.database import Database
from occam_crawler.store.folder import CrawlFolder
from occam_crawler.store.frontier import Frontier
from occam_crawler.store.records import Records
from occam_crawler.store.work import Lease, Limits, UnitOfWork, url_key

LEASED_URL = "access_flight"
"""The meta key of a request's LeasedUrl."""


@dataclass(eq=False)
class LeasedUrl:
    """A leased URL, from its claim until its unit of work is committed."""

    lease: Lease
    climb: Climb
    unit: UnitOfWork
    expires_at: float
    page: Page | None = None
    monkey: dict[str, Any] | None = None
    downloading: bool = True
    is_lost: bool = False
    """A component dropped its item, so no result will come."""

    def __post_init__(self) -> None:
        self.host = host_of(self.lease.link.url)
        self.part = part_of(self.lease.link.url)


class Crawl:
    @classmethod
    def of(cls, crawler: Crawler) -> "Crawl":
        crawl = getattr(crawler.spider, "crawl", None)
        if not isinstance(crawl, cls):
            raise NotConfigured("this component belongs to the `site` spider")
        return crawl

    def __init__(
        self,
        crawler: Crawler,
        config: RunConfig,
        folder: CrawlFolder,
        database: Database,
        worker: str | None,
    ) -> None:
        """`worker` names this process in a shared crawl."""
        self.crawler = crawler
        self.runtime = Runtime.of(crawler)
        assert self.runtime.scope
        self.scope = self.runtime.scope
        self.config = config
        self.limits = Limits(config.max_pages, config.max_depth)
        self.folder = folder
        self.database = database
        self.worker = worker
        self.frontier = Frontier(database)
        self.records = Records(database)
        self.seeds: dict[str, Seed] = {}
        self.sites: set[str] = set()
        self.leased_urls: dict[str, LeasedUrl] = {}
        """By URL."""
        self.seen: dict[str, int] = {}
        """The least depth at which each link has been stored. A known link costs one look-up."""
        self.pending: list[tuple[UnitOfWork, asyncio.Future[bool]]] = []
        self.wake = asyncio.Event()
        self.failure: Exception | None = None
        self.retry_urls: Collection[str] = ()
        self.manifest_is_stale = False
        self.summaries: dict[str, dict[str, Any]] | None = None
        """By site, once the crawl has ended and its files are written."""
        crawler.signals.connect(self._close, signals.engine_stopped)

    async def load_seeds(self) -> None:
        """Take in every seed that the crawl has ever been given."""
        for site, seed in await self.frontier.seeds():
            self.seeds[url_key(seed.url)] = seed
            self.sites.add(site)
            self.scope.add_seed(seed.url, site)
            self.runtime.addresses.trust_seed(host_of(seed.url))

    def commit(self, unit: UnitOfWork) -> asyncio.Future[bool]:
        """Store a unit of work with the next batch. The future says whether it was accepted."""
        stored: asyncio.Future[bool] = asyncio.get_event_loop().create_future()
        if self.failure:
            stored.set_result(False)
        else:
            self.pending.append((unit, stored))
            self.wake.set()
        return stored

    def is_current(self, leased: LeasedUrl) -> bool:
        """Say whether a leased still holds its URL's lease."""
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
