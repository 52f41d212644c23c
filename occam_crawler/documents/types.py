"""The types of document, and telling from a file's content which one it is."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from zipfile import is_zipfile

from occam_crawler.documents import texts
from occam_crawler.documents.conversion import Converted, DocumentFile
from occam_crawler.page.encoding import is_wide
from occam_crawler.page.media_types import DOCUMENT_EXTENSIONS, declared_type, is_html, is_json
from occam_crawler.urls.parsing import path_of

CODE = "code"
"""Feeds, YAML and source code. A crawl keeps these only if they are named, and not for `all`."""

_OFFICE = "application/vnd.openxmlformats-officedocument"
_OPEN = "application/vnd.oasis.opendocument"
_PDF, _ZIP, _OLE, _RTF = b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf"


@dataclass(frozen=True)
class DocumentType:
    name: str
    media_types: tuple[str, ...]
    """The first is the usual one."""
    convert: Callable[[DocumentFile], Converted]
    signature: bytes = b""
    """Text has none."""

    @property
    def extensions(self) -> tuple[str, ...]:
        return DOCUMENT_EXTENSIONS[self.name]


# The converters' libraries are slow to import, and most crawls need none.
def _from_pdf(source: DocumentFile) -> Converted:
    from occam_crawler.documents.pdf.reading import from_pdf

    return from_pdf(source)


def _from_office(name: str, source: DocumentFile) -> Converted:
    from occam_crawler.documents.office.reading import from_office

    return from_office(name, source)


def _office(name: str, signature: bytes, *media_types: str) -> DocumentType:
    return DocumentType(name, media_types, partial(_from_office, name), signature)


DOCUMENT_TYPES = {
    each.name: each
    for each in (
        DocumentType("pdf", ("application/pdf",), _from_pdf, _PDF),
        _office("docx", _ZIP, f"{_OFFICE}.wordprocessingml.document"),
        _office("xlsx", _ZIP, f"{_OFFICE}.spreadsheetml.sheet"),
        _office("pptx", _ZIP, f"{_OFFICE}.presentationml.presentation"),
        _office("doc", _OLE, "application/msword"),
        _office("xls", _OLE, "application/vnd.ms-excel"),
        _office("ppt", _OLE, "application/vnd.ms-powerpoint"),
        _office("odt", _ZIP, f"{_OPEN}.text"),
        _office("ods", _ZIP, f"{_OPEN}.spreadsheet"),
        _office("odp", _ZIP, f"{_OPEN}.presentation"),
        _office("rtf", _RTF, "application/rtf", "text/rtf"),
        _office("epub", _ZIP, "application/epub+zip"),
        DocumentType("txt", ("text/plain",), texts.from_text),
        DocumentType("md", ("text/markdown", "text/x-markdown"), texts.from_text),
        DocumentType(
            "csv",
            ("text/csv", "application/csv", "text/tab-separated-values"),
            texts.from_csv,
        ),
        DocumentType("json", ("application/json", "text/json"), texts.from_json),
        DocumentType(CODE, ("text/x-source",), texts.from_code),
    )
}
BY_EXTENSION = {name: each for each in DOCUMENT_TYPES.values() for name in each.extensions}
_BY_MEDIA_TYPE = {media: each for each in DOCUMENT_TYPES.values() for media in each.media_types}
_TEXT, _JSON = DOCUMENT_TYPES["txt"], DOCUMENT_TYPES["json"]

# What servers call a file whose type they do not know. Windows calls CSV Excel's.
_VAGUE = re.compile(r"\w+/((x-)?octet-stream|(x-|force-)?download|unknown|vnd\.ms-excel)")
_SOURCE = re.compile(
    r"text/(?!html).+|application/(?!xhtml)((.+\+)?(xml|yaml|toml)|x-.+|(java|ecma|type)script"
    r"|sql|graphql|jsonl|node)"
)
_NEVER_DOCUMENTS = ("image/", "video/", "audio/", "font/")
_FILE_NAME = re.compile(r"""filename\*?=["']?[^;]*\.(\w{1,8})["']?\s*(?:;|$)""", re.IGNORECASE)
_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body|script)",
    re.IGNORECASE | re.DOTALL,
)
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_SAMPLE = 1024


def claimed_type(content_type: str | None) -> DocumentType | None:
    declared = declared_type(content_type) or ""
    return _JSON if declared.endswith("+json") else _BY_MEDIA_TYPE.get(declared)


