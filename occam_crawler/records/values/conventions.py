"""From a page's text to a typed value, by the page's own conventions."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Context, Decimal
from typing import Any

from occam_crawler.page.amounts import Amounts
from occam_crawler.page.dates import PageDates
from occam_crawler.page.texts import clean
from occam_crawler.records.schema import FieldType
from occam_crawler.records.values.durations import is_no_one_number, seconds_in
from occam_crawler.records.values.markup import without_markup
from occam_crawler.records.values.written_dates import written_date
from occam_crawler.urls.parsing import resolve, without_credentials

_OTHER_FORM = re.compile(r"[\uff01-\uff5e\uffe0-\uffe6]|(?![0-9])\d")
_EXPONENT = re.compile(r"-?\d+(?:\.\d+)?[eE][-+]?\d{1,2}")
_MACHINE_NUMBER = re.compile(r"-?\d{1,19}(?:\.\d{1,40})?")
"""A 64-bit id and a double both have more digits than an amount on a page can."""
_AS_A_DOUBLE = Context(prec=15)
"""A double's further digits are noise, as in 0.30000000000000004."""
_SIGNED = re.compile(r"[-−](?![\s-])")
_SIGNED_NUMBER = re.compile(r"[-−]\d[\d.,]*")
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")
"""In seconds or milliseconds, from 1973 on."""
_YES = (
    "true|yes|y|1|on|ja|oui|sí|si|sì|sim|tak|evet|да|はい|是|예|✓|✔|✅|available|in stock|instock"
)
_NO = (
    "false|no|n|0|off|nein|non|não|nee|nej|nie|hayır|нет|いいえ|否|아니요|✗|✘|✕|❌|unavailable"
    "|not available|out of stock|outofstock|not in stock|sold out|soldout"
)
_TRUTH = dict.fromkeys(_YES.split("|"), True) | dict.fromkeys(_NO.split("|"), False)
_AROUND_A_TRUTH = re.compile(r"^https?://schema\.org/|[.!\ufe0f]+$")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?)?")


def text_in(value: Any) -> str:
    """Return a declared value as text. An object stands for its name, and a list for its first."""
    for _ in range(3):
        if isinstance(value, list):
            value = next(filter(None, value), None)
        if isinstance(value, dict):
            keys = ("name", "@value", "value", "url", "contentUrl")
            zero = value.get("value", value.get("@value"))
            value = next(filter(None, map(value.get, keys)), zero)
    if isinstance(value, bool):
        return str(value).lower()
    return clean(without_markup(str(value))) if isinstance(value, str | int) else ""


def with_plain_digits(text: str) -> str:
    """Write full-width forms, and the digits of any script, in ASCII."""
    return text if text.isascii() else _OTHER_FORM.sub(_plain_form, text)


def _plain_form(found: re.Match[str]) -> str:
    sign = found[0]
    return str(int(sign)) if sign.isdecimal() else unicodedata.normalize("NFKC", sign)


class Conventions(Amounts):
    def __init__(
        self, base_url: str, language: str, dates: PageDates, text: Callable[[], str]
    ) -> None:
        super().__init__(language, text)
        self._base_url, self._dates = base_url, dates

    def typed(self, text: str, kind: FieldType, *, is_declared: bool = False) -> Any:
        """Return None for a text that holds no such value."""
        if kind is FieldType.URL:
            url = resolve(text, self._base_url) if text else None
            return without_credentials(url) if url else None
        if kind in (FieldType.TEXT, FieldType.LIST, FieldType.OBJECTS):
            return text or None
        text = with_plain_digits(text)
        if kind is FieldType.BOOLEAN:
            return _TRUTH.get(_AROUND_A_TRUTH.sub("", text.lower()))
        if kind is FieldType.DATE:
            unix_time = _UNIX_TIME.fullmatch(text) if is_declared else None
            return _moment(int(unix_time[1])) if unix_time else self.date(text)
        amount = self._quantity(text, kind, is_declared=is_declared)
        if amount is None or (kind is FieldType.INTEGER and amount != int(amount)):
            return None
        return decimal_text(amount) if kind is FieldType.PRICE else _json_number(amount)

    def _quantity(self, text: str, kind: FieldType, *, is_declared: bool) -> Decimal | None:
        if kind is FieldType.DURATION:
            return seconds_in(text)
        if is_declared and _EXPONENT.fullmatch(text):
            text = f"{Decimal(text):f}"
        if kind is FieldType.PRICE:
            return self._signed_price(text, is_declared=is_declared)
        if _ISO.fullmatch(text) or is_no_one_number(text):
            return None
        if is_declared and _MACHINE_NUMBER.fullmatch(text):
            return Decimal(text)
        return self.number(text, is_declared=is_declared)

    def price(self, text: str, *, is_declared: bool = False) -> Decimal | None:
        """Return what something costs. A declared -1 stands for no price."""
        if not (is_declared and _MACHINE_NUMBER.fullmatch(text)):
            return super().price(text, is_declared=is_declared)
        if text.startswith("-"):
            return None
        return _AS_A_DOUBLE.create_decimal(text) if "." in text else Decimal(text)

    def _signed_price(self, text: str, *, is_declared: bool) -> Decimal | None:
        """On a page only a bare number has a sign, as the dash of "- $5" is none."""
        is_signed = _SIGNED.match(text) if is_declared else _SIGNED_NUMBER.fullmatch(text)
        amount = self.price(text[1:] if is_signed else text, is_declared=is_declared)
        return -amount if amount and is_signed else amount

    def date(self, text: str) -> str | None:
        text = text[:200]
        written = None if _ISO.match(text) else written_date(text)
        day = written or self._dates.read(text)
        with suppress(ValueError):
            if day and (found := _ISO.match(day)) and date.fromisoformat(day[:10]):
                return found[0]
        return None


def _moment(unix_time: int) -> str:
    return datetime.fromtimestamp(unix_time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _json_number(number: Decimal) -> int | float:
    return int(number) if number == int(number) else float(number)


def decimal_text(amount: Decimal) -> str:
    """Write two places, or more if it has them, so that 45 and 45.00 are one price."""
    whole, _, fraction = f"{amount:f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"
