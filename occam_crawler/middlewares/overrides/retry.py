"""Scrapy's retries. For this package's own spiders the ladder does them instead."""

import time
from typing import Self, TypeVar

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import retry
from scrapy.http import Response

from occam_crawler.access.policy.backoff import backoff
from occam_crawler.ladder.climb import ATTEMPTS, NOT_BEFORE, climb_of
from occam_crawler.ladder.config import LadderConfig
from occam_crawler.ladder.wiring import config_of

T = TypeVar("T")


class RetryMiddleware(retry.RetryMiddleware):
    _config: LadderConfig

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._config = config_of(crawler)
        return middleware

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if self._is_ladders(request):
            return response
        return self._backed_off(super().process_response(request, response))

    def process_exception(  # type: ignore[override]
        self, request: Request, exception: Exception
    ) -> Request | Response | None:
        if self._is_ladders(request):
            return None
        return self._backed_off(super().process_exception(request, exception))

    def _is_ladders(self, request: Request) -> bool:
        has_ended = ATTEMPTS in request.meta and not self._config.is_guest
        return has_ended or climb_of(request) is not None

    def _backed_off(self, result: T) -> T:
        """Scrapy retries at once, and so it stays unless a playbook asks for backoffs."""
        if isinstance(result, Request) and ATTEMPTS in result.meta:
            plan = self._config.plans.for_url(result.url)
            if plan.backoff_before_climb:
                wait = backoff(plan.delay_seconds, result.meta["retry_times"])
                result.meta[NOT_BEFORE] = time.time() + wait
        return result
