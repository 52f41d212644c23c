"""A product's price, regular price and currency, from an offer, a price tag or both."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.records.currencies import currency_of, sign_in
from occam_crawler.records.offers import (
    Offer,
)
from occam_crawler.records.schema import Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values import decimal_text


def card_price_fields(page: ScrapedPage, tags: Sequence[PriceTag]) -> FoundFields:
    """Return the price, the old price and the currency of the card that shows some tags."""
    return price_fields(page, None, charged_among(tags), tags, None)


def charged_among(tags: Sequence[PriceTag]) -> PriceTag | None:
    """Return the tag with the price that is charged, of those in one card."""
    return next((each for each in tags if each.is_current), None)


def price_fields(
    page: ScrapedPage,
    offer: Offer | None,
    tag: PriceTag | None,
    nearby: Sequence[PriceTag],
    with_currency: Offer | None,
) -> FoundFields:
    """An old price is looked for among the `nearby` tags, and then in the offer."""
    offered = offer.amount if offer else None
    amount = tag.amount if tag else offered
    if not amount:
        return {}
    where = f"shown as {tag.text!r}" if tag else "not shown"
    sign = sign_in(tag.text) if tag else None
    return {
        "price": Found(decimal_text(amount), f"{offer.evidence}, {where}" if offer else where),
        "regularPrice": first(_regular_prices(amount, offer, nearby)),
        "currencyRaw": first([Found(sign, where)]),
        "currency": first(_currencies(page, sign, with_currency)),
    }


def _regular_prices(
    amount: Decimal, offer: Offer | None, nearby: Sequence[PriceTag]
) -> Iterator[Found]:
    for tag in nearby:
        if tag.is_old and tag.amount > amount:
            yield Found(decimal_text(tag.amount), f"shown as an old price, {tag.text!r}")
    if offer and offer.amount == amount and offer.regular and offer.regular > amount:
        yield Found(decimal_text(offer.regular), offer.evidence)


def _currencies(page: ScrapedPage, sign: str | None, offer: Offer | None) -> Iterator[Found | None]:
    """Yield that of a sign such as £, the declared one, and that of a shared sign such as $."""
    yield currency_of(sign)
    code = offer.currency.upper() if offer else ""
    if offer and re.fullmatch("[A-Z]{3}", code):
        yield Found(code, offer.evidence)
    yield currency_of(sign or code, page.url, page.language)
