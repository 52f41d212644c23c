"""The product that a page is about: what is declared, checked against what is shown."""

import re
from collections.abc import Iterator, Sequence

from occam_crawler.page.declared import Thing
from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.page.texts import line_of
from occam_crawler.page.visible import likeness
from occam_crawler.records import identifiers
from occam_crawler.records.offers import (
    Offer,
    declared_fields,
    embedded_product,
    offers_of,
    tagged_offers,
)
from occam_crawler.records.price_fields import price_fields
from occam_crawler.records.price_tags import LIKELY, POSSIBLE, SURE, PriceTags
from occam_crawler.records.schema import FieldType, Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.stock import IN_STOCK, OUT_OF_STOCK, Stock
from occam_crawler.records.values import text_in
from occam_crawler.records.visible_values import labelled

PROSE_TYPES = ("article", "forum", "documentation")

_NEAR = 12
"""How many texts may stand between a price and its old price."""
_A_NAME = 60
_DETAILS = ("offers", "Offers", "sku", "hasVariant")


class OwnProduct:
    def __init__(self, page: ScrapedPage, things: Sequence[Thing], tags: PriceTags) -> None:
        self._page, self._tags = page, tags
        self._things, self._thing = things, _main_thing(page, things)
        self._visible = page.visible.apart_from(tags.cards)
        self._stock = Stock(self._visible)
        self._shown_sku = first(identifiers.shown_skus(self._visible))

    def exists(self) -> bool:
        """Say whether the page is about one product, and is no list or article that names some."""
        if self._is_declared():
            return True
        kind, has_cards = self._page.metadata["page_type"], bool(self._tags.listed)
        score = self._tags.scores[self._tags.best] if self._tags.best else POSSIBLE - 1
        signs = self._signs()
        if score >= LIKELY:
            return any(signs) or (score >= SURE and kind not in PROSE_TYPES and not has_cards)
        if self._shown_sku and (self._stock.is_shown or score >= POSSIBLE):
            return True
        if self._stock.button and any(offer.amount for offer in tagged_offers(self._page)):
            return True
        is_unlikely = kind in (*PROSE_TYPES, "listing") or len(self._tags.listed) > 2
        return [*signs, score >= POSSIBLE].count(True) >= (3 if is_unlikely else 2)

    def fields(self) -> FoundFields:
        name = self._name()
        thing, offers = self._thing_and_offers(name.value or "")
        offer, tag = self._agreed(offers)
        availability = self._stock.over(self._declared_stock(offer, offers))
        is_out = availability is not None and availability.value == OUT_OF_STOCK
        if is_out and tag and not offer and self._tags.scores[tag] < SURE:
            tag = None  # What is sold out often has no price, so this may be another product's.
        fields = self._declared_fields(thing, offer) if thing else {}
        for key, found in {"name": name, **self._shown_fields()}.items():
            fields[key] = first([fields.get(key), found])
        fields["sku"] = self._sku(fields.get("sku"))
        return fields | self._prices(offer, tag, offers) | {"availability": availability}

    def _declared_fields(self, thing: Thing, offer: Offer | None) -> FoundFields:
        """Return a thing's fields, and what its SKU's declaration in another syntax adds."""
        fields = declared_fields(self._page, thing, offer)
        sku = text_in(thing.data.get("sku"))
        for other in self._things:
            if sku and other.syntax != thing.syntax and text_in(other.data.get("sku")) == sku:
                more = declared_fields(self._page, other, None)
                fields = {name: found or more[name] for name, found in fields.items()}
        return fields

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

    def _name(self) -> Found:
        heading = line_of(self._visible.heading) if self._visible.heading else ""
        if heading:
            return Found(heading, "the heading")
        return Found(self._page.metadata["headline"], "the title")

    def _thing_and_offers(self, name: str) -> tuple[Thing | None, list[Offer]]:
        """Return what is declared. The app's embedded state is only asked if that has no price."""
        offers = list(offers_of(self._page, self._thing)) if self._thing else []
        offers += tagged_offers(self._page)
        is_priced = any(offer.amount for offer in offers)
        embedded = None if is_priced else embedded_product(self._page, name)
        if embedded is None:
            return self._thing, offers
        thing, offer = embedded
        return self._thing or thing, [*offers, offer]

    def _agreed(self, offers: Sequence[Offer]) -> tuple[Offer | None, PriceTag | None]:
        """Return the offer and the tag that give the price. A tag wins if they disagree."""
        scores, best = self._tags.scores, self._tags.best
        if best and scores[best] < LIKELY:
            best = None
        least = max(POSSIBLE, scores[best] - SURE) if best else POSSIBLE
        tags = [tag for tag, score in scores.items() if score >= least]
        pairs = [(offer, tag) for offer in offers for tag in tags if _says_the_same(offer, tag)]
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

    def _declared_stock(self, offer: Offer | None, offers: Sequence[Offer]) -> Found | None:
        asked = [offer] if offer and offer.stock else list(offers)
        if (
            offer and "?" not in self._page.url
        ):  # One size that is sold out does not end the product.
            asked += [each for each in offers if each.evidence == offer.evidence]
        stating = (each for each in asked if each.stock)
        best = min(stating, key=lambda each: each.stock != IN_STOCK, default=None)
        return Found(best.stock, best.evidence.replace("price", "availability")) if best else None

    def _shown_fields(self) -> FoundFields:
        page = self._page
        gtins = labelled(self._visible, identifiers.GTIN)
        picture = page.values.typed(page.declared.meta.get("og:image", ""), FieldType.URL)
        return {
            "gtin": first(Found(identifiers.as_gtin(text), where) for text, where in gtins),
            "mpn": first(labelled(self._visible, identifiers.MPN, _is_short)),
            "brand": first(self._brands()),
            "description": Found(page.metadata["description"], "the page's description"),
            "mainImage": Found(picture, "Open Graph og:image"),
        }

    def _brands(self) -> Iterator[Found]:
        for name in ("product:brand", "og:brand"):
            yield Found(text_in(self._page.declared.meta.get(name)), f"Open Graph {name}")
        for label in (identifiers.BRAND, identifiers.MAKER):
            yield from labelled(self._visible, label, _is_short)

    def _sku(self, declared: Found | None) -> Found | None:
        """Prefer the SKU that the page labels to a declared one that it shows nowhere."""
        if declared is None:
            return self._shown_sku
        is_shown = re.search(
            rf"(?<![\w-]){re.escape(declared.value)}(?![\w/-])", self._visible.text
        )
        return declared if is_shown else self._shown_sku or declared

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


def _is_short(text: str) -> bool:
    return len(text) <= _A_NAME
