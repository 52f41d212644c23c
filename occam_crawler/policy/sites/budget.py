"""Site budgets, which limit the requests to a site that keeps blocking them.

When a part of a site refuses, one URL (the climber) goes up the ladder while its siblings wait.
If it is given up, the same wall ends a sibling at once, and when the part has refused
`part_budget` requests in a row the rest are not asked for at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.policy.strategies import Strategy
from occam_crawler.urls.parsing import part_of
from occam_crawler.verdict.outcomes import Outcome, Reason

# A part starts with this many requests at once and earns one more with each answer that is no
# wall, so that a wall is not met by the whole concurrency before anyone knows of it.
FIRST_WINDOW = 4
_UNLIMITED = 10**6
_MAX_CLIMBERS = 4
_MAX_THIN_CLIMBS = 2
_MAX_PARTS = 2000


@dataclass(slots=True)
class _Part:
    answers: int = 0
    successes: int = 0
    spent: int = 0
    walls: set[str] = field(default_factory=set)
    climber: str | None = None
    waiting: set[str] = field(default_factory=set)
    released: set[str] = field(default_factory=set)
    thin_climbs: int = 0


class SiteBudget:
    """The budget of one site, and of each of its first-level directories ("parts")."""

    def __init__(self, plan: AccessPlan) -> None:
        self._plan = plan
        self._parts: dict[str, _Part] = {}
        self._spent = 0
        self._gave_up = False
        self.climbers: set[str] = set()

    def window(self, name: str) -> int:
        """Return how many of a directory's URLs may be in flight, besides the one on a new rung."""
        part = self._parts.get(name) or _Part()
        if self._is_spent(part):
            return _UNLIMITED  # They end without a request.
        if part.climber or (len(self.climbers) >= _MAX_CLIMBERS and not part.successes):
            return 0
        window = FIRST_WINDOW + part.answers
        return min(window, self._plan.part_budget - part.spent) if part.walls else window

    def is_spent(self, url: str) -> bool:
        return url not in self.climbers and self._is_spent(self._part(url))

    def is_known_wall(self, url: str, attempt: AccessAttempt) -> bool:
        return url not in self.climbers and _wall(attempt) in self._part(url).walls

    def take_turn(self, url: str, last: AccessAttempt) -> bool:
        """Say whether a URL may go now. One URL at a time tries a higher rung: the climber."""
        part = self._part(url)
        if part.climber == url or url in part.released:
            return True
        if part.climber:
            part.waiting.add(url)
            return False
        is_thin = last.outcome.outcome is Outcome.THIN_CONTENT and last.strategy is Strategy.HTTP
        if last.outcome.row.wall or (is_thin and part.thin_climbs < _MAX_THIN_CLIMBS):
            part.climber = url
            part.thin_climbs += is_thin
            self.climbers.add(url)
        return True

    def charge(self, url: str, attempt: AccessAttempt) -> None:
        """Count a response. Only walls spend the budget, and real content restores it."""
        part = self._part(url)
        # A repeated text may as well be the site's "not found", and dead links spend nothing.
        if attempt.outcome.row.wall and attempt.outcome.reason != Reason.REPEATED_TEXT:
            part.spent += 1
            self._spent += 1
        elif attempt.outcome.outcome is not Outcome.THIN_CONTENT:
            part.answers += 1
        if attempt.outcome.ok:
            self.replenish(url)

    def replenish(self, url: str) -> None:
        part = self._part(url)
        part.successes += 1
        part.spent = self._spent = 0

    def settle(self, url: str, attempts: Sequence[AccessAttempt]) -> None:
        """Note that a URL has ended, and release the others in its directory."""
        part = self._part(url)
        walls = {_wall(attempt) for attempt in attempts if attempt.outcome.row.wall}
        last = attempts[-1].outcome
        if last.ok:
            part.walls -= walls
        elif walls and last.row.wall:
            part.walls |= walls
            self._gave_up = True
        if part.climber == url and last.has_links_to_follow:
            part.released |= part.waiting
        self.release(url)

    def release(self, url: str) -> None:
        """End a URL's turn, or its wait for one."""
        part = self._part(url)
        part.waiting.discard(url)
        part.released.discard(url)
        if part.climber == url:
            part.climber = None
            self.climbers.remove(url)
            part.waiting.clear()

    def climber_before(self, url: str) -> str | None:
        """Return the URL in the same directory that this one has to wait for."""
        part = self._part(url)
        return None if part.climber == url or url in part.released else part.climber

    def to_json(self) -> dict[str, Any]:
        """Return what a resumed crawl must not forget: the walls, and what they have cost."""
        walled = {
            name: {"spent": part.spent, "walls": sorted(part.walls)}
            for name, part in self._parts.items()
            if part.walls
        }
        return {"spent": self._spent, "parts": walled}

    def restore(self, data: dict[str, Any]) -> None:
        self._spent, self._gave_up = data["spent"], bool(data["parts"])
        for name, part in data["parts"].items():
            self._parts[name] = _Part(spent=part["spent"], walls=set(part["walls"]))

    def _part(self, url: str) -> _Part:
        """Return a directory's state. Idle ones without walls are dropped to save memory."""
        name = part_of(url)
        part = self._parts[name] = self._parts.pop(name) if name in self._parts else _Part()
        if len(self._parts) > _MAX_PARTS:
            oldest = self._parts.pop(first := next(iter(self._parts)))
            if oldest.walls or oldest.climber or oldest.released:
                self._parts[first] = oldest
        return part

    def _is_spent(self, part: _Part) -> bool:
        if part.walls and part.spent >= self._plan.part_budget:
            return True
        return self._gave_up and self._spent >= self._plan.site_budget and not part.successes


def _wall(attempt: AccessAttempt) -> str:
    return f"{attempt.strategy} {attempt.outcome.label}"
