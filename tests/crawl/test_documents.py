"""Files that a crawl keeps, and those that it leaves out."""

import os
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from pytest_twisted import ensureDeferred
from warcio.archiveiterator import ArchiveIterator

from tests.support import documents, pages
from tests.support.crawling import OK
from tests.support.system import require
from tests.support.web import Reply, redirect, tagged, text

BLOB = "application/octet-stream"
TIDES = "High water is at six."


def site_of(web, files, **others):
    return web({"/": pages.article("Home", files)} | files | others)


@pytest.mark.slow
@ensureDeferred
async def test_documents_are_known_by_their_content_and_kept_as_they_came(web, place):
    bodies = {
        "/get?id=1": (documents.pdf(TIDES), "text/html", "pdf"),
        "/a.pdf": (documents.word(TIDES), "application/pdf", "docx"),
        "/b": (documents.excel([["Port", "Tide"], ["Oban", TIDES]]), "application/zip", "xlsx"),
        "/c.html": (documents.slides(TIDES), BLOB, "pptx"),
        "/d": (f"{TIDES}\r\nÀ l'été.".encode("cp1252"), "text/plain; charset=iso-8859-1", "txt"),
        "/e.md": (f"# Tides\n\n{TIDES} [More](more)".encode(), "text/plain", "md"),
        "/f": (f"Port;Tide\nA|B;{TIDES}".encode("utf-16"), "text/csv", "csv"),
        "/g": (f'{{"tide":"{TIDES}"}}'.encode(), "text/plain", "json"),
    }
    files = {path: tagged(body, label) for path, (body, label, _) in bodies.items()}
    site = site_of(web, files, **{"/more": pages.article("More")})
    out = await place.crawl(site.url(), {"OCCAM_WARC": 1}, documents="all")

    with (out.path / "pages.warc.gz").open("rb") as file:
        warc = {
            record.rec_headers["WARC-Target-URI"]: record.content_stream().read()
            for record in ArchiveIterator(file)
            if record.rec_type == "response"
        }
    for path, (body, _, name) in bodies.items():
        line = out.line(url := site.url(path))
        assert out.verdict(url) == OK and TIDES in out.markdown(url) and line["html_path"] is None
        assert line["document_path"].endswith(f".{name}")
        assert (out.path / line["document_path"]).read_bytes() == body == warc[url]
    pdf = out.line(site.url("/get?id=1"))
    assert (pdf["title"], pdf["metadata"]["author"]) == ("Tide tables", "The harbour office")
    assert pdf["content_type"] == "application/pdf"
    assert "| Port | Tide |\n| --- | --- |\n| A\\|B |" in out.markdown(site.url("/f"))
    assert "À l'été." in out.markdown(site.url("/d")) and out.verdict(site.url("/more")) == OK
    out.assert_sound()

    site.routes["/get?id=1"] = text(documents.pdf("High water is at seven."), BLOB)
    site.routes["/a.pdf"] = text(bodies["/a.pdf"][0][:3000], "application/pdf")
    site.routes["/b"] = text(pages.SOFT_BLOCK, "application/zip")
    await place.refresh(out, backend_policy="http")
    assert out.changes == {"/get": "changed", "/a.pdf": "unreachable", "/b": "unreachable"}
    assert "seven" in out.diff(site.url("/get?id=1"))
    kept = out.line(site.url("/a.pdf"))["last_good"]["document_path"]
    assert (out.path / kept).read_bytes() == bodies["/a.pdf"][0]
    assert place.json("rebuild", out.path) == {
        "different": 0,
        "same": 10,
        "failed": 0,
        "elsewhere": 0,
    }


