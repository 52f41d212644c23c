"""The rules that a browser's own loads must pass. The middlewares that have one add it."""

from collections.abc import Awaitable, Callable
from enum import Enum, auto

from occam_crawler.fetch.ladder.climb import Climb


class Load(Enum):
    """What a browser is about to load."""

    PAGE = auto()
    FRAME = auto()
    RESOURCE = auto()
    PART_OF_CHALLENGE = auto()
    """A resource that a JavaScript challenge demands."""


LoadRule = Callable[[Climb, str, Load], Awaitable[None]]
"""Raises a Fault if the browser may not load a URL on a climb's behalf."""
