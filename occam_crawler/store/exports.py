"""The ledger of what each export wrote, from which `export --changed` finds what is new.

Exports with the same options share a ledger, which has every row that one of them has seen and the
number of the export that saw it last change. A file's cursor is the number of its last export that
finished. The cursor moves only once the file is whole, so a killed export loses nothing.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from occam_crawler.store.sql.database import Database, Transaction, marks
from occam_crawler.store.work import digest


class RowState(NamedTuple):
    hash: str | None
    """None once the row is deleted."""
    changed_in: int
    first_in: int


@dataclass(frozen=True)
class Entry:
    """The rows of one page."""

    url: str = ""
    signature: str | None = None
    """A hash of all that its rows are made from."""
    rows: Mapping[str, RowState] = field(default_factory=dict)
    """By id."""


class PageRows(NamedTuple):
    url: str
    signature: str | None
    hashes: Mapping[str, str | None]
    """By id. None is for a row that an index may have from before there was a ledger."""


@dataclass(frozen=True)
class Ledger:
    """One export's view of the ledger."""

    database: Database
    options: str
    file: str
    number: int
    finished: int | None
    """The number of the last export that finished to this file."""
    begun: int | None
    """That of the last one that began. It may have been killed after its file had appeared."""

    @classmethod
    async def begin(cls, database: Database, options: str, file: str) -> "Ledger":
        place = [options, digest(file)]

        def work(transaction: Transaction) -> Ledger:
            number = _last_number(transaction, options) + 1
            sql = "SELECT finished, begun FROM export_cursors WHERE options = ? AND file = ?"
            finished, begun = next(iter(transaction.run(sql, place)), (None, None))
            transaction.run(
                "INSERT INTO export_cursors VALUES (?, ?, ?, NULL)"
                " ON CONFLICT (options, file) DO UPDATE SET begun = excluded.begun",
                [*place, number],
            )
            return cls(database, options, place[1], number, finished, begun)

        return await database.transact(work)

    def is_news(self, row: RowState) -> bool:
        if self.finished is None:  # Its index may have been fed from a file of another name.
            return True
        was_sent = row.first_in <= (self.begun or 0)
        return row.changed_in > self.finished and (row.hash is not None or was_sent)

    async def entries(self, keys: Sequence[str]) -> dict[str, Entry]:
        return await self.database.transact(lambda transaction: self._entries(transaction, keys))

    async def without_record(self) -> dict[str, Entry]:
        """Return the entries of pages that were taken back, and have not been fetched again."""
        sql = (
            "SELECT key, entry FROM exported WHERE options = ?"
            " AND NOT EXISTS (SELECT 1 FROM records WHERE records.key = exported.key)"
        )
        rows = await self.database.transact(lambda t: t.run(sql, [self.options]))
        return {key: _load(entry) for key, entry in rows}

    async def update(self, pages: Mapping[str, PageRows]) -> dict[str, Entry]:
        """Take in the rows that some pages have now, and return their new entries."""

        def work(transaction: Transaction) -> dict[str, Entry]:
            # In a fleet, an export that began later may have passed these pages already.
            last = _last_number(transaction, self.options)
            number = self.number if last == self.number else last + 1
            old = self._entries(transaction, list(pages))
            new = {
                k: self._advanced(old.get(k, Entry()), page, number) for k, page in pages.items()
            }
            transaction.run_many(
                "INSERT INTO exported VALUES (?, ?, ?)"
                " ON CONFLICT (options, key) DO UPDATE SET entry = excluded.entry",
                [(self.options, k, json.dumps(vars(e))) for k, e in new.items() if e != old.get(k)],
            )
            return new

        return await self.database.transact(work)

    async def finish(self) -> None:
        sql = "UPDATE export_cursors SET finished = ? WHERE options = ? AND file = ?"
        await self.database.transact(lambda t: t.run(sql, [self.number, self.options, self.file]))

    def _advanced(self, old: Entry, page: PageRows, number: int) -> Entry:
        rows = {}
        for row_id in {**old.rows, **page.hashes}:
            now, before = page.hashes.get(row_id), old.rows.get(row_id)
            first_in = before.first_in if before else 0 if now is None else self.number
            rows[row_id] = (
                before if before and before.hash == now else RowState(now, number, first_in)
            )
        return Entry(page.url, page.signature, rows)

    def _entries(self, transaction: Transaction, keys: Sequence[str]) -> dict[str, Entry]:
        sql = f"SELECT key, entry FROM exported WHERE options = ? AND key IN {marks(keys)}"
        return {key: _load(entry) for key, entry in transaction.run(sql, [self.options, *keys])}


def _last_number(transaction: Transaction, options: str) -> int:
    transaction.lock("exports")
    sql = "SELECT coalesce(max(begun), 0) FROM export_cursors WHERE options = ?"
    return int(transaction.run(sql, [options])[0][0])


def _load(text: str) -> Entry:
    stored = json.loads(text)
    rows = {row_id: RowState(*state) for row_id, state in stored["rows"].items()}
    return Entry(stored["url"], stored["signature"], rows)
