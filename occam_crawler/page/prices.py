"""Recognising a price in text."""

import re
from collections.abc import Iterator

_SIGNS = "$€£¥￥₹₽₩₪₫₴₦₱฿₺₸₾֏৳₡₲＄￡"
_CODES = (
    "USD|EUR|GBP|CHF|CAD|AUD|NZD|JPY|CNY|RMB|INR|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|UAH|TRY|BRL|MXN"
    "|ZAR|AED|SAR|QAR|KWD|EGP|ILS|SGD|HKD|TWD|KRW|THB|MYR|IDR|PHP|VND|PKR|BDT|NGN|KES|CLP|COP|ARS"
    "|BHD|OMR|JOD|TND|BGN|ISK|RSD|LKR|KZT"
)
_COUNTRIES = "US|CA|CAN|CDN|AU|AUS|NZ|HK|SG|NT|MX|MEX|R"
"""As in "US $5". Other capitals before a sign are a word, as in "RRP $5" and "NOW $5"."""
_BEFORE = (f"[{_SIGNS}]", _CODES, "Rs|Rp|RM|kr|Tk", r"Rs\.|Rp\.|kr\.|Fr\.|S/\.")
_AFTER = (
    "zł|kr|Kč|Ft|lei|лв|руб|грн|р\\.|TL|đ|kn|Dhs|ريال|درهم|تومان|جنيه|บาท|[Ee]uros?"
    "|DT|Lei|LEI|Kr|VNĐ|тг|сум|ر\\.س|د\\.إ|ج\\.م"
)
_CURRENCY_BEFORE = "|".join(rf"(?<=(?:{each})\d)|(?<=(?:{each}) \d)" for each in _BEFORE)
_CURRENCY_AFTER = rf" ?(?:[{_SIGNS}円元원]|(?:{_CODES}|{_AFTER})(?!\w)|[,:]-(?!\d))"
# Starting at a digit lets the search skip nearly all of a text. Only a number's ends are tested.
_AFTER_A_DIGIT = rf"(?:(?<!\d\d)(?:{_CURRENCY_BEFORE})|(?!\d){_CURRENCY_AFTER})"
_PRICE, _ASCII_PRICE = (re.compile(digit + _AFTER_A_DIGIT) for digit in (r"\d", "[0-9]"))
_AMOUNT = r"\d+(?:[., '’]\d{3}(?!\d)|,\d\d(?=,\d\d))*(?:[.,]\d+)?"
_WHOLE_PRICE = re.compile(
    rf"(?=[\dA-Zk{_SIGNS}])(?:"  # This turns down most characters with one test.
    rf"(?:(?:\b(?:{_COUNTRIES}|{_CODES}) ?|\b[A-Z]{{1,2}})?[{_SIGNS}]|\b(?:{_CODES}"
    rf"|(?:Rs|Rp|kr)\.?|RM|Tk|Fr\.|S/\.)) ?{_AMOUNT}"
    rf"|(?<![\d.,]){_AMOUNT}(?: ?(?:[{_SIGNS}円元원](?! ?\d+[.,]\d)|(?:{_CODES}|{_AFTER})(?!\w))"
    r"|[,:]-(?!\d)))"
)
_NOT_ZERO = re.compile(r"[1-9]")
_CURRENCY = re.compile(rf"[A-Z]{{0,3}}[{_SIGNS}]|[円元원]|{'|'.join(_BEFORE[1:])}|{_AFTER}")
_REST_OF_A_RATE = re.compile(r"[^()/]{0,12}/[^()]{1,12}\)")
"""As after the price in "($0.25 / pair)"."""
_DIGIT = re.compile(r"\d")
_OTHER_NAME = re.compile(
    r"(?i)ship|deliver|versand|saving|(?<![a-z])save|instal+ment|financ|month|per-?unit|unit-?price"
    r"|base[-_]price|ppu|subscri|coupon|voucher|reward|points|subtotal|cart-?total|ex(cl)?[-_]?(vat|tax)"
)
_OTHER_BEFORE = re.compile(
    r"(?i)(?:\b(sav(e|ings?)|shipping|delivery|postage|over|above|spend|worth|deposit|total|fees?|tax"
    r"|sparen|ersparnis|versand\w*|lieferung|über|[ée]conomi\w+|livraison|dès|ahorr\w+|env[ií]o"
    r"|risparmi\w*|spedizione|frete|verzend\w+"
    r"|доставка|скидка)\b[^.\d]{0,14}|배송비? ?|送料 ?|運費 ?"
    r"|(payments?|instal+ments?|cuotas|raten|rate|parcelas) (of|de|à|von|da|from) |\d ?[x×] (de )?"
    r"|[-−+] ?)$"
)
_OTHER_AFTER = re.compile(
    r"(?i)\W{0,2}((/|per |pro |par |por |al |a |im |each )\s?(mo\b|month|monat|mois|mes|mês|week|wk"
    r"|kg|k?g\b|100|1 ?(l|kg)|l\b|lit|oz|ounce|fl|lb|count"
    r"|m²|m2)|off\b|(for )?(shipping|delivery|postage)"
    r"|versand|discount|rabatt|de (r[ée]duction|livraison|descuento|env[ií]o)|cashback|mtl|monthly"
    r"|ex(cl)?\.? (vat|tax)|in \d+ (interest|instal|pay))"
)
_OLD_BEFORE = re.compile(
    r"(?i)(?:\b(was|were|rrp|msrp|srp|uvp|pvp|m\.?r\.?p|list( price)?|reg|originally|previously"
    r"|(regular|original|old|retail|normal|previous) price|compare at|statt|vorher|bisher|antes"
    r"|avant|au lieu de|prix conseillé|listino|prima|voorheen|adviesprijs)"
    r"|定価|原價|市價|建議售價|原价|정가)\W{0,4}$"
)
_BEFORE_TAX = re.compile(
    r"(?i)netto|\bnet\b|\bHT\b|hors tax|(ex[ck]?l?|without|zzgl|ohne|sin|sem|bez|plus)\W{0,2}"
    r"(\d+ ?% ?)?(vat|tax|gst|mwst|ust|iva|btw|moms|dph)"
)
_OLD_AFTER = re.compile(r"(?i)\W{0,2}(rrp|msrp|uvp)[\s)*]*$")

