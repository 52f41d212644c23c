"""The product that a page is about: what is declared, checked against what is shown."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from occam_crawler.page.amounts import is_whole
from occam_crawler.page.declared import Thing
from occam_crawler.page.prices import PRICE_NAME
from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.page.styles import Styles
from occam_crawler.page.texts import line_of
from occam_crawler.page.visible import likeness
from occam_crawler.records.products.details import ProductDetails
from occam_crawler.records.products.embedded_offers import embedded_product
from occam_crawler.records.products.groups import IDENTIFIERS
from occam_crawler.records.products.name_candidates import MISENCODED
from occam_crawler.records.products.names import shown_name
from occam_crawler.records.products.offers import Offer, offers_of, stock_offered, tagged_offers
from occam_crawler.records.products.prices.fields import price_fields
from occam_crawler.records.products.prices.tags import PriceTags
from occam_crawler.records.products.prices.unshown import unshown_offer
from occam_crawler.records.products.stock.availability import OUT_OF_STOCK, Stock, with_variants
from occam_crawler.records.products.variants.of_product import offers_for_the_url
from occam_crawler.records.rivals import best_of
from occam_crawler.records.schema import FieldType, Found, FoundFields
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import text_in

# The least chances of a shown price, set by cross-validation so that wrong prices are rare.
LIKELY = 0.65
"""To be taken on the page's word alone."""
SURE = 0.75
"""To overrule a declared price, or to be the price of what is sold out."""
POSSIBLE = 0.25
"""To replace a declared price that is struck out, or to be taken if named and without a rival."""
EVEN = 0.5
"""To be taken if it has no rival."""
_UNRIVALLED = 3
"""A price has no rival if it is this many times as likely as all other amounts together."""

_MOST_WORDS, _SOME_WORDS = 0.6, 0.2
"""The shares of their words that a declared name and the page's have in common."""

_OF_A_VARIANT = (*IDENTIFIERS, "url", "name", "size", "color")


class OwnProduct:
    def __init__(self, page: ScrapedPage, things: Sequence[Thing], tags: PriceTags) -> None:
        self._page, self._tags = page, tags
        self.thing = _main_thing(page, things)
        self._visible = page.visible.apart_from(tags.cards)
        self.stock = Stock(self._visible, Styles(page.document))
        self.details = ProductDetails(page, things, self._visible)

    def fields(self) -> FoundFields:
        thing, offers = self._thing_and_offers()
        offer, tag = self._agreed(offers)
        availability = self.stock.over(stock_offered(offer, offers))
        is_out = availability is not None and availability.value == OUT_OF_STOCK
        if is_out and tag and not offer and not self._is_beyond_doubt(tag):
            tag = None  # What is sold out often has no price, so this may be another product's.
        if not (is_out or tag or offer):
            offer = self._unshown_offer()
        prices = self._prices(offer, tag, offers)
        fields = self.details.fields(thing, offer, prices.get("price"))
        fields["name"] = self._name(fields.get("name"))
        return fields | prices | {"availability": with_variants(availability, fields["variants"])}

    def _name(self, declared: Found | None) -> Found | None:
        """A declared name wins, unless it was written in the wrong encoding."""
        if declared is None or MISENCODED.search(declared.value):
            return self._shown_name or declared
        return declared

    @cached_property
    def _shown_name(self) -> Found | None:
        return shown_name(self._page, self._tags)

    def _thing_and_offers(self) -> tuple[Thing | None, list[Offer]]:
        """Return what is declared. The app's embedded state is only asked if that has no price."""
        offers = list(offers_of(self._page, self.thing)) if self.thing else []
        offers += [*offers_for_the_url(self._page, offers), *tagged_offers(self._page)]
        if any(offer.amount for offer in offers) or self._shown_name is None:
            return self.thing, offers
        embedded = embedded_product(self._page, self._shown_name.value)
        if embedded is None:
            return self.thing, offers
        thing, offer = embedded
        return self.thing or thing, [*offers, offer]

    def _agreed(self, offers: Sequence[Offer]) -> tuple[Offer | None, PriceTag | None]:
        """Return the offer that the record is about, and the tag that shows its price.

        A declared price that is also shown wins. Otherwise a tag wins if it is clearly the price.
        """
        asked_for = [offer for offer in offers if offer.is_asked_for]
        if shown := self._shown_offer(asked_for or offers):
            return shown
        best = best_of(self._tags.chances, LIKELY) or self._unrivalled()
        if asked_for:
            return asked_for[0], self._tag_of_variant(asked_for[0], best, offers)
        offer = next((each for each in offers if each.amount and not each.may_be_cents), None)
        if offer is None or (best and self._overrules(best, offer)):
            return None, best
        if self._is_struck_out(offer):
            return None, best_of(self._tags.chances, POSSIBLE)
        whole = self._with_cents(offer)
        return (None, whole) if whole else (offer, None)

    def _unrivalled(self) -> PriceTag | None:
        """Return a price that the model half believes, if little speaks for another amount."""
        best = best_of(self._tags.chances, POSSIBLE)
        if best is None or not best.is_current:
            return None
        if not best.is_named and self._tags.chances[best] < EVEN:
            return None
        by_amount = {tag.amount: chance for tag, chance in self._tags.chances.items()}
        own = by_amount.pop(best.amount)
        return best if own >= _UNRIVALLED * sum(by_amount.values()) else None

    def _with_cents(self, offer: Offer) -> PriceTag | None:
        """Return the tag with $37.30 for a declared 37, whose markup left out the cents."""
        possible = (tag for tag, chance in self._tags.chances.items() if chance >= POSSIBLE)
        return next(
            (tag for tag in possible if int(tag.amount) == offer.amount != tag.amount), None
        )

    def _is_struck_out(self, offer: Offer) -> bool:
        """Say whether an offer's price is struck out, and a lower one is shown."""
        if not any(tag.is_struck and tag.amount == offer.amount for tag in self._tags.own):
            return False
        best = self._tags.best
        return best is not None and best.amount < (offer.amount or 0)

    def _is_beyond_doubt(self, tag: PriceTag) -> bool:
        """Say whether the model is sure of a likely price, or the page names it and no other."""
        current = {each.amount for each in self._tags.own if each.is_current}
        is_sole = len(current) == 1 and PRICE_NAME.search(tag.names) is not None
        return self._tags.chances[tag] >= SURE or (is_sole and not tag.before.strip())

    def _unshown_offer(self) -> Offer | None:
        return unshown_offer(self._tags, self._page.metadata["headline"] or "")

    def _shown_offer(self, offers: Sequence[Offer]) -> tuple[Offer, PriceTag] | None:
        """Return the offer whose price is shown. Of several, the likeliest or else the nearest."""
        nearest = sorted(self._tags.own, key=self._tags.distance)
        pairs = [
            (offer, tag)
            for tag in nearest
            for offer in offers
            if _says_the_same(offer, tag) and self._confirms(tag, offer)
        ]
        pairs = [(offer, tag) for offer, tag in pairs if not _is_in_cents(offer, tag)] or pairs
        if len({tag.amount for _, tag in pairs}) > 1:
            chances = self._tags.chances
            possible = [pair for pair in pairs if chances.get(pair[1], 0) >= POSSIBLE]
            pairs = sorted(possible, key=lambda pair: -chances[pair[1]]) or pairs
        return next(iter(pairs), None)

    def _confirms(self, tag: PriceTag, offer: Offer) -> bool:
        """Say whether a tag with an offer's amount shows it as the price, and not as a fee."""
        if tag.is_struck or self._is_struck_out(offer):
            return False
        return tag.is_current or self._tags.chances.get(tag, 0) >= LIKELY

    def _tag_of_variant(
        self, variant: Offer, best: PriceTag | None, offers: Sequence[Offer]
    ) -> PriceTag | None:
        """A page often shows its first variant's price until a script has read the URL."""
        if best is None or any(_says_the_same(each, best) for each in offers if _is_named(each)):
            return None
        return best if self._overrules(best, variant) else None

    def _overrules(self, tag: PriceTag, offer: Offer) -> bool:
        """Say whether a tag is clearly the price, or the declared price is shown as an old one."""
        is_stale = any(each.is_old and each.amount == offer.amount for each in self._tags.own)
        return is_stale or self._tags.chances[tag] >= SURE

    def _prices(
        self, offer: Offer | None, tag: PriceTag | None, offers: Sequence[Offer]
    ) -> FoundFields:
        with_currency = next((each for each in (offer, *offers) if each and each.currency), None)
        if offer and tag and not _says_the_same(offer, tag):
            offer = None
        return price_fields(self._page, offer, tag, self._tags.own, with_currency)


