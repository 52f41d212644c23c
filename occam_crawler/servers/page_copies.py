"""The last copy of each page whose changes a client tracks, in a database of bounded size."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from occam_crawler.errors import BadInput, StorageError
from occam_crawler.store.atomic import FileMode
from occam_crawler.store.formats import check_version

VERSION = 1
MAX_BYTES = 500 * 10**6

_LOCK_SECONDS = 30
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS copies (key TEXT NOT NULL UNIQUE, copy BLOB NOT NULL);
    PRAGMA user_version = {VERSION};
    COMMIT;
"""
"""A row that is replaced gets the highest rowid, so the lowest is the one unused for longest."""
_USED_BYTES = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
_DROP_OLDEST = "DELETE FROM copies WHERE rowid = (SELECT min(rowid) FROM copies)"


@dataclass(frozen=True)
class PageCopy:
    url: str
    """Where the page was found, after any redirect."""
    fetched_at: str
    markdown: str | None
    """None if the site said that there is no such page."""
    html: str | None = None
    removed_at: str | None = None
    """When the page was found to be gone. The other fields are then those of its last capture."""

    @property
    def seen_at(self) -> str:
        return self.removed_at or self.fetched_at


class PageCopies:
    """Any thread may call it. Its methods raise StorageError."""

    def __init__(self, path: Path, max_bytes: int = MAX_BYTES) -> None:
        self._path, self._max_bytes = path, max_bytes

    def get(self, key: str) -> PageCopy | None:
        with self._database() as database:
            row = database.execute("SELECT copy FROM copies WHERE key = ?", [key]).fetchone()
            return PageCopy(**json.loads(zlib.decompress(row[0]))) if row else None

    def put(self, key: str, copy: PageCopy) -> None:
        """Keep a copy, and drop the oldest while the database is too large."""
        packed = zlib.compress(json.dumps(asdict(copy)).encode())
        with self._database() as database, database:
            database.execute("INSERT OR REPLACE INTO copies VALUES (?, ?)", [key, packed])
            while database.execute(_USED_BYTES).fetchone()[0] > self._max_bytes:
                if not database.execute(_DROP_OLDEST).rowcount:
                    break

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            if not self._path.exists():
                self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
                self._path.touch(FileMode.PRIVATE)
            with closing(sqlite3.connect(self._path, _LOCK_SECONDS)) as database:
                database.execute("PRAGMA synchronous = NORMAL")
                if version := database.execute("PRAGMA user_version").fetchone()[0]:
                    check_version(version, VERSION, self._path.name)
                else:
                    database.executescript(_SCHEMA)
                yield database
        except (OSError, sqlite3.Error, zlib.error, BadInput) as error:
            raise StorageError(f"{self._path.name} cannot be used ({error})") from error
