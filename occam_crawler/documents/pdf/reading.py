"""A PDF's pages as Markdown, and which of them could not be read."""

import re
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import pypdfium2
from liteparse import ParseError
from liteparse.types import ParsedPage
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from occam_crawler.documents.conversion import (
    PAGE_BREAK,
    Converted,
    DocumentFile,
    NoText,
    pages_named,
)
from occam_crawler.documents.ocr import Ocr
from occam_crawler.documents.pdf.damage import Objects
from occam_crawler.documents.pdf.forms import has_comments
from occam_crawler.documents.pdf.headers import remove_running_headers
from occam_crawler.documents.pdf.layout import page_markdown
from occam_crawler.documents.pdf.links import links_on
from occam_crawler.documents.pdf.parsing import MAX_PAGES, parse
from occam_crawler.documents.pdf.raised import raised_on
from occam_crawler.documents.pdf.recognition import ScanReader
from occam_crawler.documents.pdf.scans import Look, Looks, is_garbled
from occam_crawler.documents.pdf.struck import level_lines
from occam_crawler.documents.pdf.wrappers import wrapped_content
from occam_crawler.verdict.document_gaps import Extra
from occam_crawler.verdict.reasons import Reason

_BATCH = 200
"""The pages that are in memory at once. Running headers are found among these."""
_NO_LETTERS = bytes(byte for byte in range(0xC0) if not chr(byte).isalnum() or byte > 0x7F)
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")


class _Read(NamedTuple):
    """What came of one page."""

    markdown: str = ""
    is_whole: bool = False
    look: Look = Look.TYPED


def from_pdf(source: DocumentFile) -> Converted:
    body = source.body[max(0, source.body.find(b"%PDF-", 0, 1024)) :]
    with closing(_open(body)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise NoText(Reason.DOCUMENT_TOO_LARGE, f"{len(pdf)} pages, over {MAX_PAGES}")
        return _Reader(body, pdf, source.ocr).whole()


class _Reader:
    def __init__(self, body: bytes, pdf: pypdfium2.PdfDocument, ocr: Ocr | None) -> None:
        self._body = body
        self._pdf = pdf
        self._scans = ScanReader(body, ocr) if ocr else None
        self._objects = Objects(pdf)
        self._looks = Looks()
        self._left_out: set[Extra] = set()
        self._has_fields = False

    def whole(self) -> Converted:
        pdf = self._pdf
        pages = [self._read(page) if page else _Read() for page in self._parsed()]
        markdown = PAGE_BREAK.join(page.markdown for page in pages)
        unread = [number for number, page in enumerate(pages, 1) if not page.is_whole]
        scans = [number for number, page in enumerate(pages, 1) if page.look is not Look.TYPED]
        missing = [pages_named(unread)] if unread else []
        wrapped = wrapped_content(pdf, self._objects.catalog, markdown, has_fields=self._has_fields)
        if wrapped:
            missing.append(wrapped)
        elif pdf.count_attachments():
            self._left_out.add(Extra.ATTACHMENTS)
        return Converted(markdown, _facts(pdf), missing, scans, len(pdf), self._left_out)

    def _parsed(self) -> Iterator[ParsedPage | None]:
        """Yield each page, or None for one that cannot be opened."""
        count = len(self._pdf)
        batches = -(-count // _BATCH)
        for batch in range(batches):
            numbers = range(batch * count // batches + 1, (batch + 1) * count // batches + 1)
            try:
                pages = parse(self._body, f"{numbers[0]}-{numbers[-1]}", ocr_enabled=False)
            except ParseError as error:
                raise NoText(Reason.BROKEN, str(error)) from error
            if remove_running_headers(pages):
                self._left_out.add(Extra.RUNNING_HEADERS)
            yield from map({page.page_num: page for page in pages}.get, numbers)

    def _read(self, page: ParsedPage) -> _Read:
        self._has_fields |= bool(page.form_fields)
        if has_comments(page):
            self._left_out.add(Extra.COMMENTS)
        if any(note.subtype.lower() == "strikeout" for note in page.annotations or ()):
            self._left_out.add(Extra.STRIKES)
        with closing(self._pdf[page.page_num - 1]) as same:
            text_page, links = same.get_textpage(), links_on(same)
            plain = text_page.get_text_range()
            text = page_markdown(page, plain, links, raised_on(text_page, plain), level_lines(same))
            look = self._looks.of(
                same, page, plain, is_final=bool(self._scans and self._scans.has_time)
            )
            if look is Look.TYPED:
                is_damaged = self._objects.is_damaged(page.page_num, with_pictures=False)
                return _Read(text, not (is_damaged or _lacks_text(text, plain)))
            text = "" if is_garbled(plain) else text
            read = self._scans.read(same, page, links, text) if self._scans else None
        is_read = {Look.PICTURE: True, Look.STROKES: read is not None, Look.PRINT: bool(read)}[look]
        is_whole = is_read and not self._objects.is_damaged(page.page_num, with_pictures=True)
        return _Read(read or text, is_whole, look)


def _open(body: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY)
        raise NoText(Reason.LOCKED if is_locked else Reason.BROKEN, str(error)) from error


def _lacks_text(markdown: str, plain: str) -> bool:
    """Count letters, which order and hyphens leave alone. Running headers take up to 200."""
    found, written = (_letters(text) for text in (plain, markdown))
    return found - written > max(200, found / 4)


def _letters(text: str) -> int:
    return len(text.encode(errors="replace").translate(None, _NO_LETTERS))


def _facts(pdf: pypdfium2.PdfDocument) -> dict[str, str | None]:
    info = pdf.get_metadata_dict()
    published, modified = (_DATE.match(info[name]) for name in ("CreationDate", "ModDate"))
    return {
        "title": info["Title"],
        "author": info["Author"],
        "description": info["Subject"],
        "published": "-".join(published.groups()) if published else None,
        "modified": "-".join(modified.groups()) if modified else None,
    }
