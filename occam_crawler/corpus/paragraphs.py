"""A Markdown text as paragraphs that can be compared with those of other pages.

Every page of an export is split, and the parser in blocks.py would be too slow for that.
"""

import re
from collections.abc import Iterator
from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple

from occam_crawler.corpus.blocks import with_file_names

_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r"#{1,6} ")
_SECTION_NUMBER = re.compile(r"\d+(\.\d+)*\\?[.:]? +(\\?[-–] +)?(?=[^\W\d])")


class Paragraph(NamedTuple):
    """A paragraph, heading, table, list or block of code."""

    key: int
    """The same wherever the text stands, whatever its links lead to and its heading's level is."""
    size: int
    """Its characters. A rule has none."""
    level: int
    """A heading's, from 1. Anything else has 0."""
    start: int
    end: int
    """The line at which the next one starts."""

    @property
    def is_heading(self) -> bool:
        return self.level > 0


def paragraphs_of(markdown: str) -> list[Paragraph]:
    lines = markdown.split("\n")
    found = []
    for start, end in pairwise([*_starts(lines), len(lines)]):
        text = "\n".join(lines[start:end]).rstrip()
        level = text.index(" ") if _HEADING.match(text) and "\n" not in text else 0
        plain = _title(text) if level else _comparable(text)
        key = blake2b(plain.encode(errors="replace"), digest_size=8).digest()
        size = 0 if plain == "---" else len(plain)
        found.append(Paragraph(int.from_bytes(key, signed=True), size, level, start, end))
    return found


def _starts(lines: list[str]) -> Iterator[int]:
    """Yield the number of each line that follows a blank one, unless it is indented or in code."""
    fence, is_after_blank = None, True
    for number, line in enumerate(lines):
        if fence:
            is_closing = line.strip().startswith(fence) and not line.strip(f" {fence[0]}")
            fence = None if is_closing else fence
            continue
        if is_after_blank and line[:1].strip():
            yield number
        is_after_blank = not line.strip()
        opening = _FENCE.match(line)
        fence = opening[1] if opening else None


def _comparable(text: str) -> str:
    return text if _FENCE.match(text) else with_file_names(text)


def _title(heading: str) -> str:
    """Return "Install" for "### 2.1 - Install", as a whole manual may number its pages."""
    title = with_file_names(heading.lstrip("#").strip())
    number = _SECTION_NUMBER.match(title)
    return title[number.end() :] if number else title
