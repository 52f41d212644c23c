"""Whether a page is about one product, and is no list or article that names some."""

from occam_crawler.records.offers import (
    tagged_offers,
)
from occam_crawler.records.own_product import OwnProduct
from occam_crawler.records.price_tags import PriceTags
from occam_crawler.records.scraped_page import ScrapedPage

PROSE_TYPES = ("article", "forum", "documentation")

_POSSIBLE, _LIKELY, _SURE = 0.18, 0.73, 0.95
_DETAILS = ("offers", "Offers", "sku", "hasVariant")


class ProductPage:
    def __init__(self, page: ScrapedPage, own: OwnProduct, tags: PriceTags) -> None:
        self._page, self._tags = page, tags
        self._thing, self._stock, self._shown_sku = own.thing, own.stock, own.details.shown_sku

    def exists(self) -> bool:
        """Say whether the page is about one product, and is no list or article that names some."""
        if self._is_declared():
            return True
        kind, has_cards = self._page.metadata["page_type"], bool(self._tags.listed)
        chance = self._tags.best_chance
        signs = self._signs()
        if chance >= _LIKELY:
            return any(signs) or (chance >= _SURE and kind not in PROSE_TYPES and not has_cards)
        if self._shown_sku and (self._stock.is_shown or chance >= _POSSIBLE):
            return True
        if self._stock.button and any(offer.amount for offer in tagged_offers(self._page)):
            return True
        is_unlikely = kind in (*PROSE_TYPES, "listing") or len(self._tags.listed) > 2
        return [*signs, chance >= _POSSIBLE].count(True) >= (3 if is_unlikely else 2)

    def _is_declared(self) -> bool:
        """Say whether the declared product is enough. A range of offers may be a category's."""
        if not self._thing or "AggregateOffer" in str(self._thing.data.get("offers"))[:200]:
            return False
        if any(key in self._thing.data for key in _DETAILS):
            return True
        kind = self._page.metadata["page_type"]
        return kind not in (*PROSE_TYPES, "listing") and not self._tags.listed

    def _signs(self) -> list[bool]:
        """Return the signs of a product's page, other than its price."""
        og_type = self._page.declared.meta.get("og:type", "")
        is_tagged = "product" in og_type.replace("product.group", "")
        return [
            self._stock.is_shown,
            self._shown_sku is not None,
            self._thing is not None or is_tagged,
            self._page.metadata["page_type"] == "product",
        ]
