"""Keeping a table's cells under their headings when some of them are hidden."""

from statistics import mode

from turbohtml import Element

_ROWS = ":scope > tr, :scope > :is(thead, tbody, tfoot) > tr"


def cells_that_hold_a_place(unseen: list[Element]) -> set[Element]:
    """Return the hidden cells without which the rest of their rows would change columns."""
    cells = [each for each in unseen if each.tag in ("td", "th")]
    tables = {table for cell in cells if (table := cell.closest("table")) is not None}
    hidden = set(unseen) if tables else set()
    return {cell for table in tables for cell in _needed_in(table, hidden)}


def _needed_in(table: Element, hidden: set[Element]) -> list[Element]:
    """A hidden cell is not needed if its whole column is hidden, or its row has cells to spare."""
    shown = (row for row in table.select(_ROWS) if hidden.isdisjoint((row, row.parent)))
    rows = [_columns(row) for row in shown]
    rows = [row for row in rows if len(set(row)) > 1]  # One cell is a caption, or a note.
    if not rows:
        return []
    width = mode(map(len, rows))
    full = [row for row in rows if len(row) == width]
    gone = {n for n in range(width) if all(row[n] in hidden for row in full)}
    needed = []
    for row in rows:
        own = {n: cell for n, cell in enumerate(row) if cell in hidden}
        if len(row) <= width and len(own) > len(gone):
            needed += [cell for n, cell in own.items() if n not in gone]
    return needed


def _columns(row: Element) -> list[Element]:
    """Return a row's cells, each once for every column that it spans."""
    columns = []
    for cell in row.select(":scope > :is(td, th)"):
        span = (cell.attr("colspan") or "").strip()
        columns += [cell] * (max(int(span), 1) if span.isdecimal() and len(span) < 3 else 1)
    return columns
