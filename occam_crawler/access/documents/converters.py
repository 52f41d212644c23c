"""From a document's bytes to its Markdown, within limits. Each library is imported on first use."""

import csv
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from io import BytesIO, StringIO
from typing import Literal, NamedTuple
from zipfile import ZipFile

from turbohtml.detect import detect

from occam_crawler.access.reasons import Reason

MAX_PAGES = 2500
MAX_UNZIPPED_BYTES = 256 * 2**20
OLE = b"\xd0\xcf\x11\xe0"
"""How the container starts that Office puts around a file with a password."""

_PDF_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_PDF_TAGS = re.compile(r"</?u>")
_PROPERTIES = "docProps/core.xml"
_PROPERTY_NAMES = {
    "title": "title",
    "creator": "author",
    "created": "published",
    "modified": "modified",
    "language": "language",
    "description": "description",
}
_NUMBERED_SLIDE = re.compile(r"^(## Slide \d+|-+)$", re.MULTILINE)
_MARKUP = re.compile(r"[\\|`*<\[\]]|(?<!\w)_|_(?!\w)")
_NOT_A_BLANK = re.compile(r"\S")


class Converted(NamedTuple):
    markdown: str
    facts: Mapping[str, str | None] = {}
    """Its title and its metadata, as far as the file gives them."""


class NoText(Exception):
    def __init__(self, reason: Reason, detail: str = "") -> None:
        super().__init__(detail)
        self.reason = reason


def from_pdf(body: bytes, charset: str | None) -> Converted:
    import pdf_inspector

    body = body[max(0, body.find(b"%PDF-", 0, 1024)) :]
    try:
        if (pages := pdf_inspector.classify_pdf_bytes(body).page_count) > MAX_PAGES:
            raise NoText(Reason.DOCUMENT_TOO_LARGE, f"{pages} pages, over {MAX_PAGES}")
        pdf = pdf_inspector.process_pdf_bytes(body)
    except ValueError as error:
        is_locked = "encrypted" in str(error)
        raise NoText(Reason.LOCKED if is_locked else Reason.BROKEN, str(error)) from error
    facts = {
        "title": pdf.title,
        "author": pdf.author,
        "description": pdf.subject,
        "published": _pdf_date(pdf.creation_date),
        "modified": _pdf_date(pdf.mod_date),
    }
    return Converted(_PDF_TAGS.sub("", pdf.markdown or ""), facts)


def from_office(
    name: Literal["docx", "xlsx", "pptx"], body: bytes, charset: str | None
) -> Converted:
    import office_oxide
    from lxml import etree

    if body.startswith(OLE):
        raise NoText(Reason.LOCKED, "it has a password")
    facts = {}
    try:
        with ZipFile(BytesIO(body)) as parts:
            if (size := sum(part.file_size for part in parts.infolist())) > MAX_UNZIPPED_BYTES:
                raise NoText(Reason.DOCUMENT_TOO_LARGE, f"{size:,} bytes once unzipped")
            with suppress(KeyError, etree.XMLSyntaxError):
                parser = etree.XMLParser(resolve_entities=False)
                for element in etree.fromstring(parts.read(_PROPERTIES), parser).iter("{*}*"):
                    if field := _PROPERTY_NAMES.get(etree.QName(element).localname):
                        facts[field] = element.text
        markdown = office_oxide.Document.from_bytes(body, name).to_markdown()
    except (NoText, MemoryError):
        raise
    except Exception as error:  # A damaged archive fails in many ways.
        raise NoText(Reason.BROKEN, str(error)) from error
    has_text = name != "pptx" or _NOT_A_BLANK.search(_NUMBERED_SLIDE.sub("", markdown))
    return Converted(markdown if has_text else "", facts)


def from_text(body: bytes, charset: str | None) -> Converted:
    return Converted(decode(body, charset))


def from_json(body: bytes, charset: str | None) -> Converted:
    """Write a value to a line, so that a diff shows which one changed."""
    try:
        text = json.dumps(json.loads(decode(body, charset)), indent=2, ensure_ascii=False)
    except (ValueError, RecursionError) as error:
        raise NoText(Reason.BROKEN, str(error)) from error
    return Converted(f"```json\n{text}\n```")


def from_csv(body: bytes, charset: str | None) -> Converted:
    text = decode(body, charset).lstrip("\n")
    head, _, rest = text.partition("\n")
    delimiter = max(",;\t|", key=head.count)
    if head.lower() == f"sep={delimiter}":  # Excel's way to name it.
        text = rest
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    try:
        rows = [row for row in csv.reader(StringIO(text), delimiter=delimiter) if any(row)]
    except csv.Error as error:
        raise NoText(Reason.BROKEN, str(error)) from error
    if not rows:
        return Converted("")
    width = max(map(len, rows))
    rows[:1] = rows[0] + [""] * (width - len(rows[0])), ["---"] * width
    return Converted("\n".join(f"| {' | '.join(map(_cell, row))} |" for row in rows))


def decode(body: bytes, charset: str | None) -> str:
    text = body.decode(f"whatwg-{charset}" if charset else detect(body).codec or "utf-8", "replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _cell(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text.strip()).replace("\n", "<br>")


def _pdf_date(text: str | None) -> str | None:
    found = _PDF_DATE.match(text or "")
    return "-".join(found.groups()) if found else None
