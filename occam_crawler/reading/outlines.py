"""The headings of a Markdown text, as a table of contents."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from occam_crawler.analysis.extras import Heading
from occam_crawler.corpus.blocks import Block, plain_text

_HEADING_CHARS = 80
_LINE_OVERHEAD = 16


def line_starts(markdown: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in markdown.split("\n"))]


def headings_of(blocks: Iterable[Block], starts: Sequence[int]) -> list[Heading]:
    """Return the headings among a text's blocks. `starts` has the offset of each of its lines."""
    return [
        Heading(
            offset=starts[block.start],
            level=block.level,
            text=plain_text(block.source)[:_HEADING_CHARS],
        )
        for block in blocks
        if block.level
    ]


def outline_of(headings: list[Heading], size: int) -> list[Heading]:
    """Return as many levels of headings as fit in a size, or else some of the highest."""
    levels = sorted({heading["level"] for heading in headings})
    while len(levels) > 2 and _size(headings) > size:
        deepest = levels.pop()
        headings = [heading for heading in headings if heading["level"] < deepest]
    return headings[:: _size(headings) // (size + 1) + 1]


def _size(headings: Iterable[Heading]) -> int:
    return sum(len(heading["text"]) + _LINE_OVERHEAD for heading in headings)
