"""From a page's text to a typed value, by the page's own conventions."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cached_property
from html import unescape
from typing import Any

from price_parser.parser import parse_number

from occam_crawler.page.dates import PageDates
from occam_crawler.page.prices import price_spans
from occam_crawler.page.texts import clean
from occam_crawler.records.schema import FieldType
from occam_crawler.urls.parsing import resolve, without_credentials

NUMBER = re.compile(r"\d+(?:[., '’\u202f\xa0]\d{3}(?!\d)|,\d\d(?=,\d\d))*(?:[.,]\d+)?")

_MACHINE = re.compile(r"-?\d{1,15}(?:\.\d+)?")
_THREE_DIGITS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_CENTS = re.compile(r"\d([.,])\d\d(?![\d.,])")
_IN_THOUSANDTHS = re.compile(r"KWD|BHD|OMR|JOD|TND|\b[KB]D\b")
_POINT_LANGUAGES = ("en", "ja", "zh", "ko", "th", "he", "hi")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_NEGATIVE = re.compile(r"(?<![\w)])[-−]\W?$")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?")
_MAX_DIGITS = 18


def text_in(value: Any) -> str:
    """Return a declared value as text. An object stands for its name, and a list for its first."""
    for _ in range(3):
        if isinstance(value, list):
            value = next(filter(None, value), None)
        if isinstance(value, dict):
            keys = ("name", "@value", "value", "url", "contentUrl")
            value = next(filter(None, map(value.get, keys)), None)
    if isinstance(value, bool):
        return str(value).lower()
    text = str(value) if isinstance(value, str | int) else ""
    return clean(_TAG.sub(" ", unescape(text)) if "&" in text or "<" in text else text)


class Conventions:
    def __init__(
        self, base_url: str, language: str, dates: PageDates, text: Callable[[], str]
    ) -> None:
        self._base_url, self._language = base_url, language.lower()
        self._dates, self._text = dates, text

    def typed(self, text: str, kind: FieldType, *, is_declared: bool = False) -> Any:
        """Return None for a text that holds no such value."""
        if kind is FieldType.PRICE:
            amount = self.price(text, is_declared=is_declared)
            return None if amount is None else decimal_text(amount)
        if kind is FieldType.NUMBER:
            number = self.number(text, is_declared=is_declared)
            return None if number is None else int(number) if number % 1 == 0 else float(number)
        if kind is FieldType.DATE:
            return self.date(text)
        if kind is FieldType.URL:
            return (
                (url := text and resolve(text, self._base_url)) and without_credentials(url)
            ) or None
        return text or None

    def date(self, text: str) -> str | None:
        day = self._dates.read(text[:200])
        with suppress(ValueError):
            if day and (found := _ISO.match(day)) and date.fromisoformat(day[:10]):
                return found[0]
        return None

    def price(self, text: str, *, is_declared: bool = False) -> Decimal | None:
        """Return the first amount that has a currency beside it, or else the first number."""
        start, end = next(price_spans(text), (0, len(text)))
        return self._amount(text[start:end], text, is_declared=is_declared)

    def number(self, text: str, *, is_declared: bool = False) -> Decimal | None:
        amount, found = self._amount(text, text, is_declared=is_declared), NUMBER.search(text)
        return -amount if amount and found and _NEGATIVE.search(text[: found.start()]) else amount

    def _amount(self, text: str, context: str, *, is_declared: bool) -> Decimal | None:
        found = NUMBER.search(text)
        if not found or len(digits := re.sub(r"[^\d.,]", "", found[0])) > _MAX_DIGITS:
            return None
        if is_declared and _MACHINE.fullmatch(text):
            return Decimal(digits)
        separator = digits[1] if digits[:2] in ("0.", "0,") else None
        if three := _THREE_DIGITS.fullmatch(digits):
            is_money = next(price_spans(context), None) and not _IN_THOUSANDTHS.search(context)
            is_fraction = three[1] == (self._shown_separator or (not is_money and self._usual))
            separator = three[1] if is_fraction else None
        amount: Decimal | None = parse_number(digits, separator)
        return amount

    @cached_property
    def _shown_separator(self) -> str | None:
        """The sign before the cents in most of the page's prices."""
        text = self._text()
        signs = Counter(m[1] for a, b in price_spans(text) if (m := _CENTS.search(text[a:b])))
        return signs.most_common(1)[0][0] if signs else None

    @property
    def _usual(self) -> str:
        return "." if not self._language or self._language.startswith(_POINT_LANGUAGES) else ","


def decimal_text(amount: Decimal) -> str:
    """Write two places, or more if it has them, so that 45 and 45.00 are one price."""
    whole, _, fraction = f"{amount:f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"
