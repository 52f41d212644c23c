"""Hashes of Markdown."""

import re
from collections.abc import Iterator
from hashlib import sha256

from occam_crawler.urls.parsing import origin_of

_MIB = 2**20
_INDEX_FILE = re.compile(r"/(?:index|default)\.(?:html?|php|aspx?)(?=[#?)]|$)")


def text_hash(markdown: str) -> str:
    """Return the SHA-256 of its UTF-8."""
    return _hash(_in_pieces(markdown))


def text_key(markdown: str, url: str) -> str:
    """Return a hash that is the same at all of a page's URLs, however its links resolve."""
    own, origin = _INDEX_FILE.sub("/", url.partition("#")[0]), origin_of(url)
    pieces = (_INDEX_FILE.sub("/", piece) for piece in _in_pieces(markdown))
    return _hash(piece.replace(f"({own}#", "(#").replace(origin, "") for piece in pieces)[:24]


def _in_pieces(text: str) -> Iterator[str]:
    """Yield a text in pieces, to avoid copying a very large page."""
    return (text[start : start + _MIB] for start in range(0, len(text), _MIB))


def _hash(pieces: Iterator[str]) -> str:
    digest = sha256()
    for piece in pieces:
        digest.update(piece.encode(errors="replace"))
    return digest.hexdigest()
