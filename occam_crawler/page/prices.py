"""Recognising a price in text."""

import re
from collections.abc import Iterator

_SIGNS = "$€£¥￥₹₽₩₪₫₴₦₱฿₺"
_CODES = (
    "USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|RMB|INR|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|UAH|TRY|BRL|MXN"
    "|ZAR|AED|SAR|QAR|KWD|EGP|ILS|SGD|HKD|TWD|KRW|THB|MYR|IDR|PHP|VND|PKR|BDT|NGN|KES|CLP|COP|ARS"
)
_BEFORE = (f"[{_SIGNS}]", _CODES, "Rs|Rp|RM|kr|Tk", r"Rs\.|Rp\.|kr\.|Fr\.|S/\.")
_AFTER = "zł|kr|Kč|Ft|lei|лв|руб|грн|р\\.|TL|đ|kn|Dhs|ريال|درهم|تومان|جنيه|บาท|[Ee]uros?"
# Starting at a digit lets the search skip nearly all of a text.
_AFTER_A_DIGIT = (
    "(?:"
    + "".join(rf"(?<=(?:{each})\d)|(?<=(?:{each}) \d)|" for each in _BEFORE)
    + rf" ?(?:[{_SIGNS}円元원]|(?:{_CODES}|{_AFTER})(?!\w)|[,:]-(?!\d)))"
)
_PRICE, _ASCII_PRICE = (re.compile(digit + _AFTER_A_DIGIT) for digit in (r"\d", "[0-9]"))
_AMOUNT = r"\d+(?:[., '’]\d{3}(?!\d)|,\d\d(?=,\d\d))*(?:[.,]\d+)?"
_WHOLE_PRICE = re.compile(
    rf"(?:(?:\b[A-Z]{{1,3}} ?)?[{_SIGNS}]|\b(?:{_CODES}"
    rf"|(?:Rs|Rp|kr)\.?|RM|Tk|Fr\.|S/\.)) ?{_AMOUNT}"
    rf"|(?<![\d.,]){_AMOUNT}(?: ?(?:[{_SIGNS}円元원](?! ?\d+[.,]\d)|(?:{_CODES}|{_AFTER})(?!\w))"
    r"|[,:]-(?!\d))"
)
_NOT_ZERO = re.compile(r"[1-9]")
_CURRENCY = re.compile(rf"[A-Z]{{0,3}}[{_SIGNS}]|[円元원]|{'|'.join(_BEFORE[1:])}|{_AFTER}")

NUMBER = re.compile(r"\d+(?:[., '’\u202f\xa0]\d{3}(?!\d)|,\d\d(?=,\d\d))*(?:[.,]\d+)?")
BARE_NUMBER = re.compile(rf"\D{{0,6}}?({NUMBER.pattern})[^\d%]{{0,6}}")
"""A number with no more around it than a currency that we do not know."""
PRICE_NAME = re.compile(
    r"(?i)pri[cz]e|preis|prix|pre[cç]i?o|prezzo|prijs|\bpris|cena|fiyat|\bprc"
    r"|цена|價|价|価格|가격|판매가"
)
PRICE_TAG_LENGTH = 40
"""The most characters in a text that is a price and its label, and not a sentence."""


def is_currency(text: str) -> bool:
    return _CURRENCY.fullmatch(text.strip()) is not None


def has_price(text: str) -> bool:
    """Say whether a text has an amount of money. An empty basket's "$0.00" is none."""
    price = _ASCII_PRICE if text.isascii() else _PRICE
    return price.search(text) is not None and _NOT_ZERO.search(text) is not None


def price_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each amount starts and ends, with its currency. Its spaces must be plain."""
    return (
        (found.span() for found in _WHOLE_PRICE.finditer(text)) if _PRICE.search(text) else iter(())
    )
