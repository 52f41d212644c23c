"""Reading the cells that Excel's files show.

anydoc takes 2 KB for a cell, so that it could not convert a large sheet within the memory limit.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from io import StringIO
from typing import Any, NamedTuple

import xlrd
from xlrd.formatting import std_format_strings

from occam_crawler.access.documents.conversion import NoText
from occam_crawler.access.documents.office.archive import DAMAGE, Archive, Node, attribute, local
from occam_crawler.access.documents.office.date_formats import BUILT_IN
from occam_crawler.access.documents.office.ooxml import mend_rich_text
from occam_crawler.access.documents.office.typefaces import as_shown
from occam_crawler.access.reasons import Reason

_BOOK, _STRINGS, _STYLES = "xl/workbook.xml", "xl/sharedStrings.xml", "xl/styles.xml"
_MAY_NEED_MENDING = re.compile(rb"vertAlign|Symbol|Wingdings")
_HAS_A_VALUE = re.compile(rb"<(?:\w+:)?(?:v(?: [^<>]*)?>[^<]|is>)")
_PLACE = re.compile(r"([A-Z]{1,3})(\d+)")
_YES = ("1", "true")
_BOOLEANS = ("FALSE", "TRUE")

Place = tuple[int, int]
"""A row and a column, from 0."""


class Number(NamedTuple):
    value: float
    pattern: str


@dataclass
class Sheet:
    name: str
    is_from_1904: bool
    cells: dict[Place, str | Number] = field(default_factory=dict)
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    """The first and the last cell of each range."""
    links: dict[Place, str] = field(default_factory=dict)
    gap: str | None = None
    """Why some cells are missing."""


def xlsx_sheets(archive: Archive) -> Iterator[Sheet]:
    has_strings = _STRINGS in archive.names
    if has_strings and _MAY_NEED_MENDING.search(archive.read(_STRINGS)):
        archive.mend(_STRINGS, mend_rich_text)
    strings = [_text(node) for node in archive.stream(_STRINGS, "si")] if has_strings else []
    styles, targets = _styles(archive), archive.targets(_BOOK)
    is_from_1904 = any(n.get("date1904") in _YES for n in archive.find(_BOOK, "workbookPr"))
    for entry in archive.tree(_BOOK).iter("{*}sheet"):
        if entry.get("state", "visible") == "visible":
            sheet, path = Sheet(entry.get("name", ""), is_from_1904), attribute(entry, "id") or ""
            try:
                values = _fill(sheet, archive, targets[path], strings, styles)
                # The second reading, which knows nothing of rows or namespaces.
                if values < sum(1 for _ in _HAS_A_VALUE.finditer(archive.read(targets[path]))):
                    sheet.gap = "some cells could not be read"
            except (*DAMAGE, IndexError, ValueError):
                sheet.gap = "it is damaged"
            yield sheet


def xls_sheets(body: bytes) -> Iterator[Sheet]:
    try:
        book = xlrd.open_workbook(
            file_contents=body, logfile=StringIO(), formatting_info=True, ragged_rows=True
        )
    except xlrd.XLRDError as error:
        is_locked = "encrypted" in str(error)
        raise NoText(Reason.LOCKED if is_locked else Reason.BROKEN, str(error)) from error
    formats = {key: each.format_str or "" for key, each in book.format_map.items()} | BUILT_IN
    fonts = {number: font.name for number, font in enumerate(book.font_list)}
    styles = [(formats.get(s.format_key, ""), fonts.get(s.font_index)) for s in book.xf_list]
    for read in (each for each in book.sheets() if not each.visibility):
        yield Sheet(
            read.name,
            bool(book.datemode),
            dict(_binary_cells(read, styles)),
            [((top, left), (end - 1, right - 1)) for top, end, left, right in read.merged_cells],
            {at: link.url_or_path for at, link in read.hyperlink_map.items() if link.type == "url"},
        )


def _styles(archive: Archive) -> dict[str, tuple[str, str | None]]:
    """Return each style's number format and font."""
    own = {n.get("numFmtId"): n.get("formatCode", "") for n in archive.find(_STYLES, "numFmt")}
    formats = {str(key): pattern for key, pattern in (std_format_strings | BUILT_IN).items()} | own
    names = (font.find("{*}name") for font in archive.find(_STYLES, "font"))
    fonts = {str(n): name.get("val") for n, name in enumerate(names) if name is not None}
    styles = (each for group in archive.find(_STYLES, "cellXfs") for each in group.iter("{*}xf"))
    return {
        str(number): (formats.get(style.get("numFmtId"), ""), fonts.get(style.get("fontId")))
        for number, style in enumerate(styles)
    }


