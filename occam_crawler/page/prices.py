"""Recognising a price in text."""

import re
from collections.abc import Iterator
from functools import lru_cache

MULTIPLES = {
    **dict.fromkeys(("千", "천", "тыс"), 10**3),
    **dict.fromkeys(("万", "萬", "만"), 10**4),
    **dict.fromkeys(("Lakh", "lakh"), 10**5),
    **dict.fromkeys(("млн", "triệu", "juta"), 10**6),
    **dict.fromkeys(("Crore", "crore"), 10**7),
    **dict.fromkeys(("億", "亿", "억"), 10**8),
    "tỷ": 10**9,
}
"""Words that are a part of a number, as in 1万2800円 and 1,2 млн ₽."""
NUMBER = re.compile(
    r"\d+(?:(?:[., '’٬\u202f\xa0]|，(?=[０-９]))\d{3}(?!\d)|,\d\d(?=,\d\d))*(?:[.,．٫]\d+)?"
)

_SIGNS = "$€£¥￥₹₽₩₪₫₴₦₱฿₺₸₾֏৳₡₲＄￡￦₨₼₮₭៛₵"
_CODES = (
    "USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|RMB|INR|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|UAH|TRY|BRL|MXN"
    "|ZAR|AED|SAR|QAR|KWD|EGP|ILS|SGD|HKD|TWD|KRW|THB|MYR|IDR|PHP|VND|PKR|BDT|NGN|KES|CLP|COP|ARS"
    "|BHD|OMR|JOD|TND|BGN|ISK|RSD|LKR|KZT|BYN|MDL|AZN|UZS|MKD|NPR|NTD|UYU"
)
_COUNTRIES = "US|CA|CAN|CDN|AU|AUS|NZ|HK|SG|NT|MX|MEX|R"
"""As in "US $5". Other capitals before a sign are a word, as in "RRP $5" and "NOW $5"."""
_BEFORE = (f"[{_SIGNS}]", _CODES, "Rs|Rp|RM|kr|Tk|S/", r"Rs\.|Rp\.|kr\.|Fr\.|S/\.|KSh|Ksh")
"""The alternatives in each are equally long, as a look-behind needs."""
_AFTER = (
    "zł|ZŁ|kr|Kr|Kč|Ft|lei|Lei|LEI|Lekë|TL|kn|Dhs|DT|[Ee]uros?|yen|đ|đồng|VNĐ|vnđ|บาท|so['‘ʻ]m"
    "|лв|[Рр]уб|РУБ|рубл(?:ей|я|ь)|[Гг]рн|ГРН|р\\.|б\\.р\\.|дин|ден|тг|тенге|сум"
    '|ريال|ریال|درهم|تومان|جنيه|ر\\.س|د\\.إ|ج\\.م|ש["״]ח'
)
_UNSPACED = "円元원"
_NO_CENTS = r"[,:](?:--?|–)(?!\d)"
_MULTIPLE = rf" ?(?:{'|'.join(MULTIPLES)})"
_CURRENCY_BEFORE = "|".join(rf"(?<=(?:{each})\d)|(?<=(?:{each}) \d)" for each in _BEFORE)
_CURRENCY_AFTER = rf" ?(?:[{_SIGNS}{_UNSPACED}]|(?:{_CODES}|{_AFTER})(?!\w)|{_NO_CENTS})"
# Starting at a digit lets the search skip nearly all of a text. Only a number's ends are tested.
_AFTER_A_DIGIT = (
    rf"(?:(?<!\d\d)(?:{_CURRENCY_BEFORE})|(?!\d)(?:{_MULTIPLE}\.?){{0,2}}{_CURRENCY_AFTER})"
)
_PRICE, _ASCII_PRICE = (re.compile(digit + _AFTER_A_DIGIT) for digit in (r"\d", "[0-9]"))
_LOWER_PLACES = rf" ?(?:\d,)?\d{{1,4}}(?=[千천万萬만{_UNSPACED}])"
_AMOUNT = rf"{NUMBER.pattern}(?:(?<=\d)(?:{_MULTIPLE}){{1,2}}s?(?:{_LOWER_PLACES})?){{0,3}}"
_END_OF_AMOUNT = r"(?:[.,](?:--?|–)|(?<=[сн])\.)?"
"""The dash in "1.299,- Kč", and the full stop in "12 тыс. руб"."""
_KOPECKS = r"(?:\.? \d\d коп)?"
_WHOLE_PRICE = re.compile(
    rf"(?=[\dA-Zk{_SIGNS}])(?:"  # This turns down most characters with one test.
    rf"(?:(?:\b(?:{_COUNTRIES}|{_CODES}) ?|\b[A-Z]{{1,2}})?[{_SIGNS}]|\b(?:{_CODES}"
    rf"|(?:Rs|Rp|kr|S/)\.?|RM|Tk|Fr\.|K[Ss]h)) ?{_AMOUNT}"
    rf"|(?<![\d.,]){_AMOUNT}{_END_OF_AMOUNT}(?: ?(?:[{_SIGNS}{_UNSPACED}](?! ?\d+[.,]\d)"
    rf"|(?:{_CODES}|{_AFTER})(?!\w){_KOPECKS})|{_NO_CENTS}))"
)
_NOT_ZERO = re.compile(r"[^\D0０٠۰०০๐]")
_CURRENCY = re.compile(rf"[A-Z]{{0,3}}[{_SIGNS}]|[{_UNSPACED}]|{'|'.join(_BEFORE[1:])}|{_AFTER}")
_REMEMBERED = 200
"""The length up to which a text's prices are remembered. Several steps ask about the same text."""

BARE_NUMBER = re.compile(rf"\D{{0,6}}?({NUMBER.pattern})[^\d%]{{0,6}}")
"""A number with no more around it than a currency that we do not know."""
PRICE_WORDS = (
    *("price", "prize", "preis", "prix", "precio", "preco", "preço", "prezzo", "prijs", "pris"),
    *("prc", "cena", "fiyat", "цена", "價", "价", "価格", "가격", "판매가"),
)
_ALSO_WITHIN_OTHER_WORDS = ("pris", "prc")
PRICE_NAME = re.compile(
    "|".join(rf"\b{word}" if word in _ALSO_WITHIN_OTHER_WORDS else word for word in PRICE_WORDS),
    re.IGNORECASE,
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
    return iter(_remembered_spans(text)) if len(text) <= _REMEMBERED else _spans(text)


@lru_cache(maxsize=1024)
def _remembered_spans(text: str) -> tuple[tuple[int, int], ...]:
    return tuple(_spans(text))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    if _PRICE.search(text):
        yield from (found.span() for found in _WHOLE_PRICE.finditer(text))
