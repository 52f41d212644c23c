"""An office file's Markdown has its ticks and its rows, and names whatever else it leaves out."""

from io import BytesIO

import docx
import openpyxl
import pptx
import pytest
from openpyxl.comments import Comment
from openpyxl.worksheet.table import Table

from occam_crawler.page.page import MAX_LINKS
from tests.documents.test_office import by_libreoffice, in_format
from tests.support.documents import PROSE, analysed, edited, excel, old_field, run, slides, word_of

W14 = 'xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"'
QUAYS = '<w:listEntry w:val="North"/><w:listEntry w:val="South"/>'


def box(state):
    return old_field("FORMCHECKBOX", f"<w:checkBox><w:sizeAuto/>{state}</w:checkBox>")


def choice(state, result=""):
    return old_field("FORMDROPDOWN", f"<w:ddList>{state}{QUAYS}</w:ddList>", result)


def control(kind, content):
    return f"<w:sdt><w:sdtPr>{kind}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def new_box(is_ticked, content):
    state = f'<w14:checkbox {W14}><w14:checked w14:val="{is_ticked:d}"/></w14:checkbox>'
    return control(state, content)


def saved(document):
    document.save(file := BytesIO())
    return file.getvalue()


def left_out(analysis):
    signals = analysis.outcome.signals
    return {each.removeprefix("left_out:") for each in signals if each.startswith("left_out:")}


OLD_FIELDS = {
    "☑ Sail": box('<w:default w:val="0"/><w:checked/>') + run(" Sail"),
    "☐ Motor": box('<w:default w:val="0"/>') + run(" Motor"),
    "☑ Oars": box('<w:default w:val="1"/>') + run(" Oars"),
    "☐ Steam": box('<w:default w:val="1"/><w:checked w:val="0"/>') + run(" Steam"),
    "Quay: South": run("Quay: ") + choice('<w:result w:val="1"/>'),
    "Home: North": run("Home: ") + choice(""),
    "Name: Osprey": run("Name: ") + old_field("FORMTEXT", "<w:textInput/>", run("Osprey")),
}


@pytest.mark.parametrize("name", ["docx", *by_libreoffice("doc", "odt")])
def test_old_form_fields_show_their_state(name, tmp_path):
    analysis = analysed(in_format(name, word_of(*OLD_FIELDS.values()), "docx", tmp_path))
    assert analysis.outcome.ok and analysis.markdown == "\n\n".join(OLD_FIELDS) + "\n"


def test_content_controls_and_a_field_with_a_result_show_it_once():
    sizes = '<w:dropDownList><w:listItem w:value="S"/><w:listItem w:value="L"/></w:dropDownList>'
    shown = {
        "☒ Insured": new_box(True, run("☒")) + run(" Insured"),
        "☐ Member": new_box(False, run("☐")) + run(" Member"),
        "☑ Paid": new_box(True, run("a", '<w:rFonts w:ascii="Webdings"/>')) + run(" Paid"),
        "☑ Seen": '<w:r><w:sym w:font="Wingdings 2" w:char="0052"/></w:r>' + run(" Seen"),
        "Size: L": run("Size: ") + control(sizes, run("L")),
        "Quay: South": run("Quay: ") + choice('<w:result w:val="1"/>', run("South")),
    }
    assert analysed(word_of(*shown.values())).markdown == "\n\n".join(shown) + "\n"


def test_a_check_box_in_a_table_cell():
    cells = "".join(f"<w:tc><w:p>{xml}</w:p></w:tc>" for xml in (run("Sail"), box("<w:checked/>")))
    table = f"<w:body><w:tbl><w:tr>{cells}</w:tr><w:tr>{cells}</w:tr></w:tbl>".encode()
    body = edited(word_of(), "word/document.xml", lambda xml: xml.replace(b"<w:body>", table))
    assert "| Sail | ☑ |" in analysed(body).markdown


def test_form_fields_in_rtf():
    def field(code, data):
        instruction = rf"{{\*\fldinst {{ {code} }}{{\*\formfield{{{data}}}}}}}"
        return rf"{{\field{instruction}{{\fldrslt }}}}"

    lines = (
        field("FORMCHECKBOX", r"\fftype1\ffres1\ffdefres0") + " Sail",
        field("FORMCHECKBOX", r"\fftype1\ffres25\ffdefres0") + " Motor",
        field("FORMDROPDOWN", r"\fftype2\ffres1{\*\ffl North}{\*\ffl Caf\'e9}"),
    )
    body = r"{\rtf1\ansi " + r"\par ".join(lines) + "}"
    assert analysed(body.encode()).markdown == "☑ Sail\n\n☐ Motor\n\nCafé\n"


@pytest.mark.slow
def test_libreoffices_own_controls(tmp_path):
    form = (
        b'<office:forms><form:form><form:checkbox form:id="a" form:label="Sail" '
        b'form:current-state="checked"/><form:checkbox form:id="b" form:label="Motor"/>'
        b"</form:form></office:forms>"
        b'<text:p><draw:control draw:control="a"/> <draw:control draw:control="b"/></text:p>'
    )
    end, body = b"</office:text>", in_format("odt", word_of(run(PROSE[0])), "docx", tmp_path)
    body = edited(body, "content.xml", lambda xml: xml.replace(end, form + end))
    assert "☑ Sail ☐ Motor" in analysed(body).markdown


