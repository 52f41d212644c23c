"""Laying out what OCR has read.

liteparse gives neither Tesseract's lines nor its order, only each word's box. Those hug the letters
and follow the paper's tilt, so its own layout takes a short word, or the end of a line, for another
line or another column.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median

import numpy as np
from liteparse.types import LayoutBlock, ParsedPage, WordBox

from occam_crawler.documents.pdf.blocks import as_block
from occam_crawler.documents.pdf.geometry import (
    Line,
    Span,
    box_around,
    gaps_in,
    height_of,
    middle_of,
    narrowed,
    text_of,
    words_of,
)

_STARTS_AN_ITEM = re.compile(r"[•·▪●*«»¢°]|\d{1,3}[.)]|\(?[a-z]\)")
_ENDS_A_SENTENCE = tuple(".:!?。")
_SAME_LINE, _GUTTER, _A_HEADING, _FAR = 0.6, 0.8, 1.3, 4
"""In heights of a line."""
_SAME_PARAGRAPH = 1.3
"""In the page's usual distances between lines."""
_SLOPES = sorted(np.linspace(-0.09, 0.09, 91), key=abs)
"""Up to 5 degrees."""
_FEWEST_LINES, _FEWEST_WORDS = 3, 3


def lay_out_scan(page: ParsedPage) -> str:
    """Replace a page's blocks, and move its words onto level lines. Return its text, in order."""
    read = _words_read(page)
    typed = words_of(item for item in page.text_items if item.confidence is None)
    _turn_straight(read, tilt_of(page))
    lines = list(_in_reading_order(_lines(read)))
    large = _A_HEADING * median([height_of(line) for line in lines] or [0])
    headings = {id(line) for line in lines if median(word.height for word in line) > large}
    for line in lines:
        _level(line)
    paragraphs = list(_paragraphs(lines))
    for own in _paragraphs(_lines(typed)):
        below = (n for n, other in enumerate(paragraphs) if other[0][0].y > own[0][0].y)
        paragraphs.insert(next(below, len(paragraphs)), own)
    page.blocks = [_block(own, is_large=id(own[0]) in headings) for own in paragraphs]
    return "\n".join(text_of(line) for own in paragraphs for line in own)


def tilt_of(page: ParsedPage) -> float:
    """Return the slope, down to the right, at which the most pairs of words are in line."""
    words = _words_read(page)
    across = np.array([word.x + word.width / 2 for word in words])
    down = np.array([middle_of(word) for word in words])
    reach = median([word.height for word in words] or [0]) / 4

    def level_pairs(slope: float) -> int:
        heights = np.sort(down - slope * across)
        ends = (np.searchsorted(heights, heights + share * reach) for share in (0.3, 0.6, 1))
        return sum(int(each.sum()) for each in ends)

    return float(max(_SLOPES, key=level_pairs))


def _words_read(page: ParsedPage) -> list[WordBox]:
    return words_of(item for item in page.text_items if item.confidence is not None)


def _turn_straight(words: Sequence[WordBox], slope: float) -> None:
    for word in words:
        word.x, word.y = word.x + slope * word.y, word.y - slope * word.x


def _lines(words: Iterable[WordBox]) -> list[Line]:
    lines: list[Line] = []
    for word in sorted(words, key=middle_of):
        if not lines or not _is_on(lines[-1], word):
            lines.append([])
        lines[-1].append(word)
    return [sorted(line, key=lambda word: word.x) for line in lines]


def _is_on(line: Line, word: WordBox) -> bool:
    height = max(word.height, median(each.height for each in line))
    return middle_of(word) - middle_of(line[len(line) // 2]) < _SAME_LINE * height


def _level(line: Line) -> None:
    height, middle = height_of(line), median(map(middle_of, line))
    for word in line:
        word.y, word.height = middle - height / 2, height


def _in_reading_order(lines: list[Line]) -> Iterator[Line]:
    """Where prose stands in columns, yield one column after the other."""
    at = 0
    while at < len(lines):
        splits = (_split(lines[at:], gap) for gap in gaps_in(lines[at], _GUTTER))
        count, sides = max(splits, key=lambda split: split[0], default=(0, []))
        for side in sides:
            yield from _in_reading_order(side)
        if not count:
            yield lines[at]
        at += count or 1


def _split(lines: list[Line], gutter: Span) -> tuple[int, list[list[Line]]]:
    """Return how many lines a gutter runs down, and the prose on its two sides, if it has that."""
    count = 1
    for above, line in pairwise(lines):
        (start, end), height = narrowed(gutter, line), median(word.height for word in line)
        if end - start < _GUTTER * height or _step(above, line) > _FAR * height_of(line):
            break
        gutter, count = (start, end), count + 1
    words = [word for line in lines[:count] for word in line]
    sides = [
        _lines(w for w in words if (w.x > gutter[0]) is is_right) for is_right in (False, True)
    ]
    return (count, sides) if all(map(_is_prose, sides)) else (0, [])


def _is_prose(lines: list[Line]) -> bool:
    """Most of its lines start within a sentence, as those of a table's column do not."""
    if len(lines) < _FEWEST_LINES or median(map(len, lines)) < _FEWEST_WORDS:
        return False
    starts = (line[0].text[0] for line in lines)
    return 3 * sum(each.isalpha() and not each.isupper() for each in starts) >= len(lines)


def _paragraphs(lines: Sequence[Line]) -> Iterator[list[Line]]:
    steps = [_step(*pair) for pair in pairwise(lines)]
    usual = median([step for step in steps if step > 0] or [0])
    own: list[Line] = []
    for line in lines:
        if own and _starts_anew(own[-1], line, usual):
            yield own
            own = []
        own.append(line)
    if own:
        yield own


def _step(above: Line, line: Line) -> float:
    return middle_of(line[0]) - middle_of(above[0])


def _starts_anew(above: Line, line: Line, usual: float) -> bool:
    height = min(height_of(above), height_of(line))
    if not 0 < _step(above, line) < min(_SAME_PARAGRAPH * usual, _FAR * height):
        return True
    one, other = box_around(above), box_around(line)
    room = other.x + other.width - one.x - one.width
    has_ended = above[-1].text.endswith(_ENDS_A_SENTENCE)
    if _STARTS_AN_ITEM.fullmatch(line[0].text):
        return has_ended or room > height or bool(_STARTS_AN_ITEM.fullmatch(above[0].text))
    return has_ended and room > line[0].width + 2 * height


def _block(lines: list[Line], *, is_large: bool) -> LayoutBlock:
    if is_large and len(lines) <= 2:
        return as_block(lines, "heading")
    first, *rest = lines[0]
    if not (rest and _STARTS_AN_ITEM.fullmatch(first.text)):
        return as_block(lines)
    block = as_block([rest, *lines[1:]], "list_item")
    block.marker, block.ordered = first.text, len(first.text) > 1
    block.bbox = box_around([word for line in lines for word in line])
    return block
