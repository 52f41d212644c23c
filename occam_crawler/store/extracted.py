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
        sides = self.before, self.records
        names = dict.fromkeys(name for side in sides for record in side for name in record)
        is_many = any(len(side) > 1 for side in sides)
        changes: dict[str, list[Any]] = {}
        for name in (n for n in names if n != "evidence" and (is_many or n != "url")):
            if all(name in record for side in sides for record in side):
                old, new = ([record[name] for record in side] for side in sides)
                pair = [old, new] if is_many else [next(iter(each), None) for each in (old, new)]
                changes |= {name: pair} if pair[0] != pair[1] else {}
        return changes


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
