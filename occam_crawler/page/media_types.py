"""Telling web pages from files."""

import json
import re

DOCUMENT_EXTENSIONS = {
    **{name: (name,) for name in ("pdf", "doc", "xls", "odt", "ods", "odp", "rtf", "epub")},
    "docx": ("docx", "docm"),
    "xlsx": ("xlsx", "xlsm"),
    "pptx": ("pptx", "pptm", "ppsx"),
    "ppt": ("ppt", "pps"),
    "txt": ("txt", "text"),
    "md": ("md", "markdown"),
    "csv": ("csv", "tsv"),
    "json": ("json",),
    "code": ("code",),
}
"""By the name of each type of document. The first of each is the usual one."""

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_XML_TYPES = ("application/xml", "text/xml", "application/rss+xml", "application/atom+xml")
_MEDIA_TYPE = re.compile(r"\s*([a-z0-9][\w.+-]{0,60}/[\w.+-]{1,100})", re.ASCII)
_HTML_START = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<[a-z!]", re.IGNORECASE)
_JSON_START = re.compile(rb"(\xef\xbb\xbf)?\s*[{\[]")
_SIGNATURES = {
    b"%PDF-": "application/pdf",
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
    b"PK\x03\x04": "application/zip",
    b"\x1f\x8b": "application/gzip",
}


def declared_type(content_type: str | None) -> str | None:
    found = _MEDIA_TYPE.match((content_type or "").lower())
    return found[1] if found else None


def is_html(media: str) -> bool:
    return media in _HTML_TYPES


def is_labelled_json(content_type: str | None) -> bool:
    return (declared_type(content_type) or "").endswith(("/json", "+json"))


def is_xml(content_type: str | None) -> bool:
    return declared_type(content_type) in _XML_TYPES


def is_file(content_type: str | None) -> bool:
    """Say whether the header alone shows that a response is no web page."""
    declared = declared_type(content_type)
    return declared is not None and not is_html(declared)


def media_type(content_type: str | None, body: bytes) -> str:
    """Return what a body is. Download scripts often leave the default text/html on a file."""
    declared = declared_type(content_type)
    if declared and not is_html(declared):
        return declared
    for signature, media in _SIGNATURES.items():
        if body.startswith(signature):
            return media
    if is_json(body):
        return "application/json"
    if declared or not body or _HTML_START.match(body):
        return declared or "text/html"
    return "application/octet-stream"


def is_json(body: bytes) -> bool:
    if not _JSON_START.match(body):
        return False
    try:
        json.loads(body)
    except (ValueError, RecursionError):
        return False
    return True
