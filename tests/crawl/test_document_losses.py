"""What conversion leaves out is said, and what an earlier release dropped comes back."""

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.crawl.capturing.reconverting import ocr_once_read_more
from tests.crawl.test_cuts import cuts
from tests.documents.test_office_losses import OLD_FIELDS, berths, saved
from tests.documents.test_pdf import FERRY, installed_ocr
from tests.documents.test_pdf_losses import ADOBES, DAMAGE, SCANS
from tests.documents.test_text_encodings import CHINESE
from tests.support import pages, pdfs
from tests.support.crawling import OK
from tests.support.documents import PROSE, analysed, both, drawn, typed, word_of
from tests.support.web import tagged

FILE, PARTIAL = "application/octet-stream", "thin_content/partial"


def site_with(web, bodies):
    files = {
        path: tagged(body, "text/plain; charset=gbk" if path.endswith(".txt") else FILE)
        for path, body in bodies.items()
    }
    return web({"/": pages.article("Home", files)} | files)


def with_a_hidden_row(*, is_filtered):
    book = berths()
    book.active.row_dimensions[3].hidden = True
    book.active.auto_filter.ref = "A1:C8" if is_filtered else None
    return saved(book)


def damaged():
    return pdfs.with_stream_edited(drawn(typed(*PROSE), typed(*FERRY)), 1, DAMAGE["zeros"])


def stamped():
    return drawn(typed(*FERRY), SCANS["a stamp"]())


@ensureDeferred
async def test_each_kind_of_loss_is_counted_with_its_remedy(web, place):
    header = typed("Handbook", top=800)
    bodies = {
        "/damaged.pdf": damaged(),
        "/form.pdf": drawn(ADOBES),
        "/scan.pdf": stamped(),
        "/large.pdf": drawn(typed(*PROSE)).ljust(300_000),
        "/hidden.xlsx": with_a_hidden_row(is_filtered=False),
        "/whole.pdf": drawn(both(header, typed(*PROSE)), both(header, typed(*FERRY))),
    }
    site = site_with(web, bodies)
    settings = {"OCCAM_OCR": 0, "DOWNLOAD_MAXSIZE": 200_000}
    out = await place.crawl(site.url(), settings, documents="all")
    said = cuts(out, site)
    assert {kind: cut["count"] for kind, cut in said.items()} == {
        "document_partial": 2,
        "document_needs_ocr": 1,
        "document_limit": 1,
        "document_extras": 1,
    }
    assert f"{site.url('/scan.pdf')} (page 2)" in said["document_needs_ocr"]["message"]
    assert "(hidden rows)" in said["document_extras"]["message"]
    assert "DOWNLOAD_MAXSIZE" in said["document_limit"]["remedy"]
    assert "Parts of 2 documents" in (out.path / "report.html").read_text()
    assert cuts(await place.refresh(out, settings), site).keys() == said.keys()


def test_a_rebuild_keeps_a_longer_text_only_if_ocr_may_have_read_it():
    def keeps(signals, body):
        old = {"signals": signals, "word_count_estimate": 500}
        return ocr_once_read_more(old, analysed(body).outcome)

    assert keeps(["document:pdf", "ocr:page 2"], stamped()) and keeps(["status:304"], stamped())
    assert not keeps(["document:pdf"], stamped()) and not keeps(["status:304"], damaged())


@pytest.mark.slow
def test_the_limit_on_ocr_is_said_until_a_rebuild_raises_it(web, place):
    installed_ocr()
    site = site_with(web, {"/scan.pdf": drawn(typed(*FERRY), *[SCANS["a stamp"]()] * 2)})
    command, out = place.crawl_command(site.url(), documents="pdf")
    said = " ".join(place.scrapy(*command, "-sOCCAM_OCR_SECONDS=0.1").stdout.split())
    assert "every scanned page of 1 document" in said and "Raise OCCAM_OCR_SECONDS" in said
    assert place.json("report", out.path)["cut_counts"] == {"document_ocr": 1}
    place.scrapy("rebuild", out.path, "-sOCCAM_OCR_SECONDS=120")
    assert place.json("report", out.path)["cut_counts"] == {}


@pytest.mark.slow
@pytest.mark.parametrize("release", ["6675c72"], indirect=True)
@pytest.mark.parametrize("upgrade", ["refresh", "rebuild"])
def test_an_upgrade_restores_the_text_and_an_export_sends_it(web, place, release, upgrade):
    installed_ocr()
    fee = pdfs.flowed(pdfs.paragraph("The fee is 120<super>2</super> pounds."), 400)
    restored = {
        "/scan.pdf": (stamped(), PROSE[2]),
        "/fee.pdf": (drawn(both(typed(*PROSE), fee)), "120^2"),
        "/berths.xlsx": (with_a_hidden_row(is_filtered=True), "| Q3 |"),
        "/form.docx": (word_of(*OLD_FIELDS.values()), "☑ Sail"),
    }
    header = typed("Handbook", top=800)
    lost_page = drawn(*(both(header, typed(*PROSE[n:])) for n in range(3)))
    others = {
        "/damaged.pdf": pdfs.with_stream_edited(lost_page, 2, DAMAGE["zeros"]),
        "/same.pdf": drawn(typed(*FERRY)),
        "/notes.txt": CHINESE.encode("gbk"),
    }
    site = site_with(web, {path: body for path, (body, _) in restored.items()} | others)
    command, out = place.crawl_command(site.url(), documents="all")
    place.scrapy(*command, env=release)
    assert not any(text in out.markdown(site.url(path)) for path, (_, text) in restored.items())
    assert out.verdict(site.url("/damaged.pdf")) == OK
    place.export(out, "--changed", env=release)

    place.scrapy(upgrade, out.path)
    rows = {row["url"]: row for row in place.export(out, "--changed")}
    assert all(text in rows[site.url(path)]["markdown"] for path, (_, text) in restored.items())
    assert site.url("/same.pdf") not in rows and out.verdict(site.url("/damaged.pdf")) == PARTIAL
    if upgrade == "refresh":  # The text was refused, so there is no file to rebuild it from.
        assert CHINESE in rows[site.url("/notes.txt")]["markdown"]
        assert any(hit.headers["If-None-Match"] for hit in site.hits("/fee.pdf"))
    out.assert_sound()
