"""Choosing among candidates of which at most one value is right.

Each candidate's odds are set against the others', and against the odds, 1, that none is right. So
two values that look equally good leave the model unsure, and one that is shown twice gains.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar

from occam_crawler.records.choosing import Chooser, Features

Candidate = TypeVar("Candidate")

_ALMOST_ONE = 1 - 1e-9


def ranked(
    chooser: Chooser,
    candidates: Mapping[Candidate, Features],
    value_of: Callable[[Candidate], Hashable],
) -> dict[Candidate, float]:
    """Return for each candidate the chance that its value is the right one, the best first."""
    own = list(candidates)
    alone = chooser.chances(list(candidates.values()))
    return {own[n]: chance for n, chance in pooled(alone, list(map(value_of, own)))}


def pooled(alone: Sequence[float], values: Sequence[Hashable]) -> list[tuple[int, float]]:
    """Return each candidate's number and its value's chance, from the chance that it has alone."""
    odds: dict[Hashable, float] = defaultdict(float)
    for chance, value in zip(alone, values, strict=True):
        odds[value] += chance / (1 - chance * _ALMOST_ONE)
    total = 1 + sum(odds.values())
    order = sorted(range(len(values)), key=lambda n: (-odds[values[n]], -alone[n]))
    return [(number, odds[values[number]] / total) for number in order]


def best_of(chances: Mapping[Candidate, float], least: float) -> Candidate | None:
    """Return the first of some ranked candidates, if its chance is high enough."""
    best = next(iter(chances), None)
    return best if best is not None and chances[best] >= least else None
