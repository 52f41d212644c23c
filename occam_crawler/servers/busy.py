"""Refusing a request for now, because a server has too much under way."""

from occam_crawler.errors import BadInput


class Busy(BadInput):
    """A request is good, and a limit keeps it out for now."""


class AtOnce:
    """Counts what is under way in its `with` blocks, and raises Busy for one too many."""

    def __init__(self, most: int, noun: str) -> None:
        self._most, self._noun, self._count = most, noun, 0

    def __enter__(self) -> None:
        if self._count >= self._most:
            raise Busy(f"{self._most} {self._noun} are under way; try again when some have ended")
        self._count += 1

    def __exit__(self, *exception: object) -> None:
        self._count -= 1
