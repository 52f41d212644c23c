"""Scrapy's HTTP cache, made to keep a response only once it has been judged to be no wall."""

from typing import Any, Self
from weakref import WeakKeyDictionary

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import httpcache
from scrapy.http import Headers, Response

from occam_crawler.access.attempts import AccessAttempt
from occam_crawler.access.judging import plain_headers
from occam_crawler.access.strategies import Strategy
from occam_crawler.compat import wrap_cache_storage
from occam_crawler.ladder.climb import CLIMB, AttemptState, Climb, climb_of
from occam_crawler.ladder.judging import RENDERED, STOPPED
from occam_crawler.ladder.passthrough import CLIMBED, LEFT_TO_SCRAPY
from occam_crawler.ladder.requests import is_for_own_browser
from occam_crawler.ladder.signals import attempt_finished
from occam_crawler.ladder.wiring import config_of
from occam_crawler.masking import is_secret, mask_urls, mask_values, remembered
from occam_crawler.scope.urls import REDIRECT_STATUSES


class CacheMiddleware(httpcache.HttpCacheMiddleware):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        wrap_cache_storage(middleware, lambda storage: _JudgedStorage(storage, crawler))
        return middleware


class _JudgedStorage:
    def __init__(self, storage: Any, crawler: Crawler) -> None:
        self._storage = storage
        self._crawler = crawler
        self._is_guest = config_of(crawler).is_guest
        self._unjudged: WeakKeyDictionary[AttemptState, list[tuple[Request, Response]]]
        self._unjudged = WeakKeyDictionary()
        crawler.signals.connect(self._store_if_good, attempt_finished)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._storage, name)

    def retrieve_response(self, spider: Spider, request: Request) -> Any:
        climb = climb_of(request)
        # A later attempt must reach the site, also past a wall that another program cached.
        if climb and (
            climb.attempts or climb.strategy.needs_person or climb.target.wants_screenshot
        ):
            return None
        cached = self._storage.retrieve_response(spider, request)
        needs_browser = climb and climb.strategy.uses_browser and not is_for_own_browser(request)
        return None if cached and needs_browser and RENDERED not in cached.flags else cached

    def store_response(self, spider: Spider, request: Request, response: Response) -> None:
        climb = climb_of(request)
        # A project's redirect may lead to a request that is filtered, and so is never judged.
        is_projects_hop = self._is_guest and response.status in REDIRECT_STATUSES
        if (climb is None or is_projects_hop) and CLIMBED not in response.flags:
            self._store(request, response)
        elif climb and not climb.strategy.needs_person and STOPPED not in response.flags:
            # Without its climb, through which it would keep the attempt's state alive.
            hop = (
                request.replace(meta={k: v for k, v in request.meta.items() if k != CLIMB}),
                response.replace(request=None),
            )
            self._unjudged.setdefault(climb.current, []).append(hop)

    def _store_if_good(self, climb: Climb, attempt: AccessAttempt) -> None:
        hops = self._unjudged.pop(climb.current, ())
        if attempt.outcome.has_content or (self._is_guest and _is_projects(attempt)):
            for request, response in hops:
                self._store(request, response)

    def _store(self, request: Request, response: Response) -> None:
        """Store no secret of ours. A project's own URLs and cookies are cached as Scrapy does."""
        urls = request.url + " " + (response.headers.get("Location") or b"").decode("latin-1")
        if not self._is_guest and mask_urls(urls) != urls:
            return
        if not self._is_guest or RENDERED in response.flags:
            body = mask_values(response.body, remembered())
            response = response.replace(headers=_without_secrets(response.headers), body=body)
        request = request.replace(headers=_without_secrets(request.headers))
        self._storage.store_response(self._crawler.spider, request, response)


def _without_secrets(headers: Headers) -> Headers:
    texts = plain_headers(headers)
    secret = {name.encode("latin-1") for name, value in texts.items() if is_secret(name, value)}
    return Headers({name: v for name, v in headers.items() if name.lower() not in secret})


def _is_projects(attempt: AccessAttempt) -> bool:
    """Say whether the project would have cached it. A shell stays only if no browser fills it."""
    is_shell = attempt.outcome.has_links_to_follow and attempt.strategy is Strategy.HTTP
    return is_shell or bool(attempt.decision and attempt.decision.cause == LEFT_TO_SCRAPY)
