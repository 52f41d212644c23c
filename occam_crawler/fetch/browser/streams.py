"""Learning which WebSockets and event streams a long page need not wait for."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from occam_crawler.fetch.browser.settling import LEAST_STREAM_GAP

_TRIES = 2
_MAX_REMEMBERED = 10_000


@dataclass(frozen=True)
class Streams:
    """The streams that a page has open, as probe.js reports them."""

    addresses: Sequence[str] = ()
    quiet_for: float = 0.0
    """The seconds since one opened or added text."""
    has_delivered: bool = False
    """They have added text to this page."""

    @property
    def are_delivering(self) -> bool:
        return bool(self.addresses) and self.has_delivered and self.quiet_for < LEAST_STREAM_GAP


class _Ending(Enum):
    SILENT = auto()
    """It added no text, like a heartbeat, a chat or a ticker."""
    ENDLESS = auto()
    """It was still adding text when the wait ran out, like a live feed."""
    USEFUL = auto()


class StreamMemory:
    """How waiting for each stream has ended. Two waits in vain are enough, if none has paid."""

    def __init__(self) -> None:
        self._endings: Counter[tuple[str, _Ending]] = Counter()

    def are_worth_waiting_for(self, streams: Streams) -> bool:
        in_vain = [_Ending.ENDLESS] if streams.has_delivered else [_Ending.ENDLESS, _Ending.SILENT]
        return any(
            self._endings[address, _Ending.USEFUL]
            or sum(self._endings[address, ending] for ending in in_vain) < _TRIES
            for address in streams.addresses
        )

    def learn(self, streams: Streams, *, ran_out: bool) -> None:
        """Take note of a page that was waited for. With `ran_out`, for as long as a stream may."""
        ending = _Ending.ENDLESS if ran_out else _Ending.USEFUL
        if not streams.has_delivered:
            ending = _Ending.SILENT
        if len(self._endings) > _MAX_REMEMBERED:
            self._endings.clear()
        self._endings.update((address, ending) for address in streams.addresses)
