"""Sharing the browser's places between hosts."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Places:
    """Lets in `usual` visits at once, in order, and keeps a slow host from shutting others out.

    While fewer than `usual` hosts hold the places, a host that has none is let in beside them,
    up to `most` visits in all.
    """

    def __init__(self, usual: int, most: int) -> None:
        self._usual, self._most = usual, most
        self._held: Counter[str] = Counter()
        self._waiting: dict[asyncio.Event, str] = {}

    @asynccontextmanager
    async def one_for(self, host: str) -> AsyncIterator[None]:
        admitted = asyncio.Event()
        self._waiting[admitted] = host
        self._admit()
        try:
            await admitted.wait()
            yield
        finally:
            if admitted.is_set():
                self._held -= Counter([host])
            else:
                del self._waiting[admitted]
            self._admit()

    def _admit(self) -> None:
        for admitted, host in list(self._waiting.items()):
            if self._has_room_for(host):
                del self._waiting[admitted]
                self._held[host] += 1
                admitted.set()

    def _has_room_for(self, host: str) -> bool:
        is_shut_out = host not in self._held and len(self._held) < self._usual
        return self._held.total() < (self._most if is_shut_out else self._usual)
