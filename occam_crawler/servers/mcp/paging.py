"""A long text, given out a part at a time, and kept so that it is fetched once."""

import time
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from occam_crawler.corpus.blocks import Block, blocks_of, plain_text
from occam_crawler.masking import mask_urls
from occam_crawler.reading.results import ReadResult

_KEPT_CHARS = 40_000_000
_KEPT_TEXTS = 200
_KEPT_SECONDS, _FRESH_SECONDS = 1800, 60
_HEADING_CHARS = 80
_LINE_OVERHEAD = 16


class Heading(NamedTuple):
    offset: int
    level: int
    text: str


class LongText:
    def __init__(self, result: ReadResult) -> None:
        self.url = mask_urls(result.final_url or "")
        self.title, self.text = result.title, result.markdown or ""
        self.excerpt = result.excerpt
        self.read_at = time.monotonic()
        starts = [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]
        blocks = blocks_of(self.text)
        self._headings = [
            Heading(starts[block.start], block.level, plain_text(block.source)[:_HEADING_CHARS])
            for block in blocks
            if block.level
        ]
        # The best places for a cut come first. None is right after a heading.
        tops = [b for a, b in zip(blocks, blocks[1:], strict=False) if not a.level]  # noqa: RUF007
        self._cuts = [
            [starts[block.start] for block in tops if block.level],
            [starts[block.start] for block in tops],
            [starts[block.start] for block in _inner(blocks)],
            starts,
        ]

    def end_of_part(self, offset: int, size: int) -> int:
        end = offset + size
        if end >= len(self.text):
            return len(self.text)
        for cuts in self._cuts:
            if (place := bisect_right(cuts, end)) and cuts[place - 1] > offset + size // 4:
                return cuts[place - 1]
        return self.text.rfind(" ", offset + size // 4, end) + 1 or end

    def outline(self, size: int) -> list[Heading]:
        """Return as many levels of headings as fit in a size, or else some of the highest."""
        levels = sorted({heading.level for heading in self._headings})
        shown = self._headings
        while len(levels) > 2 and _size(shown) > size:
            deepest = levels.pop()
            shown = [heading for heading in shown if heading.level < deepest]
        return shown[:: _size(shown) // (size + 1) + 1]


class LongTexts:
    def __init__(self) -> None:
        self._texts: dict[str, LongText] = {}

    def get(self, url: str, offset: int) -> LongText | None:
        """Return a page's text: fetched again for the first part, and cached for later ones."""
        text = self._texts.pop(url, None)
        if text and time.monotonic() - text.read_at < (_KEPT_SECONDS if offset else _FRESH_SECONDS):
            return self._texts.setdefault(url, text)
        return None

    def keep(self, url: str, text: LongText) -> None:
        texts = self._texts
        texts[url] = text
        while len(texts) > 1 and (
            len(texts) > _KEPT_TEXTS or sum(len(each.text) for each in texts.values()) > _KEPT_CHARS
        ):
            del texts[next(iter(texts))]


def _inner(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        for child in block.children:
            yield child
            yield from _inner([child])


def _size(headings: Iterable[Heading]) -> int:
    return sum(len(heading.text) + _LINE_OVERHEAD for heading in headings)
