"""Access to Scrapy's http handler, and to Twisted's client under it."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import cache, lru_cache
from importlib import import_module
from types import ModuleType
from typing import Any, cast

from scrapy.core.downloader.handlers import DownloadHandlerProtocol
from scrapy.crawler import Crawler
from twisted.internet.endpoints import HostnameEndpoint
from twisted.internet.error import ConnectionLost
from twisted.internet.interfaces import ISSLTransport
from twisted.web.client import HTTPConnectionPool
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

from occam_crawler.fetch.internals import sloppy_http

# (host, port, TLS options or None, bind address) -> a Twisted client endpoint
EndpointFactory = Callable[[str, int, Any, Any], Any]

on_connected: ContextVar[Callable[[], None] | None] = ContextVar("on_connected", default=None)
"""Called when the http download that this task makes has its connection."""


def http_handler(
    crawler: Crawler, *, verify: bool, endpoints: EndpointFactory | None, max_idle: int
) -> DownloadHandlerProtocol:
    """Return Scrapy's http handler, dialling through `endpoints` if they are given.

    Scrapy has one certificate setting for all hosts, no limit on idle connections, and no hook
    between resolving a name and dialling the answer, which is where an address has to be judged.
    """
    _cache_host_encodings()
    handler = _http11().HTTP11DownloadHandler(crawler)
    policy = handler._contextFactory
    policy._verify_certificates = verify
    tls = _SharedTrustStore(policy)
    handler._contextFactory = tls
    handler._pool = _ConnectionPool(handler._pool, tls, endpoints, max_idle)
    handler._pool._factory = _tolerant_factory()
    return cast("DownloadHandlerProtocol", handler)


def _http11() -> ModuleType:
    """Import the handler on first use, since it installs a reactor if there is none."""
    return import_module("scrapy.core.downloader.handlers.http11")


@cache
def _cache_host_encodings() -> None:
    """Spare Twisted from encoding the host by IDNA for each request, even on an open connection."""
    endpoint: Any = HostnameEndpoint
    endpoint._hostAsBytesAndText = staticmethod(lru_cache(1024)(endpoint._hostAsBytesAndText))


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
            """Fail on a reset, which Twisted takes for the end of a body that has no length."""
            has_no_length = getattr(self.bodyDecoder, "contentLength", 0) is None
            if has_no_length and reason.check(ConnectionLost) and not self.may_be_whole():
                self.bodyDecoder.contentLength = 1
            super().connectionLost(reason)

        def may_be_whole(self) -> bool:
            """Say whether the body may be whole. Under TLS a reset looks like an abrupt close."""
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
    """Caches TLS options, since Twisted would reload the trust store for every request."""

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
