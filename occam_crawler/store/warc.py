"""Captured pages as WARC records: each redirect, the page, and its verdict."""

from collections.abc import Iterable
from http import HTTPStatus
from io import BytesIO
from typing import Any

from warcio.archiveiterator import ArchiveIterator
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from occam_crawler.about import NAME, USER_AGENT
from occam_crawler.masking import mask_urls
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.store.lines import ManifestLine, to_json
from occam_crawler.urls.parsing import without_credentials

# Listed, and not filtered, because a site can put a token in a header of any name.
_KEPT_HEADERS = (
    "content-language",
    "date",
    "etag",
    "last-modified",
    "location",
    "refresh",
    "server",
    "x-robots-tag",
)
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
_VERDICT_OF = f"urn:{NAME}:verdict:"
"""Under the page's own URL, a replay tool would serve the verdict in place of the page."""


def warcinfo(file_name: str) -> bytes:
    writer = _new_writer()
    info = {"software": USER_AGENT, "format": "WARC File Format 1.1"}
    writer.write_record(writer.create_warcinfo_record(file_name, info))
    return bytes(writer.get_contents())


def warc_records(hops: Iterable[RawResponse], raw: RawResponse | None, line: ManifestLine) -> bytes:
    """Return one gzip member for each record. `page` is None if another URL has brought it."""
    writer = _new_writer()
    for hop in hops:
        writer.write_record(_response(writer, hop, is_dom=False))
    if raw:
        response = _response(writer, raw, is_dom=raw.rendered and not line.document_path)
        writer.write_record(response)
        fields = {name: getattr(line, name) for name in ("url", "backend", "final_access_outcome")}
        verdict = mask_urls(to_json(fields)).encode()
        metadata = writer.create_warc_record(
            _VERDICT_OF + response.rec_headers["WARC-Target-URI"],
            "metadata",
            payload=BytesIO(verdict),
            length=len(verdict),
            warc_content_type="application/json",
            warc_headers_dict={
                "WARC-Concurrent-To": response.rec_headers["WARC-Record-ID"],
                "WARC-Date": response.rec_headers["WARC-Date"],
            },
        )
        writer.write_record(metadata)
    return bytes(writer.get_contents())


def upgraded(members: bytes) -> bytes:
    """Return the records that crawl.db 3 kept in a file, with today's target URIs."""
    writer = _new_writer()
    for record in ArchiveIterator(BytesIO(members)):
        url = mask_urls(record.rec_headers["WARC-Target-URI"])
        prefix = _VERDICT_OF if record.rec_type == "metadata" else ""
        record.rec_headers.replace_header("WARC-Target-URI", prefix + url)
        writer.write_record(record)
    return bytes(writer.get_contents())


def _new_writer() -> Any:
    return BufferWARCWriter(gzip=True, warc_version="1.1")


def _response(writer: Any, raw: RawResponse, *, is_dom: bool) -> Any:
    body = Page(raw).masked_source(raw.body)
    content_type = raw.headers.get("content-type", "text/html")
    kept = ((name, raw.headers[name]) for name in _KEPT_HEADERS if name in raw.headers)
    headers = [
        ("Content-Type", "text/html; charset=utf-8" if is_dom else content_type),
        ("Content-Length", str(len(body))),
        *((name.title(), _shown(line)) for name, value in kept for line in value.split("\n")),
    ]
    status = f"{raw.status} {_PHRASES.get(raw.status, 'OK')}"
    return writer.create_warc_record(
        _shown(raw.url),
        "response",
        payload=BytesIO(body),
        length=len(body),
        http_headers=StatusAndHeaders(status, headers, protocol="HTTP/1.1"),
    )


def _shown(url: str) -> str:
    return mask_urls(without_credentials(url))
