"""Scrapy's HTTP cache, made to keep a response only once it has been judged to be no wall."""

from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import httpcache
from scrapy.http import Response

from occam_crawler.access.attempts import AccessAttempt
from occam_crawler.access.outcomes import Outcome
from occam_crawler.access.strategies import Strategy
from occam_crawler.ladder.climb import Climb, climb_of
from occam_crawler.ladder.signals import attempt_finished


class CacheMiddleware(httpcache.HttpCacheMiddleware):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware.storage = _JudgedStorage(middleware.storage, crawler)
        return middleware


class _JudgedStorage:
    def __init__(self, storage: Any, crawler: Crawler) -> None:
        self._storage = storage
        self._crawler = crawler
        crawler.signals.connect(self._store_if_good, attempt_finished)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._storage, name)

    def retrieve_response(self, spider: Spider, request: Request) -> Any:
        climb = climb_of(request)
        # A later attempt must reach the site, also past a wall that another program cached.
        if climb and (climb.attempts or climb.strategy is not Strategy.HTTP):
            return None
        return self._storage.retrieve_response(spider, request)

    def store_response(self, spider: Spider, request: Request, response: Response) -> None:
        climb = climb_of(request)
        if climb is None:
            self._storage.store_response(spider, request, response)
        elif climb.strategy is Strategy.HTTP and "download_stopped" not in response.flags:
            climb.current.cache_writes.append((request, response.copy()))

    def _store_if_good(self, climb: Climb, attempt: AccessAttempt) -> None:
        if attempt.outcome.outcome in (Outcome.SUCCESS, Outcome.NON_HTML):
            for request, response in climb.current.cache_writes:
                self._storage.store_response(self._crawler.spider, request, response)
