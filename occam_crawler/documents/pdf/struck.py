"""Text that is struck out. A PDF has no style for it, only a line that is drawn across."""

import ctypes
from collections.abc import Sequence
from functools import partial
from typing import Any

from liteparse.types import AnnotationRect, WordBox
from pypdfium2 import PdfPage, raw

from occam_crawler.documents.pdf.edits import Edit
from occam_crawler.documents.pdf.geometry import Words, shown_at

_THICKEST, _TALLEST_WORD = 3, 40
"""In points."""
_A_MAP = 20_000
"""In objects on a page."""
_THROUGH = (0.3, 0.72)
"""As a share of a word's height, from its top. An underline is lower."""
_ACROSS = 0.7
"""The share of a word's width that the line covers."""


def level_lines(page: PdfPage) -> list[AnnotationRect]:
    """Return the lines and thin bars. liteparse would hold every path of 200 pages in memory."""
    count = raw.FPDFPage_CountObjects(page)
    if count > _A_MAP:
        return []
    objects = map(partial(raw.FPDFPage_GetObject, page.raw), range(count))
    paths = (each for each in objects if raw.FPDFPageObj_GetType(each) == raw.FPDF_PAGEOBJ_PATH)
    thin = (
        box for box in map(_bounds, paths) if min(box[2] - box[0], box[3] - box[1]) <= _THICKEST
    )
    boxes = (_as_shown(page, box) for box in thin)
    return [box for box in boxes if box.height <= _THICKEST < box.width]


def struck_out(lines: Sequence[AnnotationRect], words: Words) -> list[Edit]:
    struck = {id(word): word for line in lines for word in _crossed_by(line, words)}
    return [Edit(word, word.text, f"~~{word.text}~~") for word in struck.values()]


def _bounds(path: Any) -> list[float]:
    """Return the left, the bottom, the right and the top."""
    edges = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(path, *edges)
    return [edge.value for edge in edges]


def _as_shown(page: PdfPage, bounds: list[float]) -> AnnotationRect:
    corners = shown_at(page, *bounds[:2]), shown_at(page, *bounds[2:])
    (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
    return AnnotationRect(left, top, right - left, bottom - top)


def _crossed_by(line: AnnotationRect, words: Words) -> list[WordBox]:
    """A rule of a table or a chart may cross words too, but it goes on beyond them."""
    y, right = line.y + line.height / 2, line.x + line.width
    near = words.within(
        AnnotationRect(line.x, y - _TALLEST_WORD / 4, line.width, _TALLEST_WORD / 2)
    )
    crossed = [
        word
        for word in near
        if _THROUGH[0] * word.height < y - word.y < _THROUGH[1] * word.height
        and min(right, word.x + word.width) - max(line.x, word.x) >= _ACROSS * word.width
    ]
    covered = sum(word.width + word.height for word in crossed)
    return crossed if covered >= line.width else []
