"""Every use of a name that Scrapy, Twisted or scrapy-playwright keep private or undocumented.

test_compat.py fails when one of them changes, and test_structure.py when one is used elsewhere.
"""

import sys
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from functools import cache, lru_cache
from http import cookiejar
from http.cookiejar import Cookie, DefaultCookiePolicy
from importlib import import_module
from time import monotonic
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any, cast

from scrapy.core.downloader.handlers import DownloadHandlerProtocol
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcache import HttpCacheMiddleware
from scrapy.downloadermiddlewares.redirect import BaseRedirectMiddleware
from scrapy.http import Request, Response
from scrapy.utils import deprecate
from scrapy.utils.misc import load_object
from twisted.internet.error import ConnectionLost
from twisted.internet.interfaces import ISSLTransport
from twisted.web.client import HTTPConnectionPool
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

from occam_crawler import sloppy_http

_COOKIES = "scrapy.downloadermiddlewares.cookies.CookiesMiddleware"

# (host, port, TLS options or None, bind address) -> a Twisted client endpoint
EndpointFactory = Callable[[str, int, Any, Any], Any]

on_connected: ContextVar[Callable[[], None] | None] = ContextVar("on_connected", default=None)
"""Called when the http download that this task makes has its connection."""


# The engine and the downloader.


def attachments(crawler: Crawler) -> dict[Any, Any]:
    """Return a place on the crawler. Its extensions cannot be had before all are built."""
    found: dict[Any, Any] = vars(crawler).setdefault("occam_attachments", {})
    return found


def is_closing(engine: ExecutionEngine) -> bool:
    return engine._slot is None or engine._slot.closing is not None


def wake(engine: ExecutionEngine) -> None:
    """Have the engine ask the scheduler now. Left alone, it asks every five seconds."""
    if engine._slot and not engine._slot.closing:
        engine._slot.nextcall.schedule()


def requests_in_downloader(crawler: Crawler) -> Iterable[Request]:
    return crawler.engine.downloader.active


class DownloadSlots:
    """The downloader's slots, by key. Scrapy has settings for them, but no way to change one."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    def names(self) -> Iterable[str]:
        return self._slots.keys()

    def exists(self, key: str) -> bool:
        return key in self._slots

    def delay(self, key: str) -> float:
        slot = self._slots.get(key)
        return slot.delay if slot else self._crawler.settings.getfloat("DOWNLOAD_DELAY")

    def concurrency(self, key: str) -> int:
        return int(self._slots[key].concurrency)

    def least_gap(self, key: str) -> float:
        """Return the delay at the short end of its jitter."""
        slot = self._slots.get(key)
        return slot.delay * max(0.0, 1 - slot.jitter) if slot else 0.0

    def wait(self, key: str) -> float:
        """Return the seconds until the slot may send again, at the soonest."""
        slot = self._slots.get(key)
        return slot.lastseen + self.least_gap(key) - monotonic() if slot else 0.0

    def is_idle(self, key: str) -> bool:
        slot = self._slots.get(key)
        return not slot or not (slot.active or monotonic() < slot.lastseen + slot.delay)

    def restart_delay(self, key: str) -> None:
        if slot := self._slots.get(key):
            slot.lastseen = monotonic()

    def lengthen_delay(self, key: str, at_least: float) -> None:
        if slot := self._slots.get(key):
            slot.delay = max(slot.delay, at_least)

    def configure(self, key: str, settings: Mapping[str, Any]) -> None:
        """Set a slot as DOWNLOAD_SLOTS does: the live one, and any that takes its place."""
        self._crawler.engine.downloader.per_slot_settings[key] = dict(settings)
        if slot := self._slots.get(key):
            slot.delay = settings.get("delay", self._crawler.settings.getfloat("DOWNLOAD_DELAY"))
            slot.jitter = settings.get("jitter", slot.jitter)

    def configured(self, key: str) -> Mapping[str, Any]:
        return self._crawler.engine.downloader.per_slot_settings.get(key, {})

    def drop(self, key: str, settings: Mapping[str, Any]) -> None:
        """Close an idle slot, and leave `settings` for any that takes its place."""
        if key in self._slots:
            self._slots.pop(key).close()
        if settings:
            self.configure(key, settings)
        else:
            self._crawler.engine.downloader.per_slot_settings.pop(key, None)

    @property
    def _slots(self) -> dict[str, Any]:
        return self._crawler.engine.downloader.slots


# Scrapy's middlewares.


@cache
def use_bundled_suffix_list() -> None:
    """Keep the first cookie from downloading the Public Suffix List, with the reactor blocked."""
    from scrapy.downloadermiddlewares import cookies
    from tldextract import TLDExtract

    cookies._split_domain = TLDExtract(
        suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True
    )


def _cookies_middleware(crawler: Crawler) -> Any:
    return crawler.get_downloader_middleware(load_object(_COOKIES))


class _SecretsPolicy(DefaultCookiePolicy):
    """Python sends a host's own cookie to its subdomains too. For secrets, this does not."""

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


