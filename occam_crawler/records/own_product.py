"""The product that a page is about: what is declared, checked against what is shown."""

from collections.abc import Sequence

from occam_crawler.page.declared import Thing
from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.page.styles import Styles
from occam_crawler.page.texts import line_of
from occam_crawler.page.visible import likeness
from occam_crawler.records.offers import (
    Offer,
    embedded_product,
    offers_of,
    stock_offered,
    tagged_offers,
)
from occam_crawler.records.price_fields import price_fields
from occam_crawler.records.price_tags import LIKELY, POSSIBLE, SURE, PriceTags
from occam_crawler.records.product_details import ProductDetails
from occam_crawler.records.schema import FieldType, Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.stock import OUT_OF_STOCK, Stock
from occam_crawler.records.values import text_in

_NEAR = 12
"""How many texts may stand between a price and its old price."""


class OwnProduct:
    def __init__(self, page: ScrapedPage, things: Sequence[Thing], tags: PriceTags) -> None:
        self._page, self._tags = page, tags
        self.thing = _main_thing(page, things)
        self._visible = page.visible.apart_from(tags.cards)
        self.stock = Stock(self._visible, Styles(page.document))
        self.details = ProductDetails(page, things, self._visible)

    def fields(self) -> FoundFields:
        name = self._name()
        thing, offers = self._thing_and_offers(name.value or "")
        offer, tag = self._agreed(offers)
        availability = self.stock.over(stock_offered(self._page.url, offer, offers))
        is_out = availability is not None and availability.value == OUT_OF_STOCK
        if is_out and tag and not offer and self._tags.scores[tag] < SURE:
            tag = None  # What is sold out often has no price, so this may be another product's.
        fields = self.details.fields(thing, offer)
        fields["name"] = first([fields.get("name"), name])
        return fields | self._prices(offer, tag, offers) | {"availability": availability}

    def _name(self) -> Found:
        heading = line_of(self._visible.heading) if self._visible.heading else ""
        if heading:
            return Found(heading, "the heading")
        return Found(self._page.metadata["headline"], "the title")

    def _thing_and_offers(self, name: str) -> tuple[Thing | None, list[Offer]]:
        """Return what is declared. The app's embedded state is only asked if that has no price."""
        offers = list(offers_of(self._page, self.thing)) if self.thing else []
        offers += tagged_offers(self._page)
        is_priced = any(offer.amount for offer in offers)
        embedded = None if is_priced else embedded_product(self._page, name)
        if embedded is None:
            return self.thing, offers
        thing, offer = embedded
        return self.thing or thing, [*offers, offer]

    def _agreed(self, offers: Sequence[Offer]) -> tuple[Offer | None, PriceTag | None]:
        """Return the offer and the tag that give the price. A tag wins if they disagree."""
        scores, best = self._tags.scores, self._tags.best
        if best and scores[best] < LIKELY:
            best = None
        least = max(POSSIBLE, scores[best] - SURE) if best else POSSIBLE
        tags = [tag for tag, score in scores.items() if score >= least]
        pairs = [(offer, tag) for offer in offers for tag in tags if _says_the_same(offer, tag)]
        if pairs and offers[0].is_asked_for:  # The page may show another until its scripts run.
            return offers[0], next((tag for each, tag in pairs if each is offers[0]), None)
        if pairs:
            return max(pairs, key=lambda pair: scores[pair[1]])
        offer = next((each for each in offers if each.amount and not each.may_be_cents), None)
        if offer is None or (best and self._overrules(best, offer)):
            return None, best
        return offer, None

    def _overrules(self, tag: PriceTag, offer: Offer) -> bool:
        """Say whether a tag is clearly the price, or the declared price is shown as an old one."""
        is_stale = any(each.is_old and each.amount == offer.amount for each in self._tags.own)
        return is_stale or self._tags.scores[tag] >= LIKELY + 1

    def _prices(
        self, offer: Offer | None, tag: PriceTag | None, offers: Sequence[Offer]
    ) -> FoundFields:
        nearby = [each for each in self._tags.own if tag and abs(each.place - tag.place) < _NEAR]
        with_currency = next((each for each in (offer, *offers) if each and each.currency), None)
        return price_fields(self._page, offer, tag, nearby, with_currency)


def _main_thing(page: ScrapedPage, things: Sequence[Thing]) -> Thing | None:
    """Return the declared product that the page is named after."""
    alone = [thing for thing in things if thing.under not in ("itemListElement", "item")]
    if not alone:
        return None
    heading = page.visible.heading
    names = [page.metadata["headline"] or "", line_of(heading) if heading else ""]

    def fit(thing: Thing) -> float:
        name, url = (text_in(thing.data.get(key)) for key in ("name", "url"))
        is_here = page.values.typed(url, FieldType.URL) == page.url
        return max(likeness(name, each) for each in names) + (0.3 if is_here else 0)

    best = max(alone, key=lambda thing: fit(thing) + (0.1 if "offers" in thing.data else 0))
    if fit(best) >= 0.6:
        return best
    if len({text_in(thing.data.get("name")) for thing in things}) > 1:
        return None
    return best if fit(best) >= 0.2 or not (heading and text_in(best.data.get("name"))) else None


def _says_the_same(offer: Offer, tag: PriceTag) -> bool:
    """An offer may be in cents, and a tag's three decimals may have been read as thousands."""
    return offer.amount in (tag.amount, 100 * tag.amount, tag.amount / 1000)
