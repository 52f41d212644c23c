"""A PDF is a success only with all its text, and one that has all its text is a success."""

import random
import re
import subprocess
from functools import cache

import pytest
from PIL import Image
from reportlab import rl_config
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfbase import pdfdoc

from tests.documents.test_pdf import FERRY, installed_ocr
from tests.support import pdfs
from tests.support.documents import PROSE, analysed, both, drawn, saved_as, typed, word_of
from tests.support.documents import run as word_run
from tests.support.pdfs import flowed, paragraph, placed, table
from tests.support.system import require

STAMP = typed("Received by the county archive on 4 May 2021", top=400)


@cache
def letter():
    return pdfs.picture_of(typed(*PROSE))


def watermark(canvas):
    canvas.rotate(50)
    typed("COPY FOR THE COURT, NOT FOR RELEASE", size=40, left=100, top=30)(canvas)


def missing_from(analysis):
    signals = analysis.outcome.signals
    return [each.removeprefix("missing:") for each in signals if each.startswith("missing:")]


SCANS = {
    "a stamp": lambda: both(placed(letter()), STAMP),
    "a word": lambda: both(placed(letter()), typed("COPY", top=400)),
    "a Bates number": lambda: both(placed(letter()), typed("HARB-000412", top=20, left=480)),
    "a court's header": lambda: both(
        placed(letter()), typed("Case 1:21-cv-0412 Document 7 Filed 05/04/21 Page 2", top=735)
    ),
    "a watermark": lambda: both(placed(letter()), watermark),
    "two lines": lambda: both(placed(pdfs.picture_of(typed(*FERRY))), STAMP),
    "two lines at the top": lambda: both(placed(pdfs.picture_of(typed(*FERRY, top=760))), STAMP),
    "a cutting": lambda: both(
        placed(letter().crop((100, 250, 1100, 450)), (50, 600, 480, 96)), STAMP
    ),
    "a long certificate": lambda: both(placed(letter()), typed(*PROSE, *PROSE, top=400)),
    "worn": lambda: both(placed(pdfs.worn(letter())), STAMP),
    "in strips": lambda: both(pdfs.in_strips(letter()), STAMP),
    "within margins": lambda: both(placed(letter(), (60, 80, 475, 672)), STAMP),
    "sideways": lambda: both(placed(letter().rotate(90)), typed("Exhibit 12 to the report")),
    "a negative": lambda: both(placed(letter().point(lambda grey: 255 - grey)), STAMP),
}


@pytest.mark.parametrize("name", SCANS)
def test_a_scan_with_something_typed_on_it_is_missing(name):
    analysis = analysed(drawn(typed(*FERRY), SCANS[name]()))
    assert missing_from(analysis) == ["page 2"] and analysis.outcome.needs_ocr


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a stamp", "a watermark", "worn", "in strips", "within margins"])
def test_ocr_reads_a_scan_with_something_typed_on_it(name):
    analysis = analysed(drawn(SCANS[name]()), ocr=installed_ocr())
    assert analysis.outcome.ok and "on the northern pontoon" in analysis.markdown
    assert "county archive" in analysis.markdown or "COURT" in analysis.markdown


@pytest.mark.slow
def test_letters_that_are_drawn_as_outlines_are_a_scan():
    command = [require("gs"), "-q", "-sDEVICE=pdfwrite", "-dNoOutputFonts", "-o", "-", "-"]
    outlines = subprocess.check_output(command, input=drawn(typed(*PROSE)))
    assert missing_from(analysed(outlines)) == ["page 1"]
    assert PROSE[2] in analysed(outlines, ocr=installed_ocr()).markdown


def letterhead():
    address = typed("The Harbour Office, 1 Quay Street, Oban", "Open daily from nine", top=800)
    return pdfs.picture_of(both(address, typed("Registered in Scotland, number 4120", top=30)))


def figure():
    labels = (typed(f"{n}0 m", top=200 + 90 * n) for n in range(5))
    return pdfs.picture_of(both(*labels, lambda canvas: canvas.grid([110, 500], [200, 380, 560])))


