"""Scrapy's HTTP cache, made to keep a response only once it has been judged to be no wall."""

from typing import Any, Self
from weakref import WeakKeyDictionary

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import httpcache
from scrapy.http import Headers, Response

from occam_crawler.fetch.internals.middlewares import wrap_cache_storage
from occam_crawler.fetch.ladder.climb import CLIMB, AttemptState, Climb, climb_of
from occam_crawler.fetch.ladder.judging import CLIMBED, RENDERED, STOPPED
from occam_crawler.fetch.ladder.requests import is_for_own_browser
from occam_crawler.fetch.ladder.signals import attempt_finished
from occam_crawler.masking import is_secret, mask_urls, mask_values, remembered
from occam_crawler.page.response import plain_headers
from occam_crawler.policy.attempts import AccessAttempt


class JudgedStorage:
    """Wraps a cache storage, and holds each response back until it has been judged."""

    def __init__(self, storage: Any, crawler: Crawler) -> None:
        self._storage = storage
        self._crawler = crawler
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
        if _is_for_this_visit(climb):
            return None
        cached = self._storage.retrieve_response(spider, request)
        needs_browser = climb and climb.strategy.uses_browser and not is_for_own_browser(request)
        return None if cached and needs_browser and RENDERED not in cached.flags else cached

    def store_response(self, spider: Spider, request: Request, response: Response) -> None:
        climb = climb_of(request)
        if _is_for_this_visit(climb):
            return
        if (climb is None or self._skips_verdict(response)) and CLIMBED not in response.flags:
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
        if self._is_worth_keeping(attempt):
            for request, response in hops:
                self._store(request, response)

    def _skips_verdict(self, response: Response) -> bool:
        return False

    def _is_worth_keeping(self, attempt: AccessAttempt) -> bool:
        return attempt.outcome.has_content

    def _store(self, request: Request, response: Response) -> None:
        if safe := self._without_secrets(request, response):
            request = request.replace(headers=_public(request.headers))
            self._storage.store_response(self._crawler.spider, request, safe)

    def _without_secrets(self, request: Request, response: Response) -> Response | None:
        urls = request.url + " " + (response.headers.get("Location") or b"").decode("latin-1")
        if mask_urls(urls) != urls:
            return None
        body = mask_values(response.body, remembered())
        return response.replace(headers=_public(response.headers), body=body)


class CacheMiddleware(httpcache.HttpCacheMiddleware):
    wrapper: type[JudgedStorage] = JudgedStorage

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        wrap_cache_storage(middleware, lambda storage: cls.wrapper(storage, crawler))
        return middleware


def _is_for_this_visit(climb: Climb | None) -> bool:
    """Say whether a page is waited for or captured, so that it stands for no other visit."""
    return climb is not None and any(step.wait or step.capture for step in climb.plan.actions)


def _public(headers: Headers) -> Headers:
    texts = plain_headers(headers)
    secret = {name.encode("latin-1") for name, value in texts.items() if is_secret(name, value)}
    return Headers({name: v for name, v in headers.items() if name.lower() not in secret})
