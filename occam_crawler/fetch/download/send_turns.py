"""A host's delay, counted from when a request is really sent.

Scrapy counts it from when the request leaves the slot's queue. If the request is then held up, by
a busy event loop or a browser that is starting, the next one would follow it too closely.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from occam_crawler.fetch.internals.engine import DownloadSlots


class SendTurns:
    def __init__(self, slots: DownloadSlots) -> None:
        self._slots = slots
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def turn(self, slot: str) -> AsyncIterator[Callable[[], None]]:
        """Wait out the delay after the slot's last request. Yield what to call on sending."""
        if not self._slots.least_gap(slot):
            # The response may bring a delay, as robots.txt does, which counts from this request.
            yield lambda: self._slots.restart_delay(slot)
            return
        lock, loop = self._locks.setdefault(slot, asyncio.Lock()), asyncio.get_running_loop()
        await lock.acquire()
        has_lock = True

        def start_delay() -> None:
            self._slots.restart_delay(slot)
            loop.call_later(self._slots.least_gap(slot), lock.release)

        def on_sent() -> None:
            nonlocal has_lock
            if has_lock:
                has_lock = False
                # The bytes leave when the loop next looks at its sockets, and timers come after.
                loop.call_later(0, start_delay)

        try:
            yield on_sent
        finally:
            if has_lock:
                has_lock = False
                lock.release()