WHOLE = {
    "a large photograph": lambda: both(placed(pdfs.photograph(), (0, 0, 595, 600)), typed(*FERRY)),
    "a grainy photograph": lambda: both(placed(pdfs.photograph(blur=0)), typed(*FERRY)),
    "a photograph alone": lambda: placed(pdfs.photograph()),
    "a chart and its caption": lambda: both(placed(figure(), (0, 0, 500, 650)), typed(FERRY[0])),
    "a slide": lambda: both(placed(pdfs.artwork()), typed(*FERRY)),
    "a slide with only a title": lambda: both(placed(pdfs.artwork()), typed("Questions?", size=40)),
    "a letter on a letterhead": lambda: both(placed(letterhead()), typed(*FERRY)),
    "an OCR layer": lambda: both(placed(letter()), typed(*PROSE, mode=3)),
    "an OCR layer under its scan": lambda: both(typed(*PROSE), placed(letter())),
    "a blank page": lambda: typed(""),
    "a blank page, scanned": lambda: placed(pdfs.worn(Image.new("L", (1240, 1754), 255))),
    "a blank page with a border": lambda: lambda canvas: canvas.rect(50, 50, 400, 700, fill=1),
}


@pytest.mark.parametrize("name", WHOLE)
def test_a_page_with_no_unread_writing_is_whole(name):
    assert analysed(drawn(typed(*FERRY), WHOLE[name]())).outcome.ok


@pytest.mark.slow
def test_ocr_makes_no_whole_page_partial():
    analysis = analysed(drawn(*(page() for page in WHOLE.values())), ocr=installed_ocr())
    assert analysis.outcome.ok and analysis.markdown.count("Questions?") == 1


def test_a_scan_among_slides_is_not_taken_for_their_background():
    slides = [both(placed(pdfs.artwork()), typed(line)) for line in PROSE]
    assert missing_from(analysed(drawn(*slides[:2], SCANS["a stamp"](), *slides[2:]))) == ["page 3"]


WAIT = typed("Bitte warten...", "Ihr Programm kann dieses Dokument nicht anzeigen.")
ADOBES = typed(
    "Veuillez patienter... Pour la mise à niveau, voir http://www.adobe.com/go/reader_download_fr.",
    "Pour obtenir de l'aide, voir http://www.adobe.com/go/acrreader.",
)


@pytest.mark.parametrize(
    "page",
    [
        both(WAIT, pdfs.in_catalog(AcroForm=pdfs.xfa_form(), NeedsRendering="true")),
        both(WAIT, pdfs.in_catalog(AcroForm=pdfs.xfa_form())),
        ADOBES,
    ],
    ids=["dynamic", "without fields", "printed to PDF"],
)
def test_the_notice_in_place_of_an_xfa_form_is_not_the_form(page):
    analysis = analysed(drawn(page))
    assert analysis.outcome.label == "thin_content/partial" and "XFA" in missing_from(analysis)[0]


def test_a_static_xfa_form_is_whole():
    def field(canvas):
        canvas.acroForm.textfield(name="boat", value="Osprey", x=72, y=500)
        canvas.acroForm.extras["XFA"] = pdfs.xfa_form()["XFA"]

    analysis = analysed(body := drawn(both(typed(*FERRY), field)))
    assert b"/XFA" in body and analysis.outcome.ok and "Osprey" in analysis.markdown


def test_a_portfolio_lacks_its_files_and_a_report_is_whole_without_its_attachment():
    collection = pdfs.in_catalog(Collection=pdfdoc.PDFDictionary({"View": pdfdoc.PDFName("D")}))
    portfolio = pdfs.with_attachment(drawn(both(WAIT, collection)), "mail.eml")
    assert missing_from(analysed(portfolio)) == ["the attached files (mail.eml)"]
    cover = pdfs.with_attachment(drawn(WAIT), "report.pdf")
    assert missing_from(analysed(cover)) == ["the attached files (report.pdf)"]
    verdict = analysed(pdfs.with_attachment(drawn(typed(*PROSE)), "invoice.xml")).outcome
    assert verdict.ok and "left_out:attached files" in verdict.signals


def overwritten(start, filler):
    def edit(data):
        at = round(start * len(data))
        return data[:at] + filler + data[at + len(filler) :]

    return edit


