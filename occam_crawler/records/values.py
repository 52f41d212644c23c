"""From a page's text to a typed value, by the page's own conventions."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from html import unescape
from typing import Any

from occam_crawler.page.amounts import Amounts
from occam_crawler.page.dates import PageDates
from occam_crawler.page.texts import clean
from occam_crawler.records.schema import FieldType
from occam_crawler.urls.parsing import resolve, without_credentials

_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?")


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


class Conventions(Amounts):
    def __init__(
        self, base_url: str, language: str, dates: PageDates, text: Callable[[], str]
    ) -> None:
        super().__init__(language, text)
        self._base_url, self._dates = base_url, dates

    def typed(self, text: str, kind: FieldType, *, is_declared: bool = False) -> Any:
        """Return None for a text that holds no such value."""
        if kind is FieldType.PRICE:
            amount = self.price(text, is_declared=is_declared)
            return None if amount is None else decimal_text(amount)
        if kind is FieldType.NUMBER:
            number = self.number(text, is_declared=is_declared)
            return None if number is None else _json_number(number)
        if kind is FieldType.DATE:
            return self.date(text)
        if kind is FieldType.URL:
            url = resolve(text, self._base_url) if text else None
            return without_credentials(url) if url else None
        return text or None

    def date(self, text: str) -> str | None:
        day = self._dates.read(text[:200])
        with suppress(ValueError):
            if day and (found := _ISO.match(day)) and date.fromisoformat(day[:10]):
                return found[0]
        return None


def _json_number(number: Decimal) -> int | float:
    return int(number) if number % 1 == 0 else float(number)


def decimal_text(amount: Decimal) -> str:
    """Write two places, or more if it has them, so that 45 and 45.00 are one price."""
    whole, _, fraction = f"{amount:f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"
