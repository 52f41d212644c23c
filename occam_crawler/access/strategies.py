"""The rungs of the ladder."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import pairwise


class Strategy(StrEnum):
    """Cheapest first."""

    HTTP = "http"
    PLAYWRIGHT = "playwright"
    STEALTH = "stealth"
    STEALTH_PATIENT = "stealth_patient"
    VISIBLE = "visible"

    @property
    def height(self) -> int:
        return _HEIGHTS[self]

    @property
    def is_stealth(self) -> bool:
        return self in (Strategy.STEALTH, Strategy.STEALTH_PATIENT)

    @classmethod
    def parse(cls, name: str) -> "Strategy":
        """Accept a rung's name or an alias. Raise ValueError with the valid names."""
        name = name.strip().lower()
        if name not in _NAMES:
            raise ValueError(f"{name!r} is not a strategy; valid ones are {', '.join(cls)}")
        return _NAMES[name]


def climbs(rungs: Iterable[Strategy]) -> int:
    """Count the steps up in a series of rungs."""
    return sum(later.height > earlier.height for earlier, later in pairwise(rungs))


_HEIGHTS = {strategy: height for height, strategy in enumerate(Strategy)}
_NAMES = {strategy.value: strategy for strategy in Strategy} | {
    "requests": Strategy.HTTP,
    "js": Strategy.PLAYWRIGHT,
    "browser": Strategy.PLAYWRIGHT,
    "headed": Strategy.VISIBLE,
    "manual": Strategy.VISIBLE,
}
