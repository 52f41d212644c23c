"""Tables as Markdown can hold them: one line for a row, and one cell for each column."""

import copy
from collections import deque

from turbohtml import Element, Text

from occam_crawler.page.tables import is_layout

CELL_BREAK = "\ufdd0"
"""A noncharacter, which stands for <br> until the text is rendered."""

_SPANNING = "[rowspan]:not([rowspan='1']), [colspan]:not([colspan='1'])"
# These bound what a small page can make of itself by spans: columns or rows for one cell, cells
# added to one table, and the characters in a cell that is repeated.
_MAX_SPAN = 100
_MAX_COPIES = 20_000
_MAX_REPEATED = 200


def tidy_tables(root: Element) -> None:
    for table in root.select("table"):
        cells = table.select(":scope > * > tr > *")
        if is_layout(table, cells):
            for element in (*cells, *table.select(":scope > *, :scope > * > tr"), table):
                element.tag = "div"
            continue
        _keep_paragraphs_apart(table)
        if table.select_one(_SPANNING):
            _spread_spans(table.select(":scope > * > tr"))
        _even_out(table.select(":scope > * > tr"))


def _even_out(rows: list[Element]) -> None:
    """Fill up the short rows. The renderer would leave a ragged table as HTML."""
    widths = [len(row.select(":scope > :is(td, th)")) for row in rows]
    widest = max(widths, default=0)
    if widest * len(rows) - sum(widths) > _MAX_COPIES:
        for row in rows:
            for element in (*row.select(":scope > *"), row, row.parent, row.closest("table")):
                if isinstance(element, Element):
                    element.tag = "div"
        return
    for row, width in zip(rows, widths, strict=True):
        if 0 < width < widest:
            row.extend([Element("td") for _ in range(widest - width)])


def _keep_paragraphs_apart(table: Element) -> None:
    for line_break in table.select(":is(td, th) br"):
        line_break.replace_with(Text(CELL_BREAK))
    for block in table.select(":is(td, th) :is(p, div, li, dt, dd, pre, tr)"):
        block.insert_before(Text(CELL_BREAK))
        block.insert_after(Text(CELL_BREAK))


def _spread_spans(rows: list[Element]) -> None:
    """Give each row a cell in every column. One that spans rows is repeated, if it is short."""
    hanging: dict[int, tuple[Element, int]] = {}  # By column: a cell, and its rows still to come.
    copies = 0
    for row in rows:
        own, spread = deque(row.select(":scope > :is(td, th)")), list[Element]()
        while (own or max(hanging, default=-1) >= len(spread)) and copies < _MAX_COPIES:
            if len(spread) in hanging:
                spread.append(_take_from_above(hanging, len(spread)))
                copies += 1
                continue
            cell = own.popleft() if own else Element("td")
            height, width = _take_span(cell, "rowspan"), _take_span(cell, "colspan")
            copies += width - 1
            for part in (cell, *(Element(cell.tag) for _ in range(width - 1))):
                if height > 1:
                    hanging[len(spread)] = part, height - 1
                spread.append(part)
        row.extend([*spread, *own])


def _take_from_above(hanging: dict[int, tuple[Element, int]], column: int) -> Element:
    cell, rows_left = hanging.pop(column)
    if rows_left > 1:
        hanging[column] = cell, rows_left - 1
    return copy.copy(cell) if len(cell.text) <= _MAX_REPEATED else Element("td")


def _take_span(cell: Element, name: str) -> int:
    value = cell.attr(name)
    if value is None:
        return 1
    del cell.attrs[name]
    digits = value.strip()[:4]
    return max(1, min(int(digits), _MAX_SPAN)) if digits.isdecimal() else 1
