"""What a page declares of itself, in its <meta> tags, its JSON-LD and its byline."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypedDict, cast

from turbohtml import Document, Element

from occam_crawler.about import NAME
from occam_crawler.page.bylines import as_author, shown_author
from occam_crawler.page.dates import PageDates
from occam_crawler.page.headlines import headline_of
from occam_crawler.page.usage import directives_in
from occam_crawler.page.words import printable
from occam_crawler.urls.parsing import host_of

DECLARATIONS = ("html[lang]", "meta[content]", "script[type='application/ld+json' i]")

# For each field: the <meta> names that give it, best first, and its schema.org property.
_SOURCES = {
    "author": (
        "author citation_author dc.creator dcterms.creator parsely-author sailthru.author "
        "article:author",
        "author",
    ),
    "published": (
        "article:published_time datepublished citation_publication_date citation_date dc.date "
        "dc.date.issued dcterms.created parsely-pub-date pubdate publishdate publish-date "
        "published published-date publish_date og:published_time sailthru.date date",
        "datePublished",
    ),
    "modified": (
        "article:modified_time datemodified og:updated_time dcterms.modified last-modified",
        "dateModified",
    ),
    "language": ("lang content-language dc.language", "inLanguage"),
    "description": ("description og:description twitter:description", "description"),
    "site_name": ("og:site_name application-name", "publisher"),
}
_TYPE = re.compile(r'"@type"\s*:[\s\[]*"(\w{1,40})"')
_NESTED_DATE = re.compile(r'"mainEntity"[^\[]{0,3000}?"date(?:Published|Created)"\s*:\s*"([^"]+)"')
_DATE_IN_URL = re.compile(r"/(20\d\d)/(\d\d)/(\d\d)/")
_MAX_LENGTH = 1000


class Subject(NamedTuple):
    """What a page says that it is about."""

    title: str
    description: str
    kinds: str
    """Its Open Graph and schema.org types, and what its template is called."""
    path: str
    headline: str


class Metadata(TypedDict):
    """A page's metadata, with None for what it does not say. Dates are ISO 8601."""

    author: str | None
    published: str | None
    modified: str | None
    language: str | None
    description: str | None
    canonical: str | None
    site_name: str | None
    headline: str | None
    """The title without the site's name."""
    page_type: str | None
    """A `PageType`, once the page is known to be real content."""


def no_metadata() -> Metadata:
    return cast("Metadata", dict.fromkeys(Metadata.__annotations__))


def declared_kinds(declarations: Sequence[Element]) -> Iterator[str]:
    for element in declarations:
        if element.tag == "script":
            yield from _TYPE.findall(element.text)
        elif element.attr("property") == "og:type":
            yield element.attr("content") or ""


def declared_directives(declarations: Sequence[Element]) -> Iterator[str]:
    for element in declarations:
        name = (element.attr("name") or "").lower()
        if name in ("robots", NAME):
            yield from directives_in(element.attr("content") or "")
        elif name == "tdm-reservation" and element.attr("content") == "1":
            yield name


def read_metadata(
    document: Document, declarations: Sequence[Element], url: str, title: str, canonical: str | None
) -> Metadata:
    """Return a page's metadata, from the elements that DECLARATIONS selects."""
    named: dict[str, str] = {}
    linked_data = []
    for element in declarations:
        if element.tag == "script":
            linked_data.append(element.text)
        elif element.tag == "html":
            named["lang"] = element.attr("lang") or ""
        else:
            name = element.attr("name") or element.attr("property") or element.attr("itemprop")
            name = (name or element.attr("http-equiv") or "").lower()
            named[name] = named.get(name) or element.attr("content") or ""
    things = [thing for script in linked_data for thing in _things(script)]
    by_id = {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str)}
    fields = {}
    for key, (names, schema_name) in _SOURCES.items():
        tags = list(map(named.get, names.split()))
        linked = [thing.get(schema_name) for thing in things]
        # A site's <meta name=author> is often its owner's name, on every page.
        values = linked + tags if key == "author" else tags + linked
        fields[key] = next(filter(None, (_text(v, by_id) for v in values if v)), None)
    titles = [_text(named.get("og:title") or "", by_id), _text(title, by_id)]
    site_names = (fields["site_name"] or "", *host_of(url).removeprefix("www.").split(".")[:-1])
    headings = document.select("h1") or document.select("h2")
    headline, heading = headline_of(titles, headings[:6], site_names)
    dates, in_url = PageDates(document, fields["language"]), _DATE_IN_URL.search(canonical or "")
    modified = dates.read(fields["modified"])
    nested = (day[1] for script in linked_data if (day := _NESTED_DATE.search(script)))
    declared = dates.read(fields["published"] or next(nested, None))
    found = {
        "author": as_author(fields["author"] or "") or shown_author(document),
        "published": dates.published(declared, heading)
        or (in_url and "-".join(in_url.groups()))
        or modified,
        "modified": modified,
        "canonical": canonical,
        "headline": _text(headline, by_id) or None,
        "page_type": None,
    }
    return cast("Metadata", fields | found)


def _things(source: str) -> Iterator[Mapping[str, Any]]:
    with suppress(ValueError, RecursionError):
        for top in _listed(json.loads(source, strict=False)):
            if isinstance(top, dict):
                yield from (x for x in _listed(top.get("@graph", top)) if isinstance(x, dict))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: Any, by_id: Mapping[str, Mapping[str, Any]]) -> str:
    """Return a string, or the names in some objects. A profile's URL is no name."""
    names = (
        each.get("name") or by_id.get(str(each.get("@id")), {}).get("name")
        if isinstance(each, dict)
        else each
        for each in _listed(value)
    )
    text = ", ".join(
        name for name in names if isinstance(name, str) and not name.startswith(("http:", "https:"))
    )
    # JSON can spell half of a surrogate pair, which no file could hold.
    return " ".join(printable(text[:_MAX_LENGTH].encode(errors="replace").decode()).split())
