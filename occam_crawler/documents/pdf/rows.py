"""Finding the tables without rules that were taken for text, as most with two columns are.

Columns of text stand side by side too. But those are drawn one after the other, and a table is
drawn row by row.
"""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from liteparse.types import AnnotationRect, LayoutBlock, LayoutCell, ParsedPage

from occam_crawler.documents.pdf.blocks import as_block
from occam_crawler.documents.pdf.geometry import (
    Line,
    Span,
    Words,
    box_around,
    gaps_in,
    height_of,
    lines_of,
    middle_of,
    narrowed,
    text_of,
)

_GAP, _GUTTER, _ROWS_APART = 1.5, 0.8, 4
"""In heights of a line: between two cells, between two columns, and from row to row."""
_FEWEST_ROWS, _A_LINE_OF_PROSE = 3, 5
_MARKER = re.compile(r"\W|[(\[]?(?:[\d.]{1,6}|[a-zA-Z]|[ivx]+)[.)\]]|\d\d?|o")
_NO_LETTERS = re.compile(r"[\W_]+")
_TEXT = ("heading", "paragraph", "list_item")

_Row = list[Line]
"""The words of each cell."""


class _Run(NamedTuple):
    """Lines that follow each other, with the gaps that go down through them all."""

    lines: list[Line]
    gutters: list[Span]


def with_unruled_tables(
    blocks: list[LayoutBlock], page: ParsedPage, words: Words, plain: str
) -> list[LayoutBlock]:
    """`plain` is the page's text in the order in which it is drawn."""
    if not _may_have_cells(page):
        return blocks
    drawn = _letters(plain)
    for run in _runs(lines_of(words.all)):
        lines = _trimmed([_cells(line, run.gutters) for line in run.lines])
        if _is_a_table([line for line in lines if _filled(line) > 1], drawn):
            blocks = _with_table(blocks, _rows(lines), words)
    return blocks


def _may_have_cells(page: ParsedPage) -> bool:
    pairs = pairwise(page.text_items)
    return sum(b.x - a.x - a.width > _GAP * b.height for a, b in pairs) >= _FEWEST_ROWS


def _letters(text: str) -> str:
    return _NO_LETTERS.sub("", text)


def _runs(lines: Sequence[Line]) -> Iterator[_Run]:
    run = None
    for line in lines:
        gaps = gaps_in(line, _GAP)
        if run and len(gaps) <= len(run.gutters) and _extend(run, line):
            continue
        if run:
            yield run
        run = _Run([line], gaps) if gaps else None
    if run:
        yield run


def _extend(run: _Run, line: Line) -> bool:
    """Add a line to a run, unless it is far below or closes a gutter."""
    height = height_of(line)
    gutters = [narrowed(gutter, line) for gutter in run.gutters]
    is_near = line[0].y - run.lines[-1][0].y < _ROWS_APART * height
    if not is_near or any(end - start < _GUTTER * height for start, end in gutters):
        return False
    run.lines.append(line)
    run.gutters[:] = gutters
    return True


def _cells(line: Line, gutters: list[Span]) -> _Row:
    borders = [(start + end) / 2 for start, end in gutters]
    cells: _Row = [[] for _ in range(len(gutters) + 1)]
    for word in line:
        cells[bisect(borders, word.x)].append(word)
    return cells


def _filled(row: _Row) -> int:
    return sum(map(bool, row))


def _trimmed(lines: list[_Row]) -> list[_Row]:
    """Leave out the text below the last row."""
    end = max((n for n, line in enumerate(lines, 1) if _filled(line) > 1), default=1)
    while end < len(lines) and _is_wrapped(lines[end - 1], lines[end]):
        end += 1
    return lines[:end]


