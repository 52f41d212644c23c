"""Where a page links to."""

import re
from contextlib import suppress
from urllib.parse import quote, unquote

from turbohtml import Document

from occam_crawler.access.page.content import select_each, strings_at

_LINKS = "//a/@href | //area/@href | //frame/@src"
_OTHER_LINKS = ("link:is([rel~=next i], [rel~=prev i])", "[onclick]")
_IN_HANDLER = re.compile(
    r"""(?:location(?:\.href)?\s*=|location\.(?:assign|replace)\(|window\.open\()"""
    r"""\s*(["'])([^"'\s]+)\1\s*(?:[;,)]|$)"""
)
_IN_HEADER = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel="?(?:next|prev)\b""", re.IGNORECASE)
_ROUTE_ANCHOR = re.compile(r"(#/[^?]*)\?id=([^&]+)$")


def hrefs_in(document: Document) -> list[str]:
    """Return the targets of links, of a series' next pages, and of clicks that only navigate."""
    hrefs = strings_at(document, _LINKS)
    for element in select_each(document, *_OTHER_LINKS):
        if element.tag == "link":
            hrefs += filter(None, [element.attr("href")])
        elif not element.closest("form") and "confirm(" not in (
            click := element.attr("onclick") or ""
        ):
            hrefs += (found[2] for found in _IN_HANDLER.finditer(click))
    return hrefs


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
