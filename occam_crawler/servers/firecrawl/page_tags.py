"""What a page's <meta>, <link> and <img> tags say, under the names that the clients read.

The tags are picked out of the HTML's text, so a crawl need store nothing more for this, and the
server parses no whole page.
"""

import re
from collections.abc import Iterator
from itertools import islice

from turbohtml import Document, parse

from occam_crawler.masking import mask_urls
from occam_crawler.page.declared import Declared
from occam_crawler.page.links import base_url_of
from occam_crawler.urls.parsing import resolve

_TEXTS = {
    "robots": "robots",
    "ogTitle": "og:title",
    "ogDescription": "og:description",
    "ogDeterminer": "og:determiner",
    "ogLocale": "og:locale",
    "articleSection": "article:section",
    "dcDate": "dc.date",
    "dcDateCreated": "dc.date.created",
    "dcDescription": "dc.description",
    "dcType": "dc.type",
    "dcTermsAudience": "dcterms.audience",
    "dcTermsCreated": "dcterms.created",
    "dcTermsType": "dcterms.type",
}
_JOINED = {
    "keywords": "keywords",
    "articleTag": "article:tag",
    "dcSubject": "dc.subject",
    "dcTermsKeywords": "dcterms.keywords",
    "dcTermsSubject": "dcterms.subject",
}
_URLS = {"ogUrl": "og:url", "ogImage": "og:image", "ogAudio": "og:audio", "ogVideo": "og:video"}
_MAX_TAGS, _MAX_LENGTH = 20_000, 2000


def _tag_finder(names: str) -> re.Pattern[str]:
    """Match a tag of these names in the group `tag`, or else a part that holds no real tags."""
    comment = r"!--(?:[^-]++|-(?!->))*+"
    raw_text = r"(script|style|textarea)[\s>](?:[^<]++|<(?!/\1))*+"
    attributes = r"""(?:[^>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=)*+"""
    return re.compile(rf"<(?:{comment}|{raw_text}|(?P<tag>(?:{names})\s{attributes}))", re.I)


_DECLARING, _PICTURING = _tag_finder("base|meta|link"), _tag_finder("base|img")


def declared_in(html: str, url: str) -> dict[str, str | list[str]]:
    """Return the fields of `metadata` for which the page has a tag."""
    tags = _only(_DECLARING, html)
    declared, base = Declared(tags, lambda: tags), base_url_of(tags, url)
    icon = tags.select_one("link[rel~=icon i][href]")
    hrefs = {field: declared.meta.get(name) for field, name in _URLS.items()}
    hrefs["favicon"] = icon.attr("href") if icon else None
    texts = {field: declared.meta.get(name) for field, name in _TEXTS.items()}
    texts |= {field: ", ".join(_every(declared, name)) for field, name in _JOINED.items()}
    texts |= {field: resolve(href, base) for field, href in hrefs.items() if href}
    fields: dict[str, str | list[str]] = {
        field: mask_urls(text[:_MAX_LENGTH]) for field, text in texts.items() if text
    }
    if locales := _every(declared, "og:locale:alternate"):
        fields["ogLocaleAlternate"] = locales
    return fields


def images_in(html: str, url: str) -> list[str]:
    """Return the URLs of all the page's pictures, also of those that load late."""
    tags = _only(_PICTURING, html)
    base = base_url_of(tags, url)
    urls = (resolve(source, base) for source in _sources(tags))
    return list(dict.fromkeys(map(mask_urls, filter(None, urls))))


def _sources(tags: Document) -> Iterator[str]:
    for image in tags.select("img"):
        first_of_set = (image.attr("srcset") or "").split()[:1]
        given = image.attr("data-src"), image.attr("src"), *first_of_set
        usable = (each for each in given if each and not each.startswith("data:"))
        yield from (source.rstrip(",") for source in islice(usable, 1))


def _every(declared: Declared, name: str) -> list[str]:
    return list(dict.fromkeys(filter(None, declared.every_meta.get(name, ()))))


def _only(finder: re.Pattern[str], html: str) -> Document:
    found = islice(finder.finditer(html), _MAX_TAGS)
    return parse("".join(f"<{each['tag']}>" for each in found if each["tag"]))
