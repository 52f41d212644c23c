"""Stopping a download that is under way, which Scrapy has no way to do."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.fetch.ladder.exceptions import Cancelled


class StoppableDownloads:
    def __init__(self) -> None:
        self._timeouts: dict[Climb, asyncio.Timeout] = {}

    @asynccontextmanager
    async def of(self, climb: Climb) -> AsyncIterator[None]:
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

    def stop(self, climb: Climb) -> None:
        if timeout := self._timeouts.get(climb):
            timeout.reschedule(0)
