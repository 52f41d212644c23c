"""A product's variants, from its structured data and its embedded state together."""

import re
from collections.abc import Sequence
from functools import cached_property

from occam_crawler.page.declared import Thing
from occam_crawler.records.embedded_variants import embedded_variants
from occam_crawler.records.offers import Offer, variant_offers
from occam_crawler.records.schema import Found
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values import decimal_text, text_in

Variant = dict[str, str | None]


class Variants:
    def __init__(self, page: ScrapedPage, product: Thing | None) -> None:
        self._declared = variant_offers(page, product) if product else []
        self._embedded = embedded_variants(page)

    @cached_property
    def listed(self) -> list[Variant]:
        """Each variant, in the order of the page. What one source lacks, the other adds."""
        declared = list(filter(_names_a_variant, self._declared))
        main, other = (self._embedded, declared)
        if len(declared) >= len(main):
            main, other = other, main
        by_code = {code: offer for offer in other for code in _codes_of(offer)}
        variants = []
        for offer in main:
            same = next(filter(None, map(by_code.get, _codes_of(offer))), offer)
            more = _as_variant(same)
            variants.append({key: value or more[key] for key, value in _as_variant(offer).items()})
        return variants if _can_be_told_apart(variants) else []

    @property
    def found(self) -> Found | None:
        sources = (offers[0].evidence for offers in (self._declared, self._embedded) if offers)
        evidence = " and ".join(each.removesuffix(".price") for each in sources)
        return Found(self.listed, evidence) if self.listed else None

    @property
    def skus(self) -> set[str]:
        return {sku for each in self.listed if (sku := each["sku"])}

    @property
    def differ_in_price(self) -> bool:
        return len({each["price"] for each in self.listed} - {None}) > 1


def offers_for_the_url(page: ScrapedPage, declared: Sequence[Offer]) -> list[Offer]:
    """Return the embedded variants if the URL asks for one that is not declared."""
    if "?" not in page.url or any(offer.is_asked_for for offer in declared):
        return []
    offers = embedded_variants(page)
    return offers if any(offer.is_asked_for for offer in offers) else []


def _own(offer: Offer, key: str) -> str:
    return text_in((offer.identifiers or {}).get(key))


def _names_a_variant(offer: Offer) -> bool:
    """A link to a variant's page, with no value of its own, does not."""
    return bool(offer.amount or offer.stock or _own(offer, "sku"))


def _codes_of(offer: Offer) -> list[str]:
    """Return what identifies a variant in both sources: its SKU, and the number in its URL."""
    in_url = re.findall(r"[?&]variant=(\d+)", _own(offer, "url"))
    return list(filter(None, (*in_url, _own(offer, "id"), _own(offer, "sku"))))


def _as_variant(offer: Offer) -> Variant:
    amount, regular = offer.amount, offer.regular
    choices = " / ".join(filter(None, (_own(offer, "color"), _own(offer, "size"))))
    return {
        "sku": _own(offer, "sku") or None,
        "name": _own(offer, "name") or choices or None,
        "price": decimal_text(amount) if amount else None,
        "regularPrice": decimal_text(regular) if amount and regular and regular > amount else None,
        "availability": offer.stock,
    }


def _can_be_told_apart(variants: Sequence[Variant]) -> bool:
    """Several sellers' offers for one item are no variants."""
    return len({(each["sku"], each["name"]) for each in variants}) > 1
