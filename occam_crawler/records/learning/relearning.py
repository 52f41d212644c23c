"""Repairing a schema from last night's values, as far as the new pages leave no doubt."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from enum import Enum, auto
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from turbohtml import Element

from occam_crawler.records.learning.candidates import Candidate, candidates, is_same
from occam_crawler.records.learning.price_checks import PriceChecks
from occam_crawler.records.learning.repeats import (
    Lesson,
    Placed,
    examples_of,
    placed,
    some_scopes,
    with_repeat,
)
from occam_crawler.records.learning.rule_choice import Example, ranked, unique
from occam_crawler.records.rules.scopes import Scope, scopes_of
from occam_crawler.records.schema import Field, FieldType, Rule, Schema
from occam_crawler.records.scraped_page import ScrapedPage

_ROWS, _FEWEST_ROWS_OF_A_PAGE = 24, 2
_SEARCHED = 8
"""Rules are looked for in this many records, and are tried on all."""
_CHECKED = 400
"""A new rule for a price is checked against what this many records show."""
_WORDS = (FieldType.TEXT, FieldType.LIST, FieldType.URL)


class State(Enum):
    SOUND = auto()
    """Its own rules still work."""
    REPAIRED = auto()
    MISSING = auto()
    """Its rules find nothing on most pages, and no other rule is sure."""
    MISREAD = auto()
    """Its rules find values that cannot be trusted, and no other rule is sure."""


class Relearnt(NamedTuple):
    schema: Schema
    states: dict[str, State]
    reasons: dict[str, str]
    """Why each field that is missing or misread got no new rule."""


def relearnt(
    schema: Schema,
    names: Sequence[str],
    lessons: Sequence[Lesson],
    empty: Sequence[ScrapedPage] = (),
) -> Relearnt:
    """Give a new rule to each named field, and each price, that needs one.

    The `empty` pages had no record. A rule as loose as `h1` would make one of each of them.
    """
    lessons = [_with_own_fields(lesson, schema) for lesson in lessons]
    new = _with_repaired_each(schema, lessons)
    rows = list(_placed_rows(lessons, new))
    pages = list(dict.fromkeys(each.scope.scraped for each in rows))
    fields, states, reasons = {field.name: field for field in schema.fields}, {}, {}
    # A rule that still gives last night's prices may have come to read the old price of a sale.
    for field in (f for f in schema.own_fields if f.name in names or f.type is FieldType.PRICE):
        mending = _Mending(field, new, rows, pages, empty)
        fields[field.name], state = mending.outcome()
        if state in (State.MISSING, State.MISREAD):
            reasons[field.name] = mending.obstacle()
        states[field.name] = State.REPAIRED if state is State.SOUND and new != schema else state
    if State.REPAIRED not in states.values():
        return Relearnt(schema, states, reasons)
    return Relearnt(replace(new, fields=tuple(fields.values())), states, reasons)


def _with_own_fields(lesson: Lesson, schema: Schema) -> Lesson:
    """Leave out the values that are objects, such as variants, which no rule can look for."""
    names = {field.name for field in schema.fields if field.type is not FieldType.OBJECTS}
    rows = [{name: row[name] for name in row if name in names} for row in lesson.rows]
    return Lesson(lesson.scraped, rows)


def _with_repaired_each(schema: Schema, lessons: Sequence[Lesson]) -> Schema:
    """Learn `each` again if most of the pages no longer have it."""
    unmatched = [lesson for lesson in lessons if not scopes_of(lesson.scraped, schema)]
    if 2 * len(unmatched) <= len(lessons):
        return schema
    new = with_repeat(schema, max(unmatched, key=lambda lesson: len(lesson.rows)))
    if new.each_paths:
        paths = tuple(dict.fromkeys((*new.each_paths, *schema.each_paths)))
        return replace(new, each=schema.each, each_paths=paths)
    return replace(schema, each=new.each)


def _placed_rows(lessons: Sequence[Lesson], schema: Schema) -> Iterator[Placed]:
    """Yield some rows of each page. A listing that only a built-in schema splits has no place."""
    is_split = schema.each or schema.each_paths
    for scraped, rows in lessons:
        most = max(_FEWEST_ROWS_OF_A_PAGE, _ROWS // len(lessons))
        if is_split or len(rows) == 1:
            yield from placed(Lesson(scraped, rows[:most]), schema)


class _Mending:
    """The search for one field's new rule."""

    def __init__(
        self,
        field: Field,
        schema: Schema,
        rows: Sequence[Placed],
        pages: Sequence[ScrapedPage],
        empty: Sequence[ScrapedPage],
    ) -> None:
        self._field, self._examples = field, examples_of(field, rows)
        self._scopes = some_scopes(pages, schema)
        lacking = [each.scope for each in rows if field.name not in each.row]
        self._empty = [*some_scopes(empty, schema), *lacking]
        self._prices = None
        if field.type is FieldType.PRICE:
            having = list(dict.fromkeys(example.scope.scraped for example in self._examples))
            scopes = some_scopes(having, schema, _CHECKED)
            known = _other_amounts(field, schema, rows)
            self._prices = PriceChecks(field.name, scopes, self._examples, known)
        self._is_safe = cache(self._check)
        self._kept = tuple(filter(self._is_harmless, field.rules))
        self._missed = self._missed_by(field._replace(rules=self._kept))

    def outcome(self) -> tuple[Field, State]:
        field = self._field
        if self._still_works():
            return field, State.SOUND
        fitting = self._fitting
        best = next((each for each in fitting if self._is_safe(each.rule)), None)
        if best and not self._has_rival(best, fitting):
            return self._with(best.rule), State.REPAIRED
        is_found = self._is_most(example.scope.find(field) for example in self._examples)
        if self._misreads(field) or (best and is_found):
            return field, State.MISREAD
        return field, State.SOUND if is_found else State.MISSING

    def obstacle(self) -> str:
        """Say in a few words why no new rule was taken."""
        if not self._fitting:
            return "none gives back half of its stored values"
        if any(self._is_safe(each.rule) for each in self._fitting):
            return "two places on the pages fit its stored values"
        if self._prices and not self._collapses(self._with(self._fitting[0].rule)):
            return "each that fits may read another amount on some page"
        return "each that fits gives every record one value"

    def _still_works(self) -> bool:
        """Say whether the field's own rules give its stored values, or the prices now charged."""
        field, prices = self._field, self._prices
        found = [(own, value) for scope, value in self._examples if (own := scope.find(field))]
        if self._is_most(is_same(own.value, value, field.type) for own, value in found):
            return not (prices and prices.is_undercut(field))
        is_shown = self._is_most(found) and prices is not None and prices.is_shown(field)
        return is_shown and not self._misreads(field)

    def _is_most(self, results: Iterable[object]) -> bool:
        return 2 * sum(map(bool, results)) > len(self._examples)

    def _with(self, rule: Rule) -> Field:
        return self._field._replace(rules=tuple(dict.fromkeys((rule, *self._kept))))

    def _is_harmless(self, rule: Rule) -> bool:
        """Say whether an old rule may stay, for the pages that have kept the old design."""
        alone = self._field._replace(rules=(rule,))
        found = [example for example in self._examples if example.scope.find(alone)]
        wrong = sum(not _gives(alone, example) for example in found)
        return 2 * wrong <= len(found) and not self._misreads(alone)

    def _missed_by(self, field: Field) -> list[Example]:
        return [example for example in self._examples if not _gives(field, example)]

    @cached_property
    def _fitting(self) -> list[Candidate]:
        """Return the rules that give back enough of the stored values, the best first.

        Some of the values will have changed since they were stored, so half of the missed ones are
        enough. One alone may be chance, unless there is no other.
        """
        needed = max(len(self._missed) / 2, min(2, len(self._examples)))
        found = unique(chain(*self._candidates), self._field)
        able = [each for each in found if self._gains[each.rule] >= needed]
        order = ranked(able, self._field, self._examples, self._scopes, self._empty)
        return sorted(order, key=lambda each: -self._gains[each.rule])

    @cached_property
    def _candidates(self) -> list[list[Candidate]]:
        """Those of each of some records that the old rules miss."""
        spread = self._missed[:: len(self._missed) // _SEARCHED + 1]
        return [list(candidates(scope, value, self._field.type)) for scope, value in spread]

    @cached_property
    def _gains(self) -> dict[Rule, int]:
        """For each candidate, how many more of the stored values the field gives with it."""
        rules = {each.rule for each in chain(*self._candidates)}
        return {rule: len(self._missed) - len(self._missed_by(self._with(rule))) for rule in rules}

    def _check(self, rule: Rule) -> bool:
        field = self._with(rule)
        if self._misreads(field):
            return False
        if (
            field.type is FieldType.BOOLEAN
        ):  # Any "yes" on the page gives a field that never varies.
            return len({example.value for example in self._examples}) > 1
        return not (self._prices and self._prices.leaves_doubt(field))

    def _misreads(self, field: Field) -> bool:
        return self._collapses(field) or bool(self._prices and self._prices.misreads(field))

    def _collapses(self, field: Field) -> bool:
        """Say whether records whose stored values differ would all get the same one."""
        pairs = [(found, value) for scope, value in self._examples if (found := scope.find(field))]
        is_one = len({repr(found.value) for found, _ in pairs}) == 1
        return is_one and len({repr(value) for _, value in pairs}) > 1

    def _has_rival(self, best: Candidate, fitting: Sequence[Candidate]) -> bool:
        """Say whether a rule for another place fits too, and may mean something else.

        A name that the heading and the title both have is no matter, as long as they agree.
        """
        is_blind = self._prices is not None and not self._prices.is_shown(self._with(best.rule))
        if self._field.type in _WORDS:  # A shortened copy of a text fits fewer pages, and is none.
            fitting = [each for each in fitting if self._gains[each.rule] >= self._gains[best.rule]]
        order = {each.rule: number for number, each in enumerate(fitting)}
        for found in self._candidates:
            own = next((_place_of(each) for each in found if each.rule == best.rule), None)
            for place, rules in _rules_by_place(found, order).items():
                rival = None if place == own else next(filter(self._is_safe, rules), None)
                is_twin = is_blind and own is not None and _are_alike(own, place)
                if rival and (is_twin or self._disagree(best.rule, rival)):
                    return True
        return False

    def _disagree(self, one: Rule, other: Rule) -> bool:
        first, second = self._with(one), self._with(other)
        scopes = (*(example.scope for example in self._examples), *self._scopes)
        pairs = ((scope.find(first), scope.find(second)) for scope in scopes)
        return any(a and b and not is_same(a.value, b.value, first.type) for a, b in pairs)


class _Place(NamedTuple):
    origin: object
    path: str = ""
    """Of a value in JSON, without its positions in lists."""
    is_text: bool = False


def _rules_by_place(
    found: Sequence[Candidate], order: Mapping[Rule, int]
) -> dict[_Place, list[Rule]]:
    """Group one record's candidates by where it has the value. Only those in `order` count.

    A rule that fits several places, as `p` does, speaks for none of them.
    """
    places: dict[Rule, set[_Place]] = defaultdict(set)
    for each in found:
        places[each.rule].add(_place_of(each))
    rules: dict[_Place, list[Rule]] = defaultdict(list)
    for rule in sorted(places.keys() & order.keys(), key=order.__getitem__):
        if len(places[rule]) == 1:
            rules[places[rule].pop()].append(rule)
    return rules


def _place_of(candidate: Candidate) -> _Place:
    rule, origin = candidate.rule, candidate.origin
    if rule.kind == "path":
        return _Place(origin, ".".join(s for s in rule.query.split(".") if not s.isdecimal()))
    return _Place(origin, is_text=isinstance(origin, Element) and "::attr" not in rule.query)


def _are_alike(one: _Place, other: _Place) -> bool:
    """Say whether two places are two texts, or two members of one piece of JSON."""
    return (one.is_text and other.is_text) or bool(one.path and one.origin == other.origin)


def _gives(field: Field, example: Example) -> bool:
    """Say whether a field's rules give a stored value, or the price that has taken over from it."""
    scope, stored = example
    found = scope.find(field)
    if found and is_same(found.value, stored, field.type):
        return True
    return field.type is FieldType.PRICE and is_same(_as_read(scope, field), stored, field.type)


def _as_read(scope: Scope, field: Field) -> object:
    return next(filter(None, (scope.value(rule, field.type) for rule in field.rules)), None)


def _other_amounts(field: Field, schema: Schema, rows: Sequence[Placed]) -> set[Decimal]:
    """Return the stored amounts that only other fields have, such as a price without tax."""

    def amounts(each: Field) -> set[Decimal]:
        return {Decimal(example.value) for example in examples_of(each, rows)}

    others = (each for each in schema.own_fields if each.type is FieldType.PRICE)
    return set[Decimal]().union(*map(amounts, others)) - amounts(field)