DAMAGE = {
    "noise at its start": overwritten(0, random.Random(1).randbytes(30)),
    "noise in its middle": overwritten(0.1, random.Random(2).randbytes(30)),
    "zeros": lambda data: bytes(len(data)),
    "a lost half": lambda data: data[: len(data) // 2].ljust(len(data)),
    "letters": lambda data: b"X" * len(data),
}


@pytest.fixture(params=["plain", "compressed", "in ASCII", "encrypted"])
def three_pages(request, monkeypatch):
    monkeypatch.setattr(rl_config, "useA85", request.param == "in ASCII")
    lock = StandardEncryption("", "owner") if request.param == "encrypted" else None
    pages = typed(*FERRY), typed(*PROSE), typed(*FERRY[::-1])
    return drawn(*pages, pageCompression=request.param != "plain", encrypt=lock)


def test_a_damaged_page_is_named_and_the_others_are_read(three_pages):
    assert analysed(three_pages).outcome.ok
    for name, edit in DAMAGE.items():
        analysis = analysed(pdfs.with_stream_edited(three_pages, 1, edit))
        assert missing_from(analysis) == ["page 2"] and FERRY[0] in analysis.markdown, name


def test_a_page_whose_content_is_absent_is_named(three_pages):
    number = re.findall(rb"/Contents (\d+) 0 R", three_pages)[1]
    header = b"\n%b 0 obj" % number
    assert missing_from(analysed(three_pages.replace(header, b" " * len(header)))) == ["page 2"]


def test_a_damaged_form_or_picture_is_missing_from_its_page():
    def in_a_form(canvas):
        canvas.beginForm("notes")
        typed(*PROSE)(canvas)
        canvas.endForm()
        canvas.doForm("notes")

    for page in (in_a_form, placed(letter())):
        body = pdfs.with_stream_edited(drawn(page, typed(*FERRY)), 0, DAMAGE["zeros"])
        assert missing_from(analysed(body)) == ["page 1"]


def test_unusual_content_is_no_damage():
    def draw(canvas):
        canvas.drawInlineImage(pdfs.photograph().resize((20, 20)), 72, 300)
        canvas.addLiteral("% a remark (\n/Span<</ActualText(a (b) \\) c)/Lang<656e>>>BDC EMC q Q")

    assert analysed(drawn(both(typed(*PROSE, ":-) (:"), draw))).outcome.ok


def test_a_raised_mark_is_set_apart_from_its_word():
    rows = [["Quay", "Berths", "Depth"], ["East", "1202", "4"]]
    rows += [["North", paragraph("120<super>2</super>"), "3"], ["South", "1202", "5"]]
    text = (
        "In 1202 the fee was 120<super>2</super> pounds,<super>3,4</super> for 10<super>-6</super> "
        "of the 4<super>th</super> quay<super>a</super> and 5 m<super>3</super> of water."
    )
    markdown = analysed(drawn(both(flowed(paragraph(text), 700), table(rows)))).markdown
    assert "| East | 1202 | 4 |\n| North | 120^2 | 3 |\n| South | 1202 | 5 |" in markdown
    assert (
        "In 1202 the fee was 120^2 pounds,^(3,4) for 10^(-6) of the 4th quay^a and 5 m^3 of"
        in markdown
    )


def test_a_raised_mark_on_a_page_that_is_turned_and_slanting_text_without_one():
    def turned(canvas):
        canvas.setPageRotation(90)
        canvas.translate(595, 0)
        canvas.rotate(90)
        flowed(paragraph("The fee was 120<super>2</super> pounds in 2024."), 300)(canvas)

    def slanting(canvas):
        canvas.rotate(8)
        typed("Berth 1202 is free", top=400)(canvas)

    markdown = analysed(drawn(slanting, turned)).markdown
    assert "120^2 pounds in 2024" in markdown and "Berth 1202 is" in markdown


@pytest.mark.slow
def test_a_raised_mark_as_libreoffice_writes_it(tmp_path):
    mark = word_run("2", '<w:vertAlign w:val="superscript"/>')
    (path := tmp_path / "fee.docx").write_bytes(word_of(word_run("It is 120") + mark))
    assert "It is 120^2" in analysed(saved_as("pdf", [path], tmp_path)[0].read_bytes()).markdown


def test_a_filled_form():
    def form(canvas):
        typed("Name:", "", "", "Member:", "", "", "Guest:")(canvas)
        typed("Sail", "", "", "Motor", left=100, top=500)(canvas)
        fields = canvas.acroForm
        fields.textfield(name="name", value="Ada Lovelace", x=150, y=695, height=18)
        fields.checkbox(name="member", checked=True, x=150, y=652)
        fields.checkbox(name="guest", checked=False, x=150, y=609)
        fields.radio(name="kind", value="sail", selected=False, x=72, y=495)
        fields.radio(name="kind", value="motor", selected=True, x=72, y=452)
        fields.checkbox(name="insured", checked=True, x=400, y=200)
        canvas.freeTextAnnotation("Paid in cash", "/Helv 12 Tf 0 g", Rect=(72, 300, 300, 330))
        canvas.textAnnotation("Is this right?", Rect=(72, 250, 90, 270))

    analysis = analysed(drawn(form))
    wanted = "Name: Ada Lovelace", "Member: ☑", "Guest: ☐", "☐ Sail", "☑ Motor", "☑ insured"
    assert [text for text in (*wanted, "Paid in cash") if text not in analysis.markdown] == []
    assert analysis.outcome.ok and "left_out:comments" in analysis.outcome.signals


@pytest.mark.parametrize("style", [pdfs.GRID, []], ids=["ruled", "plain"])
def test_the_rows_at_the_top_of_each_page_are_no_running_header(style):
    pages = [[[f"Q{page}{n}", f"{7 * n + page}", f"{n}.5"] for n in range(5)] for page in range(3)]
    body = drawn(*(table([["Quay", "Berths", "Depth"], *rows], 700, style) for rows in pages))
    markdown = analysed(body).markdown
    assert all(f"| {' | '.join(row)} |" in markdown for rows in pages for row in rows)


@pytest.mark.parametrize(
    "lines",
    [
        ["Invoice 1001", "Invoice 1002", "Invoice 1003", "Invoice 1004"],
        ["Total due: 120 EUR", "Total due: 75 EUR", "Total due: 120 EUR", "Total due: 9 EUR"],
        ["Contains peanuts", "Contains milk", "Contains peanuts", "Contains milk"],
        ["Recalled", "Recalled", "Recalled", ""],
    ],
)
@pytest.mark.parametrize("top", [800, 40])
def test_a_line_in_the_margin_that_tells_pages_apart_stays_on_its_page(lines, top):
    body = drawn(*(both(typed(*PROSE), typed(line, top=top)) for line in lines))
    pages = analysed(body).markdown.split("\n---\n")
    assert all(line in page for line, page in zip(lines, pages, strict=True))


def test_a_sentence_at_the_foot_of_every_page_stays_once_and_a_header_is_named():
    def page(n):
        return both(typed("Handbook", top=800), typed(*PROSE), typed(FERRY[0], top=60), number(n))

    def number(n):
        return typed(f"- {n} -", top=15)

    analysis = analysed(drawn(*map(page, (1, 2, 3))))
    assert analysis.markdown.count(FERRY[0]) == 1 and not re.search(r"\d", analysis.markdown)
    assert analysis.outcome.signals == ("document:pdf", "left_out:running headers")


def test_a_header_that_the_layout_joins_to_the_body_is_cut_from_it():
    def page(n):
        return both(typed(f"Handbook {n + 1} / 4", top=800), typed(*PROSE[n:], top=778))

    markdown = analysed(drawn(*map(page, range(4)))).markdown
    assert "Handbook" not in markdown and markdown.count(PROSE[3]) == 4


def test_a_line_that_is_all_of_each_page_is_no_header():
    assert analysed(drawn(*[typed("Berth reserved", top=800)] * 2)).markdown.count("Berth") == 2


def test_small_print_and_a_link_in_the_margin_and_a_page_of_links_are_kept():
    def links(canvas):
        for n in range(1100):
            canvas.linkURL(f"http://tides.test/{n}", (n % 500, 10, n % 500 + 1, 12))

    analysis = analysed(drawn(both(typed(*PROSE), typed(FERRY[0], size=2, top=300), links)))
    assert FERRY[0] in analysis.markdown and len(analysis.links) == 1100
