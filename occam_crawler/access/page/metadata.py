"""What a page declares of itself, in its <meta> tags and its JSON-LD."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypedDict, cast

from turbohtml import Element

from occam_crawler.access.words import printable

DECLARATIONS = "html[lang], meta[content], script[type='application/ld+json' i]"

# For each field: the <meta> names that give it, best first, and then its schema.org property.
_SOURCES = {
    "author": (("author", "citation_author", "dc.creator", "article:author"), "author"),
    "published": (("article:published_time", "datepublished", "dc.date"), "datePublished"),
    "modified": (("article:modified_time", "datemodified", "og:updated_time"), "dateModified"),
    "language": (("lang", "content-language", "dc.language"), "inLanguage"),
    "description": (("description", "og:description"), "description"),
    "site_name": (("og:site_name", "application-name"), "publisher"),
}
_MAX_LENGTH = 1000


class Metadata(TypedDict):
    """Each is as the page writes it, and None where it says nothing."""

    author: str | None
    published: str | None
    modified: str | None
    language: str | None
    description: str | None
    canonical: str | None
    site_name: str | None


def no_metadata() -> Metadata:
    return cast("Metadata", dict.fromkeys(Metadata.__annotations__))


def read_metadata(declarations: Sequence[Element], canonical: str | None) -> Metadata:
    """`declarations` are the elements that DECLARATIONS selects."""
    named: dict[str, str] = {}
    things: list[Mapping[str, Any]] = []
    for element in declarations:
        if element.tag == "script":
            things += _things(element.text)
        elif element.tag == "html":
            named["lang"] = element.attr("lang") or ""
        else:
            name = element.attr("name") or element.attr("property") or element.attr("itemprop")
            name = (name or element.attr("http-equiv") or "").lower()
            named[name] = named.get(name) or element.attr("content") or ""
    fields = {}
    for key, (names, schema_name) in _SOURCES.items():
        values = (*map(named.get, names), *(thing.get(schema_name) for thing in things))
        fields[key] = next(filter(None, map(_text, filter(None, values))), None)
    return cast("Metadata", fields | {"canonical": canonical})


def _things(source: str) -> Iterator[Mapping[str, Any]]:
    with suppress(ValueError, RecursionError):
        for top in _listed(json.loads(source, strict=False)):
            if isinstance(top, dict):
                yield from (x for x in _listed(top.get("@graph", top)) if isinstance(x, dict))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: Any) -> str:
    """Return a string, or the names in some objects. A profile's URL is no name."""
    names = (each.get("name") if isinstance(each, dict) else each for each in _listed(value))
    text = ", ".join(
        name for name in names if isinstance(name, str) and not name.startswith(("http:", "https:"))
    )
    # JSON can spell half of a surrogate pair, which no file could hold.
    return " ".join(printable(text[:_MAX_LENGTH].encode(errors="replace").decode()).split())
