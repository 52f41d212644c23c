"""The variants that a menu offers, as in "XL - $25.00", "L (+$2.00)" or "M (sold out)"."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from occam_crawler.page.price_wording import is_called_old, is_other_amount
from occam_crawler.page.prices import price_spans
from occam_crawler.page.texts import line_of
from occam_crawler.records.products.offers import Offer
from occam_crawler.records.products.stock.availability import IN_STOCK, OUT_OF_STOCK, declared_stock
from occam_crawler.records.products.stock.wording import Meaning, wording_of
from occam_crawler.records.products.variants.menus import Choice, Menu, menus_in
from occam_crawler.records.products.variants.urls import VariantAddress, asked_for
from occam_crawler.records.scraped_page import ScrapedPage

_PRICES = ("data-price", "data-variant-price", "data-product-price", "price")
_OLD_PRICES = ("data-compare-price", "data-compare-at-price", "data-regular-price")
_SKUS = ("data-sku", "data-variant-sku", "data-product-sku")
_STOCKS = ("data-available", "data-in-stock", "data-instock", "data-stock", "data-availability")
_IDS = "[name=id], [name='id[]'], [name=variant_id], [name=variantId], [name=variation_id]"
_BY_VALUE = {"false": OUT_OF_STOCK, "0": OUT_OF_STOCK, "true": IN_STOCK}
_PARTS = re.compile(r"(\s[-–—|/]\s|[(\[\]),:|])")
_AROUND_A_NAME = " -–—|/:,"
_SIGN = re.compile(r"(?:(\+) ?|\( ?[-−] ?|\s[-−])$")
"""The dash in "XL - $25" and in "XL-$25" is no minus."""
_AFTER_A_PRICE = re.compile(r" ?[A-Z]{3}\b")


class _Reading(NamedTuple):
    """What one choice says."""

    name: str
    with_price: str
    """Its name with its price as it is written, for when that cannot be worked out."""
    amount: Decimal | None
    is_surcharge: bool
    regular: Decimal | None
    stock: str | None


def menu_variants(page: ScrapedPage, base: Decimal | None) -> list[Offer]:
    """Return the choices of the product's menus. `base` is the price that the page shows.

    Two menus are not multiplied out, since nothing says which pairs exist. Each choice is given
    once, after its menu's title.
    """
    read = ((menu, _offers_in(page, menu, base)) for menu in menus_in(page.body))
    menus = [(menu, offers) for menu, offers in read if _are_variants(menu, offers, base)]
    complete = [each for each in menus if _lists_whole_variants(*each)]
    complete.sort(key=lambda each: all(offer.amount != base for offer in each[1]))
    distinct = {tuple(map(_name_of, offers)): (menu, offers) for menu, offers in menus}
    menus = complete[:1] or list(distinct.values())
    if len(menus) == 1:
        return menus[0][1]
    return [_titled(offer, menu.title) for menu, offers in menus for offer in offers]


def _are_variants(menu: Menu, offers: Sequence[Offer], base: Decimal | None) -> bool:
    """Say whether its name or its values show a menu to be of variants."""
    if menu.is_named_for_variants or _lists_whole_variants(menu, offers):
        return True
    says_stock = any(_stock_in(choice.text)[1] for choice in menu.choices)
    return says_stock or (base is not None and any(offer.amount == base for offer in offers))


def _lists_whole_variants(menu: Menu, offers: Sequence[Offer]) -> bool:
    """Say whether each choice is an item to buy: it has a SKU, or is the `id` put in the cart."""
    first = menu.choices[0]
    is_the_id = _is_an_id(first) and first.control.closest("form[action*=cart]") is not None
    return is_the_id or all((offer.identifiers or {})["sku"] for offer in offers)


def _is_an_id(choice: Choice) -> bool:
    """Say whether its value is the variant's number, and not only that of a size or a colour."""
    return choice.control.closest(_IDS) is not None


def _name_of(offer: Offer) -> str:
    return str((offer.identifiers or {})["name"])


def _titled(offer: Offer, title: str) -> Offer:
    name = f"{title}: {_name_of(offer)}" if title else _name_of(offer)
    return offer._replace(identifiers=(offer.identifiers or {}) | {"name": name})


def _offers_in(page: ScrapedPage, menu: Menu, base: Decimal | None) -> list[Offer]:
    readings = [_read(page, choice) for choice in menu.choices]
    prices = _prices(page, menu.choices, readings, base)
    codes = [(each.attribute("value"), each.attribute(*_SKUS)) for each in menu.choices]
    asked = asked_for(page.url, [VariantAddress((), each) for each in codes])
    # A menu that marks what is sold out says thereby that the rest is not.
    unmarked = IN_STOCK if any(each.stock == OUT_OF_STOCK for each in readings) else None
    is_waiting = all(choice.is_off for choice in menu.choices)
    offers = []
    for n, reading in enumerate(readings):
        (amount, regular), (value, sku) = prices[n], codes[n]
        name = reading.name if amount else reading.with_price
        stock = _stock_in(menu.choices[n].text)[1] if is_waiting else reading.stock or unmarked
        offer = Offer(amount, "shown in a menu", stock=stock, regular=regular, is_variant=True)
        identifiers = {"name": name, "sku": sku, "id": value if _is_an_id(menu.choices[n]) else ""}
        offers.append(offer._replace(identifiers=identifiers, is_asked_for=asked[n]))
    return offers


