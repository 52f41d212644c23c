"""Has the controller finish each attempt: accept, reschedule or drop."""

from scrapy import Request
from scrapy.http import Response

from occam_crawler.fetch.component import Component
from occam_crawler.fetch.ladder.climb import climb_of
from occam_crawler.fetch.ladder.controller import LadderController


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
