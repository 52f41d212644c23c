"""Scans and documents that were read in part, in a crawl and after it."""

from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler import read
from tests.documents.test_pdf import FERRY, installed_ocr
from tests.support import pages
from tests.support.crawling import OK
from tests.support.documents import PROSE, drawn, scanned, typed
from tests.support.web import text

PDF, PARTIAL = "application/pdf", "thin_content/partial"
SCAN = scanned(typed(*FERRY))


@pytest.mark.slow
def test_rebuild_reads_the_scans_once_there_is_an_engine(web, place, tmp_path):
    installed_ocr()
    files = {"/mixed": text(drawn(typed(*PROSE), SCAN), PDF), "/scan": text(drawn(SCAN), PDF)}
    site, no_engine = (
        web({"/": pages.article("Home", files)} | files),
        {"TESSDATA_PREFIX": tmp_path},
    )
    command, out = place.crawl_command(site.url(), documents="pdf")
    said = " ".join(place.scrapy(*command, env=no_engine).stdout.split())
    assert (
        "the scanned pages of 2 documents were not read" in said
        and "install tesseract-ocr-eng" in said
    )
    assert [out.verdict(site.url(path)) for path in files] == [PARTIAL, "non_html/no_text"]
    assert PROSE[0] in out.markdown(site.url("/mixed")) and out.monkey == []
    assert len(site.hits()) == 3 and len(place.export(out, "--changed")) == 1

    assert place.json("rebuild", out.path)["different"] == 2
    assert [out.verdict(site.url(path)) for path in files] == [OK, OK] and len(site.hits()) == 3
    assert len(place.export(out, "--changed")) == 2
    assert place.json("rebuild", out.path, env=no_engine)["failed"] == 2
    out.assert_sound()
    rows = place.export(out, "--chunk-chars", 2000, to="chunks.jsonl")
    own = [(r["page"], r["anchor"], FERRY[1] in r["markdown"]) for r in rows if "mixed" in r["url"]]
    assert own == [(1, "page=1", False), (2, "page=2", True)]


@pytest.mark.slow
@ensureDeferred
async def test_scans_hold_up_no_page(web, place):
    installed_ocr()
    scans = {f"/a{n}": text(drawn(*[SCAN] * 3, typed(f"Copy {n}")), PDF) for n in range(3)}
    chain = {f"/p{n}": pages.article(f"Page {n}", [f"/p{(n + 1) % 5}"]) for n in range(5)}
    site = web({"/": pages.article("Home", [*scans, "/p0"])} | scans | chain)
    settings = {"CONCURRENT_REQUESTS": 1, "OCCAM_WORKERS": 1}
    out = await place.crawl(site.url(), settings, documents="pdf")
    assert {out.verdict(site.url(path)) for path in (*scans, *chain)} == {OK}
    assert [line["content_type"] for line in out.lines[-2:]] == [PDF, PDF]
    await place.refresh(out)
    assert out.changes == {}


@pytest.mark.slow
def test_a_read_gives_the_pages_that_it_has_and_names_the_rest(web, place):
    site = web({"/mixed": text(drawn(typed(*PROSE), SCAN), PDF)})
    result = read(
        site.url("/mixed"),
        settings=place.settings({"OCCAM_OCR": 0, "OCCAM_ALLOW_PRIVATE": site.host}),
    )
    assert not result.ok and PROSE[0] in result.markdown and "page 2" in result.failure.message
    assert len(result.attempts) == 1 and result.page_count == 2


@pytest.mark.slow
def test_rebuild_finds_what_an_earlier_release_left_out(web, place, release):
    files = {"/mixed": text(drawn(typed(*PROSE), SCAN), PDF)}
    site = web({"/": pages.article("Home", files)} | files)
    if not any(Path(release["PYTHONPATH"].split(":")[0]).rglob("converters.py")):
        pytest.skip("this release either kept no documents, or read scans already")
    installed_ocr()
    command, out = place.crawl_command(url := site.url("/mixed"), documents="pdf")
    place.scrapy(*command, env=release)
    assert out.verdict(url) == OK
    place.scrapy("rebuild", out.path, "-sOCCAM_OCR=0")
    assert out.verdict(url) == PARTIAL and out.line(url)["last_good"]["markdown_path"]
    place.scrapy("rebuild", out.path)
    assert out.verdict(url) == OK and FERRY[1] in out.markdown(url)
    out.assert_sound()
