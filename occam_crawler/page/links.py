"""Where a page links to."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from urllib.parse import quote, unquote

from turbohtml import Document, Element

from occam_crawler.page.content import select_each, strings_at
from occam_crawler.page.declared import Declared
from occam_crawler.page.usage import robots_words

_LINKS = "//a/@href | //area/@href | //frame/@src"
_NOFOLLOW = "a[rel~=nofollow i]"
_OTHER_LINKS = ("link:is([rel~=next i], [rel~=prev i])", "[onclick]")
_IN_HANDLER = re.compile(
    r"""(?:location(?:\.href)?\s*=|location\.(?:assign|replace)\(|window\.open\()"""
    r"""\s*(["'])([^"'\s]+)\1\s*(?:[;,)]|$)"""
)
_IN_HEADER = re.compile(r"""<([^<>]*)>[^<]*?;\s*rel="?(?:next|prev)\b""", re.IGNORECASE)
_UNSEEN = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?:left|top|indent)\s*:\s*-\d{3}"
    r"|(?<![\w-])(?:opacity|font-size|width|height)\s*:\s*0(?![.\d])",
    re.IGNORECASE,
)
_ROUTE_ANCHOR = re.compile(r"(#/[^?]*)\?id=([^&]+)$")


def hrefs_in(document: Document) -> list[str]:
    """Return the targets of links, of a series' next pages, and of clicks that only navigate."""
    hrefs = strings_at(document, _LINKS)
    if traps := Counter(a.attr("href") for a in document.select(_NOFOLLOW) if _is_unseen(a)):
        uses = Counter(hrefs)
        hrefs = [href for href in hrefs if uses[href] > traps[href]]
    for element in select_each(document, *_OTHER_LINKS):
        if element.tag == "link":
            hrefs += filter(None, [element.attr("href")])
        elif not element.closest("form") and "confirm(" not in (
            click := element.attr("onclick") or ""
        ):
            hrefs += (found[2] for found in _IN_HANDLER.finditer(click))
    # The address of Cloudflare's maze for bots.
    return [href for href in hrefs if "/cdn-cgi/content" not in href]


def unfollowed_in(document: Document, hrefs: Sequence[str]) -> list[str]:
    """Return those of a page's targets that only `nofollow` links have."""
    marked = Counter(a.attr("href") for a in document.select(f"{_NOFOLLOW}:not([rel~=next i])"))
    return [href for href, uses in Counter(hrefs).items() if uses <= marked[href]] if marked else []


def is_nofollow(declared: Declared, headers: Mapping[str, str]) -> bool:
    """Say whether a page asks that none of its links be followed."""
    said = (headers.get("x-robots-tag", ""), *declared.robots)
    return any(word in ("nofollow", "none") for text in said for word in robots_words(text))


def wiki_program(declared: Declared) -> str | None:
    """Return the wiki that a page names as its generator, if we know the URLs of its tools."""
    for generator in declared.every_meta.get("generator", ()):
        program = generator.partition(" ")[0].lower()
        if program in ("mediawiki", "dokuwiki"):
            return program
    return None


def _is_unseen(link: Element) -> bool:
    """Say whether a link is hidden and nofollow, which makes it a bot trap."""
    return link.closest("[hidden], [aria-hidden=true]") is not None or any(
        _UNSEEN.search(element.attr("style") or "")
        for element in (link, link.closest("[style]:not(a)"))
        if element is not None
    )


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
