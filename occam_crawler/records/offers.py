"""What a page's structured data and embedded JSON say of a product."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from occam_crawler.page.declared import Thing, listed, nodes_in
from occam_crawler.page.visible import likeness
from occam_crawler.records.schema import FieldType, Found
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.stock import IN_STOCK, OUT_OF_STOCK, declared_stock
from occam_crawler.records.values import text_in

_PRODUCTS = ("Product", "ProductGroup", "ProductModel", "IndividualProduct", "Vehicle", "Car")
_SOLD_TOO = ("Book", "SoftwareApplication", "VideoGame", "MusicAlbum", "Movie")
_OF_OTHERS = (
    "isRelatedTo",
    "isSimilarTo",
    "isAccessoryOrSparePartFor",
    "hasVariant",
    "isVariantOf",
)

_OLD_PRICE = re.compile(r"Strikethrough|ListPrice|MSRP|SRP")

_STATE_PRICES = ("salePrice", "sale_price", "currentPrice", "finalPrice", "price")
_STATE_OLD_PRICES = ("regularPrice", "listPrice", "originalPrice", "compare_at_price", "wasPrice")
_SAME_NAME = 0.8

Object = dict[str, Any]


class Offer(NamedTuple):
    amount: Decimal | None
    evidence: str
    currency: str = ""
    stock: str | None = None
    regular: Decimal | None = None
    identifiers: dict[str, Any] | None = None
    """The object that names its variant."""
    may_be_cents: bool = False


def products_in(page: ScrapedPage) -> list[Thing]:
    declared = page.declared
    sold = [thing for thing in declared.of_type(*_SOLD_TOO) if thing.data.get("offers")]
    return [t for t in (*declared.of_type(*_PRODUCTS), *sold) if t.under not in _OF_OTHERS]


def offers_of(page: ScrapedPage, product: Thing) -> Iterator[Offer]:
    """Yield its own offers and its variants'. The one that the page's URL names comes first."""
    pairs = list(_offers_with_holders(page, product))
    asked_for = [_is_asked_for(page, pair) for pair in pairs]
    for place in sorted(range(len(pairs)), key=asked_for.__getitem__, reverse=True):
        holder, offer = pairs[place]
        identifiers = holder | offer if asked_for[place] else offer | holder
        yield _declared_offer(page, offer, product.syntax)._replace(identifiers=identifiers)


def _offers_with_holders(page: ScrapedPage, product: Thing) -> Iterator[tuple[Object, Object]]:
    """Yield each offer after the product or the variant that it is for."""
    for holder in (product.data, *objects_in(page, product.data.get("hasVariant"))):
        # Without an offer, the price may be on the product itself.
        for offer in objects_in(page, holder.get("offers") or holder.get("Offers")) or [holder]:
            yield holder, offer
            for within in objects_in(page, offer.get("offers")):
                yield holder, within


def _is_asked_for(page: ScrapedPage, objects: Iterable[Object]) -> bool:
    """Say whether the page's URL has a query, such as `?variant=2`, and is one of theirs."""
    urls = (page.values.typed(text_in(each.get("url")), FieldType.URL) for each in objects)
    return "?" in page.url and page.url in urls


def _declared_offer(page: ScrapedPage, offer: Object, syntax: str) -> Offer:
    prices = objects_in(page, offer.get("priceSpecification"))
    old = [each for each in prices if _OLD_PRICE.search(text_in(each.get("priceType")))]
    current = [each for each in prices if each not in old and "referenceQuantity" not in each]
    amounts = (each.get(key) for each in (offer, *current) for key in ("price", "lowPrice"))
    currencies = (text_in(each.get("priceCurrency")) for each in (offer, *prices))
    return Offer(
        amount=_first_amount(page, amounts),
        evidence=f"{syntax} offers.price",
        currency=next(filter(None, currencies), ""),
        stock=declared_stock(text_in(offer.get("availability"))),
        regular=_amount(page, old[0].get("price")) if old else None,
    )


def tagged_offers(page: ScrapedPage) -> Iterator[Offer]:
    """Yield what Open Graph says, and an offer that belongs to no product."""
    for thing in page.declared.of_type("Offer", "AggregateOffer"):
        if not thing.under:
            yield from offers_of(page, thing)
    meta = page.declared.meta
    stock = declared_stock(meta.get("product:availability") or meta.get("og:availability", ""))
    for name in ("product:sale_price", "product:price", "og:price"):
        if amount := _amount(page, meta.get(f"{name}:amount")):
            yield Offer(amount, f"Open Graph {name}", meta.get(f"{name}:currency", ""), stock)
    if stock:
        yield Offer(None, "Open Graph", stock=stock)


def embedded_product(page: ScrapedPage, name: str) -> tuple[Thing, Offer] | None:
    """Find in an app's state the object that has a product's name and a price."""
    for path, node in nodes_in(page.declared.embedded):
        if not (isinstance(node, dict) and any(key in node for key in _STATE_PRICES)):
            continue
        own = text_in(node.get("name") or node.get("title") or node.get("productName"))
        if likeness(own, name) >= _SAME_NAME:
            evidence = f"embedded JSON {'.'.join(path)}"[:200]
            product = Thing(frozenset(), node | {"name": own}, evidence, "")
            return product, _embedded_offer(page, node, evidence)
    return None


def _embedded_offer(page: ScrapedPage, node: Object, evidence: str) -> Offer:
    """Read a price that is a number, a text, or an object with its amount and currency."""
    price, details = next(node[key] for key in _STATE_PRICES if key in node), node
    if isinstance(price, dict):
        details = node | price
        price = next(filter(None, map(price.get, ("value", "amount", "current"))), None)
    is_there = node.get("inStock", node.get("available"))
    stock = IN_STOCK if is_there else OUT_OF_STOCK
    return Offer(
        amount=_amount(page, price),
        evidence=evidence,
        currency=text_in(details.get("currency") or details.get("currencyCode")),
        stock=stock if isinstance(is_there, bool) else None,
        regular=_first_amount(page, map(node.get, _STATE_OLD_PRICES)),
        identifiers=node,
        may_be_cents=isinstance(price, int) and price >= 100,
    )


def objects_in(page: ScrapedPage, value: Any) -> list[Object]:
    return [each for each in map(page.declared.resolved, listed(value)) if isinstance(each, dict)]


def _first_amount(page: ScrapedPage, values: Iterable[Any]) -> Decimal | None:
    return next(filter(None, (_amount(page, value) for value in values)), None)


def _amount(page: ScrapedPage, value: Any) -> Decimal | None:
    return page.values.price(text_in(value), is_declared=True) or None


def stock_offered(url: str, offer: Offer | None, offers: Sequence[Offer]) -> Found | None:
    asked = [offer] if offer and offer.stock else list(offers)
    if offer and "?" not in url:  # One size that is sold out does not end the product.
        asked += [each for each in offers if each.evidence == offer.evidence]
    stating = (each for each in asked if each.stock)
    best = min(stating, key=lambda each: each.stock != IN_STOCK, default=None)
    return Found(best.stock, best.evidence.replace("price", "availability")) if best else None