# Plain downloads.


def http_handler(
    crawler: Crawler, *, verify: bool, endpoints: EndpointFactory | None, max_idle: int
) -> DownloadHandlerProtocol:
    """Return Scrapy's http handler, dialling through `endpoints` if they are given.

    Scrapy has one certificate setting for all hosts, no limit on idle connections, and no hook
    between resolving a name and dialling the answer, which is where an address has to be judged.
    """
    handler = _http11().HTTP11DownloadHandler(crawler)
    policy = handler._contextFactory
    policy._verify_certificates = verify
    tls = _SharedTrustStore(policy)
    handler._contextFactory = tls
    handler._pool = _ConnectionPool(handler._pool, tls, endpoints, max_idle)
    handler._pool._factory = _tolerant_factory()
    return cast("DownloadHandlerProtocol", handler)


@cache
def _http11() -> ModuleType:
    """Import the handler without the fifth of a second that its deprecated aliases take.

    Each asks for the whole stack with its source, only to learn the name of its own module.
    """
    helpers: Any = deprecate
    inspect = helpers.inspect
    quick = {"stack": lambda: [None, [sys._getframe(2)]], "getmodule": _module_of}
    helpers.inspect = SimpleNamespace(**vars(inspect) | quick)
    try:
        return import_module("scrapy.core.downloader.handlers.http11")
    finally:
        helpers.inspect = inspect


def _module_of(frame: FrameType) -> ModuleType:
    return sys.modules[frame.f_globals["__name__"]]


@cache
def _tolerant_factory() -> type:
    """Return a maker of connections that read a response as a browser would."""
    http11: Any = _http11()

    class Chunks(sloppy_http.ChunkReader):
        dataReceived = sloppy_http.ChunkReader.feed

        def noMoreData(self) -> None:
            if not self.has_all_data:
                raise http11._DataLoss

    class Parser(http11._LenientHTTPClientParser):  # type: ignore[misc]
        MAX_LENGTH = sloppy_http.MAX_HEADER_BYTES
        _transferDecoders = {b"chunked": Chunks}  # noqa: RUF012
        tail = b""

        def lineReceived(self, line: bytes) -> None:
            if self.state != "STATUS":
                super().lineReceived(line)
            elif line.strip():
                super().lineReceived(sloppy_http.tidy_status(line))

        def headerReceived(self, name: bytes, value: bytes) -> None:
            if header := sloppy_http.tidy_header(name, value):
                super().headerReceived(*header)

        def rawDataReceived(self, data: bytes) -> None:
            self.tail = (self.tail + data[-1000:])[-1000:]
            super().rawDataReceived(data)

        def connectionLost(self, reason: Any = None) -> None:
            """Twisted takes a reset for the end of a body that has no length."""
            has_no_length = getattr(self.bodyDecoder, "contentLength", 0) is None
            if has_no_length and reason.check(ConnectionLost) and not self.may_be_whole():
                self.bodyDecoder.contentLength = 1
            super().connectionLost(reason)

        def may_be_whole(self) -> bool:
            """Under TLS a reset looks the same as a server that closes with no goodbye."""
            is_plain_html = not self.headers.hasHeader(b"content-encoding") and (
                b"html" in b"".join(self.headers.getRawHeaders(b"content-type", ()))
            )
            is_tls = self.request.absoluteURI.startswith(b"https")
            return sloppy_http.ends_a_page(self.tail) or (is_tls and not is_plain_html)

    class Protocol(http11._LenientHTTP11ClientProtocol):  # type: ignore[misc]
        def request(self, request: Any) -> Any:
            answer = super().request(request)
            self._parser.__class__ = Parser
            return answer

    class Factory(http11._LenientHTTP11ClientFactory):  # type: ignore[misc]
        def buildProtocol(self, addr: Any) -> Any:
            return Protocol(self._quiescentCallback)

    return Factory