def workbook_that_unpacks_to(size):
    file = BytesIO()
    with (
        ZipFile(BytesIO(documents.excel([["a"]]))) as old,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name))
        with new.open("xl/filler", "w") as part:
            for _ in range(size // 2**20):
                part.write(bytes(2**20))
    return file.getvalue()


@pytest.mark.slow
@ensureDeferred
async def test_a_file_that_gives_no_text_says_why_and_a_wall_is_no_document(web, place):
    label = "application/pdf"
    expected = {
        "/scan": (text(documents.pdf(""), label), "non_html/no_text"),
        "/empty": (text("", "text/csv"), "non_html/no_text"),
        "/locked": (text(documents.pdf(TIDES, encrypt="secret"), label), "non_html/locked"),
        "/broken": (text(b"%PDF-1.4\n" + bytes(200), label), "non_html/broken"),
        "/cut.docx": (text(documents.word(TIDES)[:5000], BLOB), "non_html/broken"),
        "/long": (text(documents.pdf("x", 2501), label), "non_html/document_too_large"),
        "/bomb": (
            text(workbook_that_unpacks_to(2**28 + 2**20), BLOB),
            "non_html/document_too_large",
        ),
        "/big": (text(b"%PDF-" + bytes(3_000_000), label), "non_html/document_too_large"),
        "/photo": (text(b"\x89PNG" + bytes(99), "image/png"), "non_html/image/png"),
        "/style": (text("p { margin: 0 }", "text/css"), "non_html/text/css"),
        "/w1.pdf": (text(pages.CAPTCHA, label), "challenge_not_cleared/captcha"),
        "/w2.txt": (text("Access denied. Your IP address has been blocked."), "soft_block/refusal"),
        "/w3": (text('{"error": "E1042"}', "application/json"), "network_error/error_page"),
    }
    site = site_of(web, {path: reply for path, (reply, _) in expected.items()})
    settings = {"DOWNLOAD_MAXSIZE": 2_000_000}
    out = await place.crawl(site.url(), settings, documents="all", backend_policy="http")

    assert {p: out.verdict(site.url(p)) for p in expected} == {
        p: v for p, (_, v) in expected.items()
    }
    scan = out.line(site.url("/scan"))
    assert (scan["content_type"], scan["markdown_path"], scan["change"]) == (label, None, None)
    assert (out.path / scan["document_path"]).read_bytes() == documents.pdf("")
    assert out.site(site.host)["files_left_out"] == 2


@pytest.mark.slow
@ensureDeferred
async def test_a_conversion_that_passes_the_memory_limit_costs_only_its_own_url(web, place):
    bomb = text(b"[" + b"[[]]," * 6_000_000 + b"0]", "application/json")
    site = site_of(web, {"/bomb": bomb, "/fine": text(TIDES), "/page": pages.article("Page")})
    out = await place.crawl(site.url(), {"OCCAM_WORKERS": 1}, documents="all")
    assert out.verdict(site.url("/bomb")) == "non_html/conversion_failed"
    assert len(site.hits("/bomb")) == 1
    assert [out.verdict(site.url(path)) for path in ("/fine", "/page")] == [OK, OK]


@pytest.mark.slow
def test_only_the_named_types_are_read_and_the_rest_are_no_failures(web, place):
    sent = []

    def endless(hit):
        def pieces():
            while len(sent) < 2000:
                yield sent.append(1) or os.urandom(2**14)

        return Reply(pieces(), 200, {"Content-Type": BLOB})

    files = {"/a": text(documents.pdf(TIDES), BLOB), "/b": text(documents.word(TIDES), BLOB)}
    site = site_of(web, files | {"/disk": endless})
    command, out = place.crawl_command(site.url())
    shown = place.scrapy(*command).stdout
    assert "Skipped 3 files" in shown and "-a documents=all" in shown
    assert "non_html" not in shown and out.files("documents") == []

    sent.clear()
    shown = place.scrapy("refresh", out.path, "-a", "documents= PDF,.csv").stdout
    assert out.changes == {"/a": "new"} and "Skipped 2 files" in shown
    assert len(out.files("documents")) == 1 and len(sent) < 1000
    error = place.scrapy("refresh", out.path, "-adocuments=pdf,zip", status=2).stderr
    assert "unknown document type 'zip'" in error


@pytest.mark.slow
@pytest.mark.parametrize("build", ["chromium", "chromium-headless-shell"])
@ensureDeferred
async def test_a_document_that_only_a_browser_can_download(web, place, browser, build):
    attached = {"Content-Disposition": "attachment; filename=t.csv", "Content-Type": "text/html"}
    replies = {
        "/checked/a": text(documents.pdf(TIDES), "application/pdf"),
        "/picky/b": redirect("/picky/file"),
        "/named/c": Reply(f"Port,Tide\nOban,{TIDES}", 200, attached),
        "/bare/d": Reply(documents.pdf(TIDES), 200, {"Content-Type": None}),
        "/bare/page": Reply(pages.shell(TIDES), 200, {"Content-Type": None}),
    }

    def gate(hit):
        if hit.path.startswith("/checked/") and "cleared=yes" not in hit.cookie:
            return Reply(pages.script_check(), 403)
        if not hit.from_browser:
            return pages.SOFT_BLOCK
        return replies.get(hit.path) or text(documents.word(TIDES), BLOB)

    site = web({"/": pages.article("Home", replies), "*": gate})
    settings = {"OCCAM_BROWSER_PATH": require(build)}
    out = await place.crawl(site.url(), settings, documents="all", access_max_attempts=4)

    for url in map(site.url, replies):
        assert out.verdict(url) == OK and TIDES in out.markdown(url)
        assert out.line(url)["backend"] != "http"
    saved = out.path / out.line(site.url("/checked/a"))["document_path"]
    assert saved.read_bytes() == documents.pdf(TIDES)
    assert out.line(site.url("/picky/b"))["final_url"] == site.url("/picky/file")


@pytest.mark.slow
def test_a_document_is_fetched_with_a_session(web, place):
    def members(hit):
        return text(documents.pdf(TIDES), BLOB) if "member=7" in hit.cookie else redirect("/login")

    site = site_of(web, {"/members/file": members}, **{"/login": pages.LOGIN})
    command, out = place.crawl_command(site.url(), documents="pdf")
    place.scrapy(*command)
    assert out.verdict(site.url("/members/file")) == "hard_block/login_required"
    cookies = place.write("cookies.txt", "127.0.0.1\tFALSE\t/\tFALSE\t0\tmember\t7\n")
    place.scrapy("session", "import", "mine", cookies)
    place.scrapy("monkey", "retry", "--session", "mine")
    assert TIDES in out.markdown(site.url("/members/file"))
    out.assert_sound()
