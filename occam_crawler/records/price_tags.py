"""How likely each price that a page shows is to be that of its own product."""

import re
from functools import cached_property
from itertools import takewhile
from math import exp, log1p

from turbohtml import Element, Node

from occam_crawler.page.amounts import Amounts
from occam_crawler.page.prices import NUMBER, PRICE_NAME
from occam_crawler.page.shown_prices import PriceTag, shown_prices
from occam_crawler.page.struck_prices import STRUCK_BY_STYLE
from occam_crawler.page.texts import parent_of
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records.other_products import other_products

LIKELY, POSSIBLE = 1.0, -1.5
"""The scores from which a price is taken on the page's word alone, and confirms a declared one."""

SURE = 3.0
"""The score from which a price needs no other sign that the page sells something."""

_CURRENT_NAME = re.compile(r"(?i)sale|special|current|final|now|our|actual|offer|new|main|buy|deal")
_SCORED = 40


class PriceTags:
    """Every price on a page, and among them those that may be its own product's."""

    def __init__(self, visible: VisiblePage, amounts: Amounts) -> None:
        self._visible = visible
        self.all = list(shown_prices(visible, amounts))
        self.listed, self.cards = other_products(visible, self.all)
        nearest = sorted(filter(self._is_own, self.all), key=self._distance)[:_SCORED]
        self.own = sorted(nearest, key=lambda tag: tag.place)
        """Those that are not in a card or a promotion."""
        self.current = [tag for tag in self.own if tag.is_current]
        self.scores = {
            tag: self._score(tag) - 0.5 * min(rank, 3) for rank, tag in enumerate(self.current)
        }

    @property
    def best(self) -> PriceTag | None:
        return max(self.current, key=self.scores.__getitem__, default=None)

    @property
    def best_chance(self) -> float:
        """The chance that the best tag is the price of a product that the page is about."""
        return 1 / (1 + exp(-self.scores[self.best])) if self.best else 0.0

    def within(self, card: Element) -> list[PriceTag]:
        return self._by_card.get(card, [])

    @cached_property
    def _by_card(self) -> dict[Node, list[PriceTag]]:
        found: dict[Node, list[PriceTag]] = {}
        listed = set(self.listed)
        for tag in self.all:
            for card in listed.intersection((tag.element, *tag.element.ancestors)):
                found.setdefault(card, []).append(tag)
        return found

    def _distance(self, tag: PriceTag) -> int:
        return abs(tag.place - self._visible.start)

    def _is_own(self, tag: PriceTag) -> bool:
        if not self.cards.isdisjoint((tag.element, *tag.element.ancestors)):
            return False
        # An old price may have a promotion's name, such as `recommended-price`.
        struck = tag.element.closest(STRUCK_BY_STYLE)
        return not self._visible.is_elsewhere(parent_of(struck) if struck else tag.element)

    def _score(self, tag: PriceTag) -> float:
        """Say how likely a price is to be the product's, by its names and its place."""
        beside = [each for each in self.own if abs(each.place - tag.place) < 6 and each is not tag]
        is_named = PRICE_NAME.search(f"{tag.names} {tag.before[-20:]}")
        signs = (
            (2.0, is_named),
            (0.5, is_named and _CURRENT_NAME.search(tag.names)),
            (1.0, tag.element.closest("[itemprop=price], ins")),
            (0.7, any(each.is_old and each.amount > tag.amount for each in beside)),
            (-0.8, any(_is_its_sale(tag, each) for each in beside)),
            (
                -1.5,
                tag.element.closest(
                    "a[href]:not([href^='#']), option, li button, header, aside li"
                ),
            ),
            (-1.0, tag.text == "".join(NUMBER.findall(tag.text))),
        )
        below_heading = tag.place - self._visible.start
        return (
            3.5
            + sum(weight for weight, holds in signs if holds)
            - 0.65 * log1p(below_heading if below_heading >= 0 else -4 * below_heading)
            - 0.1 * min(self._levels_to_heading(tag), 8)
            - 0.035 * min(len(tag.before) + len(tag.after), 80)
        )

    def _levels_to_heading(self, tag: PriceTag) -> int:
        """Count the elements around a price that do not hold the heading too."""
        apart = takewhile(
            lambda e: e not in self._visible.cards.around_heading, tag.element.ancestors
        )
        return len(list(apart))


def _is_its_sale(tag: PriceTag, other: PriceTag) -> bool:
    is_lower = other.is_current and tag.amount / 4 < other.amount < tag.amount
    return is_lower and other.names != tag.names
