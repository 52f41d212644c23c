"""Plain requests: Scrapy's own http handler, behind the address guard."""

from collections.abc import Callable
from itertools import count
from typing import Any

from scrapy import Request
from scrapy.core.downloader.handlers import DownloadHandlerProtocol
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError
from scrapy.http import Response

from occam_crawler.fetch.download.address_guard import AddressGuard
from occam_crawler.fetch.internals.http import http_handler, on_connected
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.verdict.outcomes import Reason

_SPARE_CONNECTIONS = 64
"""How many more idle connections are kept than there may be requests at once."""
_DOWNLOADS_PER_SWEEP = 200


class HttpDownloads:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        # A handler for each kind, so that no request is given a connection that it could not make.
        self._handlers: dict[tuple[bool, AddressGuard | None], DownloadHandlerProtocol] = {}
        self._numbers = count(1)

    async def download(
        self, request: Request, guard: AddressGuard, on_sent: Callable[[], None], *, verify: bool
    ) -> Response:
        kind = verify, None if request.meta.get("proxy") else guard
        if kind not in self._handlers:
            self._handlers[kind] = http_handler(
                self._crawler,
                verify=verify,
                endpoints=guard.endpoint if kind[1] else None,
                max_idle=self._crawler.settings.getint("CONCURRENT_REQUESTS") + _SPARE_CONNECTIONS,
            )
        if next(self._numbers) % _DOWNLOADS_PER_SWEEP == 0:
            _sweep_timers()
        on_connected.set(on_sent)
        try:
            return await self._handlers[kind].download_request(request)
        except Fault as fault:
            if fault.reason == Reason.DNS_FAILURE:  # In Scrapy's words, for retries and errbacks.
                raise CannotResolveHostError(str(fault)) from None
            raise

    async def close(self) -> None:
        while self._handlers:
            await self._handlers.popitem()[1].close()


def _sweep_timers() -> None:
    """Have the reactor drop its cancelled timers, which it does only when another falls due.

    Each download cancels two, and the first would not be due for three minutes.
    """
    from twisted.internet import reactor

    running: Any = reactor
    running.callLater(0, lambda: None)
