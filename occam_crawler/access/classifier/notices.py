"""Detecting a wall or an error that is sent as plain text or JSON."""

import json
from contextlib import suppress
from dataclasses import replace
from html import escape

from occam_crawler.access.classifier.verdict import Hints, classify
from occam_crawler.access.documents.types import DocumentType, is_text
from occam_crawler.access.outcomes import AccessOutcome, Outcome, Reason
from occam_crawler.access.page import Page
from occam_crawler.access.words import count_words

_MAX_BYTES, _MAX_WORDS = 2000, 60
_SURE = 0.8
"""A page's shape speaks too, and a file has none, so its words must leave less doubt."""
_MESSAGE_KEYS = ("error", "errors", "error_description", "message", "msg", "detail")


def notice_in(page: Page, kind: DocumentType, hints: Hints) -> AccessOutcome | None:
    if len(page.body) > _MAX_BYTES or not is_text(page.body) or page.body.startswith(b"%PDF-"):
        return None
    text, is_error = page.body.decode(errors="replace"), False
    with suppress(ValueError, RecursionError):
        data = json.loads(text)
        fields = data if isinstance(data, dict) else {}
        text = " ".join(str(fields[key]) for key in _MESSAGE_KEYS if fields.get(key))
        is_error = len(fields) <= 4 and bool(fields.get("error"))
    is_table = kind.name == "csv" and "\n" in text.strip()
    if is_table or not 0 < count_words(text) <= _MAX_WORDS:
        return None
    headers = {**page.headers, "content-type": "text/html; charset=utf-8"}
    shown = Page(page.url, f"<p>{escape(text)}</p>".encode(errors="replace"), page.status, headers)
    verdict = classify(shown, hints)
    if not verdict.has_links_to_follow and (verdict.confidence or 0) >= _SURE:
        return verdict
    if is_error:
        failure = {"outcome": Outcome.NETWORK_ERROR, "reason": Reason.ERROR_PAGE}
        return replace(verdict, **failure, signals=("json:error",), confidence=_SURE)  # type: ignore[arg-type]
    return None
