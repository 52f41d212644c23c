"""The middlewares that have the controller begin each attempt, classify it and finish it."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from occam_crawler.fetch.ladder.climb import climb_of
from occam_crawler.fetch.ladder.controller import LadderController
from occam_crawler.fetch.ladder.faults import is_attempts_error
from occam_crawler.fetch.middlewares.unwanted_files import UnwantedFiles
from occam_crawler.fetch.parts import Component


class StartMiddleware(Component):
    def __init__(self, controller: LadderController) -> None:
        self._controller = controller

    async def process_request(self, request: Request) -> None:
        await self._controller.begin_attempt(request)


class ClassifierMiddleware(Component):
    """Sets meta["access_outcome"] for every response and every download error."""

    def __init__(self, crawler: Crawler, controller: LadderController) -> None:
        self._controller = controller
        self._files = UnwantedFiles(crawler, self._controller)

    async def process_response(self, request: Request, response: Response) -> Response:
        if climb := climb_of(request):
            await self._controller.judge_response(request, climb, response)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if (climb := climb_of(request)) and is_attempts_error(exception):
            self._controller.judge_error(request, climb, exception)


class PolicyMiddleware(Component):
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
