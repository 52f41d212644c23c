"""The prices that a page states for its scripts: in their source, and in its attributes."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

_QUOTE = r"""(?:\\{0,3}["']|&quot;)?"""
_MENTION = re.compile(
    # Starting at a literal lets the search skip nearly all of a page.
    rf"rice(?<=[pP]rice)(?P<ending>[\w-]{{0,24}}+){_QUOTE}"
    rf"(?: ?[:=] ?| (?:value|content)=)"
    rf"(?:\{{[^{{}}]{{0,60}}?(?:amount|value|current){_QUOTE}: ?)?"
    rf" ?{_QUOTE}[$£€]?(?P<number>\d{{1,9}}+(?:\.\d{{1,4}}|,\d\d)?+)(?![.,]?\d|[\w%-])"
)
_START_OF_KEY = re.compile(r"[\w-]*\Z")
_LONGEST_KEY, _CONTEXT = 30, 300
_MOST = 200
"""It bounds the work on a page that embeds its whole catalogue."""


class StatedPrice(NamedTuple):
    amount: Decimal
    key: str
    """Such as `salePrice` or `data-price-amount`."""
    before: str
    after: str
    """These two are the source around it."""

    @property
    def is_attribute(self) -> bool:
        return self.key.startswith("data-")


def stated_prices(html: str) -> list[StatedPrice]:
    """Find `"price": 12.5`, `data-price="12.50"` and `<input name="price" value="12.50">`."""
    return list(islice(_mentions(html), _MOST))


def _mentions(html: str) -> Iterator[StatedPrice]:
    for found in _MENTION.finditer(html):
        amount = Decimal(found["number"].replace(",", "."))
        if not amount:
            continue
        key = _START_OF_KEY.search(html, max(0, found.start() - _LONGEST_KEY), found.end("ending"))
        assert key
        before = html[max(0, key.start() - _CONTEXT) : key.start()]
        yield StatedPrice(amount, key[0], before, html[found.end() : found.end() + _CONTEXT])
