"""Scrapy's decompression, made to fail an attempt where it would drop the request unclassified."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import httpcompression
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from occam_crawler.access.outcomes import Reason
from occam_crawler.ladder.climb import climb_of
from occam_crawler.ladder.controller import LadderController
from occam_crawler.ladder.exceptions import Fault
from occam_crawler.ladder.faults import describe
from occam_crawler.ladder.wiring import controller_of


class CompressionMiddleware(httpcompression.HttpCompressionMiddleware):
    _controller: LadderController

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._controller = controller_of(crawler)
        return middleware

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if b"Content-Encoding" not in response.headers or "download_stopped" in response.flags:
            return response
        try:
            return super().process_response(request, response)
        except IgnoreRequest:
            message = "larger than DOWNLOAD_MAXSIZE once decompressed"
            fault = Fault(Reason.TOO_LARGE, message)
        except Exception as error:  # Each codec has an exception of its own.
            fault = Fault(Reason.BAD_RESPONSE, describe(error))
        climb = climb_of(request)
        if climb is None:
            raise fault
        self._controller.note_fault(climb, fault)
        return response
