"""Whole crawls: damaged bodies, sloppy HTTP, and the other ways in which a site names its pages."""

import gzip
import socket
import struct
import threading
import time
import zlib
from contextlib import suppress
from itertools import count

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.fetch.internals.http import codecs
from tests.support import pages
from tests.support.crawling import OK
from tests.support.web import Reply, text

PAGE = pages.article().encode()
HTML = b"Content-Type: text/html\r\n"
LENGTH = b"Content-Length: %d\r\n" % len(PAGE)
SLOPPY = {
    "blank-lines": b"\r\n\r\nHTTP/1.1 200 OK\r\n" + HTML + LENGTH + b"\r\n" + PAGE,
    "status": b"http/1  200OK\n" + HTML + b"\n" + PAGE,
    "names": b"HTTP/1.1 200 OK\r\nContent-Type : text/html\r\nBad Name: 1\r\n: x\r\n\r\n" + PAGE,
    "length": b"HTTP/1.1 200 OK\r\n" + HTML + b"Content-Length: unknown\r\n\r\n" + PAGE,
    "codings": b"HTTP/1.1 200 OK\r\nTransfer-Encoding: identity\r\nContent-Encoding: none\r\n"
    + (HTML + LENGTH + b"\r\n" + PAGE),
    "long": b"HTTP/1.1 200 OK\r\n" + HTML + b"X-Policy: " + b"a" * 40_000 + b"\r\n\r\n" + PAGE,
    "chunks": b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n"
    + (HTML + b"\r\n%x  \n%s\n0\n\n" % (len(PAGE), PAGE)),
}
HALF = b"HTTP/1.1 200 OK\r\n" + HTML + b"\r\n" + PAGE[:900]


@pytest.fixture
def raw_server():
    """It sends SLOPPY's answers as they are, and half a page and a reset for /reset."""

    def serve():
        with suppress(OSError):
            while True:
                with listener.accept()[0] as connection:
                    name = connection.recv(65536).split()[1].decode()[1:]
                    connection.sendall(
                        HALF if name == "reset" else SLOPPY.get(name, b"HTTP/1.1 404 No\r\n\r\n")
                    )
                    if name == "reset":
                        time.sleep(0.2)
                        connection.setsockopt(
                            socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
                        )

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"


@pytest.mark.server
@ensureDeferred
async def test_what_a_browser_accepts_is_read_and_a_reset_is_no_end(raw_server, place):
    names = [*SLOPPY, "reset"]
    out = await place.crawl([raw_server + name for name in names], backend_policy="http")
    expected = dict.fromkeys(SLOPPY, OK) | {"reset": "network_error/connection_reset"}
    assert {name: out.verdict(raw_server + name) for name in names} == expected


@ensureDeferred
async def test_a_compressed_body_must_be_whole(web, place):
    brotli, zstd = codecs()
    whole = {
        "gzip": gzip.compress(PAGE),
        "deflate": zlib.compress(PAGE),
        "br": brotli.compress(PAGE),
        "zstd": zstd.compress(PAGE),
    }
    good = {f"/{name}": (name, body) for name, body in whole.items()}
    good["/raw"] = "deflate", whole["deflate"][2:-4]
    good["/members"] = "gzip", gzip.compress(PAGE[:99]) + gzip.compress(PAGE[99:]) + b"\n"
    bad = {f"/cut-{name}": (name, body[:-12]) for name, body in whole.items()}
    bad["/checksum"] = "gzip", whole["gzip"][:-8] + bytes(8)
    site = web({p: Reply(b, headers={"Content-Encoding": n}) for p, (n, b) in (good | bad).items()})
    out = await place.crawl([site.url(path) for path in site.routes])
    assert {path: out.verdict(site.url(path)) for path in site.routes} == dict.fromkeys(
        good, OK
    ) | dict.fromkeys(bad, "network_error/bad_response")
    assert not any(hit.from_browser for hit in site.log)


@ensureDeferred
async def test_the_saved_html_is_always_utf8(web, place):
    japanese = pages.article("港の暦").encode("iso-2022-jp")
    site = web(
        {
            "/jis": text(japanese, "text/html; charset=iso-2022-jp"),
            "/broken": PAGE.replace(b"gulls", b"gull\xe9"),
        }
    )
    out = await place.crawl([site.url("/jis"), site.url("/broken")])
    saved = [(out.path / out.line(site.url(p))["html_path"]).read_text() for p in site.routes]
    assert "港の暦" in saved[0] and "gull\ufffd" in saved[1]


@ensureDeferred
async def test_series_refresh_headers_feeds_and_session_ids(web, place):
    ids = count()

    def with_session(hit):
        return pages.article("Shop", [f"/shop;jsessionid={next(ids)}?PHPSESSID={next(ids)}"])

    def sitemap(hit):
        feeds = (f"<sitemap><loc>{site.url(p)}</loc></sitemap>" for p in ("/rss", "/atom"))
        return text(f"<sitemapindex>{''.join(feeds)}</sitemapindex>", "text/xml")

    atom = "<feed xmlns='http://www.w3.org/2005/Atom'><entry><link href='/in-atom'/></entry></feed>"
    site = web(
        {
            "/": pages.article(links=["/moved", "/shop"], head="<link rel=next href=/2>"),
            "/2": pages.article("2") + "<div onclick=\"location.href='/clicked'\">Go</div>",
            "/moved": Reply("<p>Moved.</p>", headers={"Refresh": "0; url=/new"}),
            "/shop": with_session,
            "/sitemap.xml": sitemap,
            "/rss": text("<rss><item><link>/in-rss</link></item></rss>", "application/rss+xml"),
            "/atom": text(atom, "application/atom+xml"),
            "*": lambda hit: pages.article(hit.path),
        }
    )
    out = await place.crawl(site.url())
    paths = ("/", "/2", "/clicked", "/moved", "/shop", "/in-rss", "/in-atom")
    assert out.captured() == set(map(site.url, paths))
    assert out.line(site.url("/moved"))["final_url"] == site.url("/new")
