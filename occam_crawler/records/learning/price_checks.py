"""Whether a rule reads the amount that a price field is for, on a site that was redesigned."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from decimal import Decimal
from functools import cache
from itertools import starmap
from typing import NamedTuple

from occam_crawler.page.price_roles import PriceRole, role_of
from occam_crawler.page.shown_prices import PriceTag
from occam_crawler.records.learning.candidates import paths_to
from occam_crawler.records.learning.rule_choice import Example
from occam_crawler.records.products.other_products import other_products
from occam_crawler.records.rules.charged_prices import is_like_a_sale, role_named
from occam_crawler.records.rules.scopes import Scope
from occam_crawler.records.rules.stray_prices import is_in_a_card
from occam_crawler.records.schema import Field, Rule

_BESIDE = 12
"""Two prices that are at most this many texts apart may be for one thing."""
_UNIT_PRICE = re.compile(r"(?i)(.*\.)?(unit_?price|price_?per_?unit)(\.(amount|value))?")
"""A page's "unit price" is by weight or volume. In JSON it is mostly the price of one item."""


class _Reading(NamedTuple):
    rule: Rule
    amount: Decimal
    tag: PriceTag | None
    """None if the page does not show the amount there as a price."""


class PriceChecks:
    """What some pages show that a field's rules have to agree with."""

    def __init__(
        self,
        name: str,
        scopes: Sequence[Scope],
        examples: Sequence[Example],
        known: Collection[Decimal],
    ) -> None:
        """`known` are the stored amounts of the schema's other fields."""
        self._role, self._examples = role_named(name), examples
        self._scopes = [*(example.scope for example in examples), *scopes]
        self._own = cache(_own_prices)
        self._explained = {*known, *self._fees(scopes)}

    def misreads(self, field: Field) -> bool:
        """Say whether a field's rules read, anywhere, what is or may be another amount."""
        readings = [(scope, own) for scope in self._scopes if (own := _reading(scope, field))]
        if any(starmap(self._is_wrong, readings)) or _reads_a_bare_number(readings):
            return True
        return any(self._passes_over(example, field) for example in self._examples)

    def is_undercut(self, field: Field) -> bool:
        """Say whether a price that a field reads may be an old one, whose markup we do not know."""
        if self._role is not PriceRole.CHARGED:
            return False
        readings = ((scope, _reading(scope, field)) for scope in self._scopes)
        return any(
            _may_succeed(tag, scope, reading)
            for scope, reading in readings
            if reading
            for tag in self._unexplained(scope)
        )

    def leaves_doubt(self, field: Field) -> bool:
        """Say whether new rules miss a price that is shown, or read one of two that are equal.

        A list price that equals the price tonight may be under a label that we do not know.
        """
        if self._role is not PriceRole.CHARGED:
            return False
        readings = [(scope, own) for scope, _ in self._examples if (own := _reading(scope, field))]
        if any(_is_twin(tag, reading) for scope, reading in readings for tag in self._own(scope)):
            return True
        if all(_is_outside(scope, reading) for scope, reading in readings):
            return True
        unread = (scope for scope in self._scopes if not scope.find(field))
        return any(self._unexplained(scope) for scope in unread)

    def is_shown(self, field: Field) -> bool:
        """Say whether a field's rules read a price that the pages show as one."""
        readings = (_reading(example.scope, field) for example in self._examples)
        return any(reading and reading.tag for reading in readings)

    def _is_wrong(self, scope: Scope, reading: _Reading) -> bool:
        role = _role_of(scope, reading)
        if self._role is not PriceRole.CHARGED:
            return role is not self._role
        others = [tag for tag in self._unexplained(scope) if tag is not reading.tag]
        if reading.tag is None:
            is_contradicted = any(tag.amount != reading.amount for tag in others)
            is_of_one_item = reading.rule.kind == "path" and _UNIT_PRICE.fullmatch(
                reading.rule.query
            )
            return is_contradicted or not (role is PriceRole.CHARGED or is_of_one_item)
        if role is PriceRole.OTHER:  # "£9 a month" is the price, where there is no other.
            return bool(others)
        if role is PriceRole.OLD:
            return True
        if reading.tag not in self._own(scope):
            return not self._is_on_a_listing(scope, reading)
        return any(_undercuts(tag, reading.tag) for tag in others)

    def _is_on_a_listing(self, scope: Scope, reading: _Reading) -> bool:
        """Say whether a rule that reads most pages' own prices has met a page with only cards.

        Its evidence says so there, and a refresh drops such a price unless the page had one.
        """
        if self._own(scope) or not scope.is_stray(reading.rule):
            return False
        strays = sum(example.scope.is_stray(reading.rule) for example in self._examples)
        return 2 * strays < len(self._examples)

    def _passes_over(self, example: Example, field: Field) -> bool:
        """Say whether the stored price is still shown, as current, beside the one that is read."""
        reading, stored = _reading(example.scope, field), Decimal(example.value)
        if not reading or reading.amount == stored or self._role is not PriceRole.CHARGED:
            return False
        if item := example.scope.item:
            paths = paths_to(item.data, example.scope, example.value, field.type)
            is_lower = stored < reading.amount
            return is_lower and any(_role_at(".".join(p)) is PriceRole.CHARGED for p in paths)
        return any(tag.amount == stored for tag in self._unexplained(example.scope))

    def _unexplained(self, scope: Scope) -> list[PriceTag]:
        return [tag for tag in self._own(scope) if tag.amount not in self._explained]

    def _fees(self, scopes: Sequence[Scope]) -> set[Decimal]:
        """Return the amounts that most records show, though the prices differ between them."""
        if len({example.value for example in self._examples}) < 2:
            return set()
        shown = Counter(amount for each in scopes for amount in {t.amount for t in self._own(each)})
        usual = {amount for amount, count in shown.items() if count > max(1, len(scopes) / 2)}
        # One that is a record's only amount is its price, as in a sale of everything at £5.
        alone = (own[0].amount for own in map(self._own, scopes) if len(own) == 1)
        return usual.difference(alone)


