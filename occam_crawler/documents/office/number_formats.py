"""Numbers as their formats show them. anydoc knows how, and is asked through a small workbook."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from xml.sax.saxutils import quoteattr
from zipfile import ZipFile

import anydoc

from occam_crawler.documents.office.date_formats import is_date_format, shown_date
from occam_crawler.documents.office.workbooks import Number

_AT_ONCE = 20_000
_OWN_FORMATS_FROM = 200
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATED = f"{_SCHEMAS}/officeDocument/2006/relationships"


def shown_numbers(numbers: Iterable[Number], *, is_from_1904: bool) -> dict[Number, str]:
    shown, others = {}, []
    for number in set(numbers):
        if number.pattern.lower() in ("", "general", "@"):
            shown[number] = _plain(number)
        elif is_date_format(number.pattern):
            shown[number] = shown_date(*number, is_from_1904=is_from_1904) or _plain(number)
        else:
            others.append(number)
    for start in range(0, len(others), _AT_ONCE):
        some = others[start : start + _AT_ONCE]
        table = anydoc.to_document(_workbook(some), "xlsx").blocks[-1].table
        assert table
        for number, (_, slot) in zip(some, table.grid[1:], strict=True):
            blocks = slot.cell.blocks if slot.cell else []
            shown[number] = "".join(part.text or "" for b in blocks for part in b.content or ())
    return shown


def _plain(number: Number) -> str:
    return f"{number.value:.15G}"


def _workbook(numbers: Sequence[Number]) -> bytes:
    styles = {pattern: n for n, pattern in enumerate({each.pattern for each in numbers}, 1)}
    formats = "".join(
        f'<numFmt numFmtId="{_OWN_FORMATS_FROM + n}" formatCode={quoteattr(pattern)}/>'
        for pattern, n in styles.items()
    )
    uses = "".join(f'<xf numFmtId="{_OWN_FORMATS_FROM + n}"/>' for n in styles.values())
    # The first row and column keep a number that shows as nothing from being trimmed away.
    cells = ["<c><v>0</v></c>", *(f'<c s="{styles[p]}"><v>{v!r}</v></c>' for v, p in numbers)]
    rows = "".join(f"<row><c><v>0</v></c>{cell}</row>" for cell in cells)
    parts = {
        "_rels/.rels": _relationships(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _relationships(worksheet="sheet.xml", styles="styles.xml"),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATED}"><sheets>'
        '<sheet name="a" sheetId="1" r:id="worksheet"/></sheets></workbook>',
        "xl/styles.xml": f"<styleSheet {_MAIN}><numFmts>{formats}</numFmts>"
        f'<cellXfs><xf numFmtId="0"/>{uses}</cellXfs></styleSheet>',
        "xl/sheet.xml": f"<worksheet {_MAIN}><sheetData>{rows}</sheetData></worksheet>",
    }
    with ZipFile(file := BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return file.getvalue()


def _relationships(**targets: str) -> str:
    each = (
        f'<Relationship Id="{k}" Type="{_RELATED}/{k}" Target="{t}"/>' for k, t in targets.items()
    )
    namespace = f"{_SCHEMAS}/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{"".join(each)}</Relationships>'
