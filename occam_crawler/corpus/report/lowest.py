"""Keeping the first few of many, in bounded memory."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any, Generic, TypeVar

T = TypeVar("T")
Rank = tuple[Any, ...]


class Lowest(Generic[T]):
    """The items of lowest rank among all that are offered, in whatever order they come."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._kept: list[tuple[Rank, T]] = []
        self._cutoff: Rank | None = None

    def offer(self, rank: Rank, make: Callable[[], T]) -> None:
        """Call `make` only if the item may be among them."""
        if self._cutoff is None or rank < self._cutoff:
            self._kept.append((rank, make()))
        if len(self._kept) > self._size * 5 // 4:
            self._prune()
            self._cutoff = self._kept[-1][0]

    def in_order(self) -> list[T]:
        self._prune()
        return [item for _, item in self._kept]

    def _prune(self) -> None:
        self._kept.sort(key=itemgetter(0))
        del self._kept[self._size :]
