"""A whole schema from the values that are known for some pages: a user's, or last night's."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any, NamedTuple

from occam_crawler.page.prices import has_price
from occam_crawler.records.candidates import candidates
from occam_crawler.records.rule_choice import (
    Example,
    best_element,
    learn_each,
    learn_rules,
    missed_by,
)
from occam_crawler.records.rules import Scope, matching
from occam_crawler.records.schema import Field, FieldType, Schema
from occam_crawler.records.scraped_page import ScrapedPage

Row = Mapping[str, Any]

_MONEY = re.compile(r"(?i)price|cost|salary|amount|fee|total|preis|prix|precio")
_CODE = re.compile(
    r"(?i)(^|[\W_])id\b|_id|sku|isbn|code|zip|phone|ean|upc|gtin|ref|model|name|title"
)
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,6})([.,]\d+)?")
_DAY = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?([./-])\d\d?\1\d{4}")
_AMOUNT = re.compile(r"\D{0,4}\d[\d., ']*\D{0,4}")
_URL = re.compile(r"https?://|/\w")
_MAX_SCOPES, _ROWS_OF_A_PAGE = 60, 4


class Lesson(NamedTuple):
    """A page, with the values of some of its records."""

    scraped: ScrapedPage
    rows: Sequence[Row]


class Miss(NamedTuple):
    field: str
    value: Any
    url: str


def learn_schema(
    lessons: Sequence[Lesson], others: Sequence[ScrapedPage]
) -> tuple[Schema, list[Miss]]:
    """Learn from values as a person types them. A miss is one that no rule finds on its page."""
    names = list(dict.fromkeys(name for _, rows in lessons for row in rows for name in row))
    kinds = {name: _type_of(name, lessons) for name in names}
    typed = [Lesson(s, [_typed(s, row, kinds) for row in rows]) for s, rows in lessons]
    many = next((lesson for lesson in typed if len(lesson.rows) > 1), None)
    each = learn_each(*many, kinds) if many else None
    placed, scopes = _placed(typed, each, kinds), _scopes(others, each)
    fields, misses = [], list[Miss]()
    for name in names:
        examples = [Example(scope, row[name]) for scope, row in placed if name in row]
        rules, missed = learn_rules(kinds[name], examples, scopes)
        fields.append(_narrowed(Field(name, kinds[name], rules), scopes))
        misses += (Miss(name, each.value, each.scope.scraped.url) for each in missed)
    least = min(len(row) for _, row in placed) if placed else 1
    return Schema(tuple(fields), each=each, min_fields=min(least, len(names) // 2 + 1)), misses


def relearnt(
    schema: Schema,
    names: Sequence[str],
    lessons: Sequence[Lesson],
    empty: Sequence[ScrapedPage] = (),
) -> Schema:
    """Return a schema in which new rules come before the old ones, for each field that needs some.

    The `empty` pages had no record. A rule as loose as `h1` would make one of each of them.
    """
    kinds, each = schema.columns, schema.each
    if each and not any(matching(scraped.document, each) for scraped, _ in lessons):
        each = learn_each(*max(lessons, key=lambda lesson: len(lesson.rows)), kinds) or each
    placed, fields = _placed(lessons, each, kinds), []
    scopes, empty_scopes = _scopes([scraped for scraped, _ in lessons], each), _scopes(empty, each)
    for field in schema.fields:
        examples = [Example(scope, row[field.name]) for scope, row in placed if field.name in row]
        is_suspect = field.name in names
        fields.append(_mended(field, examples, scopes, empty_scopes) if is_suspect else field)
    return replace(schema, fields=tuple(fields), each=each)


def _mended(
    field: Field, examples: Sequence[Example], scopes: Sequence[Scope], empty: Sequence[Scope]
) -> Field:
    """Put a new rule first, if it gives more of the stored values than the field's own rules do.

    Some of the values will have changed since they were stored, so half of them are enough. One
    alone may be chance, unless there is no other.
    """
    rules, missed = learn_rules(field.type, examples, scopes, most=1, empty=empty)
    found = len(examples) - len(missed)
    is_enough = found >= len(missed) and found >= min(2, len(examples))
    if not is_enough or len(missed) >= len(missed_by(field.rules, field.type, examples)):
        return field
    return field._replace(rules=tuple(dict.fromkeys((*rules, *field.rules))))


def _placed(
    lessons: Sequence[Lesson], each: str | None, kinds: Mapping[str, FieldType]
) -> list[tuple[Scope, Row]]:
    placed = []
    for scraped, rows in lessons:
        elements = matching(scraped.document, each)[:300] if each else []
        for row in rows[:_ROWS_OF_A_PAGE]:
            placed.append((Scope(scraped, best_element(scraped, elements, row, kinds)[0]), row))
    return placed


def _scopes(pages: Sequence[ScrapedPage], each: str | None) -> list[Scope]:
    if not each:
        return list(map(Scope, pages))
    found = [Scope(scraped, e) for scraped in pages for e in matching(scraped.document, each)]
    return found[:: len(found) // _MAX_SCOPES + 1]


def _type_of(name: str, lessons: Sequence[Lesson]) -> FieldType:
    """Return a field's type, by its name and by how its values were typed."""
    given = [(scraped, row[name]) for scraped, rows in lessons for row in rows if name in row]
    values = [value for _, value in given]
    if any(isinstance(value, list) for value in values):
        return FieldType.LIST
    texts = list(map(str, values))
    if _are_prices(name, texts):
        return FieldType.PRICE
    if not any(isinstance(value, str) for value in values) and not _CODE.search(name):
        return FieldType.NUMBER
    if all(map(_URL.match, texts)):
        return FieldType.URL
    if all(map(_DAY.fullmatch, texts)):
        return FieldType.DATE
    # "1200" is a number if the page shows it as "1,200", and otherwise may be a code.
    if all(map(_PLAIN_NUMBER.fullmatch, texts)) and not all(starmap(_is_shown_as_typed, given)):
        return FieldType.NUMBER
    return FieldType.TEXT


