"""What the spider, the scheduler and the pipelines of one crawl share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from occam_crawler.config.run import RunConfig
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.action_guard import ActionGuard
from occam_crawler.crawl.capturing.revalidation import Revalidation
from occam_crawler.crawl.commits import CommitQueue
from occam_crawler.crawl.current_pass import CurrentPass
from occam_crawler.crawl.leased_urls import LeasedUrls
from occam_crawler.crawl.records.keeping import RecordKeeper
from occam_crawler.crawl.scheduling.backpressure import Backpressure
from occam_crawler.crawl.seed_registry import SeedRegistry
from occam_crawler.crawl.stored_links import StoredLinks
from occam_crawler.crawl.totals import Totals
from occam_crawler.fetch.services import LadderServices
from occam_crawler.page.usage import ContentSignals
from occam_crawler.store.frontier import Frontier
from occam_crawler.store.links import Limits
from occam_crawler.urls.queries import OneQueryPerPath
from occam_crawler.urls.scope import Scope


@dataclass(frozen=True)
class Goal:
    """What the user asked this run to find."""

    query: str
    reads_sitemaps: bool
    limits: Limits
    follows_links: bool


class Crawl:
    """Builds the objects of one crawl. Scrapy's components take from here the ones they need."""

    def __init__(
        self, services: LadderServices, config: RunConfig, scope: Scope, corpus: Corpus
    ) -> None:
        crawler, options = services.crawler, services.options
        self.services, self.scope, self.corpus = services, scope, corpus
        limits = Limits(config.max_pages, config.max_depth, bool(config.query), config.spare_pages)
        self.goal = Goal(config.query, bool(config.sitemaps), limits, config.sitemaps != "only")
        refresh_age = config.older_than if config.refresh else None
        self.current_pass = CurrentPass(refresh_age, config.accept_loss)
        trust = services.addresses.trust_seed if options.trust_seeds else None
        self.seeds = SeedRegistry(config.seeds, corpus.seeds, scope, trust)

        self.frontier = Frontier(corpus.database)
        self.commits = CommitQueue()
        self.leased_urls = LeasedUrls(self.commits)
        self.stored_links = StoredLinks()
        self.one_per_path = OneQueryPerPath() if config.ignore_queries else None

        self.keeper = RecordKeeper(corpus, services.plans, services.workers)
        self.revalidation = Revalidation(
            crawler.settings, options, scope, services.sessions, corpus.files, is_full=config.full
        )
        self.actions = ActionGuard(
            scope, services.plans, services.sessions, corpus, self.revalidation
        )
        self.content_signals: dict[str, dict[str, ContentSignals]] = {}
        """For each open site, by origin: what its robots.txt said when it could last be read."""
        self.totals: Totals | None = None
        """Set once the crawl has ended and its files are written."""
        crawler.signals.connect(self._close, signals.engine_stopped)

    @cached_property
    def backpressure(self) -> Backpressure:
        """Built on first use, since add-ons can change the settings after the spider is built."""
        services = self.services
        return Backpressure(
            services.crawler,
            self.leased_urls,
            services.hosts,
            services.sites.open,
            services.options.max_in_flight,
        )

    @property
    def failure(self) -> Exception | None:
        """The error that has stopped the crawl."""
        return self.commits.failure

    def _close(self) -> None:
        self.corpus.database.close()
        self.corpus.folder.close()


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
