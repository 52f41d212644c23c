"""The variants in a shop program's embedded state, such as Shopify's or WooCommerce's."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple
from urllib.parse import urlencode, urljoin

from occam_crawler.page.declared import nodes_in
from occam_crawler.page.linked_data import values_in
from occam_crawler.page.prices import price_spans
from occam_crawler.page.texts import line_of
from occam_crawler.page.visible import likeness
from occam_crawler.records.products.embedded_offers import (
    SAME_NAME,
    embedded_offer,
    has_state_price,
)
from occam_crawler.records.products.groups import Object
from occam_crawler.records.products.offers import Offer
from occam_crawler.records.products.variants.configured import configured_variants
from occam_crawler.records.products.variants.urls import VariantAddress, asked_for
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import text_in

_KEYS = ("variants", "variations", "skus")
_IN_A_SCRIPT = re.compile(r'"(?:(?:variants|variations|skus)"\s*:\s*[\[{]|public_title")')
_FORM_DATA = "data-product_variations"
_ALWAYS_IN_CENTS = ("public_title", "option1")
"""Keys that show a variant to be Shopify's, whose whole numbers are hundredths in any currency."""


class _State(NamedTuple):
    variants: Sequence[Object]
    evidence: str


def embedded_variants(page: ScrapedPage) -> list[Offer]:
    """Return the offers of the page's own product, if it has several."""
    state = next(_in_forms(page), None) or _configured(page) or _in_scripts(page)
    if state is None:
        return []
    offers = [embedded_offer(page, each, state.evidence) for each in state.variants]
    unit = _unit_of(page, state.variants[0], offers)
    asked = asked_for(page.url, [_address_of(page, each) for each in state.variants])
    return [
        _in_units(offer, unit)._replace(
            identifiers=_identifiers_of(variant), is_variant=True, is_asked_for=is_asked
        )
        for offer, variant, is_asked in zip(offers, state.variants, asked, strict=True)
    ]


def _in_forms(page: ScrapedPage) -> Iterator[_State]:
    """Yield WooCommerce's. A related product may have such a form too."""
    for form in page.visible.body.select(f"[{_FORM_DATA}]"):
        variants = _variants_in(next(iter(values_in(form.attr(_FORM_DATA) or "")), None))
        if variants and not (page.visible.is_elsewhere(form) or form.closest("li")):
            yield _State(variants, f"embedded JSON {_FORM_DATA}")


def _configured(page: ScrapedPage) -> _State | None:
    variants = _variants_in(configured_variants(page))
    return _State(variants, "embedded JSON optionPrices") if variants else None


def _in_scripts(page: ScrapedPage) -> _State | None:
    """Return the list that is named most like the page and, of several such, says most."""
    if not any(_IN_A_SCRIPT.search(each.text) for each in page.document.select("script")):
        return None
    heading = page.visible.heading
    names = [line_of(heading) if heading else "", page.declared.meta.get("og:title", "")]
    names.append(page.metadata["headline"] or "")
    lists = _lists_in(page.declared.embedded)
    named = [(max(likeness(own, name) for name in names), state) for own, state in lists]
    fit, best = max(named, key=lambda pair: (pair[0], len(pair[1].variants[0])), default=(0, None))
    return best if fit >= SAME_NAME else None


def _lists_in(embedded: Object) -> Iterator[tuple[str, _State]]:
    """Yield each list of variants, after the name of its product."""
    for root, value in embedded.items():
        if variants := _variants_in(value):
            yield _product_name({}, variants[0]), _State(variants, f"embedded JSON {root}")
    for path, node in nodes_in(embedded):
        for key in _KEYS if isinstance(node, dict) else ():
            if key in node and (variants := _variants_in(node[key])):
                evidence = f"embedded JSON {'.'.join((*path, key))}"[:200]
                yield _product_name(node, variants[0]), _State(variants, evidence)


def _variants_in(value: Any) -> list[Object]:
    """Return a list's objects if several have a price. GraphQL wraps a list in nodes or edges."""
    if isinstance(value, dict):
        value = value.get("nodes") or value.get("edges")
    objects = (each for each in value if isinstance(each, dict)) if isinstance(value, list) else ()
    unwrapped = (each["node"] if isinstance(each.get("node"), dict) else each for each in objects)
    priced = list(filter(has_state_price, unwrapped))
    return priced if len(priced) > 1 else []


def _product_name(product: Object, variant: Object) -> str:
    """Without one of its own, it is in a variant's name: "Tee - S" less the title "S"."""
    own = text_in([product.get(key) for key in ("title", "name", "productName")])
    name, title = text_in(variant.get("name")), text_in(variant.get("public_title"))
    return own or (name.removesuffix(title) if title else "")


def _unit_of(page: ScrapedPage, variant: Object, offers: Sequence[Offer]) -> int | None:
    """Return 100 for prices in cents and otherwise 1, or None if the page does not tell."""
    if "display_price" in variant or not any(offer.may_be_cents for offer in offers):
        return 1
    if any(key in variant for key in _ALWAYS_IN_CENTS):
        return 100
    text, amounts = page.visible.text, {offer.amount for offer in offers}
    shown = filter(None, (page.values.price(text[start:end]) for start, end in price_spans(text)))
    return next((unit for each in shown for unit in (1, 100) if each * unit in amounts), None)


def _in_units(offer: Offer, unit: int | None) -> Offer:
    def divided(amount: Decimal | None) -> Decimal | None:
        return amount / unit if amount and unit else None

    amount, regular = divided(offer.amount), divided(offer.regular)
    return offer._replace(amount=amount, regular=regular, may_be_cents=False)


def _identifiers_of(variant: Object) -> Object:
    """Return a variant's own values, under schema.org's names."""
    choices = " / ".join(filter(None, map(text_in, _choices_of(variant).values())))
    name = text_in([variant.get("name"), variant.get("title"), choices])
    number = text_in([variant.get("id"), variant.get("variation_id")])
    return {"name": name, "sku": variant.get("sku"), "gtin": variant.get("barcode"), "id": number}


def _choices_of(variant: Object) -> Object:
    choices = variant.get("attributes")
    return choices if isinstance(choices, dict) else {}


def _address_of(page: ScrapedPage, variant: Object) -> VariantAddress:
    """A query names a variant by its number, by its SKU or, in WooCommerce, by its choices."""
    own = _identifiers_of(variant)
    query = urlencode({key: text_in(value) for key, value in _choices_of(variant).items()})
    urls = [urljoin(page.url, f"?{query}")] if query else []
    return VariantAddress(urls, [own["id"], text_in(own["sku"])])
