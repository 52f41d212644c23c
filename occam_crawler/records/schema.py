"""A schema, as plain data. config/schemas.py reads one from a file."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

Record = dict[str, Any]


class FieldType(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    PRICE = "price"
    DATE = "date"
    URL = "url"
    LIST = "list"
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


FoundFields = dict[str, Found | None]
"""What a page gave for one record, by the name of the field."""


@dataclass(frozen=True)
class Schema:
    fields: tuple[Field, ...]
    built_in: str | None = None
    each: str | None = None
    """The selector of the element that holds one record, on a page of many."""
    min_fields: int = 1
    """With fewer values than this, there is no record."""

    @property
    def columns(self) -> dict[str, FieldType]:
        return {"url": FieldType.URL} | {field.name: field.type for field in self.fields}

    @property
    def needs_markdown(self) -> bool:
        return self.built_in in ("article", "job")

    @property
    def required(self) -> tuple[str, ...]:
        """The fields without which a record's page gets a render check."""
        return ("price",) if self.built_in == "product" else ()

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
    return Schema(tuple(Field(own, FieldType(kind or "text")) for own, _, kind in pairs), name)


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
