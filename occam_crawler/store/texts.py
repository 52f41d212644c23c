"""Finding the pages of a site that have the same text.

Every capture has a text key, by which duplicates are marked. A short page also has a fingerprint,
by which a notice that a site shows at many URLs is found: see policy/sites/repeats.py.
"""

from collections.abc import AsyncIterator, Sequence

from occam_crawler.store.captures import StoredEntry
from occam_crawler.store.entries import entries_by_key, entries_where
from occam_crawler.store.sql.database import Database, Row
from occam_crawler.store.sql.reading import batches, select

_SEEDS = 4


class Texts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def doubled(self) -> AsyncIterator[tuple[str, str]]:
        """Yield each (site, text key) that several pages have, or that one is marked for."""
        sql = (
            "SELECT site, text_key FROM entries WHERE text_key IS NOT NULL"
            " AND (site, text_key) > (?, ?) GROUP BY site, text_key"
            " HAVING count(*) > 1 OR count(duplicate_of) > 0 ORDER BY site, text_key"
        )
        async for rows in batches(self._database, sql, after=("", "")):
            for site, text_key in rows:
                yield site, text_key

    def pages_with(self, site: str, text_key: str) -> AsyncIterator[StoredEntry]:
        return entries_by_key(self._database, "site = ? AND text_key = ?", [site, text_key])

    def of_latest_pass(self, site: str) -> AsyncIterator[StoredEntry]:
        """Yield the entries with a capture that this pass has stored."""
        condition = "site = ? AND text_key IS NOT NULL AND pass = (SELECT max(number) FROM passes)"
        return entries_by_key(self._database, condition, [site])

    async def first_pages(self, sites: Sequence[str]) -> list[StoredEntry]:
        """Return the captures of each site's first few seeds."""
        sql = (
            f"SELECT {StoredEntry.SELECTED} FROM entries WHERE text_key IS NOT NULL"
            " AND key IN (SELECT key FROM seeds WHERE site = ? ORDER BY position LIMIT ?)"
        )
        rows = await self._database.transact(
            lambda transaction: [row for s in sites for row in transaction.run(sql, [s, _SEEDS])]
        )
        return list(map(StoredEntry.of, rows))

    async def short_pages(self, sites: Sequence[str], limit: int) -> list[Row]:
        """Return the (site, fingerprint, alias group) of up to `limit` accepted pages a site."""
        sql = (
            "SELECT DISTINCT site, fingerprint, alias FROM entries"
            " WHERE fingerprint IS NOT NULL AND site = ? LIMIT ?"
        )
        return await self._database.transact(
            lambda transaction: [row for s in sites for row in transaction.run(sql, [s, limit])]
        )

    async def alias_groups(self, site: str, fingerprint: str) -> list[str]:
        """Return where the accepted pages that have one short text are."""
        sql = "SELECT DISTINCT alias FROM entries WHERE site = ? AND fingerprint = ?"
        return [alias for (alias,) in await select(self._database, sql, [site, fingerprint])]

    async def copies(self, site: str, fingerprint: str) -> list[StoredEntry]:
        """Return the accepted pages that have one short text."""
        condition = "site = ? AND fingerprint = ?"
        return await entries_where(self._database, condition, [site, fingerprint])