@pytest.mark.parametrize("name", ["docx", *by_libreoffice("doc", "odt", "rtf")])
def test_comments_headers_and_hidden_text_are_named_and_changes_are_accepted(name, tmp_path):
    changes = (
        '<w:del w:id="1" w:author="a"><w:r><w:delText>old</w:delText></w:r></w:del>'
        f'<w:ins w:id="2" w:author="a">{run("new")}</w:ins>'
    )
    document = docx.Document(BytesIO(word_of(run("Now ") + changes + run(" draft", "<w:vanish/>"))))
    document.sections[0].header.paragraphs[0].text = "The harbour office"
    document.add_comment(document.paragraphs[0].runs[0], text="Is this right?")
    analysis = analysed(in_format(name, saved(document), "docx", tmp_path))
    assert analysis.outcome.ok and analysis.markdown == "Now new\n"
    assert left_out(analysis) == {"comments", "headers and footers", "hidden text"}


def test_a_page_number_is_no_footer_worth_naming():
    document = docx.Document(BytesIO(word_of(run(PROSE[0]))))
    document.sections[0].footer.paragraphs[0].text = "Page 1 of 2"
    assert analysed(saved(document)).outcome.signals == ("document:docx",)


def berths():
    rows = [["Quay", "Berth", "Cost"], *([f"Q{n}", f"B{n}", f"C{n}"] for n in range(2, 9))]
    return openpyxl.load_workbook(BytesIO(excel(rows, [["Rates", "Draft"]])))


@pytest.mark.parametrize("name", ["xlsx", *by_libreoffice("xls", "ods")])
def test_rows_under_a_filter_or_in_a_folded_group_are_read(name, tmp_path):
    book = berths()
    sheet = book.active
    sheet.auto_filter.ref = "A1:C4"
    sheet.auto_filter.add_filter_column(0, ["Q2"])
    sheet.row_dimensions[3].hidden = sheet.row_dimensions[4].hidden = True
    sheet.row_dimensions.group(6, 7, hidden=True)
    sheet.column_dimensions.group("B", hidden=True)
    analysis = analysed(in_format(name, saved(book), "xlsx", tmp_path))
    assert all(f"| Q{n} | B{n} | C{n} |" in analysis.markdown for n in range(2, 9))
    assert analysis.outcome.signals == (f"document:{name}",)


@pytest.mark.parametrize("kind", ["a table's", "advanced"])
def test_rows_under_other_filters_are_read(kind):
    book = berths()
    book.active.row_dimensions[3].hidden = True
    if kind == "advanced":
        book.active.sheet_properties.filterMode = True
    else:
        book.active.add_table(Table(displayName="Berths", ref="A1:C8"))
    assert "| Q3 | B3 | C3 |" in analysed(saved(book)).markdown


@pytest.mark.parametrize("name", ["xlsx", *by_libreoffice("xls")])
def test_what_a_workbooks_author_hid_is_named(name, tmp_path):
    book = berths()
    sheet = book.active
    sheet.auto_filter.ref = "A1:C4"
    sheet.row_dimensions[7].hidden = sheet.column_dimensions["C"].hidden = True
    sheet["A2"].comment = Comment("Is this right?", "a")
    book["Sheet2"].sheet_state = "hidden"
    analysis = analysed(in_format(name, saved(book), "xlsx", tmp_path))
    assert analysis.outcome.ok and not any(t in analysis.markdown for t in ("Q7", "C2", "Draft"))
    assert left_out(analysis) == {"comments", "hidden columns", "hidden rows", "hidden sheets"}


def test_a_chart_on_a_sheet_and_an_embedded_file_are_named():
    book = berths()
    book.active.add_chart(openpyxl.chart.BarChart(), "E2")
    assert left_out(analysed(saved(book))) == {"charts and shapes"}
    deck = pptx.Presentation(BytesIO(slides(PROSE[0])))
    deck.slides[0].shapes.add_ole_object(BytesIO(word_of()), "Word.Document.12", 0, 0, 9, 9)
    assert left_out(analysed(saved(deck))) == {"embedded objects"}


def test_a_long_merged_cell_is_given_once():
    book = berths()
    book.active["A2"] = text = " ".join(PROSE)
    book.active.merge_cells("A2:A5")
    assert analysed(saved(book)).markdown.count(text) == 1


@pytest.mark.slow
def test_links_past_the_limit_stay_in_the_text():
    links = "".join(f"[a](http://a.test/{n})\n" for n in range(MAX_LINKS + 1))
    analysis = analysed(links.encode(), "text/markdown")
    assert len(analysis.links) == MAX_LINKS and analysis.markdown == links


def test_a_hidden_slide_and_the_speakers_notes_are_read():
    deck = pptx.Presentation(BytesIO(slides(*PROSE[:2])))
    deck.slides[1].element.set("show", "0")
    deck.slides[0].notes_slide.notes_text_frame.text = PROSE[2]
    analysis = analysed(saved(deck))
    assert all(text in analysis.markdown for text in PROSE[:3]) and not left_out(analysis)
