"""`scrapy crawl site -a seeds=...`"""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from occam_crawler.corpus.records import plan_for_records
from occam_crawler.corpus.settling import settled_lines
from occam_crawler.crawl.launch import launch
from occam_crawler.crawl.leased_urls import LEASED_URL, LeasedUrl
from occam_crawler.crawl.pipelines.base import SettledLine
from occam_crawler.crawl.state import Crawl
from occam_crawler.errors import StorageError
from occam_crawler.fetch.defaults import add_entries, apply_defaults
from occam_crawler.fetch.internals.middlewares import request_of
from occam_crawler.fetch.ladder.climb import climb_of
from occam_crawler.fetch.mode import SITE
from occam_crawler.masking import mask_data
from occam_crawler.policy.attempts import attempt_to_json
from occam_crawler.policy.ranking import final_attempt
from occam_crawler.policy.results import result_fields
from occam_crawler.store.lines import ManifestLine

# Before any of a user's own, which may then change or drop items without losing an entry.
_PIPELINES = {
    "occam_crawler.crawl.pipelines.discovery.DiscoveryPipeline": 10,
    "occam_crawler.crawl.pipelines.monkey.MonkeyPipeline": 20,
    "occam_crawler.crawl.pipelines.manifest.ManifestPipeline": 30,
}
# The frontier makes every request, and the ladder has judged every response.
_UNUSED_SPIDER_MIDDLEWARES = (
    "scrapy.spidermiddlewares.start.StartSpiderMiddleware",
    "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware",
    "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware",
    "scrapy.spidermiddlewares.depth.DepthMiddleware",
    "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware",
)


class SiteSpider(Spider):
    """Crawls sites from their seeds into a folder. docs/reference.md lists its arguments."""

    name = "site"
    crawl: Crawl

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        apply_defaults(settings, SITE)
        settings.set(
            "SCHEDULER", "occam_crawler.crawl.scheduling.scheduler.FrontierScheduler", "spider"
        )
        add_entries(
            settings, "FEED_EXPORTERS", {"csv": "occam_crawler.crawl.feeds.TextCsvExporter"}
        )
        add_entries(settings, "EXTENSIONS", {"occam_crawler.crawl.extensions.terminal.Terminal": 0})
        add_entries(settings, "ITEM_PIPELINES", _PIPELINES)
        add_entries(settings, "SPIDER_MIDDLEWARES", dict.fromkeys(_UNUSED_SPIDER_MIDDLEWARES))

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        """Build the spider, or raise BadInput. Arguments that start with _ are Scrapyd's."""
        private = {name: value for name, value in kwargs.items() if name.startswith("_")}
        spider = super().from_crawler(crawler, *args, **private)
        arguments = {name: value for name, value in kwargs.items() if name not in private}
        spider.crawl = launch(crawler, arguments, private.get("_job"))
        spider.crawl.current_pass.retry_urls = private.get("_retry", ())
        if visitor := private.get("_visitor"):  # From a server, and never stored.
            spider.crawl.services.plans.visit_as(visitor)
        return spider

    async def start(self) -> AsyncIterator[ManifestLine | dict[str, Any]]:
        """Yield the items that waited for the end of the pass. The frontier makes every request."""
        await self.crawl.current_pass.is_drained.wait()
        try:
            if not self.crawl.failure:
                async for line in settled_lines(self.crawl.corpus):
                    if not plan_for_records(self.crawl.services.plans, line).extract:
                        yield SettledLine(**mask_data(vars(line)))
                async for record in self.crawl.keeper.undelivered():
                    yield record
        except StorageError as error:
            self.crawl.commits.fail(error)

    def parse(self, response: Response, **kwargs: Any) -> ManifestLine | None:
        assert response.request
        return self._item(response.request)

    def failed(self, failure: Failure) -> ManifestLine | None:
        request = request_of(failure)
        if climb := climb_of(request):
            self.crawl.services.controller.end_unjudged(request, climb, failure.value)
        return self._item(request)

    def _item(self, request: Request) -> ManifestLine | None:
        leased: LeasedUrl = request.meta[LEASED_URL]
        if not self.crawl.leased_urls.is_current(leased):
            return None
        leased.downloading = False
        climb, link = leased.climb, leased.lease.link
        if climb.target.is_sitemap:
            self.crawl.commits.add(leased.unit)
            return None
        stored = climb.stored_attempts()
        final, seed = final_attempt(stored), leased.seed
        attempts = list(map(attempt_to_json, stored))
        return ManifestLine(
            url=link.url,
            site=link.site,
            seed={"url": seed.url, **seed.columns},
            depth=link.depth,
            tier=climb.plan.tier,
            final_access_outcome=attempts[final.attempt_index - 1]["outcome"],
            attempts=attempts,
            worker=self.crawl.corpus.worker,
            fetched_at=climb.attempts[-1].started_at,
            referrer=link.referrer,
            **result_fields(stored, climb.current.analysis),
        )