def _read(page: ScrapedPage, choice: Choice) -> _Reading:
    text, stock = _stock_in(choice.text)
    stock = stock or _marked_stock(choice)
    struck = [page.values.price(line_of(each)) for each in choice.label.select("del, s, strike")]
    spans = list(price_spans(text))
    current, regular = [], None
    for start, end in spans:
        amount = page.values.price(text[start:end])
        if amount in struck or is_called_old(text[:start], text[end:]):
            regular = amount
        elif amount is not None and not is_other_amount(
            text[:start].rstrip("-−+ "), text[end:], ""
        ):
            current.append((amount, _SIGN.search(text[:start])))
    name = _without_prices(text, spans)
    if len(current) != 1:
        return _Reading(name, text, None, False, None, stock)
    ((amount, sign),) = current
    signed = -amount if sign and not sign[1] else amount
    return _Reading(name, text, signed, sign is not None, regular, stock)


def _without_prices(text: str, spans: Sequence[tuple[int, int]]) -> str:
    """Return the words before the prices, or else those after them, or else the price itself."""
    if not spans:
        return text
    before = re.sub(r"\([^()]*$", "", text[: spans[0][0]]).strip(f"{_AROUND_A_NAME}+−")
    after = _AFTER_A_PRICE.sub("", text[spans[-1][1] :], count=1).strip(f"{_AROUND_A_NAME})")
    return before or after or text


def _stock_in(text: str) -> tuple[str, str | None]:
    """Return a choice's text without what it says of stock, and that stock."""
    parts = _PARTS.split(text)
    for number in range(2, len(parts), 2):
        meaning = wording_of(parts[number]).meaning
        if meaning in (Meaning.IN_STOCK, Meaning.OUT_OF_STOCK, Meaning.WAIT):
            is_bracketed = parts[number - 1] in "(["
            rest = "".join((*parts[: number - 1], *parts[number + 1 + is_bracketed :]))
            stock = IN_STOCK if meaning is Meaning.IN_STOCK else OUT_OF_STOCK
            return " ".join(rest.split()).strip(_AROUND_A_NAME), stock
    return _stock_at_the_end(text)


def _stock_at_the_end(text: str) -> tuple[str, str | None]:
    """Read "XL Sold out", where only the markup parted the two."""
    name, _, rest = text.partition(" ")
    is_out = wording_of(rest).meaning is Meaning.OUT_OF_STOCK
    return (name, OUT_OF_STOCK) if is_out and not re.search(r"\d", rest) else (text, None)


def _marked_stock(choice: Choice) -> str | None:
    if choice.is_off:
        return OUT_OF_STOCK
    said = choice.attribute(*_STOCKS).lower()
    return _BY_VALUE.get(said) or (IN_STOCK if said.isdecimal() else declared_stock(said))


_Prices = list[tuple[Decimal | None, Decimal | None]]
"""Each choice's price and regular price."""


def _prices(
    page: ScrapedPage, choices: Sequence[Choice], readings: Sequence[_Reading], base: Decimal | None
) -> _Prices:
    """Work out what each choice costs, from its text or else from its attributes."""
    amounts = [each.amount for each in readings]
    if any(each.is_surcharge for each in readings):
        added = [each.amount if each.is_surcharge else None for each in readings]
        return _with_surcharges(choices, added, base)
    if any(amounts):
        # Beside choices without a price, a small amount may be a surcharge without its sign.
        is_whole = all(amounts) or base is None or 2 * max(filter(None, amounts)) > base
        return [(each.amount, each.regular) if is_whole else (None, None) for each in readings]
    return _marked_prices(page, choices, base)


def _marked_prices(page: ScrapedPage, choices: Sequence[Choice], base: Decimal | None) -> _Prices:
    """The shown price tells whether `data-price` is in whole units, in cents or a surcharge."""

    def marked(names: Sequence[str]) -> list[Decimal | None]:
        return [page.values.number(each.attribute(*names), is_declared=True) for each in choices]

    amounts = marked(_PRICES)
    unit = next((each for each in (1, 100) if base and base * each in amounts), None)
    if unit:
        pairs = zip(amounts, marked(_OLD_PRICES), strict=True)
        return [(new / unit if new else None, old / unit if old else None) for new, old in pairs]
    if base and 0 in amounts and 0 < max(abs(each or Decimal()) for each in amounts) < base:
        return _with_surcharges(choices, amounts, base)
    return [(None, None)] * len(choices)


def _with_surcharges(
    choices: Sequence[Choice], added: Sequence[Decimal | None], base: Decimal | None
) -> _Prices:
    """If a choice with a surcharge is already made, the shown price may or may not include it."""
    is_in_doubt = any(
        each and choice.is_chosen for each, choice in zip(added, choices, strict=True)
    )
    if base is None or is_in_doubt:
        return [(None, None)] * len(choices)
    totals = (base + (each or 0) for each in added)
    return [(total if total > 0 else None, None) for total in totals]
