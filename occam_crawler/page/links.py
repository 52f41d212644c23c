"""Where a page links to."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from urllib.parse import quote, unquote

import turbohtml
from turbohtml import Document

from occam_crawler.page.content import strings_at
from occam_crawler.page.declared import Declared
from occam_crawler.page.usage import robots_words
from occam_crawler.page.visibility import Visibility

_BLANK_PAGE = turbohtml.parse("")
_NOFOLLOW = "a[rel~=nofollow i]"
_SERIES = "link:is([rel~=next i], [rel~=prev i])"
_CLOUDFLARES_BOT_MAZE = "/cdn-cgi/content"
_IN_HANDLER = re.compile(
    r"""(?:location(?:\.href)?\s*=|location\.(?:assign|replace)\(|window\.open\()"""
    r"""\s*(["'])([^"'\s]+)\1\s*(?:[;,)]|$)"""
)
_IN_HEADER = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel="?(?:next|prev)\b""", re.IGNORECASE)
_ROUTE_ANCHOR = re.compile(r"(#/[^?]*)\?id=([^&]+)$")


def base_url_of(document: Document, url: str) -> str:
    """Return what a page's links are relative to. One with no <base> is spared a walk."""
    return (document if document.select_one("base") else _BLANK_PAGE).base_url(url)


def hrefs_in(document: Document) -> list[str]:
    """Return the targets of links, of a series' next pages, and of clicks that only navigate."""
    hrefs = _without_traps(_link_targets(document), document)
    hrefs += filter(None, (link.attr("href") for link in document.select(_SERIES)))
    for element in document.select("[onclick]"):
        handler = element.attr("onclick") or ""
        if not (element.closest("form") or "confirm(" in handler):
            hrefs += (found[2] for found in _IN_HANDLER.finditer(handler))
    return [href for href in hrefs if _CLOUDFLARES_BOT_MAZE not in href]


def _link_targets(document: Document) -> list[str]:
    if document.select_one("area") or document.select_one("frame"):
        return strings_at(document, "//a/@href | //area/@href | //frame/@src")
    return [link.attr("href") or "" for link in document.select("a[href]")]  # This needs no walk.


def _without_traps(hrefs: list[str], document: Document) -> list[str]:
    """Leave out the targets that only hidden `nofollow` links have: they are traps for bots."""
    bait = filter(Visibility.of(document).is_out_of_sight, document.select(_NOFOLLOW))
    traps = Counter(link.attr("href") for link in bait)
    if not traps:
        return hrefs
    uses = Counter(hrefs)
    return [href for href in hrefs if uses[href] > traps[href]]


def unfollowed_in(document: Document, hrefs: Sequence[str]) -> list[str]:
    """Return those of a page's targets that only `nofollow` links have."""
    marked = Counter(a.attr("href") for a in document.select(f"{_NOFOLLOW}:not([rel~=next i])"))
    if not marked:
        return []
    return [href for href, uses in Counter(hrefs).items() if uses <= marked.get(href, 0)]


def is_nofollow(declared: Declared, headers: Mapping[str, str]) -> bool:
    """Say whether a page asks that none of its links be followed."""
    said = (headers.get("x-robots-tag", ""), *declared.robots)
    return any(word in ("nofollow", "none") for text in said for word in robots_words(text))


def wiki_program(declared: Declared) -> str | None:
    """Return the wiki that a page names as its generator, if we know the URLs of its tools."""
    for generator in declared.generators:
        program = generator.partition(" ")[0].lower()
        if program in ("mediawiki", "dokuwiki"):
            return program
    return None


def next_in_header(link_header: str) -> list[str]:
    return _IN_HEADER.findall(link_header)


def without_route_anchors(hrefs: list[str], document: Document) -> list[str]:
    """Undo the `#/page?id=heading` that apps write because the fragment is already taken."""
    ids = set(strings_at(document, "//@id"))
    anchors = ((href, _ROUTE_ANCHOR.search(href)) for href in hrefs)
    return [
        href[: anchor.end(1)] if anchor and unquote(anchor[2]) in ids else href
        for href, anchor in anchors
    ]


def with_legacy_query(href: str, encoding: str) -> str:
    """Escape a link's query in the page's own encoding, as browsers do."""
    if href.isascii():
        return href
    path, mark, query = href.partition("?")
    with suppress(LookupError, UnicodeError):
        query = quote(query, safe="%&=+/?:@,;#", encoding=encoding)
    return path + mark + query
