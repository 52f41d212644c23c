"""What a page declares of itself, in its <meta> tags, its JSON-LD and its byline."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypedDict, cast

from turbohtml import Document

from occam_crawler.page.bylines import as_author, shown_author
from occam_crawler.page.dates import PageDates
from occam_crawler.page.declared import Declared, listed
from occam_crawler.page.headlines import headline_of
from occam_crawler.page.inventory import Inventory
from occam_crawler.page.usage import directives_in
from occam_crawler.page.words import printable
from occam_crawler.urls.parsing import host_of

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
_DATE_IN_URL = re.compile(r"/(20\d\d)/(\d\d)/(\d\d)/")
_A_URL = ("http:", "https:")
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


def declared_directives(declared: Declared) -> Iterator[str]:
    for content in declared.robots:
        yield from directives_in(content)
    if "1" in declared.every_meta.get("tdm-reservation", ()):
        yield "tdm-reservation"


def read_metadata(
    document: Document,
    declared: Declared,
    inventory: Inventory,
    url: str,
    title: str,
    canonical: str | None,
) -> Metadata:
    """Return what a page declares of itself, and what it shows where it declares nothing."""
    said = _declared_fields(declared)
    titles = [_plain(declared.meta.get("og:title", "")), _plain(title)]
    site_names = (said["site_name"] or "", *host_of(url).removeprefix("www.").split(".")[:-1])
    headings = document.select("h1") or document.select("h2")
    headline, heading = headline_of(titles, headings[:6], site_names)
    dates = PageDates(document, said["language"])
    modified = dates.read(said["modified"])
    declared_day = dates.read(said["published"] or _main_date(declared))
    published = dates.published(declared_day, heading, inventory)
    return Metadata(
        author=as_author(said["author"] or "") or shown_author(document, inventory),
        published=published or _date_in(canonical) or modified,
        modified=modified,
        language=said["language"],
        description=said["description"],
        site_name=said["site_name"],
        canonical=canonical,
        headline=_plain(headline) or None,
        page_type=None,
    )


def _declared_fields(declared: Declared) -> dict[str, str | None]:
    """Return the first text that the page gives for each field of _SOURCES."""
    meta, objects = declared.meta, declared.top_objects
    if declared.language:
        meta = meta | {"lang": declared.language}
    by_id = {each["@id"]: each for each in objects if isinstance(each.get("@id"), str)}
    fields = {}
    for field, (names, key) in _SOURCES.items():
        tags = [meta[name] for name in names.split() if name in meta]
        linked = [each[key] for each in objects if key in each]
        # A site's <meta name=author> is often its owner's name, on every page.
        values = linked + tags if field == "author" else tags + linked
        fields[field] = next(filter(None, (_names(value, by_id) for value in values)), None)
    return fields


def _main_date(declared: Declared) -> str | None:
    """Return the date of the page's main entity, such as a forum's question."""
    entities = (each.get("mainEntity") for each in declared.top_objects)
    days = (
        value
        for entity in entities
        if isinstance(entity, dict)
        for key, value in entity.items()
        if key in ("datePublished", "dateCreated") and isinstance(value, str)
    )
    return next(filter(None, map(_plain, days)), None)


def _date_in(url: str | None) -> str | None:
    found = _DATE_IN_URL.search(url or "")
    return "-".join(found.groups()) if found else None


def _names(value: Any, by_id: Mapping[str, Mapping[str, Any]]) -> str:
    """Return a string, or the names of some objects."""
    names = []
    for each in listed(value):
        if isinstance(each, dict):
            each = each.get("name") or by_id.get(str(each.get("@id")), {}).get("name")
        if isinstance(each, str) and not each.startswith(_A_URL):
            names.append(each)
    return _plain(", ".join(names))


def _plain(text: str) -> str:
    """Return a text in one line, or nothing if it is a URL, as an author's profile is."""
    if text.startswith(_A_URL):
        return ""
    # JSON can spell half of a surrogate pair, which no file could hold.
    return " ".join(printable(text[:_MAX_LENGTH].encode(errors="replace").decode()).split())
