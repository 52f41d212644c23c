"""Reading the cells that Excel's files show, or would if no filter were on and no group folded.

anydoc takes 2 KB for a cell, so that it could not convert a large sheet within the memory limit.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from io import StringIO
from itertools import pairwise
from typing import Any, NamedTuple

import xlrd
from xlrd.formatting import std_format_strings

from occam_crawler.documents.conversion import NoText
from occam_crawler.documents.office.archive import DAMAGE, Archive, Node, attribute, local
from occam_crawler.documents.office.date_formats import BUILT_IN
from occam_crawler.documents.office.extras import xlsx_extras
from occam_crawler.documents.office.ooxml import is_struck, mend_rich_text
from occam_crawler.documents.office.typefaces import STRUCK, UNSTRUCK, as_shown
from occam_crawler.verdict.document_gaps import Extra
from occam_crawler.verdict.reasons import Reason

_BOOK, _STRINGS, _STYLES = "xl/workbook.xml", "xl/sharedStrings.xml", "xl/styles.xml"
_HAS_A_VALUE = re.compile(rb"<(?:\w+:)?(?:v(?: [^<>]*)?>[^<]|is>)")
_PLACE = re.compile(r"([A-Z]{1,3})(\d+)")
_YES = ("1", "true")
_ALL_ROWS = range(2**20)
_BOOLEANS = ("FALSE", "TRUE")

Place = tuple[int, int]
"""A row and a column, from 0."""


class Number(NamedTuple):
    value: float
    pattern: str


class _Style(NamedTuple):
    pattern: str = ""
    font: str | None = None
    is_struck: bool = False


_PLAIN = _Style()


@dataclass
class Sheet:
    name: str
    is_from_1904: bool
    cells: dict[Place, str | Number] = field(default_factory=dict)
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    """The first and the last cell of each range."""
    links: dict[Place, str] = field(default_factory=dict)
    struck: set[Place] = field(default_factory=set)
    gap: str | None = None
    """Why some cells are missing."""
    left_out: set[Extra] = field(default_factory=set)

    def hide(self, rows: set[int], columns: set[int]) -> None:
        if not (rows or columns):
            return
        for y, x in [place for place in self.cells if place[0] in rows or place[1] in columns]:
            del self.cells[y, x]
            self.left_out.add(Extra.HIDDEN_COLUMNS if x in columns else Extra.HIDDEN_ROWS)


def xlsx_sheets(archive: Archive) -> Iterator[Sheet]:
    strings, styles, targets = _strings(archive), _styles(archive), archive.targets(_BOOK)
    is_from_1904 = any(n.get("date1904") in _YES for n in archive.find(_BOOK, "workbookPr"))
    extras = set(xlsx_extras(archive))
    for entry in archive.tree(_BOOK).iter("{*}sheet"):
        sheet = Sheet(entry.get("name", ""), is_from_1904, left_out=set(extras))
        if entry.get("state", "visible") != "visible":
            sheet.left_out.add(Extra.HIDDEN_SHEETS)
            yield sheet
            continue
        try:
            path = targets[attribute(entry, "id") or ""]
            values = _SheetReader(sheet, archive, path, strings, styles).read()
            # The second reading, which knows nothing of rows or namespaces.
            if values < sum(1 for _ in _HAS_A_VALUE.finditer(archive.read(path))):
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
    fonts = {
        number: (font.name, bool(font.struck_out)) for number, font in enumerate(book.font_list)
    }
    styles = [
        _Style(formats.get(style.format_key, ""), *fonts.get(style.font_index, (None, False)))
        for style in book.xf_list
    ]
    for read in book.sheets():
        if read.visibility:
            yield Sheet(read.name, bool(book.datemode), left_out={Extra.HIDDEN_SHEETS})
        else:
            yield _binary_sheet(book, read, styles)


def _binary_sheet(book: Any, read: Any, styles: list[_Style]) -> Sheet:
    sheet = Sheet(
        read.name,
        bool(book.datemode),
        dict(_binary_cells(read, styles)) | dict(_binary_rich_cells(book, read)),
        [((top, left), (end - 1, right - 1)) for top, end, left, right in read.merged_cells],
        {at: link.url_or_path for at, link in read.hyperlink_map.items() if link.type == "url"},
        left_out={Extra.COMMENTS} if read.cell_note_map else set(),
    )
    if any(style.is_struck for style in styles):
        sheet.struck = {at for at in sheet.cells if styles[read.cell_xf_index(*at)].is_struck}
    rows, columns = (
        {number for number, info in each.items() if info.hidden and not info.outline_level}
        for each in (read.rowinfo_map, read.colinfo_map)
    )
    sheet.hide(_unfiltered(rows, list(_binary_filters(book, read))), columns)
    return sheet


def _binary_rich_cells(book: Any, sheet: Any) -> Iterator[tuple[Place, str]]:
    """Yield the cells that have runs in several fonts."""
    for place, runs in sheet.rich_text_runlist_map.items():
        text, own = sheet.cell_value(*place), book.xf_list[sheet.cell_xf_index(*place)].font_index
        bounds = pairwise([(0, own), *runs, (len(text), own)])
        pieces = ((text[start:end], book.font_list[font]) for (start, font), (end, _) in bounds)
        yield place, "".join(_binary_run(piece, font) for piece, font in pieces if piece)


def _binary_run(text: str, font: Any) -> str:
    raised_by = {1: 1, 2: -1}.get(font.escapement, 0)
    return (STRUCK if font.struck_out else UNSTRUCK) + as_shown(text, font.name, raised_by)


def _binary_filters(book: Any, sheet: Any) -> Iterator[range]:
    """Excel gives a filter's range a name of its own."""
    for name in book.name_obj_list:
        if name.name.endswith("_FilterDatabase") and name.scope == sheet.number:
            try:
                yield range(*name.area2d(clipped=False)[1:3])
            except xlrd.XLRDError:
                yield _ALL_ROWS


