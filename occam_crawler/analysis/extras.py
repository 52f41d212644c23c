"""What only some callers want of a page, beside its verdict, links and Markdown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypedDict

from occam_crawler.page.shown import ShownPage
from occam_crawler.records.places import Places
from occam_crawler.records.schema import ListPage, Record, Schema
from occam_crawler.records.stamps import with_currency


class Heading(TypedDict):
    offset: int
    """Where it starts in the Markdown, in characters."""
    level: int
    text: str


@dataclass(frozen=True)
class WantedExtras:
    schemas: tuple[Schema, ...] = ()
    main_html: bool = False
    fragment: str = ""
    """That of a URL, whose section is wanted."""
    link_labels: bool = False
    shown: bool = False
    is_selected: bool = False
    awaited: str | None = None
    """A selector to look for in the whole page."""


@dataclass(frozen=True)
class Extras:
    records: Mapping[Schema, list[Record]] = field(default_factory=dict)
    records_failure: str | None = None
    """Why there are no records, if extracting them stalled or killed a worker."""
    main_html: str | None = None
    """The content of the Markdown, as HTML."""
    section: str | None = None
    """The Markdown of the part whose id the fragment names."""
    link_labels: Mapping[str, str] = field(default_factory=dict)
    """By URL."""
    shown: ShownPage | None = None
    """What a render check compares."""
    says_it_is_loading: bool = False
    is_selected: bool = False
    """The content selector matched, and so chose the content."""
    has_awaited: bool = False
    outline: Sequence[Heading] = ()
    """The headings of a text in which a query found nothing."""
    list_pages: Mapping[Schema, ListPage] = field(default_factory=dict)
    places: Mapping[Schema, Places] = field(default_factory=dict)
    """Where a product's page has its values, to compare with its site's other pages."""

    @property
    def next_pages(self) -> list[str]:
        """The URLs at which the schemas say that the page's list goes on."""
        return [each["next"] for each in self.list_pages.values() if "next" in each]

    @property
    def is_empty_list(self) -> bool:
        return any(each.get("is_empty") for each in self.list_pages.values())


NOTHING_WANTED, NO_EXTRAS = WantedExtras(), Extras()


def with_currencies(extras: Extras, code: str | None) -> Extras:
    """Give a playbook's currency to those of a page's records that need it."""
    records = {
        schema: [with_currency(each, schema, code) for each in found]
        for schema, found in extras.records.items()
    }
    return replace(extras, records=records)