NUMBER = re.compile(r"\d+(?:[., '’\u202f\xa0]\d{3}(?!\d)|,\d\d(?=,\d\d))*(?:[.,]\d+)?")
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


def is_called_old(before: str, after: str) -> bool:
    """Say whether an amount's words make it a former or a list price: "Was £45", "£45 (RRP)"."""
    is_called_so_after = "(" in after and _OLD_AFTER.match(after) is not None
    return is_called_so_after or _OLD_BEFORE.search(before) is not None


def is_before_tax(before: str, after: str, names: str) -> bool:
    """Say whether an amount's words or names say that it lacks VAT."""
    return _BEFORE_TAX.search(f"{before[-20:]} {after[:20]} {names}") is not None


def is_other_amount(before: str, after: str, names: str) -> bool:
    """Say whether an amount's words and names make it a saving, an instalment, a fee or a rate."""
    if _OTHER_AFTER.match(after) or _OTHER_NAME.search(names):
        return True
    if before.rstrip().endswith("(") and _REST_OF_A_RATE.match(after):
        return True
    ends_range = before.rstrip().endswith(("-", "−")) and _DIGIT.search(before[-8:])
    return not ends_range and _OTHER_BEFORE.search(before) is not None


def price_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each amount starts and ends, with its currency. Its spaces must be plain."""
    return (
        (found.span() for found in _WHOLE_PRICE.finditer(text)) if _PRICE.search(text) else iter(())
    )
