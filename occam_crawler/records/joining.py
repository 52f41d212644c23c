"""Making one record of those that have the same key."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

from occam_crawler.records.schema import Record
from occam_crawler.urls.parsing import normalise


class _Statement(NamedTuple):
    """Fields that only make sense together."""

    amounts: tuple[str, ...]
    details: tuple[str, ...]

    def is_in(self, record: Record) -> bool:
        return any(record.get(name) is not None for name in self.amounts)

    def is_same_in(self, one: Record, other: Record) -> bool:
        """Say whether two records share an amount, and differ in no amount, currency or period."""
        names = (*self.amounts, "currency", "salaryPeriod")
        shared = {name for name in names if None not in (one.get(name), other.get(name))}
        return not shared.isdisjoint(self.amounts) and all(one[n] == other[n] for n in shared)


_STATEMENTS = (
    _Statement(("price",), ("regularPrice", "currency", "currencyRaw")),
    _Statement(("baseSalary", "baseSalaryMax"), ("currency", "salaryPeriod")),
)


def key_of(record: Record, names: Sequence[str]) -> str | None:
    """Return what a record shares with the others of its key, or None if a part of it is null."""
    values = {name: record.get(name) for name in sorted(names)}
    if not values or None in values.values():
        return None
    if "url" in values:
        values["url"] = normalise(record["url"]) or record["url"]
    return json.dumps({name: str(value) for name, value in values.items()})


def filled(record: Record, other: Record, where: str = "") -> Record:
    """Give a record the values that only another has. `where` is added to their evidence.

    A price comes with its old price and its currency, and never gets those of a different price.
    """
    taken = {name for name in other if record.get(name) is None}
    for statement in _STATEMENTS:
        if not statement.is_in(other):
            continue
        if not statement.is_in(record):
            taken |= {name for name in statement.details if other.get(name) is not None}
        elif not statement.is_same_in(record, other):
            taken -= {*statement.amounts, *statement.details}
    gained = {name: value if name in taken else record.get(name) for name, value in other.items()}
    evidence = {name: text + where for name, text in other["evidence"].items() if name in taken}
    return record | gained | {"evidence": record["evidence"] | evidence}


def are_copies(records: Iterable[Record]) -> bool:
    """Say whether records with one key have the same value wherever two of them have any."""
    known: dict[str, Any] = {}
    pairs = (pair for record in records for pair in _compared_values(record).items())
    return all(known.setdefault(name, value) == value for name, value in pairs)


def without_repeats(records: Iterable[Record]) -> list[Record]:
    by_values: dict[str, Record] = {}
    for record in records:
        by_values.setdefault(json.dumps(_compared_values(record), sort_keys=True), record)
    return list(by_values.values())


def _compared_values(record: Record) -> dict[str, Any]:
    """Return the values that were found, and so not the page's URL or the time."""
    values = {name: record[name] for name in record["evidence"]}
    if isinstance(url := values.get("url"), str):
        values["url"] = normalise(url) or url
    return values


def joined_by(names: Sequence[str], records: Sequence[Record]) -> list[Record]:
    """Join one page's copies of a record. Records that differ are kept, whatever their key."""
    by_key: dict[str | int, list[Record]] = defaultdict(list)
    for place, record in enumerate(records):
        by_key[key_of(record, names) or place].append(record)
    joined = []
    for alike in by_key.values():
        is_one = len(alike) == 1 or are_copies(alike)
        joined += [reduce(filled, alike)] if is_one else without_repeats(alike)
    return joined
