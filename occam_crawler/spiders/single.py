"""A spider for one URL, behind `scrapy read`, `session login` and `monkey solve`."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from occam_crawler.access.page import Page
from occam_crawler.config.playbooks import Playbook
from occam_crawler.ladder.climb import CLIMB, PAGE, Climb, climb_of
from occam_crawler.ladder.controller import end_unjudged
from occam_crawler.ladder.shared import Ownership, Runtime
from occam_crawler.scope.urls import host_of
from occam_crawler.spiders.defaults import apply_defaults


class SinglePageSpider(Spider):
    """It has no name, so `scrapy list` and Scrapyd do not offer it."""

    climb: Climb
    page: Page | None = None

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        apply_defaults(settings)
        settings.set("DOWNLOAD_DELAY", 0, "addon")
        settings.set("HTTPERROR_ALLOW_ALL", True, "spider")

    @classmethod
    def from_crawler(
        cls, crawler: Crawler, url: str, access: Playbook, trusted: bool = False, **climb: Any
    ) -> Self:
        """A `trusted` URL is the user's own, and may name a private address as a seed may."""
        spider = super().from_crawler(crawler, name="page")
        runtime = Runtime.of(crawler, Ownership(overrides=access))
        plan = runtime.plans.for_url(url)
        if plan.session:
            runtime.sessions.require(plan.session)
        if trusted:
            runtime.addresses.trust_seed(host_of(url))
        spider.climb = Climb(url, url, plan, host_of(url), **climb)
        return spider

    async def start(self) -> AsyncIterator[Request]:
        meta = {CLIMB: self.climb, "dont_obey_robotstxt": self.climb.in_window}
        yield Request(self.climb.url, errback=self._failed, meta=meta, dont_filter=True)

    def parse(self, response: Response, **kwargs: Any) -> None:
        self.page = response.meta[PAGE]

    def _failed(self, failure: Failure) -> None:
        request = failure.request  # type: ignore[attr-defined]
        if climb_of(request):
            end_unjudged(self.crawler, request, self.climb, failure.value)
