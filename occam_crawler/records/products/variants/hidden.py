"""Variants whose prices are in like elements, of which a script shows one at a time."""

import re
from collections.abc import Sequence
from decimal import Decimal

from turbohtml import Element, parse

from occam_crawler.page.shown_prices import PriceTag, shown_prices
from occam_crawler.page.texts import short_text
from occam_crawler.page.visible import VisiblePage, visible_body
from occam_crawler.records.products.offers import Offer
from occam_crawler.records.products.prices.fields import charged_among
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.currencies import sign_in

_CODES = ("data-sku", "data-variant", "data-variant-id", "data-variation-id")
_KINDS = ("varia", "sku", "size", "colo", "option")
_OF_A_VARIANT = ", ".join(
    (*(f"[{name}]" for name in _CODES), *(f"[id*={kind} i]" for kind in _KINDS))
)
"""Prices in other currencies, or with and without tax, take turns too, but under other names."""
_START_OF_AN_ID = re.compile(rf"(?i).*?(?:{'|'.join(_KINDS)})[a-z]*[-_]?(?:price[-_])?")
_LIKE_A_SKU = re.compile(r"(?=.*\d).*[A-Za-z].*")
_MOST, _A_BOX = 100, 200
"""They bound the work: in variants, and in the characters of one."""


def hidden_variants(page: ScrapedPage, price: Decimal | None) -> list[Offer]:
    """Return the siblings' offers, if the only one that is visible has the record's `price`."""
    if price is None:
        return []
    families: dict[object, list[Element]] = {}
    for element in page.body.select(_OF_A_VARIANT):
        families.setdefault((element.parent, element.tag), []).append(element)
    for family in families.values():
        if 1 < len(family) <= _MOST and (offers := _offers_in(page, family, price)):
            return offers
    return []


def _offers_in(page: ScrapedPage, family: Sequence[Element], price: Decimal) -> list[Offer]:
    shown = [each for each in family if not page.visibility.is_hidden(each)]
    if len(shown) != 1:
        return []
    own = charged_among(_tags_in(page, shown[0]))
    if own is None or own.amount != price:
        return []
    offers = [_offer_in(page, each, sign_in(own.text)) for each in family]
    return offers if sum(offer.amount is not None for offer in offers) > 1 else []


def _offer_in(page: ScrapedPage, element: Element, sign: str | None) -> Offer:
    tags = [tag for tag in _tags_in(page, element) if sign_in(tag.text) == sign]
    charged = charged_among(tags)
    return Offer(
        amount=charged.amount if charged else None,
        evidence="prices that are shown one at a time",
        regular=max((tag.amount for tag in tags if tag.is_old), default=None),
        identifiers=_identifiers_of(element),
        is_variant=True,
    )


def _tags_in(page: ScrapedPage, element: Element) -> list[PriceTag]:
    """Return the prices that an element would show."""
    if not short_text(element, _A_BOX):
        return []
    body = visible_body(parse(element.inner_html), rendered=False)
    return list(shown_prices(VisiblePage(body, ""), page.values))


def _identifiers_of(element: Element) -> dict[str, str]:
    """`variation-CH-27-S` gives a SKU, and `size-large` a name."""
    in_id = _START_OF_AN_ID.sub("", element.attr("id") or "", count=1)
    code = next(filter(None, map(element.attr, _CODES)), in_id)
    is_sku = element.attr("data-sku") or _LIKE_A_SKU.fullmatch(code)
    return {"sku" if is_sku else "name": code, "id": code}