def codecs() -> tuple[Any, Any]:
    """Return the brotli and zstd modules, which Scrapy picks by the interpreter."""
    chosen: Any = import_module("scrapy.utils._compression")
    return chosen.brotli, chosen.zstd


def is_tunnel_error(error: BaseException) -> bool:
    """Say whether a proxy has refused to connect."""
    return isinstance(error, _http11().TunnelError)


@implementer(IPolicyForHTTPS)
class _SharedTrustStore:
    """Twisted asks for TLS options at every request, and each set loads the trust store anew."""

    def __init__(self, policy: Any) -> None:
        self._policy = policy
        self._options = lru_cache(maxsize=128)(self._make)
        self._first: Any = None

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        return self._options(hostname, port)

    def _make(self, hostname: bytes, port: int) -> Any:
        # A project's own policy may differ from host to host.
        if self._first is None or not type(self._policy).__module__.startswith("scrapy."):
            self._first = self._policy.creatorForNetloc(hostname, port)
            return self._first
        # The name is checked on the connection, so the context holds nothing of one host.
        return type(self._first)(self._first._createConnection, hostname.decode("ascii"))


class _ConnectionPool(HTTPConnectionPool):
    def __init__(
        self, stock: Any, tls: Any, endpoints: EndpointFactory | None, max_idle: int
    ) -> None:
        vars(self).update(vars(stock))
        self._tls = tls
        self._endpoints = endpoints
        self._max_idle = max_idle

    def getConnection(self, key: Any, endpoint: Any) -> Any:
        connecting = super().getConnection(key, endpoint)
        if not self._connections.get(key, True):
            del self._connections[key]
        if notify := on_connected.get():
            connecting.addCallback(lambda connection: (notify(), connection)[1])
        return connecting

    def _newConnection(self, key: Any, endpoint: Any) -> Any:
        if self._endpoints:
            scheme, host, port, bind_address = key
            options = self._tls.creatorForNetloc(host, port) if scheme == b"https" else None
            endpoint = self._endpoints(host.decode().strip("[]"), port, options, bind_address)
        return super()._newConnection(key, endpoint)

    def _putConnection(self, key: Any, connection: Any) -> None:
        super()._putConnection(key, connection)  # type: ignore[no-untyped-call]
        if len(self._timeouts) > self._max_idle:
            oldest_timeout = next(iter(self._timeouts.values()))
            arguments = oldest_timeout.args
            oldest_timeout.cancel()
            self._removeConnection(*arguments)

    def _removeConnection(self, key: Any, connection: Any) -> None:
        super()._removeConnection(key, connection)  # type: ignore[no-untyped-call]
        if ISSLTransport.providedBy(connection.transport):
            # Or the socket would stay open until the server answers the goodbye.
            connection.transport.abortConnection()
        if not self._connections[key]:
            del self._connections[key]


# scrapy-playwright.


async def started_playwright_handler(crawler: Crawler, chromium: str | None) -> Any:
    """Return its handler, started after the engine, on `chromium` if the project names none."""
    from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

    handler = ScrapyPlaywrightDownloadHandler(crawler)
    config = handler.config
    if (
        chromium
        and config.browser_type_name == "chromium"
        and "channel" not in config.launch_options
    ):
        config.launch_options = {"executable_path": chromium, **config.launch_options}
    await handler._maybe_launch_in_thread()
    return handler


def playwright_handler(crawler: Crawler, provider: Any) -> tuple[Any, dict[str, Any]]:
    """Return its handler, on a browser that is ours, and the project's launch options."""
    from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

    handler = ScrapyPlaywrightDownloadHandler(crawler)
    handler.browser_provider = provider
    handler.process_request_headers = None
    # The ladder has its own deadline, retries and limit on pages.
    handler.config.navigation_timeout_ms = 0
    handler.config.target_closed_max_retries = 0
    handler.config.max_pages_per_context = 10**6
    handler.config.restart_disconnected_browser = False
    return handler, handler.config.launch_options
