"""Reading the cells of Excel's files a second time, with their date formats and links."""

import re
from collections.abc import Iterable, Iterator, Mapping
from io import StringIO
from typing import Any, NamedTuple

import xlrd

from occam_crawler.access.documents.completeness import Part
from occam_crawler.access.documents.conversion import NoText
from occam_crawler.access.documents.office.archive import DAMAGE, Archive, Node, attribute, local
from occam_crawler.access.documents.office.date_formats import BUILT_IN, is_date_format, shown_date
from occam_crawler.access.documents.office.ooxml import mend_rich_text
from occam_crawler.access.documents.office.prepared import Prepared, Sheet
from occam_crawler.access.reasons import Reason

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d:\d\d)?|-?\d+:\d\d:\d\d")

_BOOK, _STRINGS, _STYLES = "xl/workbook.xml", "xl/sharedStrings.xml", "xl/styles.xml"
_MAY_NEED_MENDING = re.compile(rb"vertAlign|Symbol|Wingdings")
_PLACE = re.compile(r"([A-Z]{1,3})(\d+)")
_YES = ("1", "true")


class _Cell(NamedTuple):
    place: tuple[int, int]
    value: str | float | None
    """None for a formula that was saved without its result."""
    pattern: str = ""


def prepare_xlsx(archive: Archive) -> Prepared:
    if _STRINGS in archive.names and _MAY_NEED_MENDING.search(archive.read(_STRINGS)):
        archive.mend(_STRINGS, mend_rich_text)
    has_strings = _STRINGS in archive.names
    strings = [_text(node) for node in archive.stream(_STRINGS, "si")] if has_strings else []
    own = {n.get("numFmtId"): n.get("formatCode", "") for n in archive.find(_STYLES, "numFmt")}
    styles = (each for group in archive.find(_STYLES, "cellXfs") for each in group.iter("{*}xf"))
    patterns = {
        str(number): own.get(key := style.get("numFmtId", "0")) or BUILT_IN.get(int(key), "")
        for number, style in enumerate(styles)
    }
    is_from_1904 = any(n.get("date1904") in _YES for n in archive.find(_BOOK, "workbookPr"))
    targets, parts, sheets = archive.targets(_BOOK), [], list[Sheet]()
    for entry in archive.find(_BOOK, "sheet"):
        if entry.get("state", "visible") != "visible":
            continue
        name, path = f"sheet {entry.get('name')}", targets.get(attribute(entry, "id") or "", "")
        links: dict[tuple[int, int], str] = {}
        try:
            cells = list(_xml_cells(archive, path, strings, patterns, links))
        except (*DAMAGE, IndexError, ValueError):
            parts.append(Part(name, None))
            continue
        parts.append(_part(name, cells))
        sheets += _sheet(cells, links, is_from_1904=is_from_1904)
    return Prepared(archive.mended(), parts, sheets)


def prepare_xls(body: bytes) -> Prepared:
    try:
        book = xlrd.open_workbook(
            file_contents=body,
            logfile=StringIO(),
            formatting_info=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
        )
    except xlrd.XLRDError as error:
        is_locked = "encrypted" in str(error)
        raise NoText(Reason.LOCKED if is_locked else Reason.BROKEN, str(error)) from error
    formats = {key: each.format_str or "" for key, each in book.format_map.items()} | BUILT_IN
    patterns = [formats.get(style.format_key, "") for style in book.xf_list]
    parts, sheets = [], list[Sheet]()
    for sheet in (each for each in book.sheets() if not each.visibility):
        cells = list(_binary_cells(sheet, patterns))
        links = {
            k: link.url_or_path for k, link in sheet.hyperlink_map.items() if link.type == "url"
        }
        parts.append(_part(f"sheet {sheet.name}", cells))
        sheets += _sheet(cells, links, is_from_1904=bool(book.datemode))
    return Prepared(body, parts, sheets)


def _xml_cells(
    archive: Archive,
    path: str,
    strings: list[str],
    patterns: Mapping[str, str],
    links: dict[tuple[int, int], str],
) -> Iterator[_Cell]:
    """Yield the cells that are shown, and fill in `links`."""
    hidden, targets = set[int](), archive.targets(path)
    for node in archive.stream(path, "col", "row", "hyperlink"):
        if local(node) == "hyperlink":
            links[_place(node.get("ref"))] = targets.get(attribute(node, "id") or "", "")
        elif node.get("hidden") in _YES:
            hidden.update(range(int(node.get("min", 1)) - 1, min(int(node.get("max", 0)), 2**14)))
        else:
            for cell in node:
                if len(cell) and (place := _place(cell.get("r")))[1] not in hidden:
                    yield _Cell(place, _value(cell, strings), patterns.get(cell.get("s", "0"), ""))


def _value(cell: Node, strings: list[str]) -> str | float | None:
    kind, written = cell.get("t", "n"), cell.findtext("{*}v")
    if kind == "inlineStr":
        return _text(cell)
    if not written:
        return None if kind == "n" and cell.find("{*}f") is not None else ""
    if kind == "s":
        return strings[int(written)]
    return (
        float(written)
        if kind == "n"
        else {"b": ("FALSE", "TRUE")[written == "1"]}.get(kind, written)
    )


def _binary_cells(sheet: Any, patterns: list[str]) -> Iterator[_Cell]:
    rows, columns = (
        {number for number, info in each.items() if info.hidden}
        for each in (sheet.rowinfo_map, sheet.colinfo_map)
    )
    kinds = (xlrd.XL_CELL_TEXT, xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE)
    for y, row in enumerate(sheet.get_rows()):
        for x, cell in enumerate(row):
            if cell.ctype in kinds and y not in rows and x not in columns:
                yield _Cell((y, x), cell.value, patterns[cell.xf_index])


def _part(name: str, cells: list[_Cell]) -> Part:
    if any(cell.value is None for cell in cells):
        return Part(f"{name} (its formulas were saved without their results)", None)
    return Part(name, [cell.value for cell in cells if isinstance(cell.value, str)])


def _sheet(
    cells: list[_Cell], links: Mapping[tuple[int, int], str], *, is_from_1904: bool
) -> Iterable[Sheet]:
    dates: list[str | None] = []
    for _, value, pattern in cells:
        if isinstance(value, str):
            dates += [None] if ISO_DATE.fullmatch(value.strip()) else []
        elif value is not None and pattern and is_date_format(pattern):
            dates.append(shown_date(value, pattern, is_from_1904=is_from_1904))
    targets: dict[str, list[str]] = {}
    for place, value, _ in cells if links else ():
        if isinstance(value, str):
            targets.setdefault(value.strip(), []).append(links.get(place, ""))
    return [Sheet(dates, targets)] if any(c.value not in (None, "") for c in cells) else []


def _text(node: Node) -> str:
    """Return a string without the readings that Japanese ones have beside them."""
    return "".join(t.text or "" for t in node.iter("{*}t") if local(t.getparent()) != "rPh")


def _place(name: str | None) -> tuple[int, int]:
    if not (found := _PLACE.match(name or "")):
        return -1, -1
    column = 0
    for letter in found[1]:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(found[2]) - 1, column - 1
