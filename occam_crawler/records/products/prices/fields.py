"""A product's price, regular price and currency, from an offer, a price tag or both."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from occam_crawler.page.price_wording import is_called_regular
from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.page.taxed_prices import without_second_prices
from occam_crawler.records.products.offers import (
    Offer,
)
from occam_crawler.records.products.prices.old import old_price_of
from occam_crawler.records.schema import Found, FoundFields, first
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import decimal_text
from occam_crawler.records.values.currencies import currency_of, currency_on, sign_in


def charged_among(tags: Sequence[PriceTag]) -> PriceTag | None:
    """Return the tag with the price that is charged, of those in one card.

    It is the first that is no old price, rate or fee. Of two with and without tax, the main one.
    """
    current = [tag for tag in tags if tag.is_current] or list(filter(_is_called_regular, tags))
    if not (charged := without_second_prices(current)):
        return None
    is_reduced = len(charged) > 1 and old_price_of(charged[1], tags, ()) is charged[0]
    return charged[1] if is_reduced else charged[0]


def _is_called_regular(tag: PriceTag) -> bool:
    """Shops label a price "Regular price" whether or not a lower one follows."""
    return not (tag.is_struck or tag.is_other) and is_called_regular(tag.before)


def price_fields(
    page: ScrapedPage,
    offer: Offer | None,
    tag: PriceTag | None,
    nearby: Sequence[PriceTag],
    with_currency: Offer | None,
) -> FoundFields:
    """An old price is looked for among the `nearby` tags, and then in the offer."""
    offered = offer.amount if offer else None
    amount = _amount_shown(page, tag, offered) if tag else offered
    if not amount:
        return {}
    where = f"shown as {tag.text!r}" if tag else "not shown"
    sign = sign_in(tag.text) if tag else None
    return {
        "price": Found(decimal_text(amount), f"{offer.evidence}, {where}" if offer else where),
        "regularPrice": first(_regular_prices(page, amount, offer, tag, nearby)),
        "currencyRaw": first([Found(sign, where)]),
        "currency": first(_currencies(page, sign, with_currency)),
    }


def _amount_shown(page: ScrapedPage, tag: PriceTag, offered: Decimal | None) -> Decimal:
    """Return a tag's amount, unless the offer shows that its three decimals are no thousands.

    "$3.350" is 3.35 if that is declared. A declared "1.299" may only repeat what is shown.
    """
    if offered != tag.amount / 1000 or offered is None or "." not in tag.text:
        return tag.amount
    is_repeated = str(offered) in tag.text.replace(" ", "") and str(offered)[-4:-3] == "."
    return offered if page.values.has_decimal_point and not is_repeated else tag.amount


def _regular_prices(
    page: ScrapedPage,
    amount: Decimal,
    offer: Offer | None,
    tag: PriceTag | None,
    nearby: Sequence[PriceTag],
) -> Iterator[Found]:
    is_as_read = tag is not None and tag.amount == amount
    if tag and is_as_read and (old := old_price_of(tag, nearby, page.visible.strings)):
        yield Found(decimal_text(old.amount), f"shown as an old price, {old.text!r}")
    if offer and offer.amount == amount and offer.regular and offer.regular > amount:
        yield Found(decimal_text(offer.regular), offer.evidence)


def _currencies(page: ScrapedPage, sign: str | None, offer: Offer | None) -> Iterator[Found | None]:
    """Yield that of a sign such as £, the declared one, and that of a shared sign such as $."""
    yield currency_of(sign)
    code = offer.currency.upper() if offer else ""
    if offer and re.fullmatch("[A-Z]{3}", code):
        yield Found(code, offer.evidence)
    yield currency_on(page, sign or code)
