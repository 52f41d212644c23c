"""Deciding when links of one shape have given nothing new for long enough to drop the rest."""

from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction

from occam_crawler.policy.traps.novelty import Finding
from occam_crawler.urls.traps import Kind, Shape

_VIEWS = [finding for finding in Finding if finding.is_view]
_LONG_LIST = {Finding.REARRANGED: 100, Finding.FILTERED: 100}
_PATIENCE = {
    Kind.ADDED: {Finding.SAME: 8, Finding.FILTERED: 10, Finding.COPY: 24},
    Kind.QUERY: dict.fromkeys(_VIEWS, 24),
    Kind.COMBINATION: dict.fromkeys((*_VIEWS, Finding.REARRANGED, Finding.ECHO), 10),
    Kind.DATED: dict.fromkeys((*_VIEWS, Finding.ECHO), 24) | _LONG_LIST,
    Kind.DAILY: dict.fromkeys((*_VIEWS, Finding.ECHO), 64) | _LONG_LIST,
    Kind.PAGER: dict.fromkeys(_VIEWS, 10) | {Finding.ECHO: 24} | _LONG_LIST,
    Kind.SERIES: dict.fromkeys(_VIEWS, 24) | {Finding.ECHO: 100} | _LONG_LIST,
}
"""How many pages in a row with one finding end a shape. A finding that is not listed is a find.

A calendar goes a year in each direction by months, or a month by days. A list's later pages may
yet hold a new item, and a page with a new number in its title may be a real one, so those get 100.
"""
_MOST_FOR_A_RUN, _MOST_IF_DIRECT = 2, 4
"""Each find adds as much patience again, up to so many times what a shape began with."""

_TRIALS = {Kind.ADDED: 3, Kind.QUERY: 3, Kind.SERIES: 12}
"""How many links of a shape are followed at once, before the others wait for their results."""
_PATHS_TESTED = 30
_MAX_SHAPES, _MAX_MISSED = 5000, 200


class Standing(Enum):
    FOLLOW = auto()
    WAIT = auto()
    """Fetch it when nothing else is left."""
    DROP = auto()


_FIXED = {Kind.TOOL: Standing.DROP, Kind.FIRST_ADDED: Standing.WAIT}


@dataclass
class Tally:
    finds: int = 0
    misses: int = 0
    spent: Fraction = Fraction()
    """The share of the shape's patience that the misses since its last find have used."""
    trials: set[str] = field(default_factory=set)
    """The URLs that were let through at once, to test the shape."""
    first_at_path: dict[str, str] = field(default_factory=dict)
    is_restored: bool = False


class Trials:
    """What each shape of one site's links has led to.

    Only a run's tally is stored, so that each refresh does not take an empty calendar further.
    Direct links are few, and new ones get a new trial in each refresh.
    """

    def __init__(self) -> None:
        self.blanket: set[str] = set()
        """The robots directives that the site puts on its front page, and so on every page."""
        self._tallies: dict[Shape, Tally] = {}
        self._missed: dict[str, Shape] = {}
        """The latest URLs that counted against their shapes."""

    def dump(self, shape: Shape) -> list[int]:
        tally = self._tally(shape)
        return [tally.finds, *tally.spent.as_integer_ratio()]

    def restore(self, shape: str, dumped: list[int]) -> None:
        finds, *spent = dumped
        tally = self._tally(Shape.parse(shape))
        tally.finds, tally.spent, tally.is_restored = finds, Fraction(*spent), True

    def forget_restored(self, shape: Shape) -> None:
        """Give a run a new start, as a real page now leads into it at a new place."""
        if self._tally(shape).is_restored:
            self._tallies[shape] = Tally()

    def offer(self, shape: Shape, url: str, *, may_hurry: bool) -> tuple[Standing, Shape]:
        """Return what is to be done with a link, and the shape to store it under."""
        tally, standing = self._tally(shape), self.standing(shape)
        is_first = shape.kind is Kind.ADDED and _is_first_at_path(tally, url)
        wants_trial = may_hurry and standing is Standing.WAIT
        if wants_trial and len(tally.trials) < _TRIALS.get(shape.kind, 0):
            tally.trials.add(url)
        if url in tally.trials or standing is Standing.FOLLOW:
            return Standing.FOLLOW, shape
        if is_first:
            return Standing.WAIT, Shape(Kind.FIRST_ADDED, names=shape.names)
        return standing, shape

    def standing(self, shape: Shape) -> Standing:
        if shape.kind in _FIXED:
            return _FIXED[shape.kind]
        tally = self._tally(shape)
        if not shape.kind.is_run and tally.finds > max(1, tally.misses):
            return Standing.FOLLOW
        most = _MOST_FOR_A_RUN if shape.kind.is_run else _MOST_IF_DIRECT
        return Standing.DROP if tally.spent >= min(most, 1 + tally.finds) else Standing.WAIT

    def count(
        self, url: str, shape: Shape | None, finding: Finding, referrer: str | None
    ) -> list[Shape]:
        """Count what a link led to. Return the shapes whose waiting URLs are to move.

        A page with text of its own is also a find for the barren page that links to it.
        """
        counted = [(shape, finding)] if shape and shape.kind is not Kind.TOOL else []
        if finding is Finding.OWN and referrer in self._missed:
            counted.append((self._missed.pop(referrer), finding))
        elif shape and is_miss(shape, finding):
            if len(self._missed) >= _MAX_MISSED:
                del self._missed[next(iter(self._missed))]
            self._missed[url] = shape
        return [move for each in counted if (move := self._count(*each))]

    def _count(self, shape: Shape, finding: Finding) -> Shape | None:
        shape = _tallied_as(shape)
        tally, before = self._tally(shape), self.standing(shape)
        patience = _PATIENCE[shape.kind].get(finding)
        if patience:
            tally.misses += 1
            tally.spent += Fraction(1, patience)
        else:
            tally.finds += 1
            tally.spent = Fraction()
        # The first find may be of a shape that an earlier run dropped.
        is_first_find = not patience and tally.finds == 1
        return shape if self.standing(shape) is not before or is_first_find else None

    def _tally(self, shape: Shape) -> Tally:
        if shape not in self._tallies:
            if len(self._tallies) >= _MAX_SHAPES:
                del self._tallies[next(iter(self._tallies))]
            self._tallies[shape] = Tally()
        return self._tallies[shape]


def is_miss(shape: Shape | None, finding: Finding) -> bool:
    """Say whether a finding counts against a shape."""
    return shape is not None and finding in _PATIENCE.get(_tallied_as(shape).kind, ())


def _tallied_as(shape: Shape) -> Shape:
    return Shape(Kind.ADDED, names=shape.names) if shape.kind is Kind.FIRST_ADDED else shape


def _is_first_at_path(tally: Tally, url: str) -> bool:
    path = url.partition("?")[0]
    if len(tally.first_at_path) < _PATHS_TESTED:
        tally.first_at_path.setdefault(path, url)
    return tally.first_at_path.get(path) == url
