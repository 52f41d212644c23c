"""The typed records that have been extracted from each page."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from occam_crawler.records.schema import Record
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

    def changes(self, number: int) -> dict[str, list[Any]]:
        """Return the old and the new value of each field that changed in a pass.

        On a page of several records, each is a list with a value for every record.
        """
        if self.number != number or self.before is None:
            return {}
        is_many = len(self.before) > 1 or len(self.records) > 1
        ignored = ("evidence",) if is_many else ("evidence", "url")
        changes = {}
        for name in _fields_of_all([*self.before, *self.records]):
            old, new = (_values(name, side, is_many) for side in (self.before, self.records))
            if name not in ignored and old != new:
                changes[name] = [old, new]
        return changes


def _fields_of_all(records: Sequence[Record]) -> list[str]:
    if not records:
        return []
    return [name for name in records[0] if all(name in record for record in records)]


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
