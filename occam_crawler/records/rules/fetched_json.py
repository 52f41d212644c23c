"""The JSON that a page fetched in a browser, which is kept at the end of the page's own HTML."""

from collections.abc import Iterable
from html import escape
from typing import Any, NamedTuple

from turbohtml import Document

from occam_crawler.records.rules.json_paths import parse_json

_TYPE = "text/x-fetched"
"""No browser runs a script of this type, and it is not taken for what the page declares."""


class JsonResponse(NamedTuple):
    url: str
    data: Any


def with_fetched(html: bytes, texts: Iterable[tuple[str, str]]) -> bytes:
    """Return a page in UTF-8, followed by some responses, each given as its URL and its JSON."""
    scripts = (
        f'<script type="{_TYPE}" data-url="{escape(url)}">{_without_tags(text)}</script>'
        for url, text in texts
    )
    return html + "".join(scripts).encode(errors="replace")


def fetched_in(document: Document) -> list[JsonResponse]:
    scripts = document.select(f'script[type="{_TYPE}"]')
    return [JsonResponse(each.attr("data-url") or "", parse_json(each.text)) for each in scripts]


def _without_tags(json_text: str) -> str:
    return json_text.replace("<", "\\u003c")
