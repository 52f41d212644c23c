"""Reading a crawl's entries: one for each URL that has been fetched."""

import time
from collections.abc import AsyncIterator, Sequence
from typing import Any

from occam_crawler.store.captures import StoredEntry
from occam_crawler.store.lines import Change
from occam_crawler.store.sql.database import Database, marks
from occam_crawler.store.sql.reading import batches, in_stored_order, select

_SELECT = f"SELECT {StoredEntry.SELECTED} FROM entries"


class Entries:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, key: str) -> StoredEntry | None:
        return next(iter(await self.each([key])), None)

    async def each(self, keys: Sequence[str]) -> list[StoredEntry]:
        return await entries_where(self._database, f"key IN {marks(keys)}", keys)

    async def all(self) -> AsyncIterator[StoredEntry]:
        """Yield every entry in the order of finishing."""
        async for row in in_stored_order(self._database, "entries", StoredEntry.SELECTED):
            yield StoredEntry.of(row)

    async def batches(self, size: int) -> AsyncIterator[list[StoredEntry]]:
        batch = []
        async for stored in self.all():
            batch.append(stored)
            if len(batch) == size:
                yield batch
                batch = []
        if batch:
            yield batch

    async def changes(self, number: int) -> AsyncIterator[StoredEntry]:
        """Yield a pass's entries but for the unchanged. Some may have no `change` at all."""
        changed = f"pass = {number} AND coalesce(change, '') <> '{Change.UNCHANGED}'"
        async for row in in_stored_order(self._database, "entries", StoredEntry.SELECTED, changed):
            yield StoredEntry.of(row)

    def unsent(self) -> AsyncIterator[StoredEntry]:
        """Yield the entries whose captures are marked `is_unsent`."""
        return entries_by_key(self._database, "capture LIKE ?", ['%"is_unsent": %'])

    async def of_layout(self, site: str, layout: str) -> list[StoredEntry]:
        """Return the finished URLs whose captures have a layout."""
        condition = (
            "site = ? AND capture LIKE ? AND EXISTS"
            " (SELECT 1 FROM urls WHERE urls.key = entries.key AND state = 'done')"
        )
        return await entries_where(self._database, condition, [site, f'%"layout": "{layout}"%'])

    async def of_seeds(self, site: str) -> list[StoredEntry]:
        condition = "key IN (SELECT key FROM seeds WHERE site = ?)"
        return await entries_where(self._database, condition, [site])

    async def fruitful(self, site: str, limit: int) -> list[StoredEntry]:
        """Return some of a site's captures that are not barren, with its lists first."""
        condition = (
            "text_key IS NOT NULL AND site = ? AND key NOT IN"
            " (SELECT key FROM urls WHERE is_barren = 1 AND site = ?)"
            " ORDER BY line LIKE ? DESC, position LIMIT ?"
        )
        parameters = [site, site, '%"page_type": "listing"%', limit]
        return await entries_where(self._database, condition, parameters)

    async def markdown(self, key: str) -> str | None:
        """Return the copy of a page's Markdown that a fleet keeps in its database."""
        rows = await select(self._database, "SELECT markdown FROM entries WHERE key = ?", [key])
        return rows[0][0] if rows else None

    async def last_stored_at(self) -> int:
        """Return a time in nanoseconds. Entries from a clock that was fast do not count."""
        sql = "SELECT max(position) FROM entries WHERE position <= ?"
        ((position,),) = await select(self._database, sql, [time.time_ns()])
        return int(position or 0)


class FileOwners:
    """Which entries refer to which saved files. URLs that lead to one page share its files."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, files_key: str) -> list[StoredEntry]:
        return await entries_where(self._database, "html_path = ?", [files_key])

    async def sharing(self) -> AsyncIterator[StoredEntry]:
        """Yield the entries of URLs that lead to the same page as another."""
        sql = (
            "SELECT html_path FROM entries WHERE html_path > ? GROUP BY html_path"
            " HAVING count(*) > 1 ORDER BY html_path"
        )
        async for rows in batches(self._database, sql):
            for (files_key,) in rows:
                for stored in await self.of(files_key):
                    yield stored

    async def orphans(self, files_keys: Sequence[str]) -> set[str]:
        """Return those of some files' keys that no entry refers to."""
        sql = " UNION ".join(
            f"SELECT {column} FROM entries WHERE {column} IN {marks(files_keys)}"
            for column in ("html_path", "kept_path")
        )
        owned = await select(self._database, sql, [*files_keys, *files_keys])
        return set(files_keys) - {key for (key,) in owned}


async def entries_where(
    database: Database, condition: str, parameters: Sequence[Any]
) -> list[StoredEntry]:
    rows = await select(database, f"{_SELECT} WHERE {condition}", parameters)
    return list(map(StoredEntry.of, rows))


async def entries_by_key(
    database: Database, condition: str, parameters: Sequence[Any]
) -> AsyncIterator[StoredEntry]:
    """Yield the entries that meet a condition, which may be too many to hold at once."""
    sql = f"{_SELECT} WHERE {condition} AND key > ? ORDER BY key"
    async for rows in batches(database, sql, parameters):
        for row in rows:
            yield StoredEntry.of(row)
