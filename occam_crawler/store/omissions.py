"""What exports have left out of the pages that repeat others.

That depends on the other pages, so a page's own history does not tell `export --since` which of its
rows an index may have. Each omission is therefore kept for as long as earlier entries are.
"""

import json
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from occam_crawler.store.history import PASSES_KEPT, latest_pass
from occam_crawler.store.sql.database import Database, Transaction, marks
from occam_crawler.store.sql.reading import batches, select

_PRESENT = 0
"""In place of `until_pass`, for the omission that applies now."""
_LAST_EXPORT = ""
"""In place of a key, for the row whose `until_pass` is the pass of the last export."""
_INSERT = "INSERT INTO omissions VALUES (?, ?, ?, ?)"


class Omission(NamedTuple):
    text_hash: str | None = None
    """Of the Markdown that the lines are of."""
    lines: Sequence[Sequence[int]] = ()
    """The start and the end of each run of lines."""


NOTHING = Omission()


@dataclass(frozen=True)
class Omissions:
    """Those of the exports with one set of options."""

    database: Database
    options: str

    async def present(self, keys: Sequence[str]) -> dict[str, Omission]:
        return await self.database.transact(lambda transaction: self._present(transaction, keys))

    async def former(self, key: str, after: int) -> list[Omission]:
        """Return a page's other omissions, which exports can have made since a pass."""
        sql = "SELECT omission FROM omissions WHERE options = ? AND key = ? AND until_pass > ?"
        rows = await select(self.database, sql, [self.options, key, after])
        return [_load(text) for (text,) in rows]

    async def changed_since(self, number: int) -> AsyncIterator[str]:
        """Yield the key of each page that has `former` omissions."""
        sql = (
            "SELECT DISTINCT key FROM omissions"
            " WHERE options = ? AND until_pass > ? AND key > ? ORDER BY key"
        )
        async for rows in batches(self.database, sql, [self.options, number]):
            for (key,) in rows:
                yield key

    async def update(self, omissions: Mapping[str, Omission]) -> None:
        """Store what is left out of some pages now, and keep what that replaces."""

        def work(transaction: Transaction) -> None:
            old = self._present(transaction, list(omissions))
            until_pass = self._first_pass_not_exported(transaction)
            for key, new in omissions.items():
                before = old.get(key, NOTHING)
                if new == before:
                    continue
                sql = "DELETE FROM omissions WHERE options = ? AND key = ? AND until_pass = ?"
                transaction.run(sql, [self.options, key, _PRESENT])
                if _existed_before(transaction, key, until_pass):
                    transaction.run(_INSERT, [self.options, key, until_pass, json.dumps(before)])
                if new != NOTHING:
                    transaction.run(_INSERT, [self.options, key, _PRESENT, json.dumps(new)])

        await self.database.transact(work)

    async def finish(self) -> None:
        """Note that the latest pass is being exported, and forget what is too old to ask for."""

        def work(transaction: Transaction) -> None:
            number = latest_pass(transaction).number
            transaction.run(
                "DELETE FROM omissions"
                " WHERE options = ? AND (key = ? OR until_pass BETWEEN 1 AND ?)",
                [self.options, _LAST_EXPORT, number - PASSES_KEPT],
            )
            transaction.run(_INSERT, [self.options, _LAST_EXPORT, number, ""])

        await self.database.transact(work)

    def _first_pass_not_exported(self, transaction: Transaction) -> int:
        number = latest_pass(transaction).number
        sql = "SELECT 1 FROM omissions WHERE options = ? AND key = ? AND until_pass = ?"
        return number + 1 if transaction.run(sql, [self.options, _LAST_EXPORT, number]) else number

    def _present(self, transaction: Transaction, keys: Sequence[str]) -> dict[str, Omission]:
        sql = (
            "SELECT key, omission FROM omissions"
            f" WHERE options = ? AND until_pass = ? AND key IN {marks(keys)}"
        )
        rows = transaction.run(sql, [self.options, _PRESENT, *keys])
        return {key: _load(text) for key, text in rows}


def _existed_before(transaction: Transaction, key: str, number: int) -> bool:
    """Say whether a page can have been exported before a pass."""
    sql = "SELECT 1 FROM earlier WHERE key = ? AND pass = ? AND line IS NULL"
    return number > 1 and not transaction.run(sql, [key, number])


def _load(text: str) -> Omission:
    text_hash, lines = json.loads(text)
    return Omission(text_hash, lines) if lines else NOTHING
