"""Detecting a wall or an error that is sent as plain text or JSON, or in the site's template."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from html import escape

from occam_crawler.documents.types import DocumentType, is_text
from occam_crawler.page.encoding import as_text, known_charset
from occam_crawler.page.page import Page
from occam_crawler.page.response import HTML_IN_UTF8, RawResponse
from occam_crawler.page.words import count_words
from occam_crawler.verdict.classifier import Hints, classify
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason
from occam_crawler.verdict.signals import DEAD_END_LINKS

_MAX_BYTES, _MAX_WORDS = 2000, 60
_SURE = 0.8
"""A page's shape speaks too, and a file has none, so its words must leave less doubt."""
_TEMPLATE = "site:only_the_template"
_MESSAGE_KEYS = ("error", "errors", "error_description", "message", "msg", "detail")


def notice_in(response: RawResponse, kind: DocumentType, hints: Hints) -> AccessOutcome | None:
    label = response.headers.get("content-type", "")
    if len(response.body) > _MAX_BYTES or response.body.startswith(b"%PDF-"):
        return None
    if not is_text(response.body, label):
        return None
    text, is_error = as_text(response.body, known_charset(label)), False
    with suppress(ValueError, RecursionError):
        data = json.loads(text)
        fields = data if isinstance(data, dict) else {}
        text = " ".join(str(fields[key]) for key in _MESSAGE_KEYS if fields.get(key))
        is_error = len(fields) <= 4 and bool(fields.get("error"))
    is_table = kind.name == "csv" and "\n" in text.strip()
    if is_table or not 0 < count_words(text) <= _MAX_WORDS:
        return None
    headers = {**response.headers, **HTML_IN_UTF8}
    shown = RawResponse(
        response.url, f"<p>{escape(text)}</p>".encode(errors="replace"), response.status, headers
    )
    verdict = classify(Page(shown), hints)
    if not verdict.has_links_to_follow and (verdict.confidence or 0) >= _SURE:
        return verdict
    if is_error:
        failure = {"outcome": Outcome.NETWORK_ERROR, "reason": Reason.ERROR_PAGE}
        return replace(verdict, **failure, signals=("json:error",), confidence=_SURE)  # type: ignore[arg-type]
    return None


def notice_in_template(
    page: Page, own: Sequence[tuple[bool, str]] | None, whole: AccessOutcome, hints: Hints
) -> AccessOutcome | None:
    """Judge what a page says beside its site's template, if that is only a few lines."""
    if own is None:
        return None
    if not own:
        thin = {"outcome": Outcome.THIN_CONTENT, "reason": Reason.BOILERPLATE_ONLY}
        return replace(whole, **thin, signals=(_TEMPLATE,), confidence=_SURE)  # type: ignore[arg-type]
    tags = (("h1" if is_title else "p", escape(text)) for is_title, text in own)
    body = "".join(f"<{tag}>{text}</{tag}>" for tag, text in tags)
    menu = "<a href=/>.</a>" * (DEAD_END_LINKS + 1)
    html = f"<title>{escape(page.markup.title)}</title><nav>{menu}</nav><main>{body}</main>"
    shown = RawResponse(page.response.url, html.encode(errors="replace"), headers=HTML_IN_UTF8)
    verdict = classify(Page(shown), replace(hints, redirected=False))
    if verdict.has_links_to_follow or (verdict.confidence or 0) < _SURE:
        return None
    return replace(verdict, http_status=whole.http_status, signals=(_TEMPLATE, *verdict.signals))
