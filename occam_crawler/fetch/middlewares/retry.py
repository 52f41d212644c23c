"""Scrapy's retries, kept away from the requests that the ladder retries by itself."""

from scrapy import Request
from scrapy.downloadermiddlewares import retry
from scrapy.http import Response

from occam_crawler.fetch.ladder.climb import ATTEMPTS, climb_of


class RetryMiddleware(retry.RetryMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if self._is_ladders(request):
            return response
        result = super().process_response(request, response)
        return self._scheduled(result) if isinstance(result, Request) else result

    def process_exception(self, request: Request, exception: Exception) -> Request | None:  # type: ignore[override]
        result = not self._is_ladders(request) and super().process_exception(request, exception)
        return self._scheduled(result) if isinstance(result, Request) else None

    def _is_ladders(self, request: Request) -> bool:
        return ATTEMPTS in request.meta or climb_of(request) is not None

    def _scheduled(self, again: Request) -> Request:
        return again
