"""What a page's structured data says of a product's offers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from occam_crawler.page.declared import Thing, listed
from occam_crawler.records.products.groups import IDENTIFIERS, Object, joined, offers_in
from occam_crawler.records.products.stock.availability import (
    IN_STOCK,
    OUT_OF_STOCK,
    Claim,
    DeclaredStock,
    declared_stock,
    is_promise,
)
from occam_crawler.records.products.variants.urls import VariantAddress, asked_for
from occam_crawler.records.schema import FieldType, Found
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import text_in

_PRODUCTS = ("Product", "ProductGroup", "ProductModel", "IndividualProduct", "Vehicle", "Car")
_SOLD_TOO = ("Book", "SoftwareApplication", "VideoGame", "MusicAlbum", "Movie")
_OF_OTHERS = (
    "isRelatedTo",
    "isSimilarTo",
    "isAccessoryOrSparePartFor",
    "hasVariant",
    "isVariantOf",
)

_OLD_PRICE = re.compile(r"Strikethrough|ListPrice|RegularPrice|MSRP|SRP")
_CONDITIONS = ("validForMemberTier", "billingDuration", "billingIncrement")
_A_PIECE = re.compile(r"(?i)|C62|H87|EA|each|(piece|pc|item|unit)s?|st(ück|k)\.?")
"""The UN/CEFACT codes and the words for one item. No unit means the same."""
_OTHER_CHARGE = re.compile(
    r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))(?i:PaymentCharge|Install?ment|Downpayment|Subscription|Fees?\b"
    r"|InvoicePrice|MinimumAdvertised|member|loyalty|shipping|delivery|monthly)"
)
"""At the start of a word, or of a part of one such as `CleaningFee`."""


class Offer(NamedTuple):
    amount: Decimal | None
    evidence: str
    currency: str = ""
    stock: str | None = None
    regular: Decimal | None = None
    identifiers: dict[str, Any] | None = None
    """The object that names its variant."""
    may_be_cents: bool = False
    is_promised: bool = False
    """Whether its `InStock` only means that it can be ordered for later."""
    is_variant: bool = False
    """Whether it is one of several, so that its values go together and with no other's."""
    is_asked_for: bool = False
    """Whether the page's URL names its variant. If so, the record is this offer's."""


class _Listing(NamedTuple):
    """An offer as it is declared."""

    offer: Object
    variant: Object
    """The variant that it is for. It is empty if only the offer itself says."""
    around: Object
    """The `AggregateOffer` that holds it, if any."""

    @property
    def own(self) -> Object:
        """What is said of this variant alone."""
        return self.offer | self.variant


def products_in(page: ScrapedPage) -> list[Thing]:
    """Return the declared products. The variants of one group are one product."""
    declared = page.declared
    sold = [thing for thing in declared.of_type(*_SOLD_TOO) if thing.data.get("offers")]
    things = (*declared.of_type(*_PRODUCTS), *sold)
    return joined(declared, [thing for thing in things if thing.under not in _OF_OTHERS])


def offers_of(page: ScrapedPage, product: Thing) -> Iterator[Offer]:
    """Yield its variants' offers, and then those for the product as a whole.

    The variant that the page's URL asks for comes first, and one that is sold out last.
    """
    variants, wholes = _listings(page, product.data)
    yield from sorted(_variant_offers(page, product, variants), key=_precedence)
    for listing in wholes:
        offer = _declared_offer(page, listing, product.syntax)
        yield offer._replace(identifiers=listing.offer | product.data | listing.variant)


def variant_offers(page: ScrapedPage, product: Thing) -> list[Offer]:
    """Return the offers of a product that has several, in the order of the page."""
    return _variant_offers(page, product, _listings(page, product.data)[0])


def _precedence(offer: Offer) -> tuple[bool, bool]:
    return not offer.is_asked_for, offer.stock == OUT_OF_STOCK


def _listings(page: ScrapedPage, product: Object) -> tuple[list[_Listing], list[_Listing]]:
    """Return the offers that are one of several, and those that stand for the whole product."""
    variants = page.declared.objects(product.get("hasVariant"))
    # Without an offer, the price may be on the product itself.
    own = list(_listings_in(page, offers_in(page.declared, product) or [product], {}))
    of_variants = [
        listing
        for variant in variants
        for listing in _listings_in(page, offers_in(page.declared, variant) or [variant], variant)
    ]
    if len(of_variants) > 1:
        return of_variants, own
    single = [each for each in own if not offers_in(page.declared, each.offer)]
    if len(single) > 1:
        return single, [each for each in own if offers_in(page.declared, each.offer)]
    return [], [*of_variants, *own]


def _listings_in(
    page: ScrapedPage, offers: Sequence[Object], variant: Object
) -> Iterator[_Listing]:
    """Yield the offers that anyone can take. An `AggregateOffer` follows those that it holds."""
    for outer in offers:
        inner = [(offer, outer) for offer in offers_in(page.declared, outer)]
        for offer, around in (*inner, (outer, {})):
            items = page.declared.objects(offer.get("itemOffered"))
            item = next((each for each in items if not offers_in(page.declared, each)), {})
            if "validForMemberTier" not in offer:
                yield _Listing(offer, variant or item, around)


