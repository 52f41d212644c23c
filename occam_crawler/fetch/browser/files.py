"""Taking a document's bytes from the browser as they arrive, so that it saves and shows nothing."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any

from playwright.async_api import CDPSession
from scrapy.http import Headers
from scrapy.responsetypes import responsetypes

from occam_crawler.documents.types import may_be_document, may_start_document
from occam_crawler.fetch.browser.visit import Visit
from occam_crawler.fetch.ladder.climb import FIRST_BYTES
from occam_crawler.fetch.ladder.faults import document_too_large
from occam_crawler.fetch.ladder.judging import RENDERED, STOPPED
from occam_crawler.page.media_types import is_file, is_html, media_type
from occam_crawler.urls.hosts import same_site

_PIECE = 2**18


async def take_file(
    session: CDPSession, visit: Visit, event: Mapping[str, Any]
) -> dict[str, Any] | None:
    """Give the visit a paused navigation's body. Return a page that has to be handed back."""
    headers, status = _headers(event), event["responseStatusCode"]
    content_type, flags = _text(headers, "Content-Type") or None, [RENDERED]
    opened = await session.send("Fetch.takeResponseBodyAsStream", {"requestId": event["requestId"]})
    body, is_whole = bytearray(), False
    try:
        while not is_whole and STOPPED not in flags:
            piece = await session.send("IO.read", {"handle": opened["stream"], "size": _PIECE})
            is_first, data = not body, piece["data"]
            body += b64decode(data) if piece.get("base64Encoded") else data.encode()
            is_whole = piece["eof"]
            if len(body) > visit.max_size > 0:
                raise document_too_large(visit.max_size)
            wanted = visit.climb.target.documents()
            is_in_doubt = is_first and is_file(content_type) and not visit.climb.target.wants_file
            is_enough = len(body) > visit.request.meta.get(FIRST_BYTES, len(body))
            if is_enough or (
                is_in_doubt and not may_start_document(bytes(body), content_type, wanted)
            ):
                flags.append(STOPPED)
    finally:
        await session.send("IO.close", {"handle": opened["stream"]})
    if not content_type and is_html(media_type(None, bytes(body))):
        page_headers = [{"name": "Content-Type", "value": "text/html"}]
        return {
            "responseCode": status,
            "responseHeaders": page_headers,
            "body": b64encode(body).decode(),
        }
    request = event["request"]
    kind = responsetypes.from_args(headers, request["url"], body=bytes(body[:5000]))
    response = kind(request["url"], status, headers, bytes(body), flags=flags)
    visit.on_file(response, request["headers"].get("User-Agent", ""))
    return None


def is_wanted_file(visit: Visit, event: Mapping[str, Any]) -> bool:
    """Say whether a navigation's response is, or with no label may be, a document to keep."""
    if event.get("responseStatusCode") != 200:
        return False
    is_persons_own = visit.awaits_wall or not same_site(event["request"]["url"], visit.request.url)
    if visit.is_watched and is_persons_own:
        return False
    headers = _headers(event)
    content_type = _text(headers, "Content-Type")
    is_download = _text(headers, "Content-Disposition").lower().startswith("attachment")
    is_wanted = visit.climb.target.wants_file or may_be_document(content_type)
    return is_wanted and (is_download or is_file(content_type) or not content_type)


def _headers(event: Mapping[str, Any]) -> Headers:
    """Return the headers without the encoding and cookies, which the browser has handled."""
    headers = Headers()
    for header in event.get("responseHeaders", ()):
        if header["name"].lower() not in ("content-encoding", "content-length", "set-cookie"):
            headers.appendlist(header["name"], header["value"])
    return headers


def _text(headers: Headers, name: str) -> str:
    return (headers.get(name) or b"").decode("latin-1")
