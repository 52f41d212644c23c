"""Captured pages as WARC records, each followed by its verdict."""

from http import HTTPStatus
from io import BytesIO

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from occam_crawler.about import USER_AGENT
from occam_crawler.access.page import Page
from occam_crawler.store.lines import ManifestLine, to_json

# Listed, and not filtered, because a site can put a token in a header of any name.
_KEPT_HEADERS = ("content-language", "date", "etag", "last-modified", "server", "x-robots-tag")
_PHRASES = {status.value: status.phrase for status in HTTPStatus}


def warcinfo(file_name: str) -> bytes:
    writer = BufferWARCWriter(gzip=True, warc_version="1.1")
    info = {"software": USER_AGENT, "format": "WARC File Format 1.1"}
    writer.write_record(writer.create_warcinfo_record(file_name, info))
    return bytes(writer.get_contents())


def warc_records(page: Page, line: ManifestLine) -> bytes:
    """Return a page's response and metadata records, each a gzip member of its own."""
    writer = BufferWARCWriter(gzip=True, warc_version="1.1")
    content_type = page.headers.get("content-type", "text/html")
    is_dom = page.rendered and not line["document_path"]
    headers = [
        ("Content-Type", "text/html; charset=utf-8" if is_dom else content_type),
        ("Content-Length", str(len(page.body))),
        *((name.title(), page.headers[name]) for name in _KEPT_HEADERS if name in page.headers),
    ]
    status = f"{page.status} {_PHRASES.get(page.status, 'OK')}"
    response = writer.create_warc_record(
        page.url,
        "response",
        payload=BytesIO(page.body),
        length=len(page.body),
        http_headers=StatusAndHeaders(status, headers, protocol="HTTP/1.1"),
    )
    verdict = to_json(
        {
            "url": line["url"],
            "backend": line["backend"],
            "final_access_outcome": line["final_access_outcome"],
        }
    ).encode()
    metadata = writer.create_warc_record(
        page.url,
        "metadata",
        payload=BytesIO(verdict),
        length=len(verdict),
        warc_content_type="application/json",
        warc_headers_dict={
            "WARC-Concurrent-To": response.rec_headers["WARC-Record-ID"],
            "WARC-Date": response.rec_headers["WARC-Date"],
        },
    )
    writer.write_record(response)
    writer.write_record(metadata)
    return bytes(writer.get_contents())