def _variant_offers(page: ScrapedPage, product: Thing, listings: Sequence[_Listing]) -> list[Offer]:
    offers = [_declared_offer(page, listing, product.syntax) for listing in listings]
    asked = asked_for(page.url, [_address_of(page, listing) for listing in listings])
    return [
        offer._replace(identifiers=listing.own, is_variant=True, is_asked_for=is_asked)
        for offer, listing, is_asked in zip(offers, listings, asked, strict=True)
    ]


def _address_of(page: ScrapedPage, listing: _Listing) -> VariantAddress:
    texts = (text_in(each.get("url")) for each in (listing.offer, listing.variant))
    urls = [page.values.typed(text, FieldType.URL) for text in texts]
    own = listing.own
    return VariantAddress(filter(None, urls), [text_in(own[k]) for k in IDENTIFIERS if k in own])


def _declared_offer(page: ScrapedPage, listing: _Listing, syntax: str) -> Offer:
    offer = listing.offer
    every = page.declared.objects(offer.get("priceSpecification"))
    prices = [each for each in every if _is_for_one_item(each)]
    old = [each for each in prices if _OLD_PRICE.search(text_in(each.get("priceType")))]
    current = [each for each in prices if each not in old]
    amounts = (each.get(key) for each in (offer, *current) for key in ("price", "lowPrice"))
    stated = offer.get("availability")
    availability = text_in(stated.get("@id", stated) if isinstance(stated, dict) else stated)
    return Offer(
        amount=first_amount(page, amounts),
        evidence=f"{syntax} offers.price",
        currency=text_in([each.get("priceCurrency") for each in (offer, *every, listing.around)]),
        stock=declared_stock(availability),
        is_promised=is_promise(availability),
        regular=first_amount(page, (each.get("price") for each in old)),
    )


def _is_for_one_item(specification: Object) -> bool:
    """Say whether anyone pays it for one item: it is no member's, bulk, unit or monthly price."""
    if any(key in specification for key in _CONDITIONS):
        return False
    if not all(map(_is_one_piece, listed(specification.get("referenceQuantity")))):
        return False
    quantities = listed(specification.get("eligibleQuantity"))
    least = text_in([each.get("minValue") for each in quantities if isinstance(each, dict)])
    keys = ("@type", "priceType", "priceComponentType", "eligibleCustomerType", "name")
    kinds = " ".join(text_in(specification.get(key)) for key in keys)
    return least in ("", "0", "1") and not _OTHER_CHARGE.search(kinds)


def _is_one_piece(quantity: Any) -> bool:
    own = quantity if isinstance(quantity, dict) else {"value": quantity}
    unit = text_in([own.get("unitCode"), own.get("unitText")])
    return text_in(own.get("value")) in ("1", "1.0", "1.00") and bool(_A_PIECE.fullmatch(unit))


def tagged_offers(page: ScrapedPage) -> Iterator[Offer]:
    """Yield what Open Graph says, and an offer that belongs to no product."""
    for thing in _offers_of_no_product(page):
        yield from offers_of(page, thing)
    meta = page.declared.meta
    stock = declared_stock(meta.get("product:availability") or meta.get("og:availability", ""))
    for name in ("product:sale_price", "product:price", "og:price"):
        if amount := first_amount(page, [meta.get(f"{name}:amount")]):
            yield Offer(amount, f"Open Graph {name}", meta.get(f"{name}:currency", ""), stock)
    if stock:
        yield Offer(None, "Open Graph", stock=stock)


def _offers_of_no_product(page: ScrapedPage) -> list[Thing]:
    """Return the offers that stand alone, which no `@id` links to a product."""
    declared = page.declared
    alone = [thing for thing in declared.of_type("Offer", "AggregateOffer") if not thing.under]
    if not alone:
        return []
    holders = (each.data for each in (*declared.things, *products_in(page)))
    held = {id(offer) for holder in holders for offer in offers_in(declared, holder)}
    return [thing for thing in alone if id(thing.data) not in held]


def first_amount(page: ScrapedPage, values: Iterable[Any]) -> Decimal | None:
    return next(filter(None, (_amount(page, value) for value in values)), None)


def _amount(page: ScrapedPage, value: Any) -> Decimal | None:
    amount = value.get("amount", value) if isinstance(value, dict) else value
    return page.values.price(text_in(amount), is_declared=True) or None


def stock_offered(offer: Offer | None, offers: Sequence[Offer]) -> DeclaredStock | None:
    """Return the stock of the record's offer, or else the product's, but no other variant's.

    Without an offer of its own, the product is in stock if any variant is.
    """
    own = offer or next((each for each in offers if each.is_asked_for), None)
    if own and own.stock:
        is_apart = own.is_variant and any(
            each.stock not in (None, own.stock) for each in offers if each.is_variant
        )
        return _stock_of(own, is_apart=is_apart)
    if own and own.is_variant:
        offers = [each for each in offers if not each.is_variant]
    stating = (each for each in offers if each.stock)
    best = min(stating, key=lambda each: each.stock != IN_STOCK, default=None)
    return _stock_of(best, is_apart=False) if best else None


def _stock_of(offer: Offer, *, is_apart: bool) -> DeclaredStock:
    found = Found(offer.stock, offer.evidence.replace("price", "availability"))
    if offer.is_promised:
        return DeclaredStock(found, Claim.PROMISE)
    return DeclaredStock(found, Claim.VARIANT if is_apart else Claim.PRODUCT)
