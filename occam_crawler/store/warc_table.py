"""Each capture's WARC records, which are kept in the database until crawl.warc.gz is written."""

from collections.abc import AsyncIterator

from occam_crawler.store.captures import StoredEntry
from occam_crawler.store.sql.database import Database
from occam_crawler.store.sql.reading import in_stored_order

_CAPTURES_AT_ONCE = 8
"""Few, since each holds a whole response."""


class WarcTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self) -> AsyncIterator[bytes]:
        """Yield each capture's WARC records as gzip members, the oldest capture first."""
        async for (data,) in in_stored_order(
            self._database, "warc", "data", size=_CAPTURES_AT_ONCE
        ):
            yield data

    async def add(self, stored: StoredEntry, data: bytes) -> None:
        capture = stored.entry.capture
        row = [stored.position, stored.key, capture.text_key if capture else None, data]
        sql = "INSERT INTO warc VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
        await self._database.transact(lambda transaction: transaction.run(sql, row))
