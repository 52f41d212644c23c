"""An office file's Markdown, and which of its parts that lacks."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import anydoc

from occam_crawler.documents.completeness import lacking
from occam_crawler.documents.conversion import Converted, DocumentFile, NoText
from occam_crawler.documents.office.archive import Archive
from occam_crawler.documents.office.binary import prepare_doc, prepare_ppt
from occam_crawler.documents.office.ooxml import prepare_docx, prepare_pptx
from occam_crawler.documents.office.opendocument import package_of, prepare_epub, prepare_odf
from occam_crawler.documents.office.pictures import count_pages
from occam_crawler.documents.office.prepared import Prepared
from occam_crawler.documents.office.rendering import Html, with_note_marks
from occam_crawler.documents.office.rtf import prepare_rtf
from occam_crawler.documents.office.sheets import from_sheets
from occam_crawler.documents.office.workbooks import xls_sheets, xlsx_sheets
from occam_crawler.markdown.fragments import markdown_of
from occam_crawler.page.words import count_words
from occam_crawler.verdict.document_gaps import Extra
from occam_crawler.verdict.reasons import Reason

_ZIPPED: dict[str, Callable[[Archive], Prepared]] = {
    "docx": prepare_docx,
    "pptx": prepare_pptx,
    "epub": prepare_epub,
    **dict.fromkeys(("odt", "ods", "odp"), prepare_odf),
}
_OTHERS = {"doc": prepare_doc, "ppt": prepare_ppt, "rtf": prepare_rtf}
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_ONLY_SLIDE_NUMBERS = re.compile(r"(?:## Slide \d+\s*)+")
_A_CAPTION = 25
"""In words. With fewer for each picture of a page, the pictures are the content."""
_PROPERTIES = {
    "title": "title",
    "author": "creator",
    "published": "created creation-date",
    "modified": "modified",
    "language": "language",
    "description": "description",
}


def from_office(name: str, source: DocumentFile) -> Converted:
    body = source.body
    if not body.startswith(b"PK") and _ENCRYPTED in body:
        raise NoText(Reason.LOCKED, "it has a password")
    with _typed_refusals():
        if name == "xls":
            return from_sheets(xls_sheets(body))
        if name in _OTHERS:
            return _through_anydoc(name, _OTHERS[name](body), source.url)
        archive = Archive(body)
        if name == "xlsx":
            converted = from_sheets(xlsx_sheets(archive))
        else:
            converted = _through_anydoc(name, _ZIPPED[name](archive), source.url)
        facts = _facts(archive)
    return Converted(converted.markdown, facts, converted.missing, left_out=converted.left_out)


def _through_anydoc(name: str, prepared: Prepared, url: str) -> Converted:
    document = anydoc.to_document(prepared.body, anydoc.format_from_extension(name))
    html = Html(document, prepared, is_book=name == "ods").whole()
    pages = 0 if name == "epub" else count_pages(asset.data for asset in document.assets)
    del document
    markdown = with_note_marks(markdown_of(html, url))
    missing = lacking(prepared.parts, markdown)
    markdown = "" if _ONLY_SLIDE_NUMBERS.fullmatch(markdown) else markdown
    left_out = set(prepared.left_out)
    if count_words(markdown) < _A_CAPTION * pages:
        missing.append("its pictures of pages")
    elif pages:
        left_out.add(Extra.PAGE_PICTURES)
    return Converted(markdown, missing=missing, left_out=left_out)


@contextmanager
def _typed_refusals() -> Iterator[None]:
    try:
        yield
    except (NoText, MemoryError):
        raise
    except anydoc.EncryptedError as error:
        raise NoText(Reason.LOCKED, str(error)) from error
    except anydoc.ResourceLimitError as error:
        raise NoText(Reason.DOCUMENT_TOO_LARGE, str(error)) from error
    except Exception as error:  # A damaged file fails in many ways.
        raise NoText(Reason.BROKEN, str(error)) from error


def _facts(archive: Archive) -> dict[str, str | None]:
    nodes = [
        node
        for part in ("docProps/core.xml", "meta.xml", package_of(archive))
        for node in archive.find(part, "*")
    ]
    texts = {node.tag.rpartition("}")[2]: node.text for node in reversed(nodes)}
    return {
        field: next(filter(None, map(texts.get, names.split())), None)
        for field, names in _PROPERTIES.items()
    }