def likely_type(content_type: str | None, url: str) -> DocumentType | None:
    """Return the type of a file that was not read, by its label or else by its name."""
    return claimed_type(content_type) or BY_EXTENSION.get(path_of(url).rpartition(".")[2].lower())


def may_be_document(content_type: str | None) -> bool:
    return not (declared_type(content_type) or "").startswith(_NEVER_DOCUMENTS)


def may_start_document(start: bytes, content_type: str | None, wanted: Collection[str]) -> bool:
    """Say whether a body that starts so is worth reading on."""
    types = [DOCUMENT_TYPES[name] for name in wanted]
    if len(start) < len(_PDF) or claimed_type(content_type) in types or is_mislabelled_page(start):
        return True
    signatures = [each.signature for each in types if each.signature]
    if any(signature in start[:_SAMPLE] for signature in signatures):
        return True
    wants_a_text = len(signatures) < len(types)
    return wants_a_text and _may_label_text(content_type, wanted) and is_text(start, content_type)


def _may_label_text(content_type: str | None, wanted: Collection[str]) -> bool:
    """Say whether a label leaves it open that a text is of a wanted type."""
    if CODE in wanted and _SOURCE.fullmatch(declared_type(content_type) or ""):
        return True
    return claimed_type(content_type) is _TEXT or _is_vague(content_type)


def _is_vague(content_type: str | None) -> bool:
    return _VAGUE.fullmatch(declared_type(content_type) or "") is not None


def is_mislabelled_page(body: bytes) -> bool:
    return _PAGE.match(body[:_SAMPLE]) is not None


def source_code(body: bytes, content_type: str | None) -> DocumentType | None:
    is_labelled = _SOURCE.fullmatch(declared_type(content_type) or "")
    is_code = is_labelled and is_text(body, content_type) and not is_mislabelled_page(body)
    return DOCUMENT_TYPES[CODE] if is_code else None


def is_text(body: bytes, content_type: str | None) -> bool:
    return is_wide(body, content_type) or not _BINARY.search(body, 0, _SAMPLE)


def identify(body: bytes, headers: Mapping[str, str], url: str) -> DocumentType | None:
    """Return a document's type by its bytes. Its label only types texts and broken files."""
    content_type = headers.get("content-type")
    claimed = claimed_type(content_type)
    if body[:_SAMPLE].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(_PDF):
        return DOCUMENT_TYPES["pdf"]
    if body.startswith((_ZIP, _OLE, _RTF)):
        return _office_type(body, claimed, _named_type(headers, url))
    if is_mislabelled_page(body):
        return None
    if is_text(body, content_type):
        return _text_type(body, headers, url)
    return claimed if claimed and claimed.signature else None  # A broken file of that type.


def _text_type(body: bytes, headers: Mapping[str, str], url: str) -> DocumentType | None:
    """Return a text's type: by a label that is specific, else as JSON, else by its file's name."""
    content_type = headers.get("content-type")
    declared, claimed = declared_type(content_type), claimed_type(content_type)
    is_page_label = declared is None or is_html(declared)
    if not (is_page_label or claimed is _TEXT or _is_vague(content_type)):
        return claimed
    if is_json(body):
        return _JSON
    if is_page_label and _is_page(body, headers):
        return None
    named = _named_type(headers, url)
    return named if named and not named.signature and named is not _JSON else _TEXT


def _is_page(body: bytes, headers: Mapping[str, str]) -> bool:
    """Say whether a text with HTML's label, or with none, is a page and not a download."""
    if _given_extension(headers):
        return False
    return bool(declared_type(headers.get("content-type"))) or body.lstrip()[:1] in (b"<", b"")


def _named_type(headers: Mapping[str, str], url: str) -> DocumentType | None:
    extension = _given_extension(headers) or path_of(url).rpartition(".")[2]
    return BY_EXTENSION.get(extension.lower())


def _given_extension(headers: Mapping[str, str]) -> str | None:
    """Return that of the name under which the server offers a download."""
    given = _FILE_NAME.search(headers.get("content-disposition", ""))
    return given[1] if given else None


def _office_type(body: bytes, *labels: DocumentType | None) -> DocumentType | None:
    import anydoc

    name = anydoc.format_from_bytes(body)
    if name == "xlsx" and body.startswith(_OLE):
        return DOCUMENT_TYPES["xls"]
    if name or is_zipfile(BytesIO(body)):
        return DOCUMENT_TYPES.get(name or "")
    return next((each for each in labels if each and each.signature in (_ZIP, _OLE)), None)
