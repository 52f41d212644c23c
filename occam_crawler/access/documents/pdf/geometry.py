"""Which words lie where on a page."""

import ctypes
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property

from liteparse.types import AnnotationRect, ParsedPage, TextItem, WordBox
from pypdfium2 import PdfPage, raw

MARGIN = 0.12
"""The share of a page's height, at its top and at its bottom, in which headers and footers lie."""
_FINE = 10


class Words:
    def __init__(self, page: ParsedPage) -> None:
        self._page = page

    @cached_property
    def _words(self) -> list[WordBox]:
        """What OCR has read has no words of its own, so each of its phrases counts as one."""
        return [
            word
            for item in self._page.text_items
            for word in item.words or [WordBox(item.text, item.x, item.y, item.width, item.height)]
            if word.text.strip()
        ]

    @cached_property
    def _middles(self) -> list[tuple[float, float, int]]:
        places = enumerate(self._words)
        return sorted((word.y + word.height / 2, word.x + word.width / 2, n) for n, word in places)

    def within(self, box: AnnotationRect) -> list[WordBox]:
        """Return those whose middle is in a box, in the order in which they were drawn."""
        start = bisect_left(self._middles, (box.y,))
        end = bisect_right(self._middles, (box.y + box.height,))
        right = box.x + box.width
        numbers = [number for _, x, number in self._middles[start:end] if box.x <= x <= right]
        return [self._words[number] for number in sorted(numbers)]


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
