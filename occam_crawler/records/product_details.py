"""A product's identifiers, brand, pictures and ratings: all but its name, price and stock."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from occam_crawler.page.declared import Thing, listed
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records import identifiers
from occam_crawler.records.identifiers import as_gtin
from occam_crawler.records.offers import Offer
from occam_crawler.records.product_groups import IDENTIFIERS, Object
from occam_crawler.records.schema import FieldType, Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values import text_in
from occam_crawler.records.visible_values import labelled

_A_NAME = 60
_GTINS = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn", "ean", "barcode")
_UNFILLED = re.compile(r"(?i)null|none|undefined|n/a|\$[a-z_]+|\$?\{.*\}")


class ProductDetails:
    def __init__(self, page: ScrapedPage, things: Sequence[Thing], visible: VisiblePage) -> None:
        """`visible` is the page without the cards of other products."""
        self._page, self._things, self._visible = page, things, visible
        self.shown_sku = first(identifiers.shown_skus(visible))

    def fields(self, thing: Thing | None, offer: Offer | None) -> FoundFields:
        """Return what is declared, with the offer's identifiers, or else what is shown."""
        fields = self._declared_fields(thing, offer) if thing else {}
        for key, found in self._shown_fields().items():
            fields[key] = first([fields.get(key), found])
        return fields | {"sku": self._sku(fields.get("sku"))}

    def _declared_fields(self, thing: Thing, offer: Offer | None) -> FoundFields:
        """Return a thing's fields, and what its SKU's declaration in another syntax adds."""
        fields = declared_fields(self._page, thing, offer)
        sku = text_in(thing.data.get("sku"))
        for other in self._things:
            if sku and other.syntax != thing.syntax and text_in(other.data.get("sku")) == sku:
                more = declared_fields(self._page, other, None)
                fields = {name: found or more[name] for name, found in fields.items()}
        return fields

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
            return self.shown_sku
        is_shown = re.search(
            rf"(?<![\w-]){re.escape(declared.value)}(?![\w/-])", self._visible.text
        )
        return declared if is_shown else self.shown_sku or declared


def declared_fields(
    page: ScrapedPage, product: Thing, offer: Offer | None
) -> dict[str, Found | None]:
    """Return a product's fields other than price and stock, with its offer's identifiers."""
    data = _with_variant(product.data, offer)
    rating = next(iter(page.declared.objects(data.get("aggregateRating"))), {})

    def read(holder: Object, *keys: str, kind: FieldType = FieldType.TEXT) -> Found | None:
        texts = ((key, text_in(page.declared.resolved(holder.get(key)))) for key in keys)
        return first(
            Found(page.values.typed(text, kind, is_declared=True), f"{product.syntax} {key}")
            for key, text in texts
            if not _UNFILLED.fullmatch(text)
        )

    codes = filter(None, (read(data, key) for key in _GTINS))
    return {
        "name": read(data, "name"),
        "sku": read(data, "sku", "productID"),
        "gtin": first(Found(as_gtin(code.value), code.evidence) for code in codes),
        "mpn": read(data, "mpn"),
        "brand": _as_brand(read(data, "brand", "manufacturer", "vendor")),
        "description": read(data, "description"),
        "mainImage": first([Found(_picture(page, data.get("image")), f"{product.syntax} image")]),
        "ratingValue": read(rating, "ratingValue", kind=FieldType.NUMBER),
        "reviewCount": read(rating, "reviewCount", "ratingCount", kind=FieldType.NUMBER),
    }


def _with_variant(product: Object, offer: Offer | None) -> Object:
    """Return a product's data with its offer's. A variant that has identifiers takes no others."""
    own = offer.identifiers if offer and offer.identifiers else {}
    shared = {key: product[key] for key in ("name", "description") if product.get(key)}
    if offer and offer.is_variant and any(map(own.get, IDENTIFIERS)):
        product = {key: value for key, value in product.items() if key not in IDENTIFIERS}
    return product | own | shared


def _as_brand(found: Found | None) -> Found | None:
    """Take off a label such as "Brand: ". A URL is no brand."""
    if found is None:
        return None
    name = found.value.rpartition(": ")[2]
    return None if name.startswith(("http:", "https:")) else Found(name, found.evidence)


def _picture(page: ScrapedPage, value: Any) -> Any:
    one = next(iter(listed(value)), None)
    address = (one.get("url") or one.get("contentUrl")) if isinstance(one, dict) else one
    return page.values.typed(text_in(address), FieldType.URL)


def _is_short(text: str) -> bool:
    return len(text) <= _A_NAME
