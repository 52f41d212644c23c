"""A long text, given out a part at a time, and kept so that it is fetched once."""

import time
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from occam_crawler.corpus.blocks import Block, blocks_of
from occam_crawler.masking import mask_urls
from occam_crawler.reading.outlines import headings_of, line_starts
from occam_crawler.reading.results import ReadResult

_KEPT_CHARS = 40_000_000
_KEPT_TEXTS = 200
_KEPT_SECONDS, _FRESH_SECONDS = 1800, 60


class Asked(NamedTuple):
    """All that decides the text of a read."""

    url: str
    query: str = ""
    selector: str = ""
    wait_for: str = ""


class LongText:
    def __init__(self, result: ReadResult) -> None:
        self.url = mask_urls(result.final_url or "")
        self.title, self.text = result.title, result.markdown or ""
        self.excerpt = result.excerpt
        self.warnings = result.warnings
        self.outline_without_query = result.outline
        self.read_at = time.monotonic()
        starts, blocks = line_starts(self.text), blocks_of(self.text)
        self.headings = headings_of(blocks, starts)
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


class LongTexts:
    def __init__(self) -> None:
        self._texts: dict[Asked, LongText] = {}

    def get(self, asked: Asked, offset: int) -> LongText | None:
        """Return a page's text: fetched again for the first part, and cached for later ones."""
        text = self._texts.pop(asked, None)
        if text and time.monotonic() - text.read_at < (_KEPT_SECONDS if offset else _FRESH_SECONDS):
            return self._texts.setdefault(asked, text)
        return None

    def keep(self, asked: Asked, text: LongText) -> None:
        texts = self._texts
        texts[asked] = text
        while len(texts) > 1 and (
            len(texts) > _KEPT_TEXTS or sum(len(each.text) for each in texts.values()) > _KEPT_CHARS
        ):
            del texts[next(iter(texts))]


def _inner(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        for child in block.children:
            yield child
            yield from _inner([child])


def fair_shares(sizes: Sequence[int], budget: int) -> list[int]:
    """Share out a budget equally, and what the small ones leave among the others.

    Sizes of 10, 500 and 900 get 10, 295 and 295 of 600.
    """
    shares = [0] * len(sizes)
    smallest_first = sorted(range(len(sizes)), key=sizes.__getitem__)
    for served, place in enumerate(smallest_first):
        shares[place] = min(sizes[place], budget // (len(sizes) - served))
        budget -= shares[place]
    return shares
