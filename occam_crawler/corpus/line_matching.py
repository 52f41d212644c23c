"""Pairing the lines that two texts share, in time that is in proportion to their length.

`difflib` takes the square of the lines on a long table, and their cube on repeated cards.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

Pair = tuple[int, int]
"""A line's place in the old text and in the new."""

_EDITS_AHEAD = 48
"""A search looks this far, at a cost for each line of at most half as many steps."""


class _Path(NamedTuple):
    """A way through two texts: an earlier one, then one edit, then some equal lines."""

    old_end: int
    new_end: int
    equal: int
    earlier: "_Path | None"

    def pairs(self) -> list[Pair]:
        pairs: list[Pair] = []
        path: _Path | None = self
        while path:
            pairs += ((path.old_end - n, path.new_end - n) for n in range(1, path.equal + 1))
            path = path.earlier
        return pairs[::-1]


def shared_lines(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """Return the pairs in order. They are the most possible unless many lines moved or repeat."""
    in_both = set(old) & set(new)
    old_places = [place for place, line in enumerate(old) if line in in_both]
    new_places = [place for place, line in enumerate(new) if line in in_both]
    pairs = _pairs([old[place] for place in old_places], [new[place] for place in new_places])
    return [(old_places[one], new_places[other]) for one, other in pairs]


def _pairs(old: Sequence[str], new: Sequence[str]) -> Iterator[Pair]:
    """Search the whole if it has few edits, and otherwise the gaps between its landmarks."""
    ends = len(old), len(new)
    whole = _furthest_path(old, new, (0, 0), ends)
    if (whole.old_end, whole.new_end) == ends:
        yield from whole.pairs()
        return
    start = 0, 0
    for landmark in _landmarks(old, new):
        yield from _pairs_between(old, new, start, landmark)
        yield landmark
        start = landmark[0] + 1, landmark[1] + 1
    yield from _pairs_between(old, new, start, ends)


def _pairs_between(
    old: Sequence[str], new: Sequence[str], start: Pair, end: Pair
) -> Iterator[Pair]:
    while start[0] < end[0] and start[1] < end[1]:
        path = _furthest_path(old, new, start, end)
        yield from path.pairs()
        start = path.old_end, path.new_end


def _furthest_path(old: Sequence[str], new: Sequence[str], start: Pair, end: Pair) -> _Path:
    """Return the shortest path to the end, by Myers's search, or else the one that got furthest."""

    def followed(one: int, other: int, earlier: _Path | None) -> _Path:
        first = one
        while one < end[0] and other < end[1] and old[one] == new[other]:
            one, other = one + 1, other + 1
        return _Path(one, other, one - first, earlier)

    paths = [followed(*start, None)]
    for _ in range(_EDITS_AHEAD):
        by_diagonal: dict[int, tuple[int, int, _Path]] = {}
        for path in paths:
            if (path.old_end, path.new_end) == end:
                return path
            for one, other in ((path.old_end + 1, path.new_end), (path.old_end, path.new_end + 1)):
                rival = by_diagonal.get(one - other)
                if one <= end[0] and other <= end[1] and (rival is None or rival[0] < one):
                    by_diagonal[one - other] = one, other, path
        paths = [followed(*step) for step in by_diagonal.values()]
    return max(paths, key=lambda path: path.old_end + path.new_end)


def _landmarks(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """Return the most lines that each text has once, and that come in the same order in both."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: place for place, line in enumerate(new) if in_old[line] == in_new[line] == 1}
    # Patience sorting: last[n] is the best end so far of a rising run of n + 1 pairs.
    last: list[Pair] = []
    before: dict[Pair, Pair | None] = {}
    for pair in ((place, places[line]) for place, line in enumerate(old) if line in places):
        length = bisect_left(last, pair[1], key=lambda each: each[1])
        before[pair] = last[length - 1] if length else None
        last[length : length + 1] = [pair]
    run = last[-1:]
    while run and (earlier := before[run[-1]]):
        run.append(earlier)
    return run[::-1]
