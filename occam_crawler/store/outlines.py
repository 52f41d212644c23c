"""Reading the captures that have an outline, from which a site's template is learnt."""

from collections.abc import AsyncIterator
from hashlib import sha256

from occam_crawler.store.captures import StoredEntry
from occam_crawler.store.entries import entries_where
from occam_crawler.store.sql.database import Database
from occam_crawler.store.sql.reading import batches

_OUTLINED, _HAS_OUTLINE = "text_key IS NOT NULL AND capture LIKE ?", '%"outline": %'


class Outlines:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def sites(self, least: int) -> AsyncIterator[str]:
        """Yield the sites that have at least so many captures with an outline."""
        sql = (
            f"SELECT site FROM entries WHERE {_OUTLINED} AND site > ?"
            f" GROUP BY site HAVING count(*) >= {least} ORDER BY site"
        )
        async for rows in batches(self._database, sql, [_HAS_OUTLINE]):
            for (site,) in rows:
                yield site

    async def pages(self, site: str, limit: int, after: str = "") -> list[StoredEntry]:
        """Return a site's captures that have an outline, in an order that no timing changes."""
        condition = f"{_OUTLINED} AND site = ? AND key > ? ORDER BY key LIMIT ?"
        return await entries_where(self._database, condition, [_HAS_OUTLINE, site, after, limit])

    async def hash_of_captures(self, site: str) -> str:
        """Return a hash of what a site's standing captures hold besides their lines."""
        sql = (
            "SELECT key, capture FROM entries WHERE text_key IS NOT NULL AND site = ? AND key > ?"
            " ORDER BY key"
        )
        digest = sha256()
        async for rows in batches(self._database, sql, [site]):
            for key, capture in rows:
                digest.update(f"{key}{capture}".encode(errors="replace"))
        return digest.hexdigest()
