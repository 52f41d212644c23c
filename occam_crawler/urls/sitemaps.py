"""Sitemaps, as sitemaps.org defines them: URL sets, indexes, feeds and lists, gzipped or not."""

import re
import zlib
from dataclasses import dataclass, field
from io import BytesIO
from itertools import islice
from typing import Any

from lxml import etree

from occam_crawler.urls.parsing import path_of

# The protocol allows 50 MiB and 50,000 entries; real sitemaps overshoot both.
MAX_BYTES = 64 * 2**20
MAX_ENTRIES = 200_000

_NAME = re.compile(r"site[_-]?map[^/]*\.(txt|gz)$|\.xml(\.gz)?$|\.(rss|atom)$", re.IGNORECASE)
_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.DOTALL
)
_ENTRIES = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")


@dataclass(frozen=True)
class Sitemap:
    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)


def is_named_like_sitemap(url: str) -> bool:
    return _NAME.search(path_of(url)) is not None


def read_sitemap(body: bytes) -> Sitemap:
    """Return what a sitemap lists; any other file lists nothing.

    Raise ValueError for one that is past the limits or is broken gzip.
    """
    if body.startswith(b"\x1f\x8b"):
        try:
            body = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, MAX_BYTES + 1)
        except zlib.error as error:
            raise ValueError(f"broken gzip: {error}") from error
    if len(body) > MAX_BYTES:
        raise ValueError(f"larger than {MAX_BYTES // 2**20} MiB")
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    sitemap = _read_list(body) if body.startswith(b"http") else _read_xml(body)
    if len(sitemap.pages) + len(sitemap.sitemaps) > MAX_ENTRIES:
        raise ValueError(f"more than {MAX_ENTRIES:,} entries")
    return sitemap


def _read_list(body: bytes) -> Sitemap:
    lines = islice(re.finditer(rb"https?://[^\r\n]+", body), MAX_ENTRIES + 1)
    return Sitemap([line[0].decode(errors="replace") for line in lines])


def _read_xml(body: bytes) -> Sitemap:
    sitemap = Sitemap()
    if b"\0" not in body[:4] and b"<!ENTITY" not in body:  # Not UTF-16, and not its own entities.
        body = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body)
    entries = etree.iterparse(BytesIO(body), tag=_ENTRIES, recover=True, resolve_entities=False)
    try:
        for _, entry in islice(entries, MAX_ENTRIES + 1):
            if location := _location(entry).strip():
                is_index = entry.tag.endswith("sitemap")
                (sitemap.sitemaps if is_index else sitemap.pages).append(location)
            entry.clear()
    except etree.XMLSyntaxError:
        pass  # What came before the damage still counts.
    return sitemap


def _location(entry: Any) -> str:
    """Return the URL of a sitemap's entry, an RSS item or an Atom entry."""
    links = (link for link in entry.iterfind("{*}link") if link.get("rel") in (None, "alternate"))
    targets = (link.get("href") or link.text for link in links)
    return str(entry.findtext("{*}loc") or next(filter(None, targets), ""))
