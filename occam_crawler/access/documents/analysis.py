"""The analysis of a file that is to be kept as a document."""

import re
from dataclasses import replace
from typing import cast
from urllib.parse import unquote

from occam_crawler.access.documents.converters import NoText
from occam_crawler.access.documents.types import DocumentType
from occam_crawler.access.encoding import known_charset
from occam_crawler.access.extraction.metadata import Metadata, no_metadata
from occam_crawler.access.outcomes import AccessOutcome, Outcome, Reason
from occam_crawler.access.page import Page
from occam_crawler.access.page.analysis import PageAnalysis
from occam_crawler.access.page.parsing import MAX_LINKS
from occam_crawler.access.text_hashes import text_hash, text_key
from occam_crawler.access.words import count_words, printable
from occam_crawler.urls.parsing import normalise_links, path_of

_HEADING = re.compile(r"^# +(.+)", re.MULTILINE)
_LINK = re.compile(r"(?<!!)\[[^\[\]\n]{0,500}(?<!\\)\]\(<?([^\s()<>]{1,2000})")
_INK = re.compile(r"[^\W_]")
_MAX_FACT = 1000


def analyse_document(page: Page, kind: DocumentType, seen: AccessOutcome) -> PageAnalysis:
    """Convert a document. `seen` is the verdict on its status and headers."""
    try:
        text, facts = kind.convert(page.body, known_charset(page.headers.get("content-type", "")))
        if not _INK.search(text):
            raise NoText(Reason.NO_TEXT)
    except NoText as error:
        return without_text(kind, seen, error.reason, str(error))
    except MemoryError:
        return without_text(kind, seen, Reason.CONVERSION_FAILED, "out of memory")
    markdown = page.masked(_plain(text)).strip("\n").rstrip() + "\n"
    fields = {name: " ".join(_plain(v[:_MAX_FACT]).split()) for name, v in facts.items() if v}
    heading = _HEADING.search(markdown, 0, 5000) if kind.name != "txt" else None
    file_name = _plain(unquote(path_of(page.url).rpartition("/")[2]))
    title = fields.pop("title", None) or (heading[1].strip() if heading else file_name)
    words, signal = count_words(markdown), f"document:{kind.name}"
    return PageAnalysis(
        replace(
            seen, outcome=Outcome.SUCCESS, reason=None, word_count_estimate=words, signals=(signal,)
        ),
        title[:_MAX_FACT] or None,
        markdown,
        normalise_links(_LINK.findall(markdown)[:MAX_LINKS], page.url),
        cast("Metadata", {name: fields.get(name) or None for name in no_metadata()}),
        text_hash(markdown),
        content_type=kind.media_types[0],
        document_type=kind.name,
        text_key=text_key(markdown, page.url),
    )


def without_text(
    kind: DocumentType, seen: AccessOutcome, reason: Reason, detail: str
) -> PageAnalysis:
    signals = (f"document:{kind.name}", *filter(None, [_plain(detail[:200])]))
    verdict = replace(seen, outcome=Outcome.NON_HTML, reason=reason, signals=signals)
    return PageAnalysis(verdict, content_type=kind.media_types[0], document_type=kind.name)


def _plain(text: str) -> str:
    """Remove lone surrogates, which JSON can spell but UTF-8 cannot."""
    return printable(text.encode(errors="replace").decode())
