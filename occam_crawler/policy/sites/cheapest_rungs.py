"""Learning the cheapest rung that works for each first-level directory of a host."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from occam_crawler.policy.strategies import Strategy

MAX_PARTS = 2000
"""Of one host. Some sites have a part for every page."""

_FIRST_TRIAL = 3
_MAX_TRIAL_GAP = 50
_MISSES_TO_MOVE_UP = 3


@dataclass
class _Habit:
    rung: Strategy
    hits: int = 0
    misses: int = 0
    starts: int = 0
    next_trial: int = _FIRST_TRIAL

    def is_trial(self) -> bool:
        """Count a start, and say whether it is the one that tries http again."""
        self.starts += 1
        if self.starts < self.next_trial:
            return False
        self.next_trial += min(2 * self.starts, _MAX_TRIAL_GAP)
        return True


class HostHabits:
    """A host's rungs. A directory gets its own once http works there, or a rung fails."""

    def __init__(self, rungs: Mapping[str, Strategy] | None = None) -> None:
        self._parts = {part: _Habit(rung) for part, rung in (rungs or {}).items()}
        self._votes = Counter((rungs or {}).values())
        self._newcomers = _Habit(Strategy.HTTP)

    def rung(self, part: str) -> Strategy | None:
        """Return the directory's rung, or else the most common one, the cheaper on a tie."""
        if part in self._parts:
            return self._parts[part].rung
        return max(+self._votes, key=lambda rung: (self._votes[rung], -rung.height), default=None)

    def start(self, part: str, otherwise: Strategy) -> Strategy:
        """Return the rung for a directory's next URL, which is occasionally http again."""
        rung = self.rung(part) or otherwise
        if rung is not Strategy.HTTP and self._parts.get(part, self._newcomers).is_trial():
            return Strategy.HTTP
        return rung

    def missed(self, part: str, rung: Strategy) -> None:
        """Take note of a wall or a thin page."""
        if part in self._parts and self._parts[part].rung is rung:
            self._parts[part].misses += 1

    def worked(self, part: str, rung: Strategy, *, climbed: bool) -> bool:
        """Note real content. Say whether it is the first from the directory's rung.

        One odd page does not move a part that has been doing well.
        """
        habit = self._parts.get(part)
        if habit is None:
            moves = climbed or rung is Strategy.HTTP
        elif rung.height > habit.rung.height:
            moves = climbed and habit.misses >= min(habit.hits, _MISSES_TO_MOVE_UP)
        else:
            moves = rung is not habit.rung
        if moves:
            self._votes.subtract([habit.rung] if habit else [])
            self._votes[rung] += 1
            habit = self._parts[part] = _Habit(rung)
        if habit is None or habit.rung is not rung:
            return False
        habit.hits += 1
        habit.misses = 0
        self._parts[part] = self._parts.pop(part)
        if len(self._parts) > MAX_PARTS:
            self._votes[self._parts.pop(next(iter(self._parts))).rung] -= 1
        return habit.hits == 1
