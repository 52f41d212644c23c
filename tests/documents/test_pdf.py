"""A PDF's Markdown has what its reader sees, or says which pages it lacks."""

import os
import random
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from reportlab.pdfbase import cidfonts, pdfmetrics, ttfonts
from reportlab.platypus import Table

from occam_crawler.corpus.chunks import chunks_of
from occam_crawler.documents.ocr import find_ocr
from occam_crawler.errors import BadInput
from occam_crawler.verdict.reasons import next_step
from tests.support.documents import PROSE, analysed, both, drawn, scanned, typed

FERRY = ("The ferry to the island leaves at nine,", "and it comes back before the evening tide.")
RUSSIAN = ("Портовая контора каждую весну публикует", "эти заметки для приезжих капитанов")


def installed_ocr(*languages):
    try:
        return find_ocr(languages or ["eng"], 60)
    except BadInput as error:
        (pytest.fail if os.environ.get("REQUIRE_PROGRAMS") else pytest.skip)(str(error))


def remedy(analysis):
    verdict = analysis.outcome
    return next_step("http://a/", verdict.outcome, verdict.reason, verdict.detected_markers)


@pytest.fixture(scope="module")
def mixed():
    stamped = both(scanned(typed(*FERRY)), typed("Received by the county archive 0042", top=20))
    return drawn(typed(*PROSE), scanned(typed(*FERRY)), stamped, typed(*PROSE[::-1]))


def test_without_ocr_scanned_pages_are_named_with_the_command_that_installs_it(mixed):
    analysis = analysed(mixed)
    assert analysis.outcome.label == "thin_content/partial" and PROSE[0] in analysis.markdown
    assert "pages 2-3" in remedy(analysis) and "install tesseract-ocr-eng" in remedy(analysis)
    scan = analysed(drawn(scanned(typed(*FERRY))))
    assert scan.outcome.label == "non_html/no_text" and "tesseract-ocr-eng" in remedy(scan)


def test_ocr_reads_only_the_scanned_pages_and_each_chunk_has_its_page(mixed):
    analysis = analysed(mixed, ocr=installed_ocr())
    assert analysis.outcome.ok and analysis.outcome.signals == ("document:pdf", "ocr:pages 2-3")
    chunks = list(chunks_of(analysis.markdown, 2000, analysis.page_count))
    found = [(chunk.page, FERRY[1] in chunk.text) for chunk in chunks]
    assert found == [(1, False), (2, True), (3, True), (4, False)]
    assert chunks[2].text.rstrip("-\n").endswith("archive 0042")


def test_pages_beyond_the_time_for_ocr_are_missing(mixed):
    analysis = analysed(mixed, ocr=replace(installed_ocr(), seconds=0))
    assert analysis.outcome.label == "thin_content/partial"
    assert "pages 2-3" in remedy(analysis) and "OCCAM_OCR_SECONDS" in remedy(analysis)


def test_a_page_that_was_scanned_sideways():
    assert PROSE[2] in analysed(drawn(scanned(typed(*PROSE), 90)), ocr=installed_ocr()).markdown


@pytest.mark.slow
def test_a_scan_in_another_script_is_not_passed_off_as_english():
    pdfmetrics.registerFont(ttfonts.TTFont("DejaVu", "DejaVuSans.ttf"))
    scan = drawn(scanned(typed(*RUSSIAN, font="DejaVu")))
    wrong = analysed(scan, ocr=installed_ocr())
    assert wrong.markdown is None and "OCCAM_OCR_LANGUAGES" in remedy(wrong)
    assert RUSSIAN[0] in analysed(scan, ocr=installed_ocr("rus", "eng")).markdown


def test_a_language_that_is_not_installed_is_never_asked_for(tmp_path, monkeypatch):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    assert find_ocr((), 1) is None
    with pytest.raises(BadInput, match="'deu' is not among"):
        find_ocr(["deu"], 1)


def test_an_invisible_text_layer_and_a_blank_page_need_no_ocr():
    layered = both(scanned(typed(*PROSE)), typed(*PROSE, mode=3))
    analysis = analysed(drawn(layered, typed(""), typed(*FERRY)))
    assert analysis.outcome.ok and PROSE[3] in analysis.markdown
    assert [chunk.page for chunk in chunks_of(analysis.markdown, 2000, 3)] == [1, 3]


