"""A product's identifiers, brand, pictures and variants: all but its name, price and stock."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import chain

from occam_crawler.page.declared import Thing
from occam_crawler.page.visible import VisiblePage
from occam_crawler.records.products import identifiers
from occam_crawler.records.products.brands import brand_in, brands_of
from occam_crawler.records.products.breadcrumbs import breadcrumbs
from occam_crawler.records.products.groups import IDENTIFIERS, Object
from occam_crawler.records.products.identifiers import as_gtin
from occam_crawler.records.products.images import declared_images, images
from occam_crawler.records.products.offers import Offer
from occam_crawler.records.products.properties import properties
from occam_crawler.records.products.stock.availability import OUT_OF_STOCK
from occam_crawler.records.products.variants.of_product import Variants
from occam_crawler.records.schema import FieldType, Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import text_in
from occam_crawler.records.visible_values import labelled

_A_NAME = 60
_GTINS = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn", "ean", "barcode")
_UNFILLED = re.compile(r"(?i)null|none|undefined|n/a|\$[a-z_]+|\$?\{.*\}")


class ProductDetails:
    def __init__(self, page: ScrapedPage, things: Sequence[Thing], visible: VisiblePage) -> None:
        """`visible` is the page without the cards of other products."""
        self._page, self._things, self._visible = page, things, visible

    @cached_property
    def shown_sku(self) -> Found | None:
        return first(identifiers.shown_skus(self._visible))

    def fields(self, thing: Thing | None, offer: Offer | None, price: Found | None) -> FoundFields:
        """Return what is declared, with the offer's identifiers, or else what is shown."""
        variants = Variants(self._page, thing, Decimal(price.value) if price else None)
        variant = offer if _is_one_variants(offer, variants) else None
        if offer and offer.is_variant and not variant and _has_own_sku(thing, variants):
            offer = None
        fields = self._declared_fields(thing, offer)
        shown = self._shown_fields()
        if variant and not self._is_on_show(variant):
            del shown["gtin"], shown["mpn"]  # They may be those of the variant that is.
        for key, found in shown.items():
            fields[key] = first([fields.get(key), found])
        fields["brand"] = fields.get("brand") or first(brands_of(self._page, self._visible))
        fields["sku"] = self._sku(fields.get("sku"), variant, variants)
        pictures = images(self._page, fields.get("images"), fields["mainImage"])
        if pictures and not fields["mainImage"]:
            fields["mainImage"] = Found(pictures.value[0], pictures.evidence)
        return fields | {
            "variants": variants.found,
            "images": pictures,
            "breadcrumbs": breadcrumbs(self._page),
            "additionalProperties": properties(self._page, thing, self._visible),
        }

    def _declared_fields(self, thing: Thing | None, offer: Offer | None) -> FoundFields:
        """Return a thing's fields, and what its SKU's declaration in another syntax adds."""
        if thing is None and not (offer and offer.is_variant):
            return {}
        thing = thing or Thing(frozenset(), {}, "embedded JSON", "")
        fields = declared_fields(self._page, thing, offer)
        sku = text_in(_with_variant(thing.data, offer).get("sku"))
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
            "gtin": first(Found(identifiers.as_gtin(text), where) for text, where, _ in gtins),
            "mpn": first(labelled(self._visible, identifiers.MPN, _is_short)),
            "description": Found(page.metadata["description"], "the page's description"),
            "mainImage": Found(picture, "Open Graph og:image"),
        }

    def _sku(
        self, declared: Found | None, variant: Offer | None, variants: Variants
    ) -> Found | None:
        """Prefer the SKU that the page shows to a declared one that it shows nowhere.

        A variant never takes another's, and one that the URL asks for keeps its own.
        """
        if declared and ((variant and variant.is_asked_for) or self._is_shown(declared.value)):
            return declared
        labelled_skus = identifiers.shown_skus(self._visible, after_words=declared is None)
        unlabelled = identifiers.unlabelled_skus(self._visible, self._page.url)
        shown = first(chain(labelled_skus, unlabelled))
        is_anothers = shown and variant and shown.value in variants.skus
        if is_anothers:
            return declared
        return (
            shown or declared or (None if variant else first(identifiers.marked_skus(self._page)))
        )

    def _is_on_show(self, variant: Offer) -> bool:
        sku = text_in((variant.identifiers or {}).get("sku"))
        return self._is_shown(sku) if sku else not variant.is_asked_for

    def _is_shown(self, code: str) -> bool:
        text = self._visible.text
        return code in text and bool(re.search(rf"(?<![\w-]){re.escape(code)}(?![\w/-])", text))


def _is_one_variants(offer: Offer | None, variants: Variants) -> bool:
    """Say whether the record is about one variant. If all cost the same, it is about them all."""
    if offer is None or not offer.is_variant:
        return False
    return offer.is_asked_for or offer.stock == OUT_OF_STOCK or variants.differ_in_price


def _has_own_sku(product: Thing | None, variants: Variants) -> bool:
    sku = text_in(product.data.get("sku")) if product else ""
    return bool(sku) and sku not in variants.skus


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

    pictures = declared_images(page, data.get("image"))
    codes = filter(None, (read(data, key) for key in _GTINS))
    return {
        "name": read(data, "name"),
        "sku": _tidied(read(data, "sku", "productID"), identifiers.sku_in),
        "gtin": first(Found(as_gtin(code.value), code.evidence) for code in codes),
        "mpn": read(data, "mpn"),
        "brand": _tidied(read(data, "brand", "manufacturer", "vendor"), brand_in),
        "description": read(data, "description"),
        "mainImage": first(Found(each, f"{product.syntax} image") for each in pictures),
        "images": first([Found(pictures, f"{product.syntax} image")]),
        "ratingValue": read(rating, "ratingValue", kind=FieldType.NUMBER),
        "reviewCount": read(rating, "reviewCount", "ratingCount", kind=FieldType.NUMBER),
    }


def _with_variant(product: Object, offer: Offer | None) -> Object:
    """Return a product's data with its offer's. A variant that has identifiers takes no others."""
    own = {key: value for key, value in (offer.identifiers or {}).items() if value} if offer else {}
    shared = {key: product[key] for key in ("name", "description") if product.get(key)}
    if offer and offer.is_variant:
        own.pop("name", None)  # It may be no more than "XL".
    if offer and offer.is_variant and any(map(own.get, IDENTIFIERS)):
        product = {key: value for key, value in product.items() if key not in IDENTIFIERS}
    return product | own | shared


def _tidied(found: Found | None, tidy: Callable[[str], str | None]) -> Found | None:
    return first([Found(tidy(found.value), found.evidence)]) if found else None


def _is_short(text: str) -> bool:
    return len(text) <= _A_NAME