def _are_prices(name: str, texts: Sequence[str]) -> bool:
    if not all(map(_AMOUNT.fullmatch, texts)):
        return False
    return bool(_MONEY.search(name)) or all(map(has_price, texts))


def _is_shown_as_typed(scraped: ScrapedPage, value: Any) -> bool:
    return any(candidates(Scope(scraped), str(value), FieldType.TEXT))


def _typed(scraped: ScrapedPage, row: Row, kinds: Mapping[str, FieldType]) -> Row:
    return {name: _read(scraped, value, kinds[name]) for name, value in row.items()}


def _read(scraped: ScrapedPage, value: Any, kind: FieldType) -> Any:
    if kind is FieldType.LIST:
        return list(map(str, value)) if isinstance(value, list) else [str(value)]
    text = " ".join(str(value).split())
    if kind is FieldType.DATE and (parts := re.fullmatch(r"(\d\d?)\D(\d\d?)\D(\d{4})", text)):
        # A spreadsheet writes a date in its owner's order, so the page has to say which is meant.
        days = [f"{parts[3]}-{parts[m]:0>2}-{parts[3 - m]:0>2}" for m in (1, 2)]
        return next((day for day in days if any(candidates(Scope(scraped), day, kind))), text)
    typed = scraped.values.typed(text, kind, is_declared=not isinstance(value, str))
    return text if typed is None else typed


def _narrowed(field: Field, scopes: Sequence[Scope]) -> Field:
    """Make a number of a text that is one on every page, unless it is a code."""
    if field.type is not FieldType.TEXT or _CODE.search(field.name):
        return field
    texts = [found.value for scope in scopes if (found := scope.find(field))]
    is_number = texts and all(map(_PLAIN_NUMBER.fullmatch, texts))
    return Field(field.name, FieldType.NUMBER, field.rules) if is_number else field
