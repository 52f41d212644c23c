"""Which is the main price, where a page shows one both with and without tax."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from occam_crawler.page.shown_prices import STRESSED, PriceTag

_LOWEST_RATE, _HIGHEST_RATE = Decimal("1.02"), Decimal("1.28")
"""Switzerland's reduced rate is 2.6%, and Hungary's standard rate 27%."""
_BESIDE = 8
"""In texts."""
_SMALL = "small, sub"
_NAMED_AS_MINOR = re.compile(
    r"(?i)small|muted|secondary|additional|(?<![a-z])(note|sub|alt|xs|sm)(?![a-z-])"
)
_NAMED_AS_MAIN = re.compile(r"(?i)(?<![a-z])(main|primary|large|big|bold)")
_OPEN_BRACKET = re.compile(r"[(（][^)）]*$")


def without_second_prices(tags: Sequence[PriceTag]) -> list[PriceTag]:
    """Leave out the amounts that only repeat a main price, with tax or without it."""
    second = {min(pair, key=_prominence).amount for pair in _pairs(tags)}
    return [tag for tag in tags if tag.amount not in second]


def with_tax_added(price: PriceTag, tags: Sequence[PriceTag]) -> set[Decimal]:
    """Return the amounts beside a price before tax that may be the same price after it."""
    if not price.is_before_tax:
        return set()
    return {tag.amount for tag in tags if tag.is_current and _may_add_tax(price, tag)}


def _pairs(tags: Sequence[PriceTag]) -> Iterator[tuple[PriceTag, PriceTag]]:
    """Yield each price before tax with the same price after it, the later of the two first."""
    current = [tag for tag in tags if tag.is_current]
    paired = set[Decimal]()
    for net in (tag for tag in current if tag.is_before_tax):
        taxed = (tag for tag in current if _may_add_tax(net, tag))
        gross = min(taxed, key=lambda tag: abs(tag.place - net.place), default=None)
        if gross and paired.isdisjoint((net.amount, gross.amount)):
            paired |= {net.amount, gross.amount}
            yield (gross, net) if tags.index(net) < tags.index(gross) else (net, gross)


def _may_add_tax(net: PriceTag, tag: PriceTag) -> bool:
    is_beside = abs(tag.place - net.place) <= _BESIDE
    return is_beside and _LOWEST_RATE <= tag.amount / net.amount <= _HIGHEST_RATE


def _prominence(tag: PriceTag) -> tuple[bool, bool, bool]:
    """The main price is not small or in brackets. Else it is stressed, or else needs no label."""
    is_minor = any(
        (
            _OPEN_BRACKET.search(tag.before),
            tag.element.closest(_SMALL),
            _NAMED_AS_MINOR.search(tag.names),
        )
    )
    is_stressed = any((tag.element.closest(STRESSED), _NAMED_AS_MAIN.search(tag.names)))
    return not is_minor, is_stressed, tag.tax is None
