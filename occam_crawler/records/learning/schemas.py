"""A whole schema from the values that a user wants of some pages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any, NamedTuple

from turbohtml import Element

from occam_crawler.page.element_names import name_words
from occam_crawler.page.prices import PRICE_NAME, has_price
from occam_crawler.records.learning.candidates import candidates, is_same, paths_to
from occam_crawler.records.learning.repeats import (
    Kinds,
    Lesson,
    Placed,
    Row,
    examples_of,
    is_one_of_many,
    placed,
    some_scopes,
    with_repeat,
)
from occam_crawler.records.learning.rule_choice import learn_rules
from occam_crawler.records.rules.scopes import Scope
from occam_crawler.records.schema import Field, FieldType, Found, Schema
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.records.values.conventions import with_plain_digits

_MONEY = re.compile(r"(.* )?(costs?|salary|fees?)( (min|max|from|to|per .*))?")
_MAY_BE_MONEY = re.compile(r"(.* )?(amount|(sub)?total)")
"""Both are for a name's words. `shipping_fee` is money, and `total_pages` is not."""
_BARE_AMOUNT = re.compile(r"\d[\d., ']*")
_WITH_CENTS = re.compile(r".*[.,]\d\d")
_CODE = re.compile(
    r"(?i)(^|[\W_])id\b|_id|sku|isbn|code|zip|phone|ean|upc|gtin|ref|model|name|title"
)
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,6})([.,]\d+)?")
_DAY = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?([./-])\d\d?\1\d{4}")
_AMOUNT = re.compile(r"\D{0,4}\d[\d., ']*\D{0,4}")
_URL = re.compile(r"https?://|/\w")
_TRUTH = re.compile(r"(?i)true|false")
_DURATION = re.compile(r"P(\d+D)?T(\d+[HMS]){1,3}")
_SPELLINGS = {
    FieldType.BOOLEAN: _TRUTH.fullmatch,
    FieldType.DURATION: _DURATION.fullmatch,
    FieldType.URL: _URL.match,
    FieldType.DATE: _DAY.fullmatch,
}
_ROWS_OF_A_PAGE = 4


class Miss(NamedTuple):
    """An example's value that the learnt schema does not give."""

    field: str
    value: Any
    """None if the example leaves it blank."""
    url: str
    found: Found | None
    """What the schema gives instead."""


def learn_schema(
    lessons: Sequence[Lesson], others: Sequence[ScrapedPage]
) -> tuple[Schema, list[Miss]]:
    """Learn from values as a person types them. A field that a row lacks is blank there."""
    names = dict.fromkeys(name for _, rows in lessons for row in rows for name in row)
    bare = Schema(tuple(Field(name, _type_of(name, lessons)) for name in names))
    typed = [
        Lesson(scraped, [_typed(scraped, row, bare.columns) for row in rows[:_ROWS_OF_A_PAGE]])
        for scraped, rows in lessons
    ]
    longest = max(typed, key=lambda lesson: len(lesson.rows))
    repeated = with_repeat(bare, longest)
    if len(longest.rows) > 1 or is_one_of_many(longest, repeated):
        return _with_rules(repeated, typed, others)
    schema, misses = _with_rules(bare, typed, others)
    is_unfound = any(miss.found is None for miss in misses)
    if is_unfound and repeated.each_from:  # The values may be in a response that the page fetched.
        return min((schema, misses), _with_rules(repeated, typed, others), key=lambda x: len(x[1]))
    return schema, misses