def _unfiltered(hidden: set[int], filters: list[range]) -> set[int]:
    """Return the rows that their author hid. A filter is only the last reader's view."""
    return {y for y in hidden if not any(y in rows for rows in filters)}


def _strings(archive: Archive) -> list[str]:
    if _STRINGS not in archive.names:
        return []
    return [_text(node) for node in archive.stream(_STRINGS, "si")]


def _styles(archive: Archive) -> dict[str, _Style]:
    own = {n.get("numFmtId"): n.get("formatCode", "") for n in archive.find(_STYLES, "numFmt")}
    formats = {str(key): pattern for key, pattern in (std_format_strings | BUILT_IN).items()} | own
    fonts = {str(n): _font(font) for n, font in enumerate(archive.find(_STYLES, "font"))}
    styles = (each for group in archive.find(_STYLES, "cellXfs") for each in group.iter("{*}xf"))
    return {
        str(number): _Style(
            formats.get(style.get("numFmtId"), ""), *fonts.get(style.get("fontId"), (None, False))
        )
        for number, style in enumerate(styles)
    }


def _font(font: Node) -> tuple[str | None, bool]:
    name = font.find("{*}name")
    return None if name is None else name.get("val"), is_struck(font)


class _SheetReader:
    """Fills a sheet from its XML."""

    def __init__(
        self,
        sheet: Sheet,
        archive: Archive,
        path: str,
        strings: list[str],
        styles: Mapping[str, _Style],
    ) -> None:
        self._sheet, self._archive, self._path = sheet, archive, path
        self._strings, self._styles = strings, styles
        self._targets = archive.targets(path)
        self._hidden_rows: set[int] = set()
        self._hidden_columns: set[int] = set()
        self._filters: list[range] = []
        self._is_filtered = False
        self._y, self._values = -1, 0

    def read(self) -> int:
        """Return how many cells have a value, with the hidden ones."""
        steps = {
            "sheetPr": self._properties,
            "col": self._columns,
            "row": self._row,
            "autoFilter": self._filter,
            "mergeCell": self._merged,
            "hyperlink": self._link,
        }
        try:
            for node in self._archive.stream(self._path, *steps):
                steps[local(node)](node)
        finally:  # What was read of a damaged sheet is kept.
            self._hide()
        return self._values

    def _hide(self) -> None:
        for table in (name for name in self._targets.values() if "/tables/" in name):
            for node in self._archive.find(table, "autoFilter"):
                self._filter(node)
        if self._is_filtered and not self._filters:  # An advanced filter names no range here.
            self._filters.append(_ALL_ROWS)
        self._sheet.hide(_unfiltered(self._hidden_rows, self._filters), self._hidden_columns)

    def _properties(self, node: Node) -> None:
        self._is_filtered = node.get("filterMode") in _YES

    def _columns(self, node: Node) -> None:
        if _is_hidden(node):
            first, last = int(node.get("min")), min(int(node.get("max")), 2**14)
            self._hidden_columns.update(range(first - 1, last))

    def _filter(self, node: Node) -> None:
        (top, _), (bottom, _) = _corners(node)
        self._filters.append(range(top, bottom + 1) if bottom > top else _ALL_ROWS)

    def _merged(self, node: Node) -> None:
        self._sheet.merged.append(_corners(node))

    def _link(self, node: Node) -> None:
        target = self._targets.get(attribute(node, "id") or "", "")
        self._sheet.links[_place(node.get("ref"))] = target

    def _row(self, node: Node) -> None:
        self._y, x = int(node.get("r", self._y + 2)) - 1, -1
        if _is_hidden(node):
            self._hidden_rows.add(self._y)
        for cell in node:
            x = _place(name)[1] if (name := cell.get("r")) else x + 1
            style = self._styles.get(cell.get("s", "0"), _PLAIN)
            value = _value(cell, self._strings, style.pattern, style.font)
            if style.is_struck:
                self._sheet.struck.add((self._y, x))
            self._values += value is not None
            if value:
                self._sheet.cells[self._y, x] = value
            elif len(cell) and self._lacks_result(cell, x):
                self._sheet.gap = "its formulas were saved without their results"

    def _lacks_result(self, cell: Node, x: int) -> bool:
        is_formula = cell.get("t", "n") == "n" and cell.find("{*}f") is not None
        return is_formula and self._y not in self._hidden_rows and x not in self._hidden_columns


def _is_hidden(node: Node) -> bool:
    """What is in a group is only folded away, and one click shows it."""
    return node.get("hidden") in _YES and node.get("outlineLevel", "0") == "0"


def _corners(node: Node) -> tuple[Place, Place]:
    first, _, last = node.get("ref", "").replace("$", "").partition(":")
    return _place(first), _place(last or first)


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


def _binary_cells(sheet: Any, styles: list[_Style]) -> Iterator[tuple[Place, str | Number]]:
    for y, row in enumerate(sheet.get_rows()):
        for x, cell in enumerate(row):
            if cell.value == "":
                continue
            pattern, font, _ = styles[cell.xf_index]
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
    if next(node.iter("{*}rPr"), None) is not None:
        mend_rich_text(node)
    return "".join(t.text or "" for t in node.iter("{*}t") if local(t.getparent()) != "rPh")


def _place(name: str | None) -> Place:
    if not (found := _PLACE.match(name or "")):
        return -1, -1
    column = 0
    for letter in found[1]:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(found[2]) - 1, column - 1
