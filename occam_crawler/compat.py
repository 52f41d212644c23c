"""Every use of another library's private name. test_compat.py fails when one changes."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.downloadermiddlewares.redirect import BaseRedirectMiddleware
from scrapy.http import Request, Response
from tldextract import TLDExtract
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

# (host, port, TLS options or None, bind address) -> a Twisted client endpoint
EndpointFactory = Callable[[str, int, Any, Any], Any]


def wake(engine: ExecutionEngine) -> None:
    """Have the engine ask the scheduler now. Left alone, it asks every five seconds."""
    if engine._slot and not engine._slot.closing:
        engine._slot.nextcall.schedule()


@cache
def use_bundled_suffix_list() -> None:
    """Keep the first cookie from downloading the Public Suffix List, with the reactor blocked."""
    cookies._split_domain = TLDExtract(
        suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True
    )


def follow_refresh(
    middleware: BaseRedirectMiddleware, request: Request, response: Response, url: str
) -> Request:
    """Return the next hop as Scrapy builds it, without having it parse the page a second time."""
    hop = middleware._redirect_request_using_get(request, response, url)
    return middleware._redirect(hop, request, "meta refresh")


def http_handler(
    crawler: Crawler, *, verify: bool, endpoints: EndpointFactory | None
) -> HTTP11DownloadHandler:
    """Return Scrapy's http handler, dialling through `endpoints` if they are given.

    Scrapy has one certificate setting for all hosts, and no hook between resolving a name and
    dialling the answer, which is where an address has to be judged.
    """
    handler = HTTP11DownloadHandler(crawler)
    policy: Any = handler._contextFactory
    policy._verify_certificates = verify
    tls: Any = _OncePerHost(policy)
    handler._contextFactory = tls
    if endpoints:
        pool: Any = handler._pool
        connect = pool._newConnection

        def dial(key: tuple[bytes, bytes, int, Any], _: object) -> Any:
            scheme, host, port, bind_address = key
            options = tls.creatorForNetloc(host, port) if scheme == b"https" else None
            return connect(key, endpoints(host.decode().strip("[]"), port, options, bind_address))

        pool._newConnection = dial
    return handler


@implementer(IPolicyForHTTPS)
class _OncePerHost:
    """Twisted asks for TLS options at every request, and each set loads the trust store anew."""

    def __init__(self, policy: Any) -> None:
        self._options = lru_cache(maxsize=128)(policy.creatorForNetloc)

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        return self._options(hostname, port)
