"""What a page's structured data and embedded JSON say of a product."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from occam_crawler.page.declared import Thing, listed, nodes_in
from occam_crawler.page.visible import likeness
from occam_crawler.records.identifiers import as_gtin
from occam_crawler.records.schema import FieldType, Found, first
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
_GTINS = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn", "ean", "barcode")
_OLD_PRICE = re.compile(r"Strikethrough|ListPrice|MSRP|SRP")
_UNFILLED = re.compile(r"(?i)null|none|undefined|n/a|\$[a-z_]+|\$?\{.*\}")
_STATE_PRICES = ("salePrice", "sale_price", "currentPrice", "finalPrice", "price")
_STATE_OLD_PRICES = ("regularPrice", "listPrice", "originalPrice", "compare_at_price", "wasPrice")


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
    holders = [product.data, *_objects(page, product.data.get("hasVariant"))]
    pairs = [
        (holder, offer)
        for holder in holders
        for top in _objects(page, holder.get("offers") or holder.get("Offers")) or [holder]
        for offer in (top, *_objects(page, top.get("offers")))
    ]

    def is_asked_for(pair: tuple[dict[str, Any], ...]) -> bool:
        urls = (page.values.typed(text_in(each.get("url")), FieldType.URL) for each in pair)
        return "?" in page.url and page.url in urls

    for holder, offer in sorted(pairs, key=is_asked_for, reverse=True):
        kinds = _objects(page, offer.get("priceSpecification"))
        old = [each for each in kinds if _OLD_PRICE.search(text_in(each.get("priceType")))]
        plain = [each for each in kinds if each not in old and "referenceQuantity" not in each]
        values = (each.get(key) for each in (offer, *plain) for key in ("price", "lowPrice"))
        currency = (text_in(each.get("priceCurrency")) for each in (offer, *kinds))
        yield Offer(
            next(filter(None, (_amount(page, value) for value in values)), None),
            f"{product.syntax} offers.price",
            next(filter(None, currency), ""),
            declared_stock(text_in(offer.get("availability"))),
            _amount(page, old[0].get("price")) if old else None,
            {**holder, **offer} if is_asked_for((holder, offer)) else {**offer, **holder},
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
        if likeness(own, name) < 0.8:
            continue
        price = next(node[key] for key in _STATE_PRICES if key in node)
        details = {**node, **price} if isinstance(price, dict) else node
        if isinstance(price, dict):
            price = next(filter(None, map(price.get, ("value", "amount", "current"))), None)
        is_there = next((node[k] for k in ("inStock", "available") if k in node), None)
        offer = Offer(
            _amount(page, price),
            syntax := f"embedded JSON {'.'.join(path)}"[:200],
            text_in(details.get("currency") or details.get("currencyCode")),
            {True: IN_STOCK, False: OUT_OF_STOCK}[is_there] if isinstance(is_there, bool) else None,
            next(filter(None, (_amount(page, node.get(key)) for key in _STATE_OLD_PRICES)), None),
            node,
            may_be_cents=isinstance(price, int) and price >= 100,
        )
        return Thing(frozenset(), node | {"name": own}, syntax, ""), offer
    return None


def declared_fields(
    page: ScrapedPage, product: Thing, offer: Offer | None
) -> dict[str, Found | None]:
    data = {**product.data, **((offer and offer.identifiers) or {})}
    data |= {key: product.data[key] for key in ("name", "description") if product.data.get(key)}
    rating = next(iter(_objects(page, data.get("aggregateRating"))), {})

    def read(holder: dict[str, Any], *keys: str, kind: FieldType = FieldType.TEXT) -> Found | None:
        texts = ((key, text_in(page.declared.resolved(holder.get(key)))) for key in keys)
        return first(
            Found(page.values.typed(text, kind, is_declared=True), f"{product.syntax} {key}")
            for key, text in texts
            if not _UNFILLED.fullmatch(text)
        )

    gtins = (
        Found(as_gtin(found.value), found.evidence) for k in _GTINS if (found := read(data, k))
    )
    brand = read(data, "brand", "manufacturer", "vendor")
    brand = brand and Found(brand.value.rpartition(": ")[2], brand.evidence)
    return {
        "name": read(data, "name"),
        "sku": read(data, "sku", "productID"),
        "gtin": first(gtins),
        "mpn": read(data, "mpn"),
        "brand": None if brand and brand.value.startswith(("http:", "https:")) else brand,
        "description": read(data, "description"),
        "mainImage": first([Found(_picture(page, data.get("image")), f"{product.syntax} image")]),
        "ratingValue": read(rating, "ratingValue", kind=FieldType.NUMBER),
        "reviewCount": read(rating, "reviewCount", "ratingCount", kind=FieldType.NUMBER),
    }


def _picture(page: ScrapedPage, value: Any) -> Any:
    one = next(iter(listed(value)), None)
    address = (one.get("url") or one.get("contentUrl")) if isinstance(one, dict) else one
    return page.values.typed(text_in(address), FieldType.URL)


def _objects(page: ScrapedPage, value: Any) -> list[dict[str, Any]]:
    return [each for each in map(page.declared.resolved, listed(value)) if isinstance(each, dict)]


def _amount(page: ScrapedPage, value: Any) -> Decimal | None:
    return page.values.price(text_in(value), is_declared=True) or None