class _Fit(NamedTuple):
    """What speaks for a declared product being the page's own, the strongest evidence first."""

    is_named_alike: bool
    is_at_this_url: bool
    likeness: float
    has_offers: bool


def _fit_of(page: ScrapedPage, thing: Thing) -> _Fit:
    heading = page.visible.heading
    titles = [page.metadata["headline"] or "", line_of(heading) if heading else ""]
    name, url = (text_in(thing.data.get(key)) for key in ("name", "url"))
    shared = max(likeness(name, each) for each in titles)
    is_here = page.values.typed(url, FieldType.URL) == page.url
    is_named_alike = shared >= (_SOME_WORDS if is_here else _MOST_WORDS)
    return _Fit(is_named_alike, is_here, shared, "offers" in thing.data)


def _main_thing(page: ScrapedPage, things: Sequence[Thing]) -> Thing | None:
    """Return the declared product that the page is named after.

    The only one that it declares needs less: to be at its URL, or not to be named quite otherwise.
    """
    alone = [thing for thing in things if thing.under not in ("itemListElement", "item")]
    if not alone:
        return None
    best = max(alone, key=lambda thing: _fit_of(page, thing))
    fit = _fit_of(page, best)
    if fit.is_named_alike:
        return best
    if len({text_in(thing.data.get("name")) for thing in things}) > 1:
        return None
    has_two_names = page.visible.heading and text_in(best.data.get("name"))
    is_named_otherwise = has_two_names and fit.likeness < _SOME_WORDS
    return best if fit.is_at_this_url or not is_named_otherwise else None


def _is_named(offer: Offer) -> bool:
    """Say whether an offer is for a variant that can be told from the others."""
    return offer.is_variant and any(map((offer.identifiers or {}).get, _OF_A_VARIANT))


def _says_the_same(offer: Offer, tag: PriceTag) -> bool:
    """An offer may be in cents, and a tag's three decimals may have been read as thousands."""
    return _is_in_cents(offer, tag) or offer.amount in (tag.amount, tag.amount / 1000)


def _is_in_cents(offer: Offer, tag: PriceTag) -> bool:
    """Say whether an offer has 2698 for a shown 26.98. One with 2698.00 does not."""
    return offer.amount is not None and is_whole(offer.amount) and offer.amount == 100 * tag.amount
