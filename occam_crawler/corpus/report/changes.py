"""What the latest refresh of some crawls found, as their change lists have it."""

from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from occam_crawler.corpus.change_lists import read_changes
from occam_crawler.page.words import printable
from occam_crawler.store.lines import Change, ChangeLine

MAX_SHOWN = 200
"""Of each kind."""
_DIFF_LINES, _LINE_LENGTH, _VALUE_LENGTH = 80, 2000, 80


class ShownChange(NamedTuple):
    line: ChangeLine
    folder: Path

    def diff(self) -> list[str]:
        """Return the start of it, less the two lines that name the page."""
        with suppress(OSError):
            if path := self.line["diff_path"]:
                with (self.folder / path).open(encoding="utf-8", errors="replace") as file:
                    lines = list(islice(file, 2, _DIFF_LINES + 3))
                shown = [printable(line[:_LINE_LENGTH].rstrip("\n")) for line in lines]
                return [*shown[:_DIFF_LINES], "…"] if len(lines) > _DIFF_LINES else shown
        return []

    def fields(self) -> list[str]:
        """Return a line for each field of its records that changed, as in `price: 9.00 -> 8.00`."""
        return [
            f"{name}: {_in_brief(old, new)} -> {_in_brief(new, old)}"
            for name, (old, new) in self.line.get("fields", {}).items()
        ]


def _in_brief(value: Any, other: Any) -> str:
    """Write a value on one short line. Of a list, give only the items that the other lacks."""
    if isinstance(value, list) and isinstance(other, list):
        shared = set(map(repr, other))
        value = [item for item in value if repr(item) not in shared] or value
    text = printable(" ".join(_words(value).split())) or "none"
    return text if len(text) <= _VALUE_LENGTH else f"{text[:_VALUE_LENGTH]}…"


def _words(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(map(_words, value.values()))
    if isinstance(value, list):
        return ", ".join(map(_words, value))
    return "" if value is None else str(value)


class Changes:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._shown: dict[str, list[ShownChange]] = {change: [] for change in Change}

    def add(self, folder: Path) -> None:
        """Count a crawl's changes. A first pass is skipped, since all its pages are new."""
        for line in read_changes(folder):
            if line["pass"] == 1:
                return
            self._counts[line["change"]] += 1
            if len(shown := self._shown[line["change"]]) < MAX_SHOWN:
                shown.append(ShownChange(line, folder))

    @property
    def counts(self) -> dict[str, int]:
        return {change.value: self._counts[change] for change in Change if self._counts[change]}

    @property
    def shown(self) -> list[ShownChange]:
        return [each for shown in self._shown.values() for each in shown]
