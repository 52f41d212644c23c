"""The ladder's third step: acting on the verdict."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from occam_crawler.fetch.ladder.climb import climb_of
from occam_crawler.fetch.ladder.controller import LadderController
from occam_crawler.fetch.services import services_of


class PolicyMiddleware:
    """Passes real content on, and otherwise schedules the next attempt or ends the URL."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(services_of(crawler).controller)

    def __init__(self, controller: LadderController) -> None:
        self._controller = controller

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if climb := climb_of(request):
            return await self._controller.finish_with_response(request, climb, response)
        return response

    async def process_exception(
        self, request: Request, exception: Exception
    ) -> Request | Response | None:
        if climb := climb_of(request):
            return await self._controller.finish_with_error(request, climb, exception)
        return None
