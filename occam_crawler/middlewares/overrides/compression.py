"""Scrapy's decompression, made to fail an attempt where it would drop the request unclassified."""

from scrapy import Request
from scrapy.downloadermiddlewares import httpcompression
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from occam_crawler.access.outcomes import Reason
from occam_crawler.ladder.climb import climb_of
from occam_crawler.ladder.exceptions import Fault
from occam_crawler.ladder.faults import describe


class CompressionMiddleware(httpcompression.HttpCompressionMiddleware):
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
        climb.current.error = fault
        return response
