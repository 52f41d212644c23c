"""Giving a table back the rows that were taken for paragraphs, as its header often is."""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

from liteparse.types import LayoutBlock, LayoutCell, WordBox

from occam_crawler.documents.pdf.geometry import Words, box_around, lines_of

_LINES_APART, _FAR = 2.0, 50
_NUMBERS = re.compile(r"[-$(]?[\d.,]+[%)]?(?: [-$(]?[\d.,]+[%)]?)+")


def with_whole_tables(blocks: Sequence[LayoutBlock], words: Words) -> list[LayoutBlock]:
    """Join to each table the blocks above and below it whose words stand in its columns."""
    joined: list[LayoutBlock] = []
    for block in blocks:
        if block.kind == "table":
            own = [*filter(None, [block.header]), *(block.rows or ())]
            block.header, block.rows = (
                None,
                [part for row in own for part in _parted_by_lines(row, words)],
            )
            while joined and (rows := _as_rows(joined[-1], block, words)):
                block.rows[:0] = rows
                _widen(block, joined.pop())
        elif joined and joined[-1].rows and (rows := _as_rows(block, joined[-1], words)):
            joined[-1].rows += rows
            _widen(joined[-1], block)
            continue
        joined.append(block)
    return joined


def _parted_by_lines(row: list[LayoutCell], words: Words) -> list[list[LayoutCell]]:
    """Part a row in which a cell has several lines, each with a number."""
    numeric = [column for column, cell in enumerate(row) if _NUMBERS.fullmatch(cell.text)]
    if numeric in ([], [0]):
        return [row]
    words_by_cell = [_words_in(cell, words) for cell in row]
    if not all(_spell(own, cell.text) for own, cell in zip(words_by_cell, row, strict=True)):
        return [row]
    cells = [lines_of(own) if own else [] for own in words_by_cell]
    tallest = max((cells[column] for column in numeric), key=len)
    bottoms = [line[0].y + line[0].height for line in tallest[:-1]]
    return _cut_at(bottoms, row, cells) if bottoms else [row]


def _cut_at(
    bottoms: Sequence[float],
    row: Sequence[LayoutCell],
    cells: Sequence[Sequence[Sequence[WordBox]]],
) -> list[list[LayoutCell]]:
    """Return the rows that end at some heights. `cells` has the lines of each of a row's cells."""
    rows = [[LayoutCell("") for _ in row] for _ in range(len(bottoms) + 1)]
    for column, lines in enumerate(cells):
        for line in lines:
            cell = rows[bisect(bottoms, line[0].y + line[0].height / 2)][column]
            cell.text = " ".join((cell.text, *(word.text for word in line))).strip()
            cell.bbox = row[column].bbox
    return rows


def _words_in(cell: LayoutCell, words: Words) -> Sequence[WordBox]:
    return words.within(cell.bbox) if cell.bbox and cell.text else []


def _spell(words: Sequence[WordBox], text: str) -> bool:
    """Say whether some words are all of a text, by the number of their letters and digits."""
    return sum(_size(word.text) for word in words) == _size(text)


def _size(text: str) -> int:
    return sum(map(str.isalnum, text))


def _as_rows(block: LayoutBlock, table: LayoutBlock, words: Words) -> list[list[LayoutCell]] | None:
    """Return a block as rows, if it adjoins a table and its lines fill half of the columns."""
    own = _adjoining_words(block, table, words)
    columns = _columns(table.rows or (), words) if own else []
    if not columns:
        return None
    height = max(word.height for word in own)
    rows = [_cells(line, columns, height) for line in lines_of(own)]
    filled = [sum(bool(cell.text) for cell in row) for row in rows]
    return rows if min(filled) and max(filled) >= max(2, len(columns) / 2) else None


def _adjoining_words(block: LayoutBlock, table: LayoutBlock, words: Words) -> Sequence[WordBox]:
    """Return the words of a block of text that is right above or below a table, or else none."""
    box, frame = block.bbox, table.bbox
    if not (box and frame and block.kind in ("heading", "paragraph", "list_item")):
        return []
    gap = max(frame.y - box.y - box.height, box.y - frame.y - frame.height)
    own = words.within(box) if gap < _FAR else []
    if not own or not _spell(own, f"{block.marker or ''}{block.text}"):
        return []
    height = max(word.height for word in own)
    return own if -height < gap <= _LINES_APART * height else []


def _columns(rows: Sequence[Sequence[LayoutCell]], words: Words) -> list[tuple[float, float]]:
    """Return where the text of each column starts and ends, by a row that has them all."""
    for row in reversed(rows):
        texts = [_words_in(cell, words) for cell in row]
        if all(texts):
            return [(min(w.x for w in own), max(w.x + w.width for w in own)) for own in texts]
    return []


def _cells(
    line: Sequence[WordBox], columns: Sequence[tuple[float, float]], height: float
) -> list[LayoutCell]:
    """Put each phrase of a line in its column. Give no cells if one runs across two."""
    phrases = [[line[0]]]
    for before, word in pairwise(line):
        if word.x - before.x - before.width > 0.6 * height:
            phrases.append([])
        phrases[-1].append(word)
    cells = [LayoutCell("") for _ in columns]
    for phrase in phrases:
        left, right = phrase[0].x, phrase[-1].x + phrase[-1].width
        overlaps = [min(right, end) - max(left, start) for start, end in columns]
        best = overlaps.index(max(overlaps))
        if (
            sum(each > 0 for each in overlaps) > 1
            or overlaps[best] < -2 * height
            or cells[best].text
        ):
            return []
        cells[best].text = " ".join(word.text for word in phrase)
    return cells


def _widen(table: LayoutBlock, block: LayoutBlock) -> None:
    assert table.bbox and block.bbox
    table.bbox = box_around([table.bbox, block.bbox])
