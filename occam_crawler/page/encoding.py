"""A body's encoding: the one that it declares, a page's HTML in UTF-8, and a file's text."""

import codecs
import re
from contextlib import suppress

from turbohtml.detect import detect  # The import also registers the whatwg-* codecs.

_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE)
_PIECE = 2**13
_WINDOWS_NAMES = {"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5"}
"""Servers send these, though the Encoding standard lacks them."""
_BYTE_ORDER_MARKS = {  # UTF-32's first, since one of them starts as UTF-16's does.
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_SERVERS_DEFAULTS = ("utf-8", "utf8", "iso-8859-1", "latin1", "us-ascii", "windows-1252")
"""A server adds one of these to every text file, whatever is in it."""


def declared_charset(text: str) -> str | None:
    found = _CHARSET.search(text)
    return found[1] if found else None


def known_charset(content_type: str) -> str | None:
    """Return the charset if it is known. The Encoding standard ignores unknown labels."""
    with suppress(LookupError):
        charset = declared_charset(content_type)
        charset = charset and _WINDOWS_NAMES.get(charset.lower(), charset)
        return charset and codecs.lookup(f"whatwg-{charset}") and charset
    return None


def is_wide(body: bytes, content_type: str | None) -> bool:
    """Say whether a body is in UTF-16 or UTF-32, where a zero byte is no sign of binary data."""
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        return True
    return (declared_charset(content_type or "") or "").lower().startswith("utf-16")


def as_text(body: bytes, charset: str | None) -> str:
    """Decode a file: by its byte order mark, else by a known charset, else as its bytes suggest."""
    for mark, codec in _BYTE_ORDER_MARKS.items():
        if body.startswith(mark):
            return body.decode(codec, "replace")
    label = (charset or "").lower()
    if label == "utf-16" and body[::2].count(0) > body[1::2].count(0):
        label = "utf-16be"
    if label in _SERVERS_DEFAULTS and _is_mostly_utf8(body):
        return body.decode(errors="replace")
    if label in ("", "utf-8", "utf8"):
        return body.decode(detect(body).codec or "utf-8", "replace")
    return body.decode(f"whatwg-{label}", "replace")


def _is_mostly_utf8(body: bytes) -> bool:
    """Allow for a few broken characters. In another encoding, most that are not ASCII break."""
    if _is_utf8(body):
        return True
    text = body.decode(errors="replace")
    return 4 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore"))


def as_utf8(html: bytes, encoding: str) -> bytes:
    """Return HTML in UTF-8, led by a byte order mark if its <meta> may say otherwise."""
    if html.isascii() and not encoding.startswith(("iso-2022", "utf-16")):
        return html
    if encoding != "utf-8":
        html = html.decode(f"whatwg-{encoding}", "replace").removeprefix("\ufeff").encode()
    elif not _is_utf8(html):
        html = html.decode(errors="replace").encode()
    declared = declared_charset(html[:4096].decode("latin-1"))
    if declared and declared.lower() != "utf-8":
        return codecs.BOM_UTF8 + html.removeprefix(codecs.BOM_UTF8)
    return html


def _is_utf8(data: bytes) -> bool:
    """Check for UTF-8 in pieces, since one wide character would slow a whole page down."""
    decode = codecs.getincrementaldecoder("utf-8")().decode
    try:
        for start in range(0, len(data), _PIECE):
            decode(data[start : start + _PIECE], start + _PIECE >= len(data))
    except UnicodeDecodeError:
        return False
    return True
