"""Access to the state of Scrapy's middlewares."""

from collections.abc import Callable, Iterable
from functools import cache
from http import cookiejar
from http.cookiejar import Cookie, DefaultCookiePolicy
from typing import Any

from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcache import HttpCacheMiddleware
from scrapy.downloadermiddlewares.redirect import BaseRedirectMiddleware
from scrapy.http import Request, Response
from scrapy.utils.misc import load_object

from occam_crawler.urls.hosts import bundled_suffix_list

_COOKIES = "scrapy.downloadermiddlewares.cookies.CookiesMiddleware"


@cache
def use_bundled_suffix_list() -> None:
    """Keep the first cookie from downloading the Public Suffix List, with the reactor blocked."""
    from scrapy.downloadermiddlewares import cookies

    cookies._split_domain = bundled_suffix_list()


def _cookies_middleware(crawler: Crawler) -> Any:
    return crawler.get_downloader_middleware(load_object(_COOKIES))


class _SecretsPolicy(DefaultCookiePolicy):
    """A cookie policy that keeps a host-only secret from subdomains, unlike Python's."""

    def __init__(self) -> None:
        super().__init__()
        self.secrets: set[tuple[str, str]] = set()

    def return_ok_domain(self, cookie: Cookie, request: Any) -> bool:
        if (cookie.domain, cookie.name) in self.secrets and not cookie.domain_specified:
            return cookie.domain in cookiejar.eff_request_host(request)  # type: ignore[attr-defined]
        return super().return_ok_domain(cookie, request)


def fill_cookie_jar(
    crawler: Crawler, key: Any, given: Iterable[Cookie], *, replaces_own: bool = True
) -> bool:
    """Give a jar secret cookies. Return False if cookies are disabled.

    `replaces_own` lets them take the place of those that the jar has got by itself.
    """
    middleware = _cookies_middleware(crawler)
    if middleware is None:
        return False
    middleware.debug, jar = False, middleware.jars[key]
    if not isinstance(jar.policy, _SecretsPolicy):
        jar.policy = _SecretsPolicy()
        jar.set_policy(jar.policy)
    for cookie in given:
        is_there = cookie.name in jar._cookies.get(cookie.domain, {}).get(cookie.path, ())
        if replaces_own or not is_there or (cookie.domain, cookie.name) in jar.policy.secrets:
            jar.policy.secrets.add((cookie.domain, cookie.name))
            jar.set_cookie(cookie)
    return True


def cookies_in_jar(crawler: Crawler, key: Any) -> Iterable[Cookie]:
    middleware = _cookies_middleware(crawler)
    return middleware.jars[key] if middleware else ()


def drop_cookie_jar(crawler: Crawler, key: Any) -> None:
    if middleware := _cookies_middleware(crawler):
        middleware.jars.pop(key, None)


def drop_cookies(crawler: Crawler, domain: str) -> None:
    """Take the cookies of exactly one domain out of the default jar."""
    middleware = _cookies_middleware(crawler)
    if middleware:
        middleware.jars[None].jar._cookies.pop(domain, None)


def wrap_cache_storage(middleware: HttpCacheMiddleware, wrap: Callable[[Any], Any]) -> None:
    middleware.storage = wrap(middleware.storage)


def follow_refresh(
    middleware: BaseRedirectMiddleware, request: Request, response: Response, url: str
) -> Request:
    """Return the next hop as Scrapy builds it, without having it parse the page a second time."""
    hop = middleware._redirect_request_using_get(request, response, url)
    return middleware._redirect(hop, request, "meta refresh")


def request_of(failure: Any) -> Request:
    """Return the request that Scrapy hangs on the failure which it gives an errback."""
    request: Request = failure.request
    return request
