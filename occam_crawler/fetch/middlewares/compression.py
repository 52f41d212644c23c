"""Scrapy's decompression, made to fail an attempt where it would drop it or keep half a page."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import httpcompression
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.responsetypes import responsetypes

from occam_crawler.fetch.ladder.climb import FIRST_BYTES, climb_of
from occam_crawler.fetch.ladder.controller import LadderController
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.ladder.faults import describe
from occam_crawler.fetch.middlewares.decompression import CODINGS, TooLarge, decompress
from occam_crawler.fetch.services import services_of
from occam_crawler.verdict.outcomes import Flag, Reason


class CompressionMiddleware(httpcompression.HttpCompressionMiddleware):
    _controller: LadderController
    _crawler: Crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._controller, middleware._crawler = services_of(crawler).controller, crawler
        return middleware

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if b"Content-Encoding" not in response.headers:
            return response
        if FIRST_BYTES in request.meta:
            return _first_bytes(response, request.meta[FIRST_BYTES])
        return self._whole_body(request, response)

    def _whole_body(self, request: Request, response: Response) -> Request | Response:
        if "download_stopped" in response.flags:
            return response
        climb = climb_of(request)
        try:
            if climb and request.method != "HEAD":
                return self._decompressed(request, response)
            return super().process_response(request, response)
        except (IgnoreRequest, TooLarge):
            message = "larger than DOWNLOAD_MAXSIZE once decompressed"
            fault = Fault(Reason.TOO_LARGE, message)
        except Exception as error:  # Each codec has an exception of its own.
            fault = Fault(Reason.BAD_RESPONSE, describe(error), markers=(Flag.DAMAGED,))
        if climb is None:
            raise fault
        self._controller.note_fault(climb, fault)
        return response

    def _decompressed(self, request: Request, response: Response) -> Response:
        """Like a browser, pass over a coding that does not exist, such as `none`."""
        crawler, body = self._crawler, response.body
        max_size = request.meta.get("download_maxsize", crawler.settings.getint("DOWNLOAD_MAXSIZE"))
        for coding in _codings(response):
            body = decompress(body, coding, max_size)
        crawler.stats.inc_value("httpcompression/response_bytes", len(body))
        crawler.stats.inc_value("httpcompression/response_count")
        del response.headers["Content-Encoding"]
        kind = responsetypes.from_args(headers=response.headers, url=response.url, body=body)
        encoding = {"encoding": None} if issubclass(kind, TextResponse) else {}
        return response.replace(cls=kind, body=body, **encoding)


def _codings(response: Response) -> list[bytes]:
    """Return the content codings, in the order in which to undo them."""
    named = b",".join(response.headers.getlist("Content-Encoding")).lower().split(b",")
    return [name for name in map(bytes.strip, reversed(named)) if name in CODINGS]


def _first_bytes(response: Response, size: int) -> Response:
    """Decompress the start of a body, which may have been cut off mid-stream."""
    body = response.body
    for coding in _codings(response):
        body = body and CODINGS[coding](body, size + 1)[0]
    del response.headers["Content-Encoding"]
    return response.replace(body=body)
