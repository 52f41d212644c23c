"""A built-in schema's fields for the elements that a schema's `each` selects."""

import copy
from collections.abc import Sequence

from turbohtml import Element

from occam_crawler.page.selectors import select
from occam_crawler.page.shown_prices import shown_prices
from occam_crawler.page.visible import VisiblePage, visible_body
from occam_crawler.records.products.lists.declared_items import joined_with_declared
from occam_crawler.records.products.lists.groups import CardGroups
from occam_crawler.records.products.of_page import fields_of_cards
from occam_crawler.records.products.offers import products_in
from occam_crawler.records.schema import FieldType, FoundFields
from occam_crawler.records.scraped_page import ScrapedPage

_PLACE = "data-occam-card"


def as_products(page: ScrapedPage, selector: str) -> list[FoundFields]:
    """Read each element as a product's card.

    Cards are read as a person sees them, in a copy that the selector may no longer fit. So they are
    numbered before that is made.
    """
    document = copy.copy(page.document)
    elements = select(document, selector)
    for place, element in enumerate(elements):
        element.attrs[_PLACE] = str(place)
    body = visible_body(document, rendered=page.is_rendered)
    shown = {card.attr(_PLACE): card for card in body.select(f"[{_PLACE}]")}
    cards = [shown.get(str(place), element) for place, element in enumerate(elements)]
    visible = VisiblePage(body, page.metadata["headline"] or "")
    groups = CardGroups(visible, list(shown_prices(visible, page.values)))
    return joined_with_declared(page, fields_of_cards(page, groups, cards), products_in(page))


def as_listed(
    page: ScrapedPage, cards: Sequence[Element], listed: Sequence[FoundFields]
) -> list[FoundFields]:
    """Give each element the fields of the listed thing that it links to."""
    by_url = {url.value: fields for fields in listed if (url := fields.get("url"))}

    def linked_from(card: Element) -> FoundFields:
        links = (each.attr("href") or "" for each in (card, *card.select("a[href]")))
        urls = (page.values.typed(link, FieldType.URL) for link in links)
        return next((by_url[url] for url in urls if url in by_url), {})

    return list(map(linked_from, cards))
