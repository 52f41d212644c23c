"""The first middleware: it has the controller begin each attempt."""

from scrapy import Request
from scrapy.crawler import Crawler

from occam_crawler.compat import is_interactive
from occam_crawler.ladder.climb import climb_of
from occam_crawler.ladder.wiring import address_rules_of, config_of, controller_of
from occam_crawler.middlewares.base import Component
from occam_crawler.scope.urls import is_web


class StartMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._controller = controller_of(crawler)
        self._addresses = address_rules_of(crawler)
        config = config_of(crawler)
        self._trusts_starts = config.is_guest and config.options.trust_seeds

    async def process_request(self, request: Request) -> None:
        if self._trusts_starts and (
            request.meta.get("is_start_request") or is_interactive(self.crawler.engine)
        ):
            self._trust(request)
        await self._controller.begin_attempt(request)

    def _trust(self, request: Request) -> None:
        climb = climb_of(request)
        url = climb.url if climb else request.meta.get("redirect_urls", [request.url])[0]
        if is_web(url):
            self._addresses.trust_seed(url)
