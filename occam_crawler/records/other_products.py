"""The parts of a page that stand for other products than its own."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from turbohtml import Element

from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.page.visible import VisiblePage


class OtherProducts(NamedTuple):
    listed: Sequence[Element]
    """The cards of the page's main list."""
    cards: set[Element]
    """Those, and all others."""


def other_products(visible: VisiblePage, tags: Sequence[PriceTag]) -> OtherProducts:
    marks = list(dict.fromkeys(tag.element for tag in tags))
    listed = visible.main_list(marks)
    linked = [*chain(*visible.cards.around(marks)), *listed]
    return OtherProducts(listed, {*linked, *visible.cards.unlinked_beside(linked)})
