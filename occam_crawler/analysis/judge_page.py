"""Judging a response that was fetched by any means."""

from collections.abc import Mapping
from typing import Any

from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.pipeline import analyse
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.errors import BadInput
from occam_crawler.page.response import RawResponse, plain_headers
from occam_crawler.urls.parsing import resolve


def judge_page(
    body: bytes | str, url: str, *, status: int = 200, headers: Mapping[Any, Any] | None = None
) -> PageAnalysis:
    """Judge a response that was fetched by any means, and give its Markdown if it is real content.

    `body` is decompressed, and `url` is the one after any redirects. It makes no request and keeps
    no state. Raise BadInput for an argument that cannot be used.
    """
    return analyse(response_from(body, url, status, headers), AnalysisOptions())


def response_from(
    body: bytes | str, url: str, status: int, headers: Mapping[Any, Any] | None
) -> RawResponse:
    """Check a caller's arguments. Raise BadInput."""
    final_url = resolve(str(url))
    if final_url is None:
        raise BadInput(f"{str(url)[:100]!r} is not an http or https URL")
    if not isinstance(body, bytes | bytearray | memoryview | str):
        raise BadInput(f"the body must be bytes, not {type(body).__name__}")
    if not isinstance(status, int) or not 100 <= status <= 999:
        raise BadInput(f"the status must be a number such as 200, not {status!r}")
    named = plain_headers(headers or {})
    if isinstance(body, str):
        # It has been decoded, so what it or its headers say of its encoding is no longer true.
        media_type = named.get("content-type", "text/html").partition(";")[0]
        named["content-type"] = f"{media_type}; charset=utf-8"
        body = body.encode(errors="replace")
    return RawResponse(final_url, bytes(body), status, named)
