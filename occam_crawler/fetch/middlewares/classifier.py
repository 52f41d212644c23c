"""The ladder's second step: the verdict on each attempt."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from occam_crawler.fetch.ladder.climb import climb_of
from occam_crawler.fetch.ladder.controller import LadderController
from occam_crawler.fetch.ladder.faults import is_attempts_error
from occam_crawler.fetch.middlewares.unwanted_files import UnwantedFiles
from occam_crawler.fetch.services import services_of


class ClassifierMiddleware:
    """Sets meta["access_outcome"] for every response and every download error."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, services_of(crawler).controller)

    def __init__(self, crawler: Crawler, controller: LadderController) -> None:
        self._controller = controller
        self._files = UnwantedFiles(crawler, self._controller)

    async def process_response(self, request: Request, response: Response) -> Response:
        if climb := climb_of(request):
            async with self._controller.stoppable.step(climb):
                await self._controller.judge_response(request, climb, response)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if (climb := climb_of(request)) and is_attempts_error(exception):
            self._controller.judge_error(request, climb, exception)
