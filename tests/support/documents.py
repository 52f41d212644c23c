"""Documents as the usual programs and libraries write them."""

import datetime
import subprocess
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import openpyxl
import pptx
import pypdfium2
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.pipeline import analyse
from occam_crawler.documents.types import DOCUMENT_TYPES
from occam_crawler.page.response import RawResponse
from tests.support.system import require

PROSE = (
    "The harbour office publishes these notes for visiting skippers every spring.",
    "Boats longer than twelve metres must call ahead before they enter the basin.",
    "Fresh water is available on the northern pontoon from dawn until dusk.",
    "Please keep the slipway clear, because the lifeboat may launch at any hour.",
)


def analysed(body, label="application/octet-stream", ocr=None):
    response = RawResponse("http://files.test/file", body, headers={"content-type": label})
    return analyse(response, AnalysisOptions(documents=tuple(DOCUMENT_TYPES), ocr=ocr))


def _saved(save):
    save(file := BytesIO())
    return file.getvalue()


def drawn(*pages, **options):
    """A PDF. Each page is a function that draws on a canvas."""
    file = BytesIO()
    canvas = Canvas(file, invariant=True, **options)
    canvas.setTitle("Tide tables")
    canvas.setAuthor("The harbour office")
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def typed(*lines, font="Helvetica", size=12, top=700, left=72, mode=0):
    def draw(canvas):
        text = canvas.beginText(left, top)
        text.setFont(font, size)
        text.setTextRenderMode(mode)
        text.textLines(lines, trim=0)
        canvas.drawText(text)

    return draw


def both(*parts):
    return lambda canvas: [draw(canvas) for draw in parts]


def scanned(draw, turned=0):
    """A page with only a picture, at 300 dpi, of what would have been drawn on it."""
    picture = pypdfium2.PdfDocument(drawn(draw))[0].render(300 / 72, grayscale=True).to_pil()
    picture = picture.rotate(turned, expand=True)
    size = picture.width * 72 / 300, picture.height * 72 / 300

    def place(canvas):
        canvas.setPageSize(size)
        canvas.drawImage(ImageReader(picture), 0, 0, *size)

    return place


def pdf(text, pages=1, **options):
    """With no text, it has only a drawing."""
    draw = typed(text) if text else lambda canvas: canvas.rect(72, 72, 300, 300, fill=1)
    return drawn(*[draw] * pages, **options)


def word(text):
    document = docx.Document()
    document.add_heading("Moorings", 1)
    document.add_paragraph(text)
    return _saved(document.save)


def word_of(*paragraphs):
    """A Word file from the XML of its paragraphs. List 90 numbers as 1, 1.1, 1.2."""
    document = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="decimal"/>'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
        for level, pattern in enumerate(("%1", "%1.%2"))
    )
    numbering = document.part.numbering_part.element
    numbering.insert(
        0, parse_xml(f'<w:abstractNum {nsdecls("w")} w:abstractNumId="90">{levels}</w:abstractNum>')
    )
    numbering.append(
        parse_xml(f'<w:num {nsdecls("w")} w:numId="90"><w:abstractNumId w:val="90"/></w:num>')
    )
    for xml in paragraphs:
        document.element.body[-1].addprevious(parse_xml(f"<w:p {nsdecls('w', 'm')}>{xml}</w:p>"))
    return _saved(document.save)


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def old_field(code, data, result=""):
    """A form field of the kind that Word had before content controls."""

    def mark(kind, inner=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inner}</w:fldChar></w:r>'

    start = mark("begin", f'<w:ffData><w:name w:val="a"/><w:enabled/>{data}</w:ffData>')
    instruction = f'<w:r><w:instrText xml:space="preserve"> {code} </w:instrText></w:r>'
    return start + instruction + (mark("separate") + result if result else "") + mark("end")


def numbered_heading(level, text):
    number = f'<w:numPr><w:ilvl w:val="{level - 1}"/><w:numId w:val="90"/></w:numPr>'
    return f'<w:pPr><w:pStyle w:val="Heading{level}"/>{number}</w:pPr>{run(text)}'


def excel(*sheets):
    """Each sheet is a list of rows. A cell may be a pair of a value and its number format."""
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Sheet{number + 1}") if number else book.active
        for y, row in enumerate(rows, 1):
            for x, cell in enumerate(row, 1):
                value, pattern = cell if isinstance(cell, tuple) else (cell, None)
                written = sheet.cell(y, x, value)
                written.number_format = pattern or written.number_format
    return _saved(book.save)


FORMATTED_CELLS = {
    "9:45": (datetime.time(9, 45), "h:mm"),
    "00742": (742, "00000"),
    "12.5%": (0.125, "0.0%"),
    "$1,234.50": (1234.5, '"$"#,##0.00'),
    "(80)": (-80, "#,##0;(#,##0)"),
    "1.23E+04": (12345, "0.00E+00"),
    "1 1/2": (1.5, "# ?/?"),
    "36:30": (1.5 + 1 / 48, "[h]:mm"),
    "05/04/2024": (datetime.date(2024, 4, 5), "dd/mm/yyyy"),
    "5 April 2024": (datetime.date(2024, 4, 5), "d mmmm yyyy"),
    "2:05 PM": (datetime.time(14, 5), "h:mm AM/PM"),
    "0.3": (0.1 + 0.2, "General"),
    "(555) 123-4567": (5551234567, "(000) 000-0000"),
    "7 kg": (7, '0 "kg"'),
}


def slides(*texts):
    deck = pptx.Presentation()
    for text in texts:
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = text
    return _saved(deck.save)


def edited(body, name, edit):
    """The same archive, with one part changed, or removed if `edit` gives None."""
    file = BytesIO()
    with ZipFile(BytesIO(body)) as old, ZipFile(file, "w", ZIP_DEFLATED) as new:
        for each in old.namelist():
            if (part := edit(old.read(each)) if each == name else old.read(each)) is not None:
                new.writestr(each, part)
    return file.getvalue()


def saved_as(extension, paths, folder):
    """Have LibreOffice save files in another format. Return their new paths."""
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [require("soffice"), profile, "--headless", "--convert-to", extension]
    subprocess.run([*command, "--outdir", folder, *paths], check=True, capture_output=True)
    return [folder / f"{path.stem}.{extension.partition(':')[0]}" for path in paths]
