"""Footnote marks and powers, which liteparse joins to their word: 120² would read as 1202."""

import ctypes
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import hypot
from typing import NamedTuple

from liteparse.types import AnnotationRect
from pypdfium2 import PdfTextPage, raw

from occam_crawler.documents.markup import as_script
from occam_crawler.documents.pdf.edits import Edit
from occam_crawler.documents.pdf.geometry import Words, shown_at

# Asking where each character stands would double the time for a page. So only the words that have
# a digit are looked at, and those before a line break, which PDFium puts after most raised text.
_CANDIDATE = re.compile(r"(?<!\S)(?:[^\s\d]*+\d\S*+|\S++(?=\r))")
_MARK_AFTER_BREAK = re.compile(r"\r\n\d\S{0,2}+(?!\S)")
_CLOSING = ".,;:)]"
_UNIT_AFTER_DIGIT = re.compile(r"\w{1,6}\d/?[^\W\d]{1,3}")
"""As in 10³kg and m³/s, whose two ends stand on the same line."""
_SAME_LINE, _NEXT_LINE = 0.5, 20
"""In points."""
_RISE = (0.15, 0.8)
"""As a share of the font's size. Word and TeX raise by about 0.35, and reportlab by 0.5."""
_SMALLEST = 0.45
"""As a share of the font's size. The letters beside a drop cap are smaller."""
_REACH = 200
"""In points: how far the middle of a word may be from its mark."""


class Raised(NamedTuple):
    """A word as liteparse has it and as it should be, and the place of its first character."""

    joined: str
    apart: str
    x: float
    y: float


class _Character(NamedTuple):
    text: str
    baseline: float
    """Its distance from the page's origin, across the direction of writing."""
    size: float


def raised_on(page: PdfTextPage, plain: str) -> list[Raised]:
    found = []
    handle, is_aligned = page.raw, len(plain) == page.count_chars()
    for start, text in _candidates(plain):
        first = start if is_aligned else _index_of(page, plain, start)
        if raw.FPDFText_CountRects(handle, first, len(text)) < 2:  # It is drawn in one piece.
            continue
        (x, y), (last_x, last_y) = _origin(page, first), _origin(page, first + len(text) - 1)
        offset = min(abs(x - last_x), abs(y - last_y))
        if offset > _NEXT_LINE or (offset < _SAME_LINE and not _UNIT_AFTER_DIGIT.fullmatch(text)):
            continue
        own = [_character(page, n, each) for n, each in enumerate(text, first) if each > " "]
        joined, apart = "".join(each.text for each in own), _set_apart(own)
        if apart != joined:
            found.append(Raised(joined, apart, *shown_at(page.page, x, y)))
    return found


def raised_marks(raised: Sequence[Raised], words: Words) -> Iterator[Edit]:
    for joined, apart, x, y in raised:
        near = words.within(AnnotationRect(x - _REACH, y - 20, 2 * _REACH, 30))
        same = [word for word in near if joined in word.text]
        if same:
            word = min(same, key=lambda word: hypot(word.x - x, word.y + word.height - y))
            yield Edit(word, joined, apart)


def _candidates(plain: str) -> Iterator[tuple[int, str]]:
    for word in _CANDIDATE.finditer(plain):
        if len(text := word[0].rstrip(_CLOSING)) > 1:
            yield word.start(), text
        if mark := _MARK_AFTER_BREAK.match(plain, word.end()):
            yield word.start(), word[0] + mark[0].rstrip(_CLOSING)


def _set_apart(characters: Sequence[_Character]) -> str:
    if not characters:
        return ""
    base = max(characters, key=lambda each: round(each.size, 1))
    if not base.size:
        return "".join(each.text for each in characters)

    def is_raised(each: _Character) -> bool:
        rise = (each.baseline - base.baseline) / base.size
        return _RISE[0] < rise < _RISE[1] and each.size >= _SMALLEST * base.size

    runs = [(up, "".join(each.text for each in run)) for up, run in groupby(characters, is_raised)]
    written = ""
    for (up, text), (_, following) in zip(runs, [*runs[1:], (False, "")], strict=True):
        if up and any(map(str.isalnum, text)):
            written += f"^({text})" if following[:1].isdigit() else as_script("^", text)
        else:
            written += text
    return written


def _index_of(page: PdfTextPage, plain: str, place: int) -> int:
    """PDFium's text is UTF-16, and lacks some of the page's characters."""
    units = len(plain[:place].encode("utf-16-le", "surrogatepass")) // 2
    return int(raw.FPDFText_GetCharIndexFromTextIndex(page, units))


def _origin(page: PdfTextPage, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(page.raw, index, x, y)
    return x.value, y.value


def _character(page: PdfTextPage, index: int, text: str) -> _Character:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(page.raw, index, matrix)
    x, y = _origin(page, index)
    baseline = (y * matrix.a - x * matrix.b) / (hypot(matrix.a, matrix.b) or 1)
    size = raw.FPDFText_GetFontSize(page.raw, index) * hypot(matrix.c, matrix.d)
    return _Character(text, baseline, size)