def _with_rules(
    schema: Schema, lessons: Sequence[Lesson], others: Sequence[ScrapedPage]
) -> tuple[Schema, list[Miss]]:
    rows = [each for lesson in lessons for each in placed(lesson, schema) or _unplaced(lesson)]
    scopes = some_scopes(others, schema)
    fields, misses = [], list[Miss]()
    for field in schema.fields:
        blank = [each.scope for each in rows if field.name not in each.row]
        learnt = field._replace(rules=learn_rules(field, examples_of(field, rows), scopes, blank))
        fields.append(_narrowed(learnt, scopes))
        misses += _misses(learnt, rows)
    least = min(len(fields) // 2 + 1, *(len(each.row) for each in rows))
    return replace(schema, fields=tuple(fields), min_fields=least), misses


def _misses(field: Field, rows: Sequence[Placed]) -> Iterator[Miss]:
    """Apply a finished field to the examples, as a crawl would."""
    for scope, row, _ in rows:
        found, wanted = scope.find(field), row.get(field.name)
        if found is None or wanted is None:
            agrees = found is None and wanted is None
        else:
            agrees = is_same(found.value, wanted, field.type)
        if not agrees:
            yield Miss(field.name, wanted, scope.scraped.url, found)


def _unplaced(lesson: Lesson) -> list[Placed]:
    """A page that lacks the repeated part would give no record, so its values are misses."""
    nowhere = Scope(lesson.scraped, Element("div"))
    return [Placed(nowhere, row, 0) for row in lesson.rows]


def _type_of(name: str, lessons: Sequence[Lesson]) -> FieldType:
    """Return a field's type, by its name and by how its values were typed."""
    given = [(scraped, row[name]) for scraped, rows in lessons for row in rows if name in row]
    values = [value for _, value in given]
    if any(isinstance(value, list) for value in values):
        return FieldType.LIST
    texts = [with_plain_digits(str(value)) for value in values]
    for kind, spelling in _SPELLINGS.items():
        if all(map(spelling, texts)):
            return kind
    if _are_prices(name, texts):
        return FieldType.PRICE
    if not any(isinstance(value, str) for value in values) and not _CODE.search(name):
        return FieldType.NUMBER
    # "1200" is a number if the page shows it as "1,200", and otherwise may be a code.
    if all(map(_PLAIN_NUMBER.fullmatch, texts)) and not all(starmap(_is_shown_as_typed, given)):
        return FieldType.NUMBER
    return FieldType.TEXT


def _are_prices(name: str, texts: Sequence[str]) -> bool:
    if not all(map(_AMOUNT.fullmatch, texts)):
        return False
    if PRICE_NAME.search(name) or all(map(has_price, texts)):
        return True
    if not all(has_price(text) or _BARE_AMOUNT.fullmatch(text) for text in texts):
        return False  # It has a unit, as "45 min" does.
    words = " ".join(name_words(name)).lower()
    if _MAY_BE_MONEY.fullmatch(words):
        return any(has_price(text) or _WITH_CENTS.fullmatch(text) for text in texts)
    return _MONEY.fullmatch(words) is not None


def _is_shown_as_typed(scraped: ScrapedPage, value: Any) -> bool:
    return _is_on(scraped, str(value), FieldType.TEXT)


def _is_on(scraped: ScrapedPage, value: Any, kind: FieldType) -> bool:
    page = Scope(scraped)
    data = (response.data for response in scraped.responses)
    return any(candidates(page, value, kind)) or any(
        any(paths_to(d, page, value, kind)) for d in data
    )


def _typed(scraped: ScrapedPage, row: Row, kinds: Kinds) -> Row:
    return {name: _read(scraped, value, kinds[name]) for name, value in row.items()}


def _read(scraped: ScrapedPage, value: Any, kind: FieldType) -> Any:
    if kind is FieldType.LIST:
        return list(map(str, value)) if isinstance(value, list) else [str(value)]
    text = " ".join(str(value).split())
    if kind is FieldType.DATE and (parts := re.fullmatch(r"(\d\d?)\D(\d\d?)\D(\d{4})", text)):
        # A spreadsheet writes a date in its owner's order, so the page has to say which is meant.
        days = [f"{parts[3]}-{parts[m]:0>2}-{parts[3 - m]:0>2}" for m in (1, 2)]
        return next((day for day in days if _is_on(scraped, day, kind)), text)
    typed = scraped.values.typed(text, kind, is_declared=not isinstance(value, str))
    return text if typed is None else typed


def _narrowed(field: Field, scopes: Sequence[Scope]) -> Field:
    """Make a number of a text that is one on every page, unless it is a code."""
    if field.type is not FieldType.TEXT or _CODE.search(field.name):
        return field
    texts = [found.value for scope in scopes if (found := scope.find(field))]
    is_number = texts and all(map(_PLAIN_NUMBER.fullmatch, texts))
    return Field(field.name, FieldType.NUMBER, field.rules) if is_number else field
