"""What is raised, struck out, boxed or pictured is read, or the document says that it is not."""

from io import BytesIO

import docx
import openpyxl
import pptx
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.documents.test_office import by_libreoffice, in_format
from tests.documents.test_office_losses import left_out, saved
from tests.support.documents import PROSE, analysed, both, drawn, run, typed, word_of
from tests.support.pdfs import flowed, paragraph


def price_sheet():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Item", "Price"])
    sheet.append(["Area", CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "6"))])
    sheet.append(["Oar", CellRichText(TextBlock(InlineFont(strike=True), "40 "), "35")])
    sheet.append(["Lamp", 100])
    sheet["B4"].font = Font(strike=True)
    return saved(book)


@pytest.mark.parametrize("name", ["xlsx", *by_libreoffice("xls", "ods")])
def test_raised_and_struck_text_in_cells(name, tmp_path):
    analysis = analysed(in_format(name, price_sheet(), "xlsx", tmp_path))
    assert analysis.outcome.ok and "| Area | 10^6 |" in analysis.markdown
    assert left_out(analysis) == ({"strikethrough"} if name == "ods" else set())
    assert name == "ods" or "| Oar | ~~40~~ 35 |\n| Lamp | ~~100~~ |" in analysis.markdown


@pytest.mark.parametrize("name", by_libreoffice("ppt", "odp"))
def test_a_slide_keeps_its_powers_and_has_its_chart_or_names_it(name, tmp_path):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    frame = slide.placeholders[1].text_frame
    frame.text = "Depths\nVolume 10"
    power = frame.paragraphs[1].add_run()
    power.text = "12"
    power.font._element.set("baseline", "30000")
    figures = CategoryChartData()
    figures.categories = ["North", "South"]
    figures.add_series("Berths", (12, 34))
    slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 3_000_000, 2_000_000, figures)
    analysis = analysed(in_format(name, saved(deck), "pptx", tmp_path))
    assert analysis.outcome.ok and "Volume 10^12" in analysis.markdown
    assert left_out(analysis) == ({"embedded objects"} if name == "ppt" else set())
    assert name == "ppt" or "| North | 12 |\n| South | 34 |" in analysis.markdown


@pytest.mark.slow
def test_an_old_word_file_has_its_text_box_and_names_a_double_strike(tmp_path):
    box = (
        '<w:r><w:pict xmlns:v="urn:schemas-microsoft-com:vml">'
        '<v:shape style="width:200pt;height:50pt"><v:textbox><w:txbxContent>'
        f"<w:p>{run('Mind the swell')}</w:p></w:txbxContent></v:textbox></v:shape></w:pict></w:r>"
    )
    body = word_of(run(PROSE[0]), box, run("300", "<w:dstrike/>"))
    analysis = analysed(in_format("doc", body, "docx", tmp_path))
    assert analysis.outcome.ok and analysis.markdown.count("Mind the swell") == 1
    assert left_out(analysis) == {"strikethrough"}


def with_picture(text, size, kind):
    Image.new("L", size, 255).save(picture := BytesIO(), kind)
    document = docx.Document()
    document.add_picture(picture)
    document.add_paragraph(text)
    return analysed(saved(document))


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_picture_of_a_page_is_missing_or_named(kind):
    assert with_picture("Page 1", (1240, 1754), kind).outcome.label == "thin_content/partial"
    beside_text = with_picture(" ".join(PROSE), (1240, 1754), kind)
    assert beside_text.outcome.ok and left_out(beside_text) == {"pictures of pages"}
    for size in ((300, 420), (1600, 1200)):
        illustrated = with_picture("Our quay", size, kind)
        assert illustrated.outcome.ok and not left_out(illustrated)


def test_a_line_through_words_in_a_pdf_strikes_them_out():
    line = paragraph("The fee is <strike>100 pounds</strike> 100 euros, <u>due now</u>.")
    assert "is ~~100 pounds~~ 100 euros, due now." in analysed(drawn(flowed(line, 600))).markdown
    whole = flowed(paragraph("<strike>Closed on Sundays</strike>"), 600)
    assert analysed(drawn(whole)).markdown == "~~Closed on Sundays~~\n"
    bar = both(typed("Was 100 now 80"), lambda pen: pen.rect(99, 703, 21, 0.6, stroke=0, fill=1))
    assert "Was ~~100~~ now 80" in analysed(drawn(bar)).markdown


def test_a_rule_that_runs_on_beyond_a_label_does_not_strike_it_out():
    chart = both(typed("Mean depth"), lambda canvas: canvas.line(40, 704, 500, 704))
    assert "~" not in analysed(drawn(chart)).markdown
