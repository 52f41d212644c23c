"""The analysis of a file that is to be kept as a document."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import cast
from urllib.parse import unquote

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.documents.conversion import Converted, DocumentFile, NoText, pages_named
from occam_crawler.documents.ocr import Ocr
from occam_crawler.documents.types import (
    CODE,
    DocumentType,
    identify,
    is_mislabelled_page,
    source_code,
)
from occam_crawler.markdown.text_hashes import text_hash, text_key
from occam_crawler.page.encoding import known_charset
from occam_crawler.page.metadata import Metadata, no_metadata
from occam_crawler.page.page import MAX_LINKS, Page
from occam_crawler.page.response import RawResponse
from occam_crawler.page.words import count_words, printable
from occam_crawler.urls.parsing import normalise_links, path_of, without_credentials
from occam_crawler.verdict.document_gaps import LEFT_OUT, MISSING, NEEDS_OCR, READ_BY_OCR
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

_HEADING = re.compile(r"^# +(.+)", re.MULTILINE)
_LINK = re.compile(r"(?<!!)\[[^\[\]\n]{0,500}(?<!\\)\]\(<?([^\s()<>]{1,2000})")
_INK = re.compile(r"[^\W_]")
_MAX_FACT, _MAX_NAMED = 1000, 20


def document_type_of(response: RawResponse, wanted: Sequence[str]) -> DocumentType | None:
    """Return a response's type of document. With none `wanted`, nothing is looked at."""
    if not wanted:
        return None
    kind = identify(response.body, response.headers, response.url)
    if kind is None and CODE in wanted:
        return source_code(response.body, response.headers.get("content-type"))
    return kind


def truly_labelled(response: RawResponse, kind: DocumentType | None) -> RawResponse:
    """Return a response with the media type that its bytes show."""
    if kind and kind.name != CODE:
        return response.labelled_as(kind.media_types[0])
    if is_mislabelled_page(response.body):  # A wall in place of a file may keep the file's label.
        return response.labelled_as("text/html")
    return response


def analyse_document(
    page: Page, kind: DocumentType, seen: AccessOutcome, ocr: Ocr | None
) -> PageAnalysis:
    """Convert a document. `seen` is the verdict on its status and headers."""
    charset = known_charset(page.response.headers.get("content-type", ""))
    try:
        converted = kind.convert(
            DocumentFile(page.response.body, charset, without_credentials(page.response.url), ocr)
        )
    except NoText as error:
        return without_text(kind, seen, error.reason, str(error))
    except MemoryError:
        return without_text(kind, seen, Reason.CONVERSION_FAILED, "out of memory")
    text, facts, gaps = converted.markdown, converted.facts, _gaps(converted, ocr)
    if not _INK.search(text):
        is_damaged = converted.missing and not converted.scans
        return without_text(kind, seen, Reason.BROKEN if is_damaged else Reason.NO_TEXT, *gaps)
    markdown = page.masked(_plain(text)).strip("\n").rstrip() + "\n"
    fields = {name: " ".join(_plain(v[:_MAX_FACT]).split()) for name, v in facts.items() if v}
    title = fields.pop("title", None) or _title(markdown, kind, page.response.url)
    left_out = [LEFT_OUT + extra for extra in sorted(converted.left_out)]
    verdict = replace(
        seen,
        outcome=Outcome.SUCCESS,
        reason=None,
        word_count_estimate=count_words(markdown),
        signals=(f"document:{kind.name}", *gaps, *left_out),
    )
    if converted.missing:
        verdict = replace(
            verdict,
            outcome=Outcome.THIN_CONTENT,
            reason=Reason.PARTIAL,
            detected_markers=tuple(gaps),
        )
    return PageAnalysis(
        verdict,
        title[:_MAX_FACT] or None,
        markdown,
        normalise_links(_LINK.findall(markdown)[:MAX_LINKS], page.response.url),
        cast("Metadata", {name: fields.get(name) or None for name in no_metadata()}),
        text_hash(markdown),
        content_type=page.response.media_type,
        document_type=kind.name,
        text_key=text_key(markdown, page.response.url),
        page_count=converted.page_count,
    )


def without_text(
    kind: DocumentType, seen: AccessOutcome, reason: Reason, *details: str
) -> PageAnalysis:
    said = tuple(filter(None, (_plain(detail[:200]) for detail in details)))
    verdict = replace(
        seen,
        outcome=Outcome.NON_HTML,
        reason=reason,
        detected_markers=tuple(
            each for each in said if each.startswith((MISSING, NEEDS_OCR, READ_BY_OCR))
        ),
        signals=(f"document:{kind.name}", *said),
    )
    return PageAnalysis(verdict, content_type=kind.media_types[0], document_type=kind.name)


def _gaps(converted: Converted, ocr: Ocr | None) -> list[str]:
    """Return the signals that name the missing parts, and the scanned pages."""
    names = converted.missing
    gaps = [MISSING + _plain(name[:_MAX_FACT]) for name in names[:_MAX_NAMED]]
    if len(names) > _MAX_NAMED:
        gaps.append(f"{MISSING}{len(names) - _MAX_NAMED} more")
    if converted.scans:
        gaps.append(f"{READ_BY_OCR if ocr else NEEDS_OCR}{pages_named(converted.scans)}")
    return gaps


def _title(markdown: str, kind: DocumentType, url: str) -> str:
    heading = _HEADING.search(markdown, 0, 5000) if kind.name not in ("txt", "code") else None
    return heading[1].strip() if heading else _plain(unquote(path_of(url).rpartition("/")[2]))


def _plain(text: str) -> str:
    """Remove lone surrogates, which JSON can spell but UTF-8 cannot."""
    return printable(text.encode(errors="replace").decode())
