"""The difference between two texts of a page."""

from collections.abc import Sequence
from difflib import unified_diff

_MAX_LINES = 20_000
"""Comparing can take the square of the lines, so past this all between the equal ends is shown."""


def diff_of(before: str, after: str, url: str) -> str:
    old, new = (text.removesuffix("\n").split("\n") for text in (before, after))
    if len(old) + len(new) <= 2 * _MAX_LINES:
        lines = list(unified_diff(old, new, url, url, "before", "after", lineterm=""))
    else:
        lines = [f"--- {url}\tbefore", f"+++ {url}\tafter", *_one_hunk(old, new)]
    return "".join(f"{line}\n" for line in lines)


def _one_hunk(old: list[str], new: list[str]) -> list[str]:
    start = equal_start(old, new)
    end = equal_start(old[start:][::-1], new[start:][::-1])
    removed, added = old[start : len(old) - end], new[start : len(new) - end]
    ranges = (f"{start + bool(lines)},{len(lines)}" for lines in (removed, added))
    head = "@@ -{} +{} @@".format(*ranges)
    return [head, *(f"-{line}" for line in removed), *(f"+{line}" for line in added)]


def equal_start(old: Sequence[str], new: Sequence[str]) -> int:
    """Return how many lines, or characters, two texts start with alike."""
    pairs = enumerate(zip(old, new, strict=False))
    return next((n for n, (one, other) in pairs if one != other), min(len(old), len(new)))
