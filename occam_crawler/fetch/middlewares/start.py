"""The first middleware, which has the controller begin each attempt."""

from scrapy import Request

from occam_crawler.fetch.component import Component
from occam_crawler.fetch.ladder.controller import LadderController


class StartMiddleware(Component):
    def __init__(self, controller: LadderController) -> None:
        self._controller = controller

    async def process_request(self, request: Request) -> None:
        await self._controller.begin_attempt(request)
