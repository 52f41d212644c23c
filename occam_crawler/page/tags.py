"""A page's <meta>, <link> and <img> tags, picked out of its text without parsing all of it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from turbohtml import Document, parse

from occam_crawler.page.declared import Declared
from occam_crawler.page.links import base_url_of
from occam_crawler.urls.parsing import resolve

_MAX_TAGS = 20_000


def _tag_finder(names: str) -> re.Pattern[str]:
    """Match a tag of these names in the group `tag`, or else a part that holds no real tags."""
    comment = r"!--(?:[^-]++|-(?!->))*+"
    raw_text = r"(script|style|textarea)[\s>](?:[^<]++|<(?!/\1))*+"
    attributes = r"""(?:[^>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=)*+"""
    return re.compile(rf"<(?:{comment}|{raw_text}|(?P<tag>(?:{names})\s{attributes}))", re.I)


_DECLARING, _PICTURING = _tag_finder("base|meta|link"), _tag_finder("base|img")


class DeclaringTags(NamedTuple):
    declared: Declared
    base_url: str
    icon: str | None
    """As the page spells it."""


def declaring_tags(html: str, url: str) -> DeclaringTags:
    tags = _only(_DECLARING, html)
    icon = tags.select_one("link[rel~=icon i][href]")
    href = icon.attr("href") if icon else None
    return DeclaringTags(Declared(tags, lambda: tags), base_url_of(tags, url), href)


def images_in(html: str, url: str) -> list[str]:
    """Return the URLs of all the page's pictures, also of those that load late."""
    tags = _only(_PICTURING, html)
    base = base_url_of(tags, url)
    urls = (resolve(source, base) for source in _sources(tags))
    return list(dict.fromkeys(filter(None, urls)))


def _sources(tags: Document) -> Iterator[str]:
    for image in tags.select("img"):
        first_of_set = (image.attr("srcset") or "").split()[:1]
        given = image.attr("data-src"), image.attr("src"), *first_of_set
        usable = (each for each in given if each and not each.startswith("data:"))
        yield from (source.rstrip(",") for source in islice(usable, 1))


def _only(finder: re.Pattern[str], html: str) -> Document:
    found = islice(finder.finditer(html), _MAX_TAGS)
    return parse("".join(f"<{each['tag']}>" for each in found if each["tag"]))
