"""The ledger of what each export wrote, from which `export --changed` finds what is new.

Exports with the same options share a ledger, which has every row that one of them has seen and the
number of the export that saw it last change. export_cursors.py knows which of those exports an
index has loaded.
"""

import json
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from occam_crawler.store.export_cursors import Cursor, last_number
from occam_crawler.store.sql.database import Database, Transaction, marks
from occam_crawler.store.sql.reading import batches, select

_BATCH = 100


class RowState(NamedTuple):
    hash: str | None
    """None once the row is deleted."""
    changed_in: int
    first_in: int


@dataclass(frozen=True)
class ExportedPage:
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
    cursor: Cursor

    @property
    def options(self) -> str:
        return self.cursor.options

    def is_news(self, row: RowState) -> bool:
        """Say whether the index may lack a row as it now is, or may have one that is deleted."""
        if self.cursor.consumed is None:  # It may have been fed from a file of another name.
            return True
        was_sent = row.first_in <= (self.cursor.begun or 0)
        return row.changed_in > self.cursor.consumed and (row.hash is not None or was_sent)

    def is_due_deletion(self, row: RowState) -> bool:
        """Say whether a row is deleted, and an earlier export to this path may have sent it."""
        was_sent = 0 < row.first_in <= (self.cursor.begun or 0)
        return row.hash is None and was_sent and self.is_news(row)

    async def ledger_pages(self, keys: Sequence[str]) -> dict[str, ExportedPage]:
        return await self.database.transact(lambda transaction: self._pages(transaction, keys))

    async def of_former_options(self) -> AsyncIterator[dict[str, ExportedPage]]:
        """Yield, some pages at a time, the rows that the path's other options have given."""
        sql = "SELECT key, page FROM exported WHERE options = ? AND key > ? ORDER BY key"
        for options in self.cursor.former_options:
            async for rows in batches(self.database, sql, [options], size=_BATCH):
                yield {key: _load(exported) for key, exported in rows}

    async def without_entry(self) -> dict[str, ExportedPage]:
        """Return the pages that were taken back, and have not been fetched again."""
        sql = (
            "SELECT key, page FROM exported WHERE options = ?"
            " AND NOT EXISTS (SELECT 1 FROM entries WHERE entries.key = exported.key)"
        )
        rows = await select(self.database, sql, [self.options])
        return {key: _load(exported) for key, exported in rows}

    async def update(self, pages: Mapping[str, PageRows]) -> dict[str, ExportedPage]:
        """Take in the rows that some pages have now, and return what the ledger then holds."""

        def work(transaction: Transaction) -> dict[str, ExportedPage]:
            # In a fleet, an export that began later may have passed these pages already.
            last = last_number(transaction, self.options)
            number = self.cursor.number if last == self.cursor.number else last + 1
            old = self._pages(transaction, list(pages))
            new = {
                k: self._advanced(old.get(k, ExportedPage()), page, number)
                for k, page in pages.items()
            }
            transaction.run_many(
                "INSERT INTO exported VALUES (?, ?, ?)"
                " ON CONFLICT (options, key) DO UPDATE SET page = excluded.page",
                [(self.options, k, json.dumps(vars(e))) for k, e in new.items() if e != old.get(k)],
            )
            return new

        return await self.database.transact(work)

    def _advanced(self, old: ExportedPage, page: PageRows, number: int) -> ExportedPage:
        rows = {}
        for row_id in {**old.rows, **page.hashes}:
            now, before = page.hashes.get(row_id), old.rows.get(row_id)
            if before is None:
                rows[row_id] = RowState(now, number, 0 if now is None else self.cursor.number)
            elif before.hash == now:
                rows[row_id] = before
            else:
                rows[row_id] = RowState(now, number, before.first_in)
        return ExportedPage(page.url, page.signature, rows)

    def _pages(self, transaction: Transaction, keys: Sequence[str]) -> dict[str, ExportedPage]:
        sql = f"SELECT key, page FROM exported WHERE options = ? AND key IN {marks(keys)}"
        return {
            key: _load(exported) for key, exported in transaction.run(sql, [self.options, *keys])
        }


async def ids_ever_exported(database: Database, options: str, key: str) -> dict[str, str]:
    """Return the URL, by id, of each row of a page that the ledger has seen."""
    sql = "SELECT page FROM exported WHERE options = ? AND key = ?"
    pages = [_load(text) for (text,) in await select(database, sql, [options, key])]
    return {row_id: page.url for page in pages for row_id in page.rows}


def _load(text: str) -> ExportedPage:
    stored = json.loads(text)
    rows = {row_id: RowState(*state) for row_id, state in stored["rows"].items()}
    return ExportedPage(stored["url"], stored["signature"], rows)
