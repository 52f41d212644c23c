"""Reading back what a crawl has stored. What grows with the crawl comes a page at a time."""

import json
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from occam_crawler.config.seeds import Seed
from occam_crawler.store import filtered
from occam_crawler.store.captures import StoredEntry
from occam_crawler.store.lines import Change
from occam_crawler.store.sql.database import Database, Row, marks
from occam_crawler.store.work import Note, NoteKind

PAGE = 500
_WARC_PAGE = 8
_OUTLINED, _HAS_OUTLINE = "text_key IS NOT NULL AND capture LIKE ?", '%"outline": %'
_NOTES = "SELECT site, kind, name, value FROM notes"


@dataclass(frozen=True)
class Backlog:
    """A site's URLs that have no entry."""

    site: str
    unfinished: int
    """Admitted, or seeds, and still to do."""
    kept_out: int
    """Found, but not admitted."""
    sitemaps: int
    """Named by robots.txt or another sitemap, but not admitted."""
    refunded: int
    """Admitted, but no longer counted against `max_pages`."""


class Entries:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> AsyncIterator[StoredEntry]:
        """Yield every entry in the order of finishing."""
        async for row in self._in_order("records", StoredEntry.SELECTED):
            yield StoredEntry.of(row)

    async def changes(self, number: int) -> AsyncIterator[StoredEntry]:
        """Yield a pass's entries but for the unchanged. Some may have no `change` at all."""
        condition = f"pass = {number} AND coalesce(change, '') <> '{Change.UNCHANGED}'"
        async for row in self._in_order("records", StoredEntry.SELECTED, condition):
            yield StoredEntry.of(row)

    async def unchanged(self, number: int) -> int:
        sql = "SELECT count(*) FROM records WHERE pass = ? AND change = ?"
        return int((await self._select(sql, [number, Change.UNCHANGED.value]))[0][0])

    async def get(self, key: str) -> StoredEntry | None:
        return next(iter(await self._entries("key = ?", [key])), None)

    async def markdown(self, key: str) -> str | None:
        """Return a fleet's copy."""
        rows = await self._select("SELECT markdown FROM records WHERE key = ?", [key])
        return rows[0][0] if rows else None

    async def last_stored_at(self) -> int:
        """Return a time in nanoseconds. Entries from a clock that was fast do not count."""
        sql = "SELECT max(position) FROM records WHERE position <= ?"
        return int((await self._select(sql, [time.time_ns()]))[0][0] or 0)

    async def sharing(self, files_key: str) -> list[StoredEntry]:
        return await self._entries("html_path = ?", [files_key])

    async def doubled_texts(self) -> AsyncIterator[tuple[str, str]]:
        """Yield each (site, text key) that several pages have, or that one is marked for."""
        sql = (
            "SELECT site, text_key FROM records WHERE text_key IS NOT NULL"
            " AND (site, text_key) > (?, ?) GROUP BY site, text_key"
            " HAVING count(*) > 1 OR count(duplicate_of) > 0 ORDER BY site, text_key LIMIT ?"
        )
        after: Row = ("", "")
        while rows := await self._select(sql, [*after, PAGE]):
            for after in rows:
                yield after

    async def with_text(self, site: str, text_key: str) -> AsyncIterator[StoredEntry]:
        condition, after = "site = ? AND text_key = ? AND key > ? ORDER BY key LIMIT ?", ""
        while page := await self._entries(condition, [site, text_key, after, PAGE]):
            for stored in page:
                yield stored
            after = page[-1].key

    async def seeds(self) -> AsyncIterator[tuple[str, Seed]]:
        """Yield every seed that the crawl has ever been given, with its site."""
        async for site, seed in self._in_order("seeds", "site, seed"):
            yield site, Seed(**json.loads(seed))

    async def seed_count(self) -> int:
        return int((await self._select("SELECT count(*) FROM seeds"))[0][0])

    async def seed(self, key: str) -> tuple[str, Seed]:
        ((site, seed),) = await self._select("SELECT site, seed FROM seeds WHERE key = ?", [key])
        return site, Seed(**json.loads(seed))

    async def each(self, keys: Sequence[str]) -> list[StoredEntry]:
        return await self._entries(f"key IN {marks(keys)}", keys)

    async def with_shared_files(self) -> AsyncIterator[StoredEntry]:
        """Yield the entries of URLs that lead to the same page as another."""
        sql = (
            "SELECT html_path FROM records WHERE html_path > ? GROUP BY html_path"
            " HAVING count(*) > 1 ORDER BY html_path LIMIT ?"
        )
        after = ""
        while rows := await self._select(sql, [after, PAGE]):
            for (after,) in rows:
                for stored in await self.sharing(after):
                    yield stored

    async def of_seeds(self, site: str) -> list[StoredEntry]:
        return await self._entries("key IN (SELECT key FROM seeds WHERE site = ?)", [site])

    async def warc_pieces(self) -> AsyncIterator[bytes]:
        """Yield every capture's WARC entries, the oldest first."""
        async for (data,) in self._in_order("warc", "data", size=_WARC_PAGE):
            yield data

    async def add_warc_piece(self, stored: StoredEntry, data: bytes) -> None:
        text_key = stored.entry.capture and stored.entry.capture.text_key
        sql = "INSERT INTO warc VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
        await self._select(sql, [stored.position, stored.key, text_key, data])

    async def unrecorded(self, keys: Sequence[str]) -> set[str]:
        """Return those of some files' keys that no entry refers to."""
        sql = " UNION ".join(
            f"SELECT {column} FROM records WHERE {column} IN {marks(keys)}"
            for column in ("html_path", "kept_path")
        )
        return set(keys) - {key for (key,) in await self._select(sql, [*keys, *keys])}

    async def short_pages(self, sites: Sequence[str], limit: int) -> list[Row]:
        """Return the (site, fingerprint, alias group) of up to `limit` accepted pages a site."""
        sql = (
            "SELECT DISTINCT site, fingerprint, alias FROM records"
            " WHERE fingerprint IS NOT NULL AND site = ? LIMIT ?"
        )
        return await self._database.transact(
            lambda transaction: [row for s in sites for row in transaction.run(sql, [s, limit])]
        )

    async def alias_groups(self, site: str, fingerprint: str) -> list[str]:
        """Return where the accepted pages that have one text are."""
        sql = "SELECT DISTINCT alias FROM records WHERE site = ? AND fingerprint = ?"
        return [alias for (alias,) in await self._select(sql, [site, fingerprint])]

    async def copies(self, site: str, fingerprint: str) -> list[StoredEntry]:
        """Return the accepted pages that have one text."""
        return await self._entries("site = ? AND fingerprint = ?", [site, fingerprint])

    async def fruitful(self, site: str, limit: int) -> list[StoredEntry]:
        """Return some of a site's captures that are not barren, with its lists first."""
        condition = (
            "text_key IS NOT NULL AND site = ? AND key NOT IN"
            " (SELECT key FROM urls WHERE is_barren = 1 AND site = ?)"
            " ORDER BY line LIKE ? DESC, position LIMIT ?"
        )
        return await self._entries(condition, [site, site, '%"page_type": "listing"%', limit])

    async def outlined_sites(self, least: int) -> AsyncIterator[str]:
        """Yield the sites that have at least so many captures with an outline."""
        sql = (
            f"SELECT site FROM records WHERE {_OUTLINED} AND site > ?"
            " GROUP BY site HAVING count(*) >= ? ORDER BY site LIMIT ?"
        )
        after = ""
        while rows := await self._select(sql, [_HAS_OUTLINE, after, least, PAGE]):
            for (after,) in rows:
                yield after

    async def outlined(self, site: str, limit: int, after: str = "") -> list[StoredEntry]:
        """Return a site's captures that have an outline, in an order that no timing changes."""
        condition = f"{_OUTLINED} AND site = ? AND key > ? ORDER BY key LIMIT ?"
        return await self._entries(condition, [_HAS_OUTLINE, site, after, limit])

    async def unsent(self) -> AsyncIterator[StoredEntry]:
        """Yield the entries whose captures are marked `is_unsent`."""
        condition, after = "capture LIKE ? AND key > ? ORDER BY key LIMIT ?", ""
        while page := await self._entries(condition, ['%"is_unsent": %', after, PAGE]):
            for stored in page:
                yield stored
            after = page[-1].key

    async def hash_of_captures(self, site: str) -> str:
        """Return a hash of what a site's standing captures hold besides their lines."""
        sql = (
            "SELECT key, capture FROM records WHERE text_key IS NOT NULL AND site = ? AND key > ?"
            " ORDER BY key LIMIT ?"
        )
        digest, after = sha256(), ""
        while rows := await self._select(sql, [site, after, PAGE]):
            for after, capture in rows:
                digest.update(f"{after}{capture}".encode(errors="replace"))
        return digest.hexdigest()

    async def has_note(self, note: Note) -> bool:
        return note in await self._notes("site = ? AND kind = ?", [note.site, note.kind.value])

    async def template(self, site: str) -> str:
        notes = await self._notes("site = ? AND kind = ?", [site, NoteKind.TEMPLATE.value])
        return notes[0].value if notes else ""

    async def repair(self, site: str, schema: str) -> str | None:
        condition = "site = ? AND kind = ? AND name = ?"
        notes = await self._notes(condition, [site, NoteKind.REPAIR.value, schema])
        return notes[0].value if notes else None

    async def batches(self, size: int) -> AsyncIterator[list[StoredEntry]]:
        batch = []
        async for stored in self.all():
            batch.append(stored)
            if len(batch) == size:
                yield batch
                batch = []
        if batch:
            yield batch

    async def notes(self, sites: Sequence[str]) -> list[Note]:
        return await self._notes(f"site IN {marks(sites)}", sites)

    async def notes_of_scope(self) -> list[Note]:
        return await self._notes("kind IN ('alias', 'login_rule')")

    async def filtered_counts(self, sites: Sequence[str]) -> dict[str, dict[str, int]]:
        return await self._database.transact(lambda t: filtered.counts(t, sites))

    async def filtered_sample(self, site: str, rule: str) -> list[filtered.FilteredLine]:
        return await self._database.transact(lambda t: filtered.sample(t, site, rule))

    async def backlogs(self) -> AsyncIterator[list[Backlog]]:
        """Yield the backlogs of all the sites, also of those that have none."""
        own = "SELECT count(*) FROM urls WHERE urls.site = sites.site AND"
        sql = (
            f"SELECT site, known - admitted - sitemaps"
            f" - ({own} state = 'found' AND origin IN (2, 4)),"
            f" ({own} state IN ('queued', 'leased')) + ({own} state = 'postponed'),"
            f" ({own} state = 'found' AND origin = 0 AND depth = 0),"
            f" ({own} state = 'found' AND origin = 2 AND referrer IS NOT NULL), refunded"
            " FROM sites WHERE site > ? ORDER BY site LIMIT ?"
        )
        after = ""
        while rows := await self._select(sql, [after, PAGE]):
            yield [
                Backlog(site, busy + seeds, found - seeds, sitemaps, refunded)
                for site, found, busy, seeds, sitemaps, refunded in rows
            ]
            after = rows[-1][0]

    async def progress(self) -> tuple[int, int]:
        """Return how many URLs are done, and how many are admitted and still to do."""
        ((admitted, waiting, untouched),) = await self._select(
            "SELECT (SELECT coalesce(sum(admitted + sitemaps), 0) FROM sites),"
            " (SELECT count(*) FROM urls WHERE state IN ('queued', 'leased'))"
            " + (SELECT count(*) FROM urls WHERE state = 'postponed'),"
            " (SELECT coalesce(sum(known), 0) FROM sites WHERE settled = 0 AND admitted = 0)"
        )
        return int(admitted) - waiting, waiting + int(untouched)

    async def _in_order(
        self, table: str, columns: str, condition: str = "true", size: int = PAGE
    ) -> AsyncIterator[Row]:
        sql = (
            f"SELECT position, key, {columns} FROM {table}"
            f" WHERE (position, key) > (?, ?) AND {condition} ORDER BY 1, 2 LIMIT ?"
        )
        after: Sequence[Any] = (0, "")
        while rows := await self._select(sql, [*after, size]):
            for row in rows:
                yield row[2:]
            after = rows[-1][:2]

    async def _entries(self, condition: str, parameters: Sequence[Any]) -> list[StoredEntry]:
        sql = f"SELECT {StoredEntry.SELECTED} FROM records WHERE {condition}"
        return list(map(StoredEntry.of, await self._select(sql, parameters)))

    async def _notes(self, condition: str, parameters: Sequence[Any] = ()) -> list[Note]:
        rows = await self._select(f"{_NOTES} WHERE {condition} ORDER BY name", parameters)
        return [
            Note(site, NoteKind(kind), name, json.loads(value)) for site, kind, name, value in rows
        ]

    async def _select(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        return await self._database.transact(lambda transaction: transaction.run(sql, parameters))
