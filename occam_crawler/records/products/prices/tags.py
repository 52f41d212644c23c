"""How likely each price that a page shows is to be that of its own product."""

from functools import cached_property

from occam_crawler.page.shown_prices import PriceTag, shown_prices, unmarked_prices
from occam_crawler.page.stated_prices import StatedPrice, stated_prices
from occam_crawler.page.struck_prices import STRUCK_BY_STYLE
from occam_crawler.page.taxed_prices import without_second_prices
from occam_crawler.page.texts import clean, parent_of
from occam_crawler.records.choosing import Chooser, Features
from occam_crawler.records.products.other_products import other_products
from occam_crawler.records.products.prices.features import PRICE_NUMBERS, PriceDescriber
from occam_crawler.records.products.prices.old import old_price_of
from occam_crawler.records.rivals import ranked
from occam_crawler.records.scraped_page import ScrapedPage

PRICE = Chooser("price", PRICE_NUMBERS)

_SCORED = 40
"""It bounds the work on a page of many prices. Those nearest the heading are kept."""
_A_RIVAL = 0.15
"""The chance from which a second amount is a serious candidate."""


class PriceTags:
    """Every price on a page, and among them those that may be its own product's."""

    def __init__(self, page: ScrapedPage) -> None:
        self._page, self._visible = page, page.visible
        self.all = list(shown_prices(page.visible, page.values))
        self.listed, self.cards = other_products(page.visible, self.all)

    @cached_property
    def own(self) -> list[PriceTag]:
        """Those that are not in a card or a promotion, in the page's order."""
        tags = (*self.all, *unmarked_prices(self._visible, self._page.values, self.all))
        nearest = sorted(filter(self._is_own, tags), key=self.distance)[:_SCORED]
        return sorted(self._without_the_name(nearest), key=lambda tag: tag.place)

    def _without_the_name(self, tags: list[PriceTag]) -> list[PriceTag]:
        """Leave out the amount in a name such as "Gift Card $50", if a price stands by itself."""
        visible = self._visible
        name = visible.name
        named = [t for t in tags if t.text in name and name in clean(visible.strings[t.place])]
        others = [tag for tag in tags if tag not in named]
        is_worded = all(tag.before.strip() or tag.after.strip() for tag in named)
        return others if is_worded and any(map(_stands_by_itself, others)) else tags

    @cached_property
    def stated(self) -> list[StatedPrice]:
        return stated_prices(self.source)

    @property
    def source(self) -> str:
        return self._page.source

    def candidates(self) -> dict[PriceTag, Features]:
        """Describe its own tags, but none that is struck out or only adds or takes off tax."""
        main = without_second_prices(self.own)
        tags = [tag for tag in main if not tag.is_struck]
        if not tags:
            return {}
        describer = PriceDescriber(
            self._visible, main, self.stated, self._page.title, len(self.listed)
        )
        return {tag: describer.features(tag) for tag in tags}

    @cached_property
    def chances(self) -> dict[PriceTag, float]:
        """The chance that each candidate has the price of the page's product, the best first."""
        return self._with_pair_settled(ranked(PRICE, self.candidates(), lambda tag: tag.amount))

    def _with_pair_settled(self, chances: dict[PriceTag, float]) -> dict[PriceTag, float]:
        """Where the choice is between a price and what would be its old price, take the lower."""
        first_of_each = {tag.amount: tag for tag in reversed(chances) if chances[tag] >= _A_RIVAL}
        if len(first_of_each) != 2:
            return chances
        low, high = (first_of_each[amount] for amount in sorted(first_of_each))
        old = old_price_of(low, self.own, self._visible.strings)
        if old is None or old.amount != high.amount:
            return chances
        settled = {low.amount: chances[low] + chances[high], high.amount: 0.0}
        pairs = ((tag, settled.get(tag.amount, chance)) for tag, chance in chances.items())
        return dict(sorted(pairs, key=lambda pair: -pair[1]))

    @property
    def best(self) -> PriceTag | None:
        return next(iter(self.chances), None)

    def distance(self, tag: PriceTag) -> int:
        """Count the texts between a tag and the heading."""
        return abs(tag.place - self._visible.start)

    def _is_own(self, tag: PriceTag) -> bool:
        if not self.cards.isdisjoint((tag.element, *tag.element.ancestors)):
            return False
        # An old price may have a promotion's name, such as `recommended-price`.
        struck = tag.element.closest(STRUCK_BY_STYLE)
        return not self._visible.is_elsewhere(parent_of(struck) if struck else tag.element)


def _stands_by_itself(tag: PriceTag) -> bool:
    return tag.is_current and (tag.is_named or not (tag.before + tag.after).strip())
