"""A product's variants, from its structured data, its embedded state and its menus together."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import chain
from urllib.parse import SplitResult, unquote, urlsplit

from occam_crawler.page.declared import Thing
from occam_crawler.records.products.groups import IDENTIFIERS
from occam_crawler.records.products.offers import Offer, variant_offers
from occam_crawler.records.products.variants.embedded import embedded_variants
from occam_crawler.records.products.variants.hidden import hidden_variants
from occam_crawler.records.products.variants.in_menus import menu_variants
from occam_crawler.records.schema import Found
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import decimal_text, text_in

Variant = dict[str, str | None]

_CHOICES = ("color", "size", "material", "pattern")


class Variants:
    def __init__(self, page: ScrapedPage, product: Thing | None, price: Decimal | None) -> None:
        """`price` is the record's, to which a menu's surcharges are added."""
        declared = variant_offers(page, product) if product else []
        data = [list(filter(_names_a_variant, declared)), embedded_variants(page)]
        shown = [hidden_variants(page, price), menu_variants(page, price)]
        self._sources = [*sorted(data, key=len, reverse=True), *shown]

    @cached_property
    def found(self) -> Found | None:
        """Each variant, in the order of the page. What one source lacks, the others add."""
        for main in self._sources:
            others = [_by_code(each) for each in self._sources if each is not main]
            alike = [[offer, *_same_in(others, offer)] for offer in main]
            variants = _named_apart(list(map(_merged, alike)), main)
            if _can_be_told_apart(variants):
                sources = (each.evidence.removesuffix(".price") for each in chain(*alike))
                return Found(variants, " and ".join(dict.fromkeys(sources)))
        return None

    @property
    def listed(self) -> list[Variant]:
        return self.found.value if self.found else []

    @property
    def skus(self) -> set[str]:
        return {sku for each in self.listed if (sku := each["sku"])}

    @property
    def differ_in_price(self) -> bool:
        return len({each["price"] for each in self.listed} - {None}) > 1


def offers_for_the_url(page: ScrapedPage, declared: Sequence[Offer]) -> list[Offer]:
    """Return the variants that are embedded or in a menu, if the URL asks for one of those."""
    if "?" not in page.url or any(offer.is_asked_for for offer in declared):
        return []
    offers = embedded_variants(page) or [each for each in menu_variants(page, None) if each.amount]
    return offers if any(offer.is_asked_for for offer in offers) else []


def _by_code(offers: Sequence[Offer]) -> dict[str, Offer]:
    return {code: offer for offer in offers for code in _codes_of(offer)}


def _same_in(sources: Sequence[Mapping[str, Offer]], offer: Offer) -> Iterator[Offer]:
    for by_code in sources:
        yield from [by_code[code] for code in _codes_of(offer) if code in by_code][:1]


def _merged(alike: Sequence[Offer]) -> Variant:
    """Return one variant's values, each from the first source that has it."""
    variants = list(map(_as_variant, alike))
    return {key: next((each[key] for each in variants if each[key]), None) for key in variants[0]}


def _own(offer: Offer, key: str) -> str:
    return text_in((offer.identifiers or {}).get(key))


def _names_a_variant(offer: Offer) -> bool:
    """A link to a variant's page, with no value of its own, does not."""
    return bool(offer.amount or offer.stock or _own(offer, "sku"))


def _codes_of(offer: Offer) -> list[str]:
    """Return what identifies a variant in each source: its SKU, and the number in its URL."""
    in_url = re.findall(r"[?&]variant=(\d+)", _own(offer, "url"))
    return list(filter(None, (*in_url, _own(offer, "id"), _own(offer, "sku"))))


def _as_variant(offer: Offer) -> Variant:
    amount, regular = offer.amount, offer.regular
    return {
        "sku": _own(offer, "sku") or None,
        "name": _own(offer, "name") or _choices_of(offer) or None,
        "price": decimal_text(amount) if amount else None,
        "regularPrice": decimal_text(regular) if amount and regular and regular > amount else None,
        "availability": offer.stock,
    }


def _named_apart(variants: list[Variant], offers: Sequence[Offer]) -> list[Variant]:
    """Add to the names of variants that look the same what they differ in, as in "Tee / XL"."""
    if _can_be_told_apart(variants) or not _are_of_one_shop(offers):
        return variants
    for read in (_choices_of, _identifier_of, _address_of):
        marks = list(map(read, offers))
        if all(marks) and len(set(marks)) > 1:
            return [
                each | {"name": " / ".join(filter(None, (each["name"], mark)))}
                for each, mark in zip(variants, marks, strict=True)
            ]
    return variants


def _are_of_one_shop(offers: Sequence[Offer]) -> bool:
    """Offers by several sellers or in several currencies have their own URLs too."""
    hosts = {_url_of(offer).netloc for offer in offers} - {""}
    terms = {(_own(offer, "seller"), offer.currency) for offer in offers}
    return len(hosts) <= 1 and len(terms) == 1


def _choices_of(offer: Offer) -> str:
    return " / ".join(filter(None, (_own(offer, key) for key in _CHOICES)))


def _identifier_of(offer: Offer) -> str:
    return next(filter(None, (_own(offer, key) for key in IDENTIFIERS)), "")


def _address_of(offer: Offer) -> str:
    """Return the end of its URL, such as `size=xl`."""
    url = _url_of(offer)
    return unquote(url.query or url.fragment or url.path.rstrip("/").rpartition("/")[2])


def _url_of(offer: Offer) -> SplitResult:
    try:
        return urlsplit(_own(offer, "url"))
    except ValueError:
        return urlsplit("")


def _can_be_told_apart(variants: Sequence[Variant]) -> bool:
    """Several sellers' offers for one item are no variants."""
    return len({(each["sku"], each["name"]) for each in variants}) > 1
