"""Taking turns in one tab, where that is cheaper than opening another."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

SLOW_SECONDS = 1.5
"""A new tab costs the CPU of several visits, so it pays only beside a visit this slow."""


class TabQueue:
    """The requests for one host in one context."""

    def __init__(self) -> None:
        self._visits: dict[object, float | None] = {}
        """When each began. None while it still waits for its tab."""
        self._last_was_slow = False
        self._changed = asyncio.Event()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[object]:
        """Wait until the queue's visits have ended or shown themselves slow, and yield a ticket."""
        while (patience := self._patience()) > 0:
            self._changed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), patience)
        ticket = object()
        self._visits[ticket] = None
        try:
            yield ticket
        finally:
            if began := self._visits.pop(ticket):
                self._last_was_slow = time.monotonic() - began > SLOW_SECONDS
            self._changed.set()

    def begin(self, ticket: object) -> None:
        self._visits[ticket] = time.monotonic()

    def _patience(self) -> float:
        if self._last_was_slow:
            return 0.0
        now = time.monotonic()
        return max(
            ((began or now) + SLOW_SECONDS - now for began in self._visits.values()), default=0.0
        )
