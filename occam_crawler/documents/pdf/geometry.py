"""Which words lie where on a page."""

import ctypes
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from liteparse.types import AnnotationRect, ParsedPage, TextItem, WordBox
from pypdfium2 import PdfPage, raw

MARGIN = 0.12
"""The share of a page's height, at its top and at its bottom, in which headers and footers lie."""
_FINE = 10
_FROM_RIGHT = re.compile("[\u0590-\u08ff]")
"""Hebrew, Arabic, and the scripts that are written as they are."""

Line = list[WordBox]
Span = tuple[float, float]
"""From left to right."""


class Words:
    def __init__(self, page: ParsedPage) -> None:
        self._page = page

    @cached_property
    def all(self) -> list[WordBox]:
        return words_of(self._page.text_items)

    @cached_property
    def _middles(self) -> list[tuple[float, float, int]]:
        places = enumerate(self.all)
        return sorted((word.y + word.height / 2, word.x + word.width / 2, n) for n, word in places)

    def within(self, box: AnnotationRect) -> list[WordBox]:
        """Return those whose middle is in a box, in the order in which they were drawn."""
        start = bisect_left(self._middles, (box.y,))
        end = bisect_right(self._middles, (box.y + box.height,))
        right = box.x + box.width
        numbers = [number for _, x, number in self._middles[start:end] if box.x <= x <= right]
        return [self.all[number] for number in sorted(numbers)]


def words_of(items: Iterable[TextItem]) -> list[WordBox]:
    """A phrase that has no words of its own counts as one."""
    return [
        word
        for item in items
        for word in item.words or [WordBox(item.text, item.x, item.y, item.width, item.height)]
        if word.text.strip()
    ]


def middle_of(word: WordBox) -> float:
    return word.y + word.height / 2


def height_of(line: Line) -> float:
    return max(word.height for word in line)


def text_of(line: Line) -> str:
    texts = [word.text for word in line]
    is_from_right = 2 * sum(map(bool, map(_FROM_RIGHT.search, texts))) > len(texts)
    return " ".join(texts[::-1] if is_from_right else texts)


def gaps_in(line: Line, heights: float) -> list[Span]:
    """Return the spaces between words that are wider than so many heights of their line."""
    least = heights * height_of(line)
    spans = ((one.x + one.width, other.x) for one, other in pairwise(line))
    return [(start, end) for start, end in spans if end - start > least]


def narrowed(gutter: Span, line: Line) -> Span:
    """Return the widest part of a gutter that a line leaves free."""
    starts = [gutter[0], *(max(gutter[0], word.x + word.width) for word in line)]
    ends = [*(min(gutter[1], word.x) for word in line), gutter[1]]
    return max(zip(starts, ends, strict=True), key=lambda span: span[1] - span[0])


def box_around(boxes: Sequence[WordBox | AnnotationRect]) -> AnnotationRect:
    left, top = min(box.x for box in boxes), min(box.y for box in boxes)
    right, bottom = max(b.x + b.width for b in boxes), max(b.y + b.height for b in boxes)
    return AnnotationRect(left, top, right - left, bottom - top)


def lines_of(words: Iterable[WordBox]) -> list[list[WordBox]]:
    lines: list[list[WordBox]] = []
    for word in sorted(words, key=lambda word: word.y + word.height / 2):
        if not lines or word.y + word.height / 2 > lines[-1][0].y + lines[-1][0].height:
            lines.append([])
        lines[-1].append(word)
    return [sorted(line, key=lambda word: word.x) for line in lines]


def body_items(page: ParsedPage) -> list[TextItem]:
    return [item for item in page.text_items if is_in_body(page, item.y + item.height / 2)]


def is_in_body(page: ParsedPage, y: float) -> bool:
    return MARGIN * page.height < y < (1 - MARGIN) * page.height


def shown_at(page: PdfPage, x: float, y: float) -> tuple[float, float]:
    """Turn PDFium's coordinates into liteparse's: points from the top left of the page as shown."""
    across, down = ctypes.c_int(), ctypes.c_int()
    width, height = (round(_FINE * size) for size in page.get_size())
    raw.FPDF_PageToDevice(page, 0, 0, width, height, 0, x, y, across, down)
    return across.value / _FINE, down.value / _FINE
