"""A page's encoding: the one that it declares, and its HTML in UTF-8."""

import codecs
import re

import turbohtml.detect  # noqa: F401  (it registers the whatwg-* codecs)

_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w.:-]+)", re.IGNORECASE)


def declared_charset(text: str) -> str | None:
    found = _CHARSET.search(text)
    return found[1] if found else None


def as_utf8(html: bytes, encoding: str) -> bytes:
    """Return HTML in UTF-8, led by a byte order mark if its <meta> may say otherwise."""
    if html.isascii() and not encoding.startswith(("iso-2022", "utf-16")):
        return html
    if encoding != "utf-8":
        html = html.decode(f"whatwg-{encoding}", "replace").removeprefix("\ufeff").encode()
    elif "\ufffd" in (text := html.decode(errors="replace")):
        html = text.encode()
    declared = declared_charset(html[:4096].decode("latin-1"))
    if declared and declared.lower() != "utf-8":
        return codecs.BOM_UTF8 + html.removeprefix(codecs.BOM_UTF8)
    return html
