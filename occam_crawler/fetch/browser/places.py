"""Sharing the browser's places between hosts."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

_SLOW_SECONDS = 3.0
"""A visit that lasts longer is mostly waiting: for its site, for an element or as it was told."""


@dataclass(eq=False)
class _Place:
    host: str
    admitted: asyncio.Event = field(default_factory=asyncio.Event)
    is_slow: bool = False


class Places:
    """Lets in `usual` visits at once, in order, and keeps a slow host from shutting others out.

    While fewer than `usual` hosts hold the places, a host that has none is let in beside them,
    up to `most` visits. Up to `spare` slow visits do not count against other hosts, so there are
    never more than `most` + `spare` in all.
    """

    def __init__(
        self, usual: int, most: int, spare: int = 0, slow_seconds: float = _SLOW_SECONDS
    ) -> None:
        self._usual, self._most, self._spare = usual, most, spare
        self._slow_seconds = slow_seconds
        self._held: list[_Place] = []
        self._waiting: list[_Place] = []

    @asynccontextmanager
    async def one_for(self, host: str) -> AsyncIterator[None]:
        place, timer = _Place(host), None
        self._waiting.append(place)
        self._admit()
        try:
            await place.admitted.wait()
            timer = asyncio.get_running_loop().call_later(self._slow_seconds, self._on_slow, place)
            yield
        finally:
            if timer:
                timer.cancel()
            (self._held if place.admitted.is_set() else self._waiting).remove(place)
            self._admit()

    def _on_slow(self, place: _Place) -> None:
        place.is_slow = True
        self._admit()

    def _admit(self) -> None:
        for place in list(self._waiting):
            if self._has_room_for(place.host):
                self._waiting.remove(place)
                self._held.append(place)
                place.admitted.set()

    def _has_room_for(self, host: str) -> bool:
        slow = [place for place in self._held if place.is_slow and place.host != host]
        counted = Counter(place.host for place in self._held if place not in slow[: self._spare])
        is_shut_out = host not in counted and len(counted) < self._usual
        return counted.total() < (self._most if is_shut_out else self._usual)
