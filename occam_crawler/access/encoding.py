"""A page's encoding: the one that it declares, and its HTML in UTF-8."""

import codecs
import re
from contextlib import suppress

import turbohtml.detect  # noqa: F401  (it registers the whatwg-* codecs)

_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE)
_PIECE = 2**13


def declared_charset(text: str) -> str | None:
    found = _CHARSET.search(text)
    return found[1] if found else None


def known_charset(content_type: str) -> str | None:
    """Return the charset if it is known. The Encoding standard ignores unknown labels."""
    with suppress(LookupError):
        charset = declared_charset(content_type)
        return charset and codecs.lookup(f"whatwg-{charset}") and charset
    return None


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
