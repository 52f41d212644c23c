"""What an amount in a text is worth, by the page's own way of writing numbers."""

import re
from collections import Counter
from collections.abc import Callable
from decimal import Decimal
from functools import cached_property
from itertools import islice
from math import prod

from price_parser.parser import parse_number

from occam_crawler.page.prices import MULTIPLES, NUMBER, has_price, price_spans

_MACHINE = re.compile(r"-?\d{1,15}(?:\.\d+)?")
_THREE_DIGITS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_CENTS = re.compile(r"([.,])(?<=\d.)\d\d(?![\d.,])")
_MOST_COUNTED, _REACH = 100, 20
"""How many numbers with cents are looked at, and how many characters on each side."""
_PLAIN = re.compile(r"\d+(?:\.\d\d)?")
IN_THOUSANDTHS = re.compile(r"KWD|BHD|OMR|JOD|TND|\b[KB]D\b|(?<![A-Z])DT\b")
_POUNDS = re.compile("£|GBP")
_POINT_LANGUAGES = ("en", "ja", "zh", "ko", "th", "he", "hi")
_NEGATIVE = re.compile(r"(?<![\w)])[-−]\W?$")
_MAX_DIGITS = 18
_NO_PART = re.compile(r"[^\d.,]")
_PLAIN_SEPARATORS = str.maketrans("，．٬٫", ",.,.")
_MULTIPLE = "|".join(MULTIPLES)
_ANY_MULTIPLE = re.compile(rf"\d ?(?:{_MULTIPLE})")
_TERM = re.compile(rf"({NUMBER.pattern}) ?({_MULTIPLE})?({_MULTIPLE})?")
_KOPECKS = re.compile(r"(\d\d) коп")


class Amounts:
    def __init__(self, language: str, text: Callable[[], str]) -> None:
        """`text` gives the page's text, which is only needed for an amount such as 1.299."""
        self._language, self._text = language.lower(), text

    def price(self, text: str, *, is_declared: bool = False) -> Decimal | None:
        """Return the first amount that has a currency beside it, or else the first number."""
        start, end = next(price_spans(text), (0, len(text)))
        own = text[start:end]
        amount = self._amount(own, text, is_declared=is_declared)
        if amount is None:
            return None
        if kopecks := _KOPECKS.search(own):
            return amount + Decimal(kopecks[1]) / 100
        return self._sum_of_terms(own) if _ANY_MULTIPLE.search(own) and has_price(own) else amount

    def _sum_of_terms(self, text: str) -> Decimal:
        """Read a number that is partly in words: 1万2800 is 12,800, and 5천만 is 50,000,000."""
        total = Decimal(0)
        for number, *words in _TERM.findall(text):
            term = self._amount(number, text, is_declared=False) or Decimal(0)
            total += term * prod(MULTIPLES.get(word, 1) for word in words)
        return total

    def number(self, text: str, *, is_declared: bool = False) -> Decimal | None:
        """Return the first number, with its sign."""
        amount, found = self._amount(text, text, is_declared=is_declared), NUMBER.search(text)
        return -amount if amount and found and _NEGATIVE.search(text[: found.start()]) else amount

    def _amount(self, text: str, context: str, *, is_declared: bool) -> Decimal | None:
        found = NUMBER.search(text)
        digits = _NO_PART.sub("", found[0].translate(_PLAIN_SEPARATORS)) if found else ""
        if not 0 < len(digits) <= _MAX_DIGITS:
            return None
        if _PLAIN.fullmatch(digits) or (is_declared and _MACHINE.fullmatch(text)):
            return Decimal(digits)
        amount: Decimal | None = parse_number(digits, self._decimal_sign(digits, context))
        return amount

    def _decimal_sign(self, digits: str, context: str) -> str | None:
        """Return the sign before three digits if they are a fraction, as in 0.125 or 1.250 KWD."""
        if digits[:2] in ("0.", "0,"):
            return digits[1]
        three = _THREE_DIGITS.fullmatch(digits)
        if not three:
            return None
        if three[1] == "." and IN_THOUSANDTHS.search(context):
            return "."
        sign = self._sign_before_cents
        if sign is None and not _may_be_written_either_way(context):
            sign = self._usual_sign
        return sign if sign == three[1] else None

    @property
    def has_decimal_point(self) -> bool:
        """Whether the page's prices, or else its language, put a point before a fraction."""
        return (self._sign_before_cents or self._usual_sign) == "."

    @cached_property
    def _sign_before_cents(self) -> str | None:
        """The sign before the cents in most of the page's prices."""
        text = self._text()
        numbers = islice(_CENTS.finditer(text), _MOST_COUNTED)
        signs = Counter(found[1] for found in numbers if _is_in_a_price(found))
        return signs.most_common(1)[0][0] if signs else None

    @property
    def _usual_sign(self) -> str:
        return "." if not self._language or self._language.startswith(_POINT_LANGUAGES) else ","


def is_whole(amount: Decimal) -> bool:
    """Say whether an amount is written without decimals, and so may be in cents: not 2698.00."""
    return amount.as_tuple().exponent == 0


def _is_in_a_price(found: re.Match[str]) -> bool:
    """Say whether a currency stands beside the number that some digits are a part of."""
    whole, point = found.string, found.start()
    before = " ".join(whole[max(0, point - _REACH) : point].split())
    text = before + " ".join(whole[point : point + _REACH].split())
    return any(start < len(before) < end for start, end in price_spans(text))


def _may_be_written_either_way(text: str) -> bool:
    """Say whether a text has a price whose page's language does not tell how it is written.

    Shops in Chile and Germany write $19.990 and €1.299 on pages that claim to be in English. No
    country that pays in pounds does so.
    """
    return any(price_spans(text)) and not (IN_THOUSANDTHS.search(text) or _POUNDS.search(text))