def _is_a_table(lines: list[_Row], drawn: str) -> bool:
    if len(lines) < _FEWEST_ROWS:
        return False
    columns = [list(filter(None, column)) for column in zip(*lines, strict=True)]
    is_prose = [median(map(_length, column or [[]])) >= _A_LINE_OF_PROSE for column in columns]
    labels = list(map(text_of, columns[0]))
    is_numbered = all(map(_MARKER.fullmatch, labels)) and is_prose[1:] == [True]
    if all(is_prose) or is_numbered or not any(map(_letters, labels)):
        return False
    rows = (_letters("".join(map(text_of, line))) for line in lines)
    return 2 * sum(row in drawn for row in rows) > len(lines)


def _length(cell: Line) -> float:
    """Count words. Chinese has no spaces, so a long one counts as several."""
    return max(len(cell), len(text_of(cell).encode()) / 10)


def _has_figures(column: list[Line]) -> bool:
    texts = map(text_of, column)
    return 2 * sum(sum(map(str.isdigit, t)) > sum(map(str.isalpha, t)) for t in texts) > len(column)


def _rows(lines: list[_Row]) -> list[_Row]:
    rows = lines[:1]
    for above, line in pairwise(lines):
        if _is_wrapped(above, line) and (_filled(line) == 1 or not _starts_small(rows[-1])):
            rows[-1] = [old + new for old, new in zip(rows[-1], line, strict=True)]
        else:
            rows.append(line)
    return rows


def _is_wrapped(above: _Row, line: _Row) -> bool:
    one, other = (next(filter(None, each))[0] for each in (above, line))
    is_close = middle_of(other) - middle_of(one) < 1.7 * max(one.height, other.height)
    return is_close and (_starts_small(line) or (not line[0] and _is_worded(line)))


def _starts_small(row: _Row) -> bool:
    return all(cell[0].text[0].islower() for cell in row if cell)


def _is_worded(row: _Row) -> bool:
    return _filled(row) == 1 and not _has_figures(list(filter(None, row)))


def _with_table(blocks: list[LayoutBlock], rows: list[_Row], words: Words) -> list[LayoutBlock]:
    """Put a table in place of the text that has its words. Keep what else that text has."""
    own = [word for row in rows for cell in row for word in cell]
    frame, taken = box_around(own), set(map(id, own))
    held = _holding(blocks, frame, taken, words)
    if not held or not all(_is_text_of(blocks[number], its) for number, its in held.items()):
        return blocks
    above, below = _around(frame, [[w for w in its if id(w) not in taken] for its in held.values()])
    cells = [list(map(_as_cell, row)) for row in rows]
    table, first = LayoutBlock("table", rows=cells, bbox=frame), min(held)
    later = [block for number, block in enumerate(blocks) if number > first and number not in held]
    return [*blocks[:first], *above, table, *below, *later]


def _holding(
    blocks: list[LayoutBlock], frame: AnnotationRect, taken: set[int], words: Words
) -> dict[int, Line]:
    """Return the words of each block that has some of a table's, by the block's place."""
    near = {
        number: words.within(block.bbox)
        for number, block in enumerate(blocks)
        if block.bbox and (block.text or block.rows or block.lines) and _meet(block.bbox, frame)
    }
    return {number: its for number, its in near.items() if not taken.isdisjoint(map(id, its))}


def _as_cell(cell: Line) -> LayoutCell:
    return LayoutCell(text_of(cell), box_around(cell) if cell else None)


def _meet(one: AnnotationRect, other: AnnotationRect) -> bool:
    return one.y < other.y + other.height and other.y < one.y + one.height


def _is_text_of(block: LayoutBlock, words: Line) -> bool:
    """Say whether a block has just these words. Its box may lie over another's."""
    said = f"{block.marker or ''}{block.text}"
    return block.kind in _TEXT and len(_letters(said)) == len(_letters(text_of(words)))


def _around(
    frame: AnnotationRect, rests: list[Line]
) -> tuple[list[LayoutBlock], list[LayoutBlock]]:
    """Return the paragraphs that remain above a table, and those below it."""
    above = ([word for word in rest if word.y < frame.y] for rest in rests)
    below = ([word for word in rest if word.y >= frame.y] for rest in rests)
    return (
        [as_block(lines_of(own)) for own in above if own],
        [as_block(lines_of(own)) for own in below if own],
    )
