"""Telling whether a page shows writing that its text layer lacks, without OCR.

A few typed words prove nothing: they may be a stamp on a scan, or the title of a slide with a
picture behind it. So the page is drawn without its text, and what remains is searched for writing.
"""

import ctypes
import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any
from zlib import crc32

import numpy as np
from liteparse.types import ParsedPage
from pypdfium2 import PdfPage, raw

from occam_crawler.documents.pdf.geometry import MARGIN, body_items
from occam_crawler.documents.pdf.ink import Pixels, Writing, writing_in

_A_FEW_WORDS, _TWO_LINES, _A_TYPED_PAGE = 25, 120, 1000
"""In characters. No stamp is as long as the last, which is a third of a full page."""
_A_CUTTING, _PICTURED, _WITHIN_MARGINS, _FILLED = 0.05, 0.3, 0.6, 0.8
"""The share of a page that pictures cover."""
_AN_INCH = 0.08
_SEGMENTS_IN_A_LETTER = 15
_PIXELS = 1170
"""For the longer side: 100 dpi on A4."""
TALLEST_LINE = 40
"""In points. The box of a slanting watermark is taller, and lies over other writing."""
_MAX_DEPTH = 10
_UNMAPPED = re.compile(r"[\x00-\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


class Look(Enum):
    TYPED = auto()
    PICTURE = auto()
    """OCR may find words in it, but the page is whole without them."""
    STROKES = auto()
    """A few words, or a drawing: the page is missing unless OCR has looked at it."""
    PRINT = auto()
    """Lines of print: the page is missing unless OCR has found words in it."""


@dataclass
class _Drawn:
    texts: list[Any] = field(default_factory=list)
    pictures: list[Any] = field(default_factory=list)
    picture_area: float = 0
    segments: int = 0


class Looks:
    """Judges the pages of one document. Drawing one is slow, so it draws as few as it can."""

    def __init__(self) -> None:
        self._writing: dict[Hashable, Writing] = {}
        """By a page's pictures, since slides share a background and letters a letterhead."""
        self._scan_sizes: set[tuple[int, int]] = set()
        """In pixels. A scanner gives each page the same."""

    def of(self, page: PdfPage, parsed: ParsedPage, plain: str, *, is_final: bool) -> Look:
        """Judge a page. This may hide its text objects, so read those first.

        Unless the verdict `is_final`, one scan is enough to take the pages like it for scans.
        """
        if is_garbled(plain):
            return Look.PRINT
        typed = sum(len(item.text.strip()) for item in body_items(parsed))
        if typed >= _A_TYPED_PAGE:
            return Look.TYPED
        drawn = _survey(page)
        pictured = drawn.picture_area / (parsed.width * parsed.height or 1)
        if typed >= _A_FEW_WORDS and drawn.pictures and _is_a_text_layer(drawn.texts):
            return Look.TYPED
        sizes = set(map(_size_of, drawn.pictures)) if pictured >= _FILLED else set()
        if not is_final and sizes & self._scan_sizes:
            return Look.STROKES
        look = self._by_drawing(page, parsed, drawn, typed, pictured)
        if look in (Look.STROKES, Look.PRINT):
            self._scan_sizes |= sizes
        return look

    def _by_drawing(
        self, page: PdfPage, parsed: ParsedPage, drawn: _Drawn, typed: int, pictured: float
    ) -> Look:
        may_be_outlines = drawn.segments >= _SEGMENTS_IN_A_LETTER * max(typed, _A_FEW_WORDS)
        is_small = pictured < _PICTURED and not may_be_outlines
        if pictured < _least_pictured(typed) and not may_be_outlines:
            return Look.TYPED
        margin = _margin(typed)
        key = (margin, may_be_outlines and parsed.page_num, *map(_identity, drawn.pictures))
        if key not in self._writing:
            self._writing[key] = writing_in(_untyped(page, parsed, drawn, margin))
        look = _judged(self._writing[key], typed, pictured)
        return Look.TYPED if is_small and look is not Look.PRINT else look


def is_garbled(plain: str) -> bool:
    """Say whether a page's fonts do not tell which letters they draw."""
    return len(_UNMAPPED.findall(plain)) > len("".join(plain.split())) / 2


def _judged(writing: Writing, typed: int, pictured: float) -> Look:
    """A figure's labels may outnumber its caption, so a picture within a page needs more."""
    enough = max(_A_FEW_WORDS, min(typed / 2, _TWO_LINES) if pictured >= _FILLED else 2 * typed)
    if writing.in_lines >= max(enough, _TWO_LINES):
        return Look.PRINT
    if writing.in_lines >= enough or (not typed and writing.in_all >= _A_FEW_WORDS / 2):
        return Look.STROKES
    if pictured >= _PICTURED and (typed < _A_FEW_WORDS or writing.in_all >= enough):
        return Look.PICTURE
    return Look.TYPED


def _least_pictured(typed: int) -> float:
    """Return the share of a page below which its pictures only illustrate what is typed."""
    if typed < _TWO_LINES:
        return _A_CUTTING
    return _PICTURED if typed < 2 * _TWO_LINES else _WITHIN_MARGINS


def _size_of(picture: Any) -> tuple[int, int]:
    width, height = ctypes.c_uint(), ctypes.c_uint()
    raw.FPDFImageObj_GetImagePixelSize(picture, width, height)
    return width.value, height.value


def _is_a_text_layer(texts: list[Any]) -> bool:
    """Say whether most of a page's text is invisible, as an earlier OCR leaves it."""
    modes = [raw.FPDFTextObj_GetTextRenderMode(text) for text in texts]
    return 2 * modes.count(raw.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes)


def _identity(picture: Any) -> tuple[int, float]:
    size = raw.FPDFImageObj_GetImageDataRaw(picture, None, 0)
    data = ctypes.create_string_buffer(size)
    raw.FPDFImageObj_GetImageDataRaw(picture, data, size)
    return crc32(data), _area_scale(picture)


def _margin(typed: int) -> float:
    """Return the share of a page, at each end, that may be a letterhead above a typed letter."""
    if typed >= _TWO_LINES:
        return MARGIN
    return _AN_INCH if typed else 0


def _survey(page: PdfPage) -> _Drawn:
    drawn = _Drawn()
    own = (raw.FPDFPage_GetObject(page.raw, n) for n in range(raw.FPDFPage_CountObjects(page)))
    _add(own, drawn, scale=1, depth=0)
    return drawn


def _add(objects: Iterator[Any], drawn: _Drawn, scale: float, depth: int) -> None:
    for each in objects:
        kind = raw.FPDFPageObj_GetType(each)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            drawn.texts.append(each)
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            drawn.segments += raw.FPDFPath_CountSegments(each)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            drawn.pictures.append(each)
            drawn.picture_area += scale * _area_scale(each)
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_DEPTH:
            count = raw.FPDFFormObj_CountObjects(each)
            inner = (raw.FPDFFormObj_GetObject(each, n) for n in range(count))
            _add(inner, drawn, scale * _area_scale(each), depth + 1)


def _area_scale(page_object: Any) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(page_object, matrix)
    return float(abs(matrix.a * matrix.d - matrix.b * matrix.c))


def _untyped(page: PdfPage, parsed: ParsedPage, drawn: _Drawn, margin: float) -> Pixels:
    """Draw a page without its text, and blank out what a layer of OCR text lies over."""
    for text in drawn.texts:
        raw.FPDFPageObj_SetIsActive(text, False)
    scale = _PIXELS / max(*page.get_size(), 1)
    pixels: Pixels = page.render(scale, grayscale=True, draw_annots=False).to_numpy().copy()
    pixels = pixels.reshape(pixels.shape[:2])
    for item in parsed.text_items:
        if item.height <= TALLEST_LINE:
            top, left = (max(0, round(scale * at) - 2) for at in (item.y, item.x))
            height, width = (round(scale * size) + 4 for size in (item.height, item.width))
            box = pixels[top : top + height, left : left + width]
            box[:] = np.median(box) if box.size else 0
    rows = round(margin * len(pixels))
    return pixels[rows : len(pixels) - rows]
