"""A schema, as plain data. config/schemas.py reads one from a file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, TypedDict

Record = dict[str, Any]


class FieldType(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    PRICE = "price"
    DATE = "date"
    URL = "url"
    LIST = "list"
    INTEGER = "integer"
    BOOLEAN = "boolean"
    DURATION = "duration"
    """In seconds."""
    OBJECTS = "objects"
    """A list of small records, such as a product's variants. Only built-in fields have it."""


class Rule(NamedTuple):
    """One way to find a value."""

    kind: str
    """`css`, `xpath`, `label` or `path`."""
    query: str
    pattern: str | None = None
    """A regular expression. Its first group, or else its match, is the value."""

    def __str__(self) -> str:
        return f"{self.kind} {self.query}"


class Field(NamedTuple):
    name: str
    type: FieldType = FieldType.TEXT
    rules: tuple[Rule, ...] = ()
    """The first that finds a value gives it."""


class Found(NamedTuple):
    value: Any
    evidence: str
    chance: float = 1.0
    """That it is right, if a model chose it and says so."""


STRAY = ", in a hidden element or a card that links elsewhere"
"""The end of the evidence for a price that may not be the page's own."""

FoundFields = dict[str, Found | None]
"""What a page gave for one record, by the name of the field."""


class Paging(NamedTuple):
    """Where a page names the next one."""

    rules: tuple[Rule, ...]
    parameter: str | None = None
    """If the value is a cursor or a number and not a URL, the parameter that it is sent in."""


class ListPage(TypedDict, total=False):
    """What a response says of the paged list that it may be a part of."""

    next: str
    """The URL at which the list goes on."""
    earlier_next: list[str]
    """Those at which it went on in earlier passes. Only a stored page has them."""
    is_empty: bool
    """Whether it is JSON that has the list, with no item in it."""
    has_next_path: bool
    """Whether JSON has the path of `next`, if only as null."""
    lacks_items_path: bool
    keys: str
    """Those that JSON has, if it lacks either path."""


_FIRST_MEMBERS = ("fields", "built_in", "each", "min_fields")


@dataclass(frozen=True, repr=False)
class Schema:
    fields: tuple[Field, ...]
    built_in: str | None = None
    """The built-in schema that it is or extends, which gives the fields that have no rules."""
    each: str | None = None
    """The selector of the element that holds one record, on a page of many."""
    min_fields: int = 1
    """With fewer values than this, there is no record."""
    each_paths: tuple[str, ...] = ()
    """Where JSON has the items that are one record each. The first path that is there counts."""
    each_from: str | None = None
    """A part of the URL of the responses that `each_paths` are for."""
    key: tuple[str, ...] = ()
    """Records that have the same values in these fields are one record."""
    required: tuple[str, ...] = ()
    """The fields without which a record's page gets a render check."""
    paging: Paging | None = None

    def __repr__(self) -> str:
        """Name later members only if they are used, as crawls store a hash of this as its key."""
        usual = vars(BUILT_IN.get(self.built_in or "", Schema(())))
        members = (
            f"{name}={value!r}"
            for name, value in vars(self).items()
            if name in _FIRST_MEMBERS or value != usual[name]
        )
        return f"Schema({', '.join(members)})"

    @property
    def own_fields(self) -> tuple[Field, ...]:
        """Those that rules find, and not a built-in schema."""
        return tuple(field for field in self.fields if field.rules)

    @property
    def is_for_json(self) -> bool:
        """Whether it is written for JSON: its items are at a path, or each of its fields is."""
        has_path = (any(rule.kind == "path" for rule in field.rules) for field in self.fields)
        return bool(self.each_paths) or all(has_path)

    @property
    def prefers_json(self) -> bool:
        """Whether it is for an API: only paths find its items, and no part of it needs a page."""
        return bool(self.each_paths) and not (self.each or self.each_from or self.built_in)

    @property
    def columns(self) -> dict[str, FieldType]:
        return {"url": FieldType.URL} | {field.name: field.type for field in self.fields}

    @property
    def needs_markdown(self) -> bool:
        return self.built_in in ("article", "job")

    def lacks_required(self, records: Sequence[Record]) -> bool:
        """Say whether a page gave no record, or one without a required field."""
        return not records or any(r[name] is None for r in records for name in self.required)

    def record(self, url: str, found: Mapping[str, Found | None]) -> Record:
        """A field that is named `url` takes the place of the page's, if it is found."""
        known = {name: each for name in self.columns if (each := found.get(name))}
        values = {name: each.value for name, each in known.items()}
        evidence = {name: each.evidence for name, each in known.items()}
        return dict.fromkeys(self.columns) | {"url": url} | values | {"evidence": evidence}

    def is_enough(self, record: Record) -> bool:
        return len(record["evidence"]) >= self.min_fields


def first(candidates: Iterable[Found | None]) -> Found | None:
    return next((each for each in candidates if each and each.value not in (None, "", [])), None)


def _built_in(name: str, fields: str) -> Schema:
    pairs = (field.partition(":") for field in fields.split())
    typed = tuple(Field(own, FieldType(kind or "text")) for own, _, kind in pairs)
    return Schema(typed, name, required=("price",) if name == "product" else ())


# The names are those of zyte-common-items, with its nested objects made flat.
BUILT_IN = {
    name: _built_in(name, fields)
    for name, fields in {
        "product": "name price:price regularPrice:price currency currencyRaw availability sku gtin"
        " mpn brand description mainImage:url ratingValue:number reviewCount:number"
        " variants:objects images:list breadcrumbs:objects additionalProperties:objects",
        "article": "headline datePublished:date dateModified:date authors:list inLanguage"
        " description mainImage:url articleBody",
        "job": "jobTitle hiringOrganization jobLocation employmentType baseSalary:price"
        " baseSalaryMax:price currency salaryPeriod datePublished:date validThrough:date"
        " requisitionId description",
    }.items()
}
OBJECT_MEMBERS = {
    name: {field.name: field.type for field in _built_in(name, members).fields}
    for name, members in {
        "variants": "sku name price:price regularPrice:price availability",
        "breadcrumbs": "name url:url",
        "additionalProperties": "name value",
    }.items()
}
"""What each object has, in the built-in fields whose type is `objects`."""
