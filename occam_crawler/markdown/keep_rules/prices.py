"""Keeping prices: the page's own offer, those of the cards that are kept, and pricing plans."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain

from occam_crawler.markdown.page_types import PageType
from occam_crawler.page.blocks import Block, Box
from occam_crawler.page.fields import STOCK
from occam_crawler.page.structure import Structure

_A_PRICE_TAG = 10
"""The most words in a block that is there to show a price."""
_A_LONG_PRICE_TAG = 2 * _A_PRICE_TAG
_BLOCKS_IN_AN_OFFER, _BLOCKS_IN_A_PLAN = 8, 40
_NEAR_THE_NAME = 30
_ABOVE_THE_NAME = 3
"""A price that stands above the product's name counts as so many times as far from it."""
_STOCK_NAMES = frozenset({"stock", "availability", "instock", "inventory"})


class Prices:
    def __init__(self, page: Structure, page_type: PageType) -> None:
        self._page, self._tree = page, page.tree
        self._is_product = page_type is PageType.PRODUCT
        self._title = page.title or 0
        self._tags = [n for n in page.tree.priced if page.tree.sizes[n] <= _A_LONG_PRICE_TAG]
        self._cards = list(chain(*self._with_prices(page.cards))) if self._tags else []
        self._in_priced_card = page.covered(self._cards)

    def offer(self) -> Iterator[int]:
        """Yield the page's own price, the short lines in its box, and those that tell of stock."""
        if self._is_product:  # The first price after its name, whatever the markup around it.
            near = [n for n in self._tags if 0 <= n - self._title <= _NEAR_THE_NAME]
            yield from [n for n in near if not self._page.in_promotion[n]][:1]
        tags = [n for n in self._tags if self._is_short(n) and self._stands_alone(n)]
        if tags:
            price = min(tags, key=self._distance_from_title)
            yield price
            yield from self._terms(price)

    def others(self, keep: Sequence[bool]) -> Iterator[int]:
        """Yield the prices in kept cards and those that stand alone, and each whole plan."""
        in_kept_card = self._page.covered(b for b in self._cards if any(keep[b.start : b.end]))
        for place in self._tree.priced:
            is_wanted = self._is_short(place) or not self._is_aside(place)
            if in_kept_card[place] or (is_wanted and self._stands_alone(place)):
                yield place
        if self._tags:
            for group in self._with_prices(self._page.twins):
                for plan in self._plans(group, keep):
                    yield from plan.places

    def _terms(self, price: int) -> Iterator[int]:
        """Yield the short lines near a price that share its small box, or tell of stock."""
        blocks = self._tree.blocks
        boxes = (box.places for box in blocks[price].box.and_ancestors())
        small = [places for places in boxes if len(places) <= _BLOCKS_IN_AN_OFFER]
        own_box = small[-1] if small else range(0)
        first, last = max(0, price - _BLOCKS_IN_AN_OFFER), price + 3 * _BLOCKS_IN_AN_OFFER
        for place, block in enumerate(blocks[first:last], first):
            if not block.text or not self._is_short(place) or self._in_priced_card[place]:
                continue
            if _tells_of_stock(block) or (place in own_box and block.is_plain_text):
                yield place

    def _plans(self, twins: Sequence[Box], keep: Sequence[bool]) -> list[Box]:
        """Return those of some like boxes with prices that are plans, such as Basic and Pro.

        On a product's page that has cards they are more often its accessories, so there the model
        has to have kept most of one.
        """
        page = self._page
        plans = [box for box in twins if len(box.places) <= _BLOCKS_IN_A_PLAN]
        is_one_kept = any(2 * sum(keep[box.start : box.end]) > len(box.places) for box in plans)
        if self._is_product and page.cards and not is_one_kept:
            return []
        return [b for b in plans if page.is_main(b.start) and not self._in_priced_card[b.start]]

    def _with_prices(self, groups: Sequence[Sequence[Box]]) -> Iterator[list[Box]]:
        """Yield the boxes that have a price tag, of each group in which several do."""
        tags = self._tags
        for group in groups:
            found = [b for b in group if bisect_left(tags, b.start) < bisect_left(tags, b.end)]
            if len(found) > 1:
                yield found

    def _distance_from_title(self, place: int) -> int:
        return max(place - self._title, _ABOVE_THE_NAME * (self._title - place))

    def _is_short(self, place: int) -> bool:
        return self._tree.sizes[place] <= _A_PRICE_TAG

    def _stands_alone(self, place: int) -> bool:
        """Say whether a price is no link, and is in no list of products and no promotion."""
        is_link = self._tree.blocks[place].is_link
        return not (is_link or self._in_priced_card[place] or self._page.in_promotion[place])

    def _is_aside(self, place: int) -> bool:
        page = self._page
        return self._tree.in_margin[place] or page.in_card[place] or page.in_comments[place]


def _tells_of_stock(block: Block) -> bool:
    return bool(STOCK.search(block.text)) or not _STOCK_NAMES.isdisjoint(block.box.names)