def _reading(scope: Scope, field: Field) -> _Reading | None:
    """Return what the first rule that finds an amount reads."""
    for rule in field.rules:
        found, holder = scope.find(field._replace(rules=(rule,))), scope.holder(rule)
        if found is None:
            continue
        amount, read = Decimal(found.value), scope.value(rule, field.type)
        if found.value != read:
            return _Reading(rule, amount, scope.charged_instead(rule, read))
        tag = scope.scraped.placed_prices.read_from(holder, amount) if holder else None
        return _Reading(rule, amount, tag)
    return None


def _reads_a_bare_number(readings: Sequence[tuple[Scope, _Reading]]) -> bool:
    """Say whether a rule that mostly reads shown prices also finds, say, a rating or a quantity."""
    shown = Counter(reading.rule for _, reading in readings if reading.tag)
    bare = Counter(
        reading.rule
        for scope, reading in readings
        if not (reading.tag or scope.is_stray(reading.rule))
    )
    return any(count < shown[rule] for rule, count in bare.items())


def _role_of(scope: Scope, reading: _Reading) -> PriceRole:
    if reading.tag:
        return reading.tag.role
    if holder := scope.holder(reading.rule):
        return role_of(holder)
    return _role_at(reading.rule.query)


def _role_at(path: str) -> PriceRole:
    return role_named(" ".join(path.split(".")[-2:]))


def _own_prices(scope: Scope) -> list[PriceTag]:
    """Return the current prices that a record shows. Those of other products are left out."""
    if scope.item:
        return []
    prices = scope.scraped.placed_prices
    if scope.element:
        return [tag for tag in prices.within(scope.element) if tag.is_charged]
    cards = other_products(prices.visible, prices.all).cards
    own = (tag for tag in prices.all if cards.isdisjoint((tag.element, *tag.element.ancestors)))
    return [
        tag
        for tag in own
        if tag.is_charged and not prices.visible.is_elsewhere(tag.element)
        if not (tag in prices.elements and is_in_a_card(scope.scraped, prices.elements[tag]))
    ]


def _undercuts(tag: PriceTag, read: PriceTag) -> bool:
    return tag.amount < read.amount and abs(tag.place - read.place) <= _BESIDE


def _may_succeed(tag: PriceTag, scope: Scope, reading: _Reading) -> bool:
    """Say whether a lower price is in the element that a rule selects, or beside it with no label.

    One with a label of its own is mostly an instalment or the price without tax.
    """
    if not (reading.tag and _undercuts(tag, reading.tag) and is_like_a_sale(tag, reading.tag)):
        return False
    holder = scope.holder(reading.rule) if reading.rule.kind == "css" else None
    is_inside = holder is not None and tag in scope.scraped.placed_prices.within(holder)
    return is_inside or not any(map(str.isalpha, tag.before))


def _is_outside(scope: Scope, reading: _Reading) -> bool:
    """Say whether a rule selects only an old price, and would find nothing after the sale."""
    holder = scope.holder(reading.rule)
    tags = scope.scraped.placed_prices.within(holder) if holder else []
    return bool(tags) and reading.tag not in tags


def _is_twin(tag: PriceTag, reading: _Reading) -> bool:
    """A button that repeats the price is no second place for it."""
    is_other_place = tag is not reading.tag and not tag.element.closest("button")
    return is_other_place and tag.amount == reading.amount
