"""The difference between two texts of a page."""

from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

from occam_crawler.corpus.line_matching import shared_lines


class _Matcher(SequenceMatcher[str]):
    """It makes `difflib`'s hunks from our own pairs of lines."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self._blocks: list[Match] = []
        for one, other in shared_lines(old, new):
            last = self._blocks[-1] if self._blocks else None
            if last and one - last.a == other - last.b == last.size:
                self._blocks[-1] = Match(last.a, last.b, last.size + 1)
            else:
                self._blocks.append(Match(one, other, 1))
        self._blocks.append(Match(len(old), len(new), 0))

    def get_matching_blocks(self) -> list[Match]:
        return self._blocks


def diff_of(before: str, after: str, url: str) -> str:
    """Return a unified diff, which is whole at any length."""
    old, new = (text.removesuffix("\n").split("\n") for text in (before, after))
    if old == new:
        return ""
    lines = [f"--- {url}\tbefore", f"+++ {url}\tafter", *_hunks(old, new)]
    return "".join(f"{line}\n" for line in lines)


def _hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    for hunk in _Matcher(old, new).get_grouped_opcodes():
        first, last = hunk[0], hunk[-1]
        yield f"@@ -{_range(first[1], last[2])} +{_range(first[3], last[4])} @@"
        for kind, old_start, old_end, new_start, new_end in hunk:
            if kind == "equal":
                yield from (f" {line}" for line in old[old_start:old_end])
            else:
                yield from (f"-{line}" for line in old[old_start:old_end])
                yield from (f"+{line}" for line in new[new_start:new_end])


def _range(start: int, end: int) -> str:
    """Neither side of a hunk is empty, since each text has a line, and a hunk has context."""
    return str(end) if end - start == 1 else f"{start + 1},{end - start}"


def equal_start(old: Sequence[str], new: Sequence[str]) -> int:
    """Return how many lines, or characters, two texts start with alike."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((n for n, (one, other) in pairs if one != other), min(len(old), len(new)))
