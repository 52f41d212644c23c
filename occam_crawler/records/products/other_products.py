"""The parts of a page that stand for other products than its own."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from turbohtml import Element

from occam_crawler.page.cards import LINKED_HEADING, kind_of
from occam_crawler.page.promotions import is_title_of_others
from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.page.texts import line_of, parent_of, short_text
from occam_crawler.page.visible import VisiblePage

_TEASING = f"a[href] img, {LINKED_HEADING}"
_A_TITLE = 80


class OtherProducts(NamedTuple):
    listed: Sequence[Element]
    """The cards of the page's main list."""
    cards: set[Element]
    """Those, and all others."""


def other_products(visible: VisiblePage, tags: Sequence[PriceTag]) -> OtherProducts:
    marks = list(dict.fromkeys(tag.element for tag in tags))
    listed = visible.main_list(marks)
    linked = [*chain(*visible.cards.around(marks)), *listed]
    beside = (*visible.cards.unlinked_beside(linked), *_unpriced_beside(visible, linked))
    return OtherProducts(listed, {*linked, *beside, *_titled_as_others(visible)})


def _unpriced_beside(visible: VisiblePage, cards: Sequence[Element]) -> Iterator[Element]:
    """Yield the cards' like siblings that show no amount, as one that says "Free"."""
    kinds = {(card.parent, kind_of(card)) for card in cards}
    known = set(cards)
    for parent in dict.fromkeys(map(parent_of, cards)):
        for each in parent:
            if not isinstance(each, Element) or each in known:
                continue
            if (parent, kind_of(each)) in kinds and _is_a_teaser(visible, each):
                yield each


def _titled_as_others(visible: VisiblePage) -> Iterator[Element]:
    """Yield what follows a title such as "Recently viewed", which may be a single card."""
    for title in visible.body.select("h2, h3, h4"):
        if not is_title_of_others(short_text(title, _A_TITLE) or ""):
            continue
        wrapper = parent_of(title)
        start = wrapper if short_text(wrapper, _A_TITLE) == line_of(title) else title
        box = next((each for each in start.next_siblings if isinstance(each, Element)), None)
        if box is not None and _is_a_teaser(visible, box):
            yield box


def _is_a_teaser(visible: VisiblePage, element: Element) -> bool:
    return not visible.cards.holds_the_page(element) and element.select_one(_TEASING) is not None
