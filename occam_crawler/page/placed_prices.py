"""The prices that a page shows, by their elements in the page as it was sent."""

import copy
from collections import defaultdict
from decimal import Decimal

from turbohtml import Document, Element, Node

from occam_crawler.page.amounts import Amounts
from occam_crawler.page.shown_prices import PriceTag, shown_prices
from occam_crawler.page.visible import VisiblePage, visible_body

_NUMBERED = "data-occam-place"


class PlacedPrices:
    """Prices are found in a rewritten copy of a page, and a selector finds elements of the page.

    So the copy's elements are numbered before it is rewritten.
    """

    def __init__(
        self, document: Document, amounts: Amounts, headline: str, *, rendered: bool
    ) -> None:
        elements, numbered = document.select("*"), copy.copy(document)
        for number, element in enumerate(numbered.select("*")):
            element.attrs[_NUMBERED] = str(number)
        self.visible = VisiblePage(visible_body(numbered, rendered=rendered), headline)
        self.all = list(shown_prices(self.visible, amounts))
        self._within: dict[Node, list[PriceTag]] = defaultdict(list)
        self.elements: dict[PriceTag, Element] = {}
        for tag in self.all:
            if known := tag.element.closest(f"[{_NUMBERED}]"):
                self.elements[tag] = own = elements[int(known.attr(_NUMBERED) or 0)]
                for around in (own, *own.ancestors):
                    self._within[around].append(tag)

    def within(self, node: Node) -> list[PriceTag]:
        return self._within.get(node, [])

    def read_from(self, element: Element, amount: Decimal) -> PriceTag | None:
        """Return an element's first tag with an amount. The element may be only a part of it."""
        around = (tag for node in element.ancestors for tag in self._held_by(node))
        tags = self.within(element) or around
        return next((tag for tag in tags if tag.amount == amount), None)

    def _held_by(self, node: Node) -> list[PriceTag]:
        return [tag for tag in self.within(node)[:1] if self.elements[tag] == node]
