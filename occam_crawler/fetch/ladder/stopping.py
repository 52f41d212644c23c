"""Stopping what is under way for a climb, which Scrapy has no way to do."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from occam_crawler.fetch.internals.engine import DownloadSlots, attachments
from occam_crawler.fetch.ladder.climb import Climb, climb_of
from occam_crawler.fetch.ladder.exceptions import Cancelled

_STOPS_WITH = "access_stops_with"


def stopping_climb_of(request: Request) -> Climb | None:
    """Return the climb whose cancellation stops a request, even one that is not judged."""
    return climb_of(request) or request.meta.get(_STOPS_WITH)


class Stoppable:
    """The steps that climbs are waiting for: robots.txt, a download, an analysis or a check."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._timeouts: dict[Climb, asyncio.Timeout] = {}

    @asynccontextmanager
    async def step(self, climb: Climb) -> AsyncIterator[None]:
        """Make a block stoppable. Raise Cancelled if the climb is, before or during it."""
        if climb.is_cancelled:
            raise Cancelled
        try:
            async with asyncio.timeout(None) as self._timeouts[climb]:
                yield
        except TimeoutError:
            if climb.is_cancelled:
                raise Cancelled from None
            raise
        finally:
            self._timeouts.pop(climb, None)

    async def download(self, request: Request, climb: Climb) -> Response:
        """Download outside the scheduler. Cancelling this stops the climb, and its connection."""
        request.meta[_STOPS_WITH] = climb
        download = asyncio.ensure_future(self._crawler.engine.download_async(request))
        try:
            return await asyncio.shield(download)
        except asyncio.CancelledError:
            download.add_done_callback(_ignore_result)
            self.stop(climb)
            raise

    def stop(self, climb: Climb) -> None:
        """Stop a climb's step, and let it take no other."""
        climb.is_cancelled = True
        if timeout := self._timeouts.pop(climb, None):
            timeout.reschedule(0)
        else:
            slots = DownloadSlots(self._crawler)
            slots.withdraw(lambda request: stopping_climb_of(request) is climb, Cancelled())


def stoppable_of(crawler: Crawler) -> Stoppable:
    found: Stoppable = attachments(crawler).setdefault(Stoppable, Stoppable(crawler))
    return found


def _ignore_result(download: asyncio.Future[Response]) -> None:
    if not download.cancelled():
        download.exception()
