"""Scrapy's retries, off for the ladder's requests and as they were for any other."""

from scrapy import Request
from scrapy.downloadermiddlewares import retry
from scrapy.http import Response

from occam_crawler.ladder.climb import ATTEMPTS, climb_of


class RetryMiddleware(retry.RetryMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        return response if _is_ladders(request) else super().process_response(request, response)

    def process_exception(  # type: ignore[override]
        self, request: Request, exception: Exception
    ) -> Request | Response | None:
        return None if _is_ladders(request) else super().process_exception(request, exception)


def _is_ladders(request: Request) -> bool:
    return ATTEMPTS in request.meta or climb_of(request) is not None
