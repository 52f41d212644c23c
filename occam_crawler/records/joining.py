"""Making one record of those that have the same key."""

import json
from collections.abc import Sequence

from occam_crawler.records.schema import Record
from occam_crawler.urls.parsing import normalise


def key_of(record: Record, names: Sequence[str]) -> str | None:
    """Return what a record shares with the others of its key, or None if a part of it is null."""
    values = {name: record.get(name) for name in sorted(names)}
    if not values or None in values.values():
        return None
    if "url" in values:
        values["url"] = normalise(record["url"]) or record["url"]
    return json.dumps({name: str(value) for name, value in values.items()})


def filled(record: Record, other: Record, where: str = "") -> Record:
    """Give a record the values that only another has. `where` is added to their evidence."""
    gained = {name: value for name, value in other.items() if record.get(name) is None}
    evidence = {name: text + where for name, text in other["evidence"].items() if name in gained}
    return record | gained | {"evidence": record["evidence"] | evidence}


def joined_by(names: Sequence[str], records: Sequence[Record]) -> list[Record]:
    """Join one page's records. Where they differ, the first one's value counts."""
    by_key: dict[str | int, Record] = {}
    for place, record in enumerate(records):
        key = key_of(record, names) or place
        by_key[key] = filled(by_key[key], record) if key in by_key else record
    return list(by_key.values())
