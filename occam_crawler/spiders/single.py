"""A spider for one URL, behind `scrapy read`, `session login` and `monkey solve`."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from occam_crawler.compat import request_of
from occam_crawler.config.playbooks import Playbook
from occam_crawler.config.seeds import Seed
from occam_crawler.ladder import wiring
from occam_crawler.ladder.climb import CLIMB, Climb, Target, Window, climb_of
from occam_crawler.ladder.controller import LadderController
from occam_crawler.scope.urls import host_of
from occam_crawler.spiders.defaults import apply_defaults


class SinglePageSpider(Spider):
    """It has no name, so `scrapy list` and Scrapyd do not offer it."""

    climb: Climb
    _controller: LadderController

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        apply_defaults(settings)
        settings.set("DOWNLOAD_DELAY", 0, "addon")
        settings.set("HTTPERROR_ALLOW_ALL", True, "spider")

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, seed: Seed, access: Playbook, window: Window | None = None
    ) -> Self:
        """The URL of a window is the user's own, and may name a private address as a seed may."""
        spider = super().from_crawler(crawler, name="page")
        url, host = seed.url, host_of(seed.url)
        plan = wiring.configure(crawler, access).plans.for_url(url)
        if plan.session:
            wiring.sessions_of(crawler).require(plan.session)
        if window:
            wiring.address_rules_of(crawler).trust_seed(host)
        target = Target(url, host, plan, fallbacks=tuple(seed.fallbacks), window=window)
        spider.climb, spider._controller = Climb(target, url), wiring.controller_of(crawler)
        return spider

    async def start(self) -> AsyncIterator[Request]:
        meta = {CLIMB: self.climb, "dont_obey_robotstxt": self.climb.target.window is not None}
        yield Request(self.climb.url, errback=self._failed, meta=meta, dont_filter=True)

    def parse(self, response: Response, **kwargs: Any) -> None:
        """Do nothing: the climb has the result."""

    def _failed(self, failure: Failure) -> None:
        if climb_of(request := request_of(failure)):
            self._controller.end_unjudged(request, self.climb, failure.value)
