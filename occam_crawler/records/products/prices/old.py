"""Which of the higher amounts around a price is what the product used to cost."""

from collections.abc import Sequence

from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.page.taxed_prices import with_tax_added
from occam_crawler.records.choosing import Chooser, Features
from occam_crawler.records.products.prices.features import (
    OLD_PRICE_NUMBERS,
    link_around,
    old_price_features,
)
from occam_crawler.records.rivals import best_of, ranked

OLD_PRICE = Chooser("old_price", OLD_PRICE_NUMBERS)

LIKELY = 0.6
"""It was chosen by cross-validation."""

_NEAR = 12
"""How many texts may stand between a price and its old price."""


def old_price_of(
    price: PriceTag, tags: Sequence[PriceTag], texts: Sequence[str]
) -> PriceTag | None:
    """Return the tag that has a price's old price. `texts` are the page's."""
    candidates = old_candidates(price, tags, texts)
    return best_of(ranked(OLD_PRICE, candidates, lambda tag: tag.amount), LIKELY)


def old_candidates(
    price: PriceTag, tags: Sequence[PriceTag], texts: Sequence[str]
) -> dict[PriceTag, Features]:
    """Describe the higher amounts near a price. One in a link of its own is another page's."""
    near = [tag for tag in tags if abs(tag.place - price.place) < _NEAR]
    taxed = with_tax_added(price, near)
    higher = (tag for tag in near if tag.amount > price.amount and tag.amount not in taxed)
    return {
        tag: old_price_features(tag, price, near, texts)
        for tag in higher
        if link_around(tag) in (None, link_around(price))
    }
