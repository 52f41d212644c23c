"""A workbook's sheets as Markdown tables."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from occam_crawler.documents.completeness import Part, lacking
from occam_crawler.documents.conversion import Converted
from occam_crawler.documents.markup import (
    as_paragraph,
    as_script,
    as_table,
    escaped,
    link_target,
)
from occam_crawler.documents.office.number_formats import shown_numbers
from occam_crawler.documents.office.typefaces import LEVEL, LOWERED, RAISED, STRUCK, UNSTRUCK
from occam_crawler.documents.office.workbooks import Sheet
from occam_crawler.documents.texts import header_row
from occam_crawler.verdict.document_gaps import Extra

_SCRIPT = re.compile(f"([{RAISED}{LOWERED}])([^{LEVEL}]*){LEVEL}")
_STRUCK = re.compile(f"{STRUCK}([^{UNSTRUCK}]*)")
_ESCAPED = re.compile(r"_x([0-9A-F]{4})_")
_MAX_REPEATED = 200


def from_sheets(sheets: Iterable[Sheet]) -> Converted:
    texts, missing = [], []
    left_out: set[Extra] = set()
    for sheet in sheets:
        left_out |= sheet.left_out
        own = "\n\n".join(_blocks(sheet))
        words = [_unescaped(cell) for cell in sheet.cells.values() if isinstance(cell, str)]
        if sheet.gap or lacking([Part("", words)], own):
            missing.append(f"sheet {sheet.name} ({sheet.gap or 'some cells were lost'})")
        texts += [f"## {escaped(sheet.name)}\n\n{own}"] if own else []
    return Converted("\n\n".join(texts), missing=missing, left_out=left_out)


def _blocks(sheet: Sheet) -> Iterator[str]:
    """Leave out the empty rows and columns. A cell that spans rows is repeated, if it is short."""
    rows = _rows(sheet)
    order = sorted(rows)
    for (top, x), (bottom, _) in sheet.merged:
        if 0 < len(text := rows.get(top, {}).get(x, "")) <= _MAX_REPEATED:
            for y in order[bisect_left(order, top) : bisect_right(order, bottom)]:
                rows[y].setdefault(x, text)
    columns = sorted({x for row in rows.values() for x in row})
    if table := [[rows[y].get(x, "") for x in columns] for y in order]:
        start = header_row(table, 0)
        yield from (as_paragraph(" ".join(row[0].split())) for row in table[:start])
        yield as_table(table[start:])


def _rows(sheet: Sheet) -> dict[int, dict[int, str]]:
    """Return the Markdown of each cell that shows something, by its row and its column."""
    numbers = (cell for cell in sheet.cells.values() if not isinstance(cell, str))
    shown = shown_numbers(numbers, is_from_1904=sheet.is_from_1904)
    rows: dict[int, dict[int, str]] = {}
    for (y, x), cell in sheet.cells.items():
        text = _text(cell) if isinstance(cell, str) else escaped(shown[cell])
        if text := _with_strikes(STRUCK + text if (y, x) in sheet.struck else text).strip():
            target = sheet.links and link_target(sheet.links.get((y, x), ""))
            rows.setdefault(y, {})[x] = f"[{text}]({target})" if target else text
    return rows


def _text(cell: str) -> str:
    text = escaped(_unescaped(cell))
    return text if text.isascii() else _SCRIPT.sub(_script, text)


def _with_strikes(text: str) -> str:
    return text if text.isascii() else _STRUCK.sub(_struck, text).replace(UNSTRUCK, "")


def _struck(found: re.Match[str]) -> str:
    text = found[1].replace(STRUCK, "")
    return text.replace(text.strip(), f"~~{text.strip()}~~") if text.strip() else text


def _unescaped(cell: str) -> str:
    """Undo the _x000D_ in which Excel writes a control character."""
    text = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), cell) if "_x" in cell else cell
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _script(found: re.Match[str]) -> str:
    return as_script("^" if found[1] == RAISED else "_", found[2].strip())