@pytest.mark.parametrize(
    ("font", "text"),
    [
        ("STSong-Light", "港口办公室每年春天发布这些说明。"),
        ("HeiseiMin-W3", "港の事務所は毎年春にこの案内を出します。"),
        ("HYSMyeongJo-Medium", "항구 사무소는 봄마다 안내서를 냅니다."),
    ],
)
def test_a_font_with_a_predefined_cmap(font, text):
    pdfmetrics.registerFont(cidfonts.UnicodeCIDFont(font))
    analysis = analysed(drawn(typed(text, font=font)))
    assert analysis.outcome.ok and text in analysis.markdown


def test_links_are_kept_and_running_headers_left_out_and_code_is_code():
    def page(number):
        return both(
            typed("Harbour Handbook", font="Helvetica-Bold", size=14, top=800),
            typed(*PROSE[number:]),
            typed("See the tide tables for more.", top=600),
            lambda canvas: canvas.linkURL(f"http://tides.test/{number}", (116, 596, 173, 610)),
            lambda canvas: canvas.linkURL("javascript:alert(1)", (72, 596, 92, 610)),
            typed("def tide(x):", "    # in metres", "    return x * 2", font="Courier", top=500),
            typed(f"Page {number + 1}", top=30),
        )

    analysis = analysed(drawn(*map(page, range(3))))
    assert "See the [tide tables](http://tides.test/1) for more." in analysis.markdown
    assert "def tide(x):\n    # in metres\n    return x * 2\n```" in analysis.markdown
    assert not any(text in analysis.markdown for text in ("Handbook", "Page 2", "javascript"))
    assert len(analysis.links) == 3 and analysis.outcome.ok


def test_a_table_keeps_a_row_that_starts_like_a_list_and_its_dashes():
    rows = [["Step", "When", "Who"], ["1", "9–10", "Skipper"], ["2) Moor", "10–11", "Crew"]]

    def draw(canvas):
        table = Table(
            [*rows, ["3", "Noon", "Owner"]], style=[("GRID", (0, 0), (-1, -1), 1, "black")]
        )
        table.wrapOn(canvas, 400, 400)
        table.drawOn(canvas, 72, 400)

    markdown = analysed(drawn(both(typed(*PROSE), draw))).markdown
    assert all(f"| {' | '.join(row)} |" in markdown for row in rows)


def test_rows_between_two_rules_are_parted_and_a_header_above_the_rules_joins_them():
    def draw(canvas):
        rows = [["North\nSouth\nWest", "12\n14\n16", "3.5\n4.5\n5.5"], ["All", "42", "13.5"]]
        table = Table(
            [["Quay", "Berths", "Depth"], *rows], 90, style=[("GRID", (0, 1), (-1, -1), 1, "black")]
        )
        table.wrapOn(canvas, 400, 400)
        table.drawOn(canvas, 72, 400)

    markdown = analysed(drawn(both(typed(*PROSE), draw))).markdown
    assert (
        "| Quay | Berths | Depth |\n| --- | --- | --- |\n| North | 12 | 3.5 |\n| South |"
        in markdown
    )


def test_text_that_looks_like_markup_stays_text():
    lines = ["<script>alert(1)</script> and [here](http://a.test/)", "---", "> *so* it goes"]
    parts = (typed(line, top=600 - 60 * number) for number, line in enumerate(lines))
    analysis = analysed(drawn(both(typed(*PROSE), *parts)))
    html = MarkdownIt().render(analysis.markdown)
    assert "alert(1)" in html and analysis.links == []
    assert not any(tag in html for tag in ("<script", "<a ", "<hr", "<em", "<blockquote"))


def test_a_damaged_file_gets_a_verdict():
    chance, body = random.Random(7), drawn(typed(*PROSE), typed(*FERRY), pageCompression=0)
    for _ in range(30):
        start = chance.randrange(10, len(body))
        verdict = analysed(body[:start] + chance.randbytes(40) + body[start + 40 :]).outcome
        assert verdict.reason in (None, "partial", "broken", "no_text")
