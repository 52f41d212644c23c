"""Tables as Markdown can hold them: one line for a row, and one cell for each column."""

import copy

from turbohtml import Element, Text

from occam_crawler.page.tables import is_layout

CELL_BREAK = "\ufdd0"
"""A noncharacter, which stands for <br> until the text is rendered."""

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
        if table.select_one("[rowspan], [colspan]"):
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
    below: dict[int, tuple[Element, int]] = {}
    copies = 0
    for row in rows:
        own, spread = row.select(":scope > :is(td, th)")[::-1], list[Element]()
        while (own or any(column >= len(spread) for column in below)) and copies < _MAX_COPIES:
            if len(spread) in below:
                cell, left = below.pop(len(spread))
                if left > 1:
                    below[len(spread)] = cell, left - 1
                is_short = len(cell.text) <= _MAX_REPEATED
                spread.append(copy.copy(cell) if is_short else Element("td"))
                copies += 1
                continue
            cell = own.pop() if own else Element("td")
            height, width = _span(cell, "rowspan"), _span(cell, "colspan")
            copies += width - 1
            for part in (cell, *(Element(cell.tag) for _ in range(width - 1))):
                if height > 1:
                    below[len(spread)] = part, height - 1
                spread.append(part)
        row.extend([*spread, *own[::-1]])


def _span(cell: Element, name: str) -> int:
    value = (cell.attr(name) or "").strip()[:4]
    cell.attrs.pop(name, None)
    return min(int(value), _MAX_SPAN) or 1 if value.isdecimal() else 1
