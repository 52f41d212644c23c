"""The ladder's first step: choosing the rung of each attempt."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from occam_crawler.fetch.ladder.controller import LadderController
from occam_crawler.fetch.services import services_of


class StartMiddleware:
    """Begins an attempt, or fails it before any download if the site's budget is spent."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(services_of(crawler).controller)

    def __init__(self, controller: LadderController) -> None:
        self._controller = controller

    async def process_request(self, request: Request) -> None:
        await self._controller.begin_attempt(request)
