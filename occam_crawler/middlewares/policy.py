"""Has the controller finish each attempt: accept, reschedule or drop."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from occam_crawler.ladder.climb import climb_of
from occam_crawler.ladder.wiring import controller_of
from occam_crawler.middlewares.base import Component


class PolicyMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._controller = controller_of(crawler)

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
