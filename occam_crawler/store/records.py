"""Reading back what a crawl has stored."""

import json
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from occam_crawler.store.database import Database, Row
from occam_crawler.store.work import Note, NoteKind

_PAGE = 1000


@dataclass(frozen=True)
class StoredRecord:
    json: str
    monkey: str | None
    html_path: str | None


@dataclass(frozen=True)
class Backlog:
    """A site's URLs that have no record."""

    unfinished: int = 0
    """Admitted, and still to do."""
    kept_out: int = 0
    """Found, but not admitted."""


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> AsyncIterator[StoredRecord]:
        """Yield every record in the order of finishing, holding few in memory."""
        after: Sequence[Any] = (0, "")
        while rows := await self._select(
            "SELECT position, key, line, monkey, html_path FROM records"
            " WHERE (position, key) > (?, ?) ORDER BY position, key LIMIT ?",
            [*after, _PAGE],
        ):
            for row in rows:
                yield StoredRecord(*row[2:])
            after = rows[-1][:2]

    async def short_pages(self, sites: Collection[str]) -> list[Row]:
        """Return the (site, fingerprint, alias group) of each short page that was accepted."""
        sql = "SELECT site, fingerprint, alias FROM records WHERE fingerprint IS NOT NULL"
        return [row for row in await self._select(sql) if row[0] in sites]

    async def copies(self, site: str, fingerprint: str) -> list[dict[str, Any]]:
        """Return the manifest lines of the accepted pages that have one text."""
        sql = "SELECT line FROM records WHERE site = ? AND fingerprint = ?"
        return [json.loads(line) for (line,) in await self._select(sql, [site, fingerprint])]

    async def notes(self) -> list[Note]:
        rows = await self._select("SELECT site, kind, name, value FROM notes ORDER BY name")
        return [
            Note(site, NoteKind(kind), name, json.loads(value)) for site, kind, name, value in rows
        ]

    async def filtered_counts(self) -> dict[str, dict[str, int]]:
        counts: dict[str, dict[str, int]] = defaultdict(dict)
        sql = "SELECT site, reason, count(*) FROM filtered GROUP BY site, reason ORDER BY reason"
        for site, reason, number in await self._select(sql):
            counts[site][reason] = number
        return counts

    async def backlog(self) -> dict[str, Backlog]:
        """Return the backlog of every site, also of those that have none."""
        rows = await self._select(
            "SELECT site, known - admitted - sitemaps, (SELECT count(*) FROM urls"
            " WHERE state IN ('queued', 'leased') AND urls.site = sites.site) FROM sites"
        )
        return {site: Backlog(unfinished, kept_out) for site, kept_out, unfinished in rows}

    async def progress(self) -> tuple[int, int]:
        """Return how many URLs are done, and how many are admitted and still to do."""
        ((admitted, waiting),) = await self._select(
            "SELECT (SELECT coalesce(sum(admitted + sitemaps), 0) FROM sites),"
            " (SELECT count(*) FROM urls WHERE state IN ('queued', 'leased'))"
        )
        return int(admitted) - waiting, waiting

    async def _select(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        return await self._database.transact(lambda transaction: transaction.run(sql, parameters))
