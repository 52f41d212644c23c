"""The typed records that have been extracted from each page."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from occam_crawler.records.places import Places
from occam_crawler.records.schema import ListPage, Record
from occam_crawler.store.lines import to_json
from occam_crawler.store.sql.database import Database, marks


@dataclass(frozen=True)
class Extraction:
    records: list[Record]
    source: str | None
    """The hash of the HTML."""
    schema: str
    """A hash of the user's schema."""
    made_with: str
    """A hash of that schema with its repairs, and of our own code."""
    number: int
    """The pass in which it was made."""
    before: list[Record] | None = None
    """The records of the page as it was until that pass, if it was any different."""
    is_comparable: bool = False
    """Those were found by the same schema."""
    delivered_in: int = 0
    """The last pass in which the page's own records were yielded as items."""
    failure: str | None = None
    """Why the last extraction failed. The rest of the extraction is as it was before that."""
    extractor: str = ""
    """A hash of our own code alone."""
    confirmed_at: str | None = None
    """When all of the page's values were last seen, as of the start of the latest pass."""
    uncompared: list[str] = field(default_factory=list)
    """Fields that did not change in that pass, and that newer code has read again since."""
    places: Places = field(default_factory=Places)
    """Where the page has its values. Its `records` may have some by its site's other pages."""
    places_before: Places = field(default_factory=Places)
    """Those of the copy that gave `before`."""
    list_page: ListPage = field(default_factory=ListPage)

    def changes(self, number: int) -> dict[str, list[Any]]:
        """Return the old and the new value of each field that changed in a pass.

        On a page of several records, each is a list with a value for every record.
        """
        if self.number != number or self.before is None:
            return {}
        is_many = len(self.before) > 1 or len(self.records) > 1
        ignored = ("evidence", *self.uncompared, *(() if is_many else ("url",)))
        changes = {}
        for name in _fields_of_all([*self.before, *self.records]):
            if name not in ignored and _differs(name, self.before, self.records):
                changes[name] = [
                    _values(name, side, is_many) for side in (self.before, self.records)
                ]
        return changes


def _fields_of_all(records: Sequence[Record]) -> list[str]:
    if not records:
        return []
    return [name for name in records[0] if all(name in record for record in records)]


def _differs(name: str, before: Sequence[Record], now: Sequence[Record]) -> bool:
    """Say whether a field's values differ. The order of a product's variants does not count."""

    def values(records: Sequence[Record]) -> list[Any]:
        found = [record[name] for record in records] or [None]
        return list(map(_in_any_order, found)) if name == "variants" else found

    return values(before) != values(now)


def _in_any_order(value: Any) -> Any:
    return sorted(value, key=repr) if isinstance(value, list) else value


def _values(name: str, records: Sequence[Record], as_list: bool) -> Any:
    if as_list:
        return [record[name] for record in records]
    return records[0][name] if records else None


class Extractions:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, keys: Sequence[str]) -> dict[str, Extraction]:
        sql = f"SELECT key, extraction FROM extracted WHERE key IN {marks(keys)}"
        rows = await self._database.transact(lambda transaction: transaction.run(sql, keys))
        return {key: Extraction(**json.loads(extraction)) for key, extraction in rows}

    async def keys_of_list_pages(self) -> list[str]:
        """Return the keys of all pages that name or once named a next page, and a few others."""
        sql = """SELECT key FROM extracted WHERE extraction LIKE '%next":%'"""
        rows = await self._database.transact(lambda transaction: transaction.run(sql))
        return [key for (key,) in rows]

    async def put(self, extractions: Mapping[str, Extraction]) -> None:
        sql = (
            "INSERT INTO extracted VALUES (?, ?) ON CONFLICT"
            " (key) DO UPDATE SET extraction = excluded.extraction"
        )
        if rows := [(key, to_json(extraction)) for key, extraction in extractions.items()]:
            await self._database.transact(lambda transaction: transaction.run_many(sql, rows))

    async def are_any(self) -> bool:
        sql = "SELECT 1 FROM extracted LIMIT 1"
        return bool(await self._database.transact(lambda transaction: transaction.run(sql)))
