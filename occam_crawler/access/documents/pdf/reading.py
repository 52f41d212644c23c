"""A PDF's pages as Markdown, and which of them could not be read."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from math import sqrt
from typing import Any

import pypdfium2
from liteparse import LiteParse, ParseError
from liteparse.types import ParsedPage
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from occam_crawler.access.documents.completeness import words_in
from occam_crawler.access.documents.conversion import (
    PAGE_BREAK,
    Converted,
    NoText,
    Source,
    pages_named,
)
from occam_crawler.access.documents.ocr import Ocr
from occam_crawler.access.documents.pdf.layout import body_items, page_markdown
from occam_crawler.access.documents.pdf.links import links_on
from occam_crawler.access.reasons import Reason

MAX_PAGES = 2500

_BATCH = 200
"""The pages that are in memory at once. Running headers are found among these."""
_A_FEW_WORDS = 5
_PICTURED = 0.3
_DRAWN = frozenset({"vector-text", "garbled"})
_UNMAPPED = re.compile(r"[\x00-\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_NO_LETTERS = bytes(byte for byte in range(0xC0) if not chr(byte).isalnum() or byte > 0x7F)
_DPI, _MAX_PIXELS = 300, 20_000_000
_LEGIBLE = 0.7
"""The mean confidence of OCR. A page that is upside down or in another script gets about 0.55."""
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")


def from_pdf(source: Source) -> Converted:
    body = source.body[max(0, source.body.find(b"%PDF-", 0, 1024)) :]
    deadline = time.monotonic() + (source.ocr.seconds if source.ocr else 0)
    texts, scans, unread = [], [], []
    with closing(_open(body)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise NoText(Reason.DOCUMENT_TOO_LARGE, f"{len(pdf)} pages, over {MAX_PAGES}")
        for number, page in _pages(body, len(pdf)):
            text, is_whole = "", False
            if page:
                with closing(pdf[number - 1]) as same:
                    plain = same.get_textpage().get_text_range()
                    text = page_markdown(page, plain, links_on(same))
                is_whole = not _lacks_text(text, plain)
                if _is_scan(body, page, plain):
                    scans.append(number)
                    read = source.ocr and _read_scan(body, page, source.ocr, deadline)
                    is_whole = read is not None
                    text = read or ("" if _is_garbled(plain) else text)
            texts.append(text)
            unread += [] if is_whole else [number]
        missing = [pages_named(unread)] if unread else []
        return Converted(PAGE_BREAK.join(texts), _facts(pdf), missing, scans, len(pdf))


def _open(body: bytes) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY)
        raise NoText(Reason.LOCKED if is_locked else Reason.BROKEN, str(error)) from error


def _pages(body: bytes, count: int) -> Iterator[tuple[int, ParsedPage | None]]:
    """Yield each page by its number, or None for a damaged one."""
    batches = -(-count // _BATCH)
    for batch in range(batches):
        numbers = range(batch * count // batches + 1, (batch + 1) * count // batches + 1)
        try:
            pages = _parse(body, f"{numbers[0]}-{numbers[-1]}", ocr_enabled=False)
        except ParseError as error:
            raise NoText(Reason.BROKEN, str(error)) from error
        found = {page.page_num: page for page in pages}
        yield from ((number, found.get(number)) for number in numbers)


def _parse(body: bytes, pages: str, **options: Any) -> Sequence[ParsedPage]:
    parser = LiteParse(
        target_pages=pages,
        max_pages=MAX_PAGES,
        continue_on_page_error=True,
        extract_blocks=True,
        extract_links=False,
        emit_word_boxes=True,
        image_mode="off",
        num_workers=1,
        quiet=True,
        **options,
    )
    return list(parser.parse(body).pages)


def _is_scan(body: bytes, page: ParsedPage, plain: str) -> bool:
    """Say whether a page shows what its text layer lacks. A stamp in the margin is no layer."""
    if _is_garbled(plain):
        return True
    if len(words_in(" ".join(item.text for item in body_items(page)[:50]))) >= _A_FEW_WORDS:
        return False
    parser = LiteParse(target_pages=str(page.page_num), max_pages=MAX_PAGES, quiet=True)
    return any(
        seen.full_page_image or seen.image_coverage >= _PICTURED or _DRAWN & set(seen.reasons)
        for seen in parser.is_complex(body)
    )


def _is_garbled(plain: str) -> bool:
    """Say whether a page's fonts do not tell which letters they draw."""
    return len(_UNMAPPED.findall(plain)) > len("".join(plain.split())) / 2


def _lacks_text(markdown: str, plain: str) -> bool:
    """Count letters, which order and hyphens leave alone. Running headers take up to 200."""
    found, written = (_letters(text) for text in (plain, markdown))
    return found - written > max(200, found / 4)


def _letters(text: str) -> int:
    return len(text.encode(errors="replace").translate(None, _NO_LETTERS))


def _read_scan(body: bytes, page: ParsedPage, ocr: Ocr, deadline: float) -> str | None:
    """Return a page's text, which a photograph has none of, or None if it could not be read."""
    least = 1
    for angle in (0, 90, 270, 180):
        if time.monotonic() > deadline:
            return None
        try:
            (read,) = _parse(
                body,
                str(page.page_num),
                ocr_enabled=True,
                ocr_language="+".join(ocr.languages),
                tessdata_path=str(ocr.folder),
                dpi=min(_DPI, 72 * sqrt(_MAX_PIXELS / (page.width * page.height))),
                page_orientation_corrections=[(page.page_num, angle)],
                keep_headers_footers=True,
            )
        except (ParseError, ValueError):
            return None
        seen = [(len(i.text), i.confidence) for i in read.text_items if i.confidence is not None]
        letters = sum(size for size, _ in seen)
        if letters >= least and sum(size * sure for size, sure in seen) >= _LEGIBLE * letters:
            return page_markdown(read, "", [])
        if not angle and letters < 4 * _A_FEW_WORDS:
            return ""
        least = max(least, letters)
    return None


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
