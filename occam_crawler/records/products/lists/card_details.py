"""The stock and the SKU of each card of a list. The words of a card's name state neither."""

from collections.abc import Sequence

from turbohtml import Element, Text

from occam_crawler.page.styles import Styles
from occam_crawler.page.texts import clean, texts_in
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records.products.identifiers import shown_skus
from occam_crawler.records.products.stock.availability import stock_in
from occam_crawler.records.schema import Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage

_SAMPLE = 3
"""If this many cards show no SKU, the rest of the list is not searched."""


def card_details(
    page: ScrapedPage, cards: Sequence[Element], names: Sequence[Found | None]
) -> list[FoundFields]:
    styles = Styles(page.document)
    named = [(card, name.value if name else "") for card, name in zip(cards, names, strict=True)]
    shows_skus = any(_sku_in(card, name) for card, name in named[:_SAMPLE])
    return [
        {
            "availability": stock_in(card, _texts_beside(name, card), styles),
            "sku": _sku_in(card, name) if shows_skus else None,
        }
        for card, name in named
    ]


def _texts_beside(name: str, card: Element) -> list[Text]:
    """Leave out the text that is the name, or most of it if it is cut short or in parts."""
    shown = ((node, clean(node.data).rstrip(".… ")) for node in texts_in(card))
    return [node for node, text in shown if not (text in name and 2 * len(text) > len(name))]


def _sku_in(card: Element, name: str) -> Found | None:
    skus = shown_skus(VisiblePage(card, ""))
    return first(sku for sku in skus if not (name and name in sku.evidence))
