"""Office files, RTF, EPUB, CSV and JSON, as their reader sees them."""

import random
from io import BytesIO
from zipfile import ZipFile

import docx
import openpyxl
import pytest

from occam_crawler.documents.completeness import Part, lacking
from occam_crawler.documents.office.date_formats import shown_date
from tests.support import documents
from tests.support.documents import (
    FORMATTED_CELLS,
    PROSE,
    analysed,
    edited,
    excel,
    numbered_heading,
    run,
    saved_as,
    slides,
    word_of,
)

SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'
SHOWN = {
    "Typed 50 µg": run("Typed 50 ") + run("m", SYMBOL) + run("g"),
    "Inserted 50 µg": run("Inserted 50 ")
    + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>'
    + run("g"),
    "Done ✓": run("Done ") + '<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>',
    "10^12 litres": run("10") + run("12", '<w:vertAlign w:val="superscript"/>') + run(" litres"),
    "Only this": run("Only ") + run("secret ", "<w:vanish/>") + run("this"),
    "Now new": run("Now ")
    + '<w:del w:id="1" w:author="a"><w:r><w:delText>old</w:delText></w:r></w:del>'
    + run("new"),
}
HALF = (
    "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num>"
    "<m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>"
)


def report():
    headings = (numbered_heading(*each) for each in ((1, "Port"), (1, "Berths"), (2, "Mooring")))
    document = docx.Document(BytesIO(word_of(*headings, *SHOWN.values(), HALF)))
    table = document.add_table(3, 2)
    for place, text in {(0, 0): "Quay", (0, 1): "Berth", (1, 1): "1", (2, 1): "2"}.items():
        table.cell(*place).text = text
    table.cell(1, 0).merge(table.cell(2, 0)).text = "North"
    document.save(file := BytesIO())
    return file.getvalue()


def workbook():
    formatted = [["Wanted", "Shown"], *map(list, FORMATTED_CELLS.items())]
    quays = [["The quays in 2024"], ["Quay", "Berth"], ["North", 1], [None, 2], ["Map", 3]]
    book = openpyxl.load_workbook(BytesIO(excel(formatted, quays)))
    book["Sheet2"].merge_cells("A3:A4")
    book["Sheet2"]["A5"].hyperlink = "http://maps.test/quays"
    book.save(file := BytesIO())
    return file.getvalue()


def in_format(name, body, own, folder):
    if name == own:
        return body
    (path := folder / f"file.{own}").write_bytes(body)
    return saved_as(name, [path], folder)[0].read_bytes()


def by_libreoffice(*names):
    return [pytest.param(name, marks=pytest.mark.slow) for name in names]


@pytest.mark.parametrize("name", ["docx", "doc", *by_libreoffice("odt", "rtf")])
def test_a_text_document(name, tmp_path):
    analysis = analysed(in_format(name, report(), "docx", tmp_path))
    assert analysis.outcome.ok and analysis.document_type == name
    assert set(SHOWN) <= set(analysis.markdown.splitlines())
    assert "| North | 1 |\n| North | 2 |" in analysis.markdown
    assert name == "rtf" or "## 2.1 Mooring" in analysis.markdown
    assert name == "doc" or r"$\frac{1}{2}$" in analysis.markdown


@pytest.mark.parametrize("name", ["xlsx", *by_libreoffice("xls", "ods")])
def test_a_workbook(name, tmp_path):
    analysis = analysed(in_format(name, workbook(), "xlsx", tmp_path))
    assert analysis.outcome.ok and analysis.document_type == name
    assert [
        text for text in FORMATTED_CELLS if f"| {text} | {text} |" not in analysis.markdown
    ] == []
    assert (
        "2024\n\n| Quay | Berth |\n| --- | --- |\n| North | 1 |\n| North | 2 |" in analysis.markdown
    )
    assert analysis.links == ["http://maps.test/quays"]


@pytest.mark.parametrize("name", ["pptx", *by_libreoffice("ppt", "odp")])
def test_slides(name, tmp_path):
    analysis = analysed(in_format(name, slides(*PROSE), "pptx", tmp_path))
    assert analysis.outcome.ok and analysis.document_type == name
    assert all(text in analysis.markdown for text in PROSE)
    assert name != "pptx" or "## Slide 3" in analysis.markdown


def test_footnotes_and_links_in_rtf():
    link = r'{\field{\*\fldinst HYPERLINK "http://tides.test/"}{\fldrslt tables}}'
    body = rf"{{\rtf1\ansi The {link}{{\super\chftn}}{{\footnote {PROSE[0]}}} and caf\'e9s\par}}"
    assert analysed(body.encode()).markdown == (
        f"The [tables](http://tides.test/)[^1] and cafés\n\n[^1]: {PROSE[0]}\n"
    )
    assert not analysed(body.encode()[:-30]).outcome.ok


