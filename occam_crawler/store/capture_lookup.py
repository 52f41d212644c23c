"""Looking up captures in the folder of a crawl that may be running."""

import sqlite3
from pathlib import Path

from occam_crawler.store.captures import COLUMNS, Capture, Entry
from occam_crawler.store.folder import DATABASE
from occam_crawler.store.keys import url_key


class CaptureLookup:
    """Reads crawl.db without locking the folder or upgrading the database."""

    def __init__(self, folder: Path) -> None:
        path = folder / DATABASE
        self._connection = sqlite3.connect(path) if path.is_file() else None

    def of(self, url: str) -> Capture | None:
        """Return None if the capture cannot be read here, as in the folder of a fleet's worker."""
        if self._connection is None:
            return None
        sql = f"SELECT {COLUMNS} FROM entries WHERE key = ?"
        try:
            row = self._connection.execute(sql, [url_key(url)]).fetchone()
        except sqlite3.DatabaseError:  # It is of an early format, or is only now being made.
            return None
        return Entry.load(*row).capture if row else None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
