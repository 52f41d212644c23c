"""Learning what repeats on a page of many records: an element, or an item of JSON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, takewhile
from statistics import mean
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from turbohtml import Element

from occam_crawler.records.learning.candidates import elements_with, paths_to, selectors_of
from occam_crawler.records.learning.rule_choice import Example
from occam_crawler.records.rules.scopes import Scope, matching, scopes_of
from occam_crawler.records.schema import Field, FieldType, Schema
from occam_crawler.records.scraped_page import ScrapedPage

Row = Mapping[str, Any]
Kinds = Mapping[str, FieldType]

_MAX_PARTS, _MAX_SCOPES = 300, 60
_PLACES_OF_A_VALUE = 3


class Lesson(NamedTuple):
    """A page, with the values of some of its records."""

    scraped: ScrapedPage
    rows: Sequence[Row]


class Placed(NamedTuple):
    """A record's values, and the part of its page that has them."""

    scope: Scope
    row: Row
    matches: int
    """How many of the values are in a part that repeats."""


class _Repeat(NamedTuple):
    """The members of a schema that say which parts of a page are one record each."""

    each: str | None = None
    each_paths: tuple[str, ...] = ()
    each_from: str | None = None


def with_repeat(schema: Schema, lesson: Lesson) -> Schema:
    """Return a schema whose `each` finds a page's rows, or the same schema if nothing does."""
    scraped, rows = lesson
    values = [(value, schema.columns[name]) for row in rows[:2] for name, value in row.items()]
    costs = dict(_json_repeats(scraped, values))
    if len(rows) > 1:
        costs |= _cheapest_selectors(scraped, dict(_element_repeats(scraped, values)))
    tried = {replace(schema, **repeat._asdict()): cost for repeat, cost in costs.items()}

    def merit(each: Schema) -> tuple[float, ...]:
        own = placed(Lesson(scraped, rows[:3]), each)
        is_apart = len({id(one.scope) for one in own}) == len(rows[:3])
        sizes = [len(one.scope.element.text) for one in own if one.scope.element]
        return is_apart, sum(one.matches for one in own), -tried[each], -mean(sizes or [0])

    best = max(tried, key=merit, default=schema)
    return best if tried and all(merit(best)[:2]) else schema


def is_one_of_many(lesson: Lesson, schema: Schema) -> bool:
    """Say whether a lone row is wholly in one of several items, and not at the top of the JSON."""
    scraped, (row,) = lesson
    page, kinds = Scope(scraped), schema.columns
    paths = [paths_to(scraped.data, page, value, kinds[name]) for name, value in row.items()]
    is_at_the_top = all(any(not any(map(str.isdecimal, path)) for path in own) for own in paths)
    is_in_one = any(each.matches == len(row) for each in placed(lesson, schema))
    return is_in_one and not is_at_the_top and len(scopes_of(scraped, schema)) > 1


def placed(lesson: Lesson, schema: Schema) -> list[Placed]:
    """Give each row the part of its page that has the most of its values."""
    scopes, kinds = scopes_of(lesson.scraped, schema)[:_MAX_PARTS], schema.columns
    if not (schema.each or schema.each_paths):
        return [Placed(scopes[0], row, 0) for row in lesson.rows]
    return [_best_part(scopes, row, kinds) for row in lesson.rows] if scopes else []


def examples_of(field: Field, rows: Sequence[Placed]) -> list[Example]:
    return [Example(each.scope, each.row[field.name]) for each in rows if field.name in each.row]


def some_scopes(
    pages: Sequence[ScrapedPage], schema: Schema, most: int = _MAX_SCOPES
) -> list[Scope]:
    """Return the parts of some pages that are one record each, or an even spread of them."""
    found = [scope for scraped in pages for scope in scopes_of(scraped, schema)]
    return found[:: len(found) // most + 1]


def _best_part(scopes: Sequence[Scope], row: Row, kinds: Kinds) -> Placed:
    best = Placed(scopes[0], row, 0)
    for scope in scopes:
        count = sum(_has(scope, value, kinds[name]) for name, value in row.items())
        if count > best.matches:
            best = Placed(scope, row, count)
        if count == len(row):
            break
    return best


def _has(scope: Scope, value: Any, kind: FieldType) -> bool:
    if scope.item:
        return any(True for _ in paths_to(scope.item.data, scope, value, kind))
    return bool(elements_with(scope, value, kind))


def _element_repeats(
    scraped: ScrapedPage, values: Sequence[tuple[Any, FieldType]]
) -> Iterator[tuple[_Repeat, float]]:
    """Yield a selector for each element around a value, with its cost."""
    around = (
        element
        for value, kind in values
        for holder in elements_with(Scope(scraped), value, kind)[:_PLACES_OF_A_VALUE]
        for element in (holder, *holder.ancestors)
        if isinstance(element, Element)
    )
    for element in dict.fromkeys(around):
        selectors = (pair for pair in selectors_of(element) if ":nth" not in pair[0])
        yield from ((_Repeat(each=selector), cost) for selector, cost in selectors)


def _cheapest_selectors(
    scraped: ScrapedPage, costs: Mapping[_Repeat, float]
) -> dict[_Repeat, float]:
    """Keep one of the selectors that find the same elements, and none that finds only one."""
    cheapest: dict[tuple[Element, ...], _Repeat] = {}
    for repeat in sorted(costs, key=costs.__getitem__):
        elements = tuple(matching(scraped.document, repeat.each or ""))
        if len(elements) > 1:
            cheapest.setdefault(elements, repeat)
    return {repeat: costs[repeat] for repeat in cheapest.values()}


def _json_repeats(
    scraped: ScrapedPage, values: Sequence[tuple[Any, FieldType]]
) -> Iterator[tuple[_Repeat, float]]:
    """Yield a path to each object around a value. It costs more than any selector does."""
    sources = [(None, scraped.data if scraped.is_json else scraped.declared.roots)]
    fetched = [] if scraped.is_json else scraped.responses
    page = Scope(scraped)
    for part_of_url, data in (*sources, *((_endpoint(url, scraped), d) for url, d in fetched)):
        found = (paths_to(data, page, value, kind) for value, kind in values)
        for path in (path for own in found for path in islice(own, _PLACES_OF_A_VALUE)):
            for query, cost in _paths_around(path):
                yield _Repeat(None, (query,), part_of_url), 1 + cost


def _paths_around(path: Sequence[str]) -> Iterator[tuple[str, float]]:
    """Yield paths to the objects around a value and their like, the innermost at the least cost.

    For `shop.items.3.name` they are `$`, `shop`, `shop.items`, and those with `*` for an id.
    """
    for length in range(len(path)):
        names = [step for step in path[:length] if not step.isdecimal()]
        cost = -0.001 * len(names)
        yield ".".join(names) or "$", cost
        if length:
            outer = (step for step in path[: length - 1] if not step.isdecimal())
            yield ".".join((*outer, "*")), cost + 0.1


def _endpoint(url: str, scraped: ScrapedPage) -> str:
    """Return the start of a response's path, up to a step that is about this page alone."""
    first, *others = urlsplit(url).path.removeprefix("/").split("/")
    own = urlsplit(scraped.url).path.split("/")[-1]
    shared = takewhile(lambda step: step != own and not step[:1].isdigit(), others)
    return "/".join(("", first, *shared))