def book(*chapters):
    numbers = range(len(chapters))
    items = "".join(
        f'<item id="c{n}" href="{n}.xhtml" media-type="application/xhtml+xml"/>' for n in numbers
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    with ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/epub+zip")
        archive.writestr(
            "META-INF/container.xml",
            '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
            '<rootfile full-path="text/book.opf"/></rootfiles></container>',
        )
        archive.writestr(
            "text/book.opf",
            '<package xmlns="http://www.idpf.org/2007/opf"><metadata>'
            '<title xmlns="http://purl.org/dc/elements/1.1/">Tides</title></metadata>'
            f"<manifest>{items}</manifest><spine>{spine}</spine></package>",
        )
        for number, text in enumerate(chapters):
            page = f'<html xmlns="http://www.w3.org/1999/xhtml"><body><p>{text}</p></body></html>'
            archive.writestr(f"text/{number}.xhtml", page)
    return file.getvalue()


def test_a_book():
    analysis = analysed(book(PROSE[0], "It holds 10<sup>3</sup> boats."))
    assert analysis.outcome.ok and analysis.title == "Tides" and "10^3 boats" in analysis.markdown


@pytest.mark.parametrize(
    ("body", "part", "edit", "name"),
    [
        (workbook(), "xl/worksheets/sheet2.xml", lambda xml: xml[:-400], "sheet Sheet2"),
        (workbook(), "xl/worksheets/sheet1.xml", lambda xml: None, "sheet Sheet"),
        (slides(*PROSE), "ppt/slides/slide2.xml", lambda xml: xml[:-200], "slide 2"),
        (book(*PROSE), "text/2.xhtml", lambda xml: None, "chapter 3"),
    ],
    ids=["cut sheet", "lost sheet", "cut slide", "lost chapter"],
)
def test_a_damaged_part_is_named(body, part, edit, name):
    verdict = analysed(edited(body, part, edit)).outcome
    named = [signal.removesuffix(" (it is damaged)") for signal in verdict.signals[1:]]
    assert (verdict.label, named) == ("thin_content/partial", [f"missing:{name}"])


def test_a_formula_without_its_result_is_missing():
    assert analysed(excel([["Total", "=1+2"]])).outcome.label == "thin_content/partial"


def test_text_that_a_converter_passes_over_is_noticed():
    parts = [Part("one", PROSE[:2]), Part("two", PROSE[2:]), Part("again", PROSE[:1])]
    assert lacking(parts, "**" + "**\n\n".join(PROSE[:3])) == ["two", "again"]


@pytest.mark.parametrize(
    ("serial", "pattern", "shown"),
    [
        (45387.75, r"[$-409]dddd\,\ mmm\ d\,\ yy;@", "Friday, Apr 5, 24"),
        (45387.5, 'yyyy"年"m"月"d"日" h:mm AM/PM', "2024年4月5日 12:00 PM"),
        (0.001, "mm:ss.0", "01:26.4"),
        (2.5, "[mm]", "3600"),
        (59, "DD.MM.YYYY", "28.02.1900"),
        (45387, "[$-407]d. mmmm yyyy", "2024-04-05"),
        (-1, "h:mm", None),
    ],
)
def test_a_date_format(serial, pattern, shown):
    assert shown_date(serial, pattern) == shown


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("Tides 2024\nPort,High\nOban,6\n", "Tides 2024\n\n| Port | High |"),
        (
            "Tides, by port\n\nPort;High;Low\nOban;6,1;2\n",
            "Tides, by port\n\n| Port | High | Low |",
        ),
        ("Tides,,\n,,\nPort,High,Low\nOban,6,2\n", "Tides\n\n| Port | High | Low |"),
        ("Tides, 2024\nPort,High,Low\nOban,6,2\n", "Tides, 2024\n\n| Port | High | Low |"),
        (",High\nOban,6\n", "|  | High |"),
        ("High,Low\nOban,6,2\nMull,5,1\n", "| High | Low |  |"),
        ("Port\nOban\nMull\n", "| Port |\n| --- |\n| Oban |"),
        ("Port;Depth\nOban;6,5\nMull;5,5\n", "| Port | Depth |"),
    ],
)
def test_a_csv_file_with_titles_above_its_header(text, start):
    assert analysed(text.encode(), "text/csv").markdown.startswith(start)


def test_json_keeps_its_numbers_as_written():
    numbers = ["0.12345678901234567891", "1.10", "1e400", "-0", "9" * 30]
    markdown = analysed(f'{{"n": [{", ".join(numbers)}], "s": "7"}}'.encode(), "text/json").markdown
    assert all(f"    {number}" in markdown for number in numbers) and '"s": "7"' in markdown


def test_a_damaged_file_gets_a_verdict():
    chance = random.Random(7)
    for body in (documents.word(PROSE[0]), workbook(), book(*PROSE)) * 10:
        start = chance.randrange(10, len(body))
        damaged = body[:start] + chance.randbytes(40) + body[start + 40 :]
        verdict = analysed(damaged, "application/msword").outcome
        assert verdict.ok or verdict.reason == "partial" or verdict.outcome == "non_html"
