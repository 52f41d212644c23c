"""Sitemaps, as sitemaps.org defines them: URL sets, indexes, feeds and lists, gzipped or not."""

import re
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from contextlib import suppress
from dataclasses import dataclass, field
from gzip import GzipFile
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
_ROOTS = ("urlset", "sitemapindex", "rss", "feed", "RDF")
_XML_STARTS = (b"<", BOM_UTF16_LE, BOM_UTF16_BE)
_ENDS_EARLY = ("ERR_TAG_NOT_FINISHED", "ERR_GT_REQUIRED", "ERR_TAG_NAME_MISMATCH")
_SEAM = re.compile(rb"</(urlset|sitemapindex)>\s*(?:<\?[^>]{0,200}>\s*){0,3}<\1\b[^>]{0,2000}>")
"""Where one file was appended to another."""
_LISTED_URL = re.compile(rb"(?:^|[\r\n])[ \t]*(https?://[^\r\n]+)")


@dataclass
class Sitemap:
    pages: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)
    problem: str | None = None
    """Why it may list more than was read."""
    is_other_file: bool = False
    """It is no sitemap, feed or list at all, but something else, such as a page."""


def is_named_like_sitemap(url: str) -> bool:
    return _NAME.search(path_of(url)) is not None


def read_sitemap(body: bytes) -> Sitemap:
    """Return what a file lists. One that is past the limits lists nothing."""
    is_cut_short = False
    if body.startswith(b"\x1f\x8b"):
        body, is_cut_short = _unzip(body)
    if len(body) > MAX_BYTES:
        return Sitemap(problem=f"it is larger than {MAX_BYTES // 2**20} MiB")
    body = body.removeprefix(BOM_UTF8).lstrip()
    sitemap = _read_xml(body) if body.startswith(_XML_STARTS) else _read_list(body)
    if len(sitemap.pages) + len(sitemap.sitemaps) > MAX_ENTRIES:
        return Sitemap(problem=f"it has more than {MAX_ENTRIES:,} entries")
    if is_cut_short:
        sitemap.problem, sitemap.is_other_file = "its gzip stream is damaged", False
    return sitemap


def _unzip(body: bytes) -> tuple[bytes, bool]:
    """Return the data of all of a gzip file's members, and whether damage ended it early."""
    data = bytearray()
    with GzipFile(fileobj=BytesIO(body)) as file:
        try:
            while len(data) <= MAX_BYTES and (piece := file.read1(2**20)):
                data += piece
        except (EOFError, OSError, zlib.error):
            return bytes(data), True
    return bytes(data), False


def _read_list(body: bytes) -> Sitemap:
    lines = islice(_LISTED_URL.finditer(body), MAX_ENTRIES + 1)
    pages = [line[1].decode(errors="replace") for line in lines]
    return Sitemap(pages, is_other_file=not pages)


def _read_xml(body: bytes) -> Sitemap:
    sitemap = Sitemap()
    if b"\0" not in body[:4] and b"<!ENTITY" not in body:  # Not UTF-16, and not its own entities.
        body = _SEAM.sub(b"", body)
        body = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body)
    entries = etree.iterparse(BytesIO(body), tag=_ENTRIES, recover=True, resolve_entities=False)
    with suppress(etree.XMLSyntaxError):  # What came before the damage still counts.
        for _, entry in islice(entries, MAX_ENTRIES + 1):
            if location := _location(entry).strip():
                is_index = entry.tag.endswith("sitemap")
                (sitemap.sitemaps if is_index else sitemap.pages).append(location)
            entry.clear()
    if not (sitemap.pages or sitemap.sitemaps or _is_root(entries.root)):
        sitemap.is_other_file = True
    elif any(error.type_name in _ENDS_EARLY for error in entries.error_log):
        sitemap.problem = "its XML is damaged or cut short"
    return sitemap


def _is_root(element: Any) -> bool:
    return element is not None and element.tag.rpartition("}")[2] in _ROOTS


def _location(entry: Any) -> str:
    """Return the URL of a sitemap's entry, an RSS item or an Atom entry."""
    links = (link for link in entry.iterfind("{*}link") if link.get("rel") in (None, "alternate"))
    targets = (link.get("href") or link.text for link in links)
    return str(entry.findtext("{*}loc") or next(filter(None, targets), ""))