def _fill(
    sheet: Sheet,
    archive: Archive,
    path: str,
    strings: list[str],
    styles: Mapping[str, tuple[str, str | None]],
) -> int:
    """Read a sheet's XML. Return how many cells have a value, with the hidden ones."""
    hidden, targets, y, values = set[int](), archive.targets(path), -1, 0
    for node in archive.stream(path, "col", "row", "mergeCell", "hyperlink"):
        kind, is_hidden = local(node), node.get("hidden") in _YES
        if kind == "hyperlink":
            sheet.links[_place(node.get("ref"))] = targets.get(attribute(node, "id") or "", "")
        elif kind == "mergeCell":
            first, _, last = node.get("ref", "").partition(":")
            sheet.merged.append((_place(first), _place(last or first)))
        elif kind == "col" and is_hidden:
            hidden.update(range(int(node.get("min")) - 1, min(int(node.get("max")), 2**14)))
        elif kind == "row":
            y, x = int(node.get("r", y + 2)) - 1, -1
            for cell in node:
                x = _place(name)[1] if (name := cell.get("r")) else x + 1
                value = _value(cell, strings, *styles.get(cell.get("s", "0"), ("", None)))
                values += value is not None
                if is_hidden or x in hidden:
                    continue
                if value:
                    sheet.cells[y, x] = value
                elif len(cell) and cell.get("t", "n") == "n" and cell.find("{*}f") is not None:
                    sheet.gap = "its formulas were saved without their results"
    return values


def _value(cell: Node, strings: list[str], pattern: str, font: str | None) -> str | Number | None:
    kind = cell.get("t", "n")
    if kind == "inlineStr":
        return as_shown(_text(cell), font)
    if not (written := len(cell) and cell.findtext("{*}v")):
        return None
    if kind == "n":
        return Number(float(written), pattern)
    if kind == "b":
        return _BOOLEANS[written == "1"]
    return as_shown(strings[int(written)] if kind == "s" else written, font)


def _binary_cells(
    sheet: Any, styles: list[tuple[str, str | None]]
) -> Iterator[tuple[Place, str | Number]]:
    rows, columns = (
        {number for number, info in each.items() if info.hidden}
        for each in (sheet.rowinfo_map, sheet.colinfo_map)
    )
    for y, row in enumerate(sheet.get_rows()):
        for x, cell in enumerate(row):
            if y in rows or x in columns or cell.value == "":
                continue
            pattern, font = styles[cell.xf_index]
            if cell.ctype == xlrd.XL_CELL_TEXT:
                yield (y, x), as_shown(cell.value, font)
            elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                yield (y, x), _BOOLEANS[cell.value]
            elif cell.ctype == xlrd.XL_CELL_ERROR:
                yield (y, x), xlrd.error_text_from_code.get(cell.value, "#N/A")
            else:
                yield (y, x), Number(cell.value, pattern)


def _text(node: Node) -> str:
    """Return a string without the readings that Japanese ones have beside them."""
    return "".join(t.text or "" for t in node.iter("{*}t") if local(t.getparent()) != "rPh")


def _place(name: str | None) -> Place:
    if not (found := _PLACE.match(name or "")):
        return -1, -1
    column = 0
    for letter in found[1]:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(found[2]) - 1, column - 1
