"""A SQL database behind an asynchronous call, and its SQLite form."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast

from pydantic import SecretStr

from occam_crawler.errors import BadInput, StorageError, require_extra
from occam_crawler.store.formats import SqlFormat, check_version

T = TypeVar("T")
Row = tuple[Any, ...]

OLDEST_SQLITE = (3, 32, 0)
"""The first that takes more than 999 parameters in a statement."""


class Transaction(Protocol):
    """A transaction. Statements use `?` for parameters, and SQL that every back end accepts."""

    skip_locked: str
    """What a SELECT ends with to take rows that no other worker is taking."""

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]: ...

    def change(self, sql: str, parameters: Sequence[Any] = ()) -> int:
        """Return the number of rows changed. Before 3.35, SQLite cannot return the rows."""

    def run_many(self, sql: str, parameters: Iterable[Sequence[Any]]) -> int:
        """Return the number of rows changed."""

    def lock(self, name: str) -> None:
        """Wait until no other transaction holds the lock of this name, and hold it to the end."""


class Database(Protocol):
    async def transact(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction. Raise StorageError if it cannot be committed."""

    def sync(self) -> None:
        """Make what has been committed survive a power cut. Raise StorageError."""

    def close(self) -> None: ...


def migrate(transaction: Transaction, schema: SqlFormat, source: object) -> None:
    """Take the steps that a database lacks, all or none. Raise BadInput if it is a newer one."""
    transaction.run("CREATE TABLE IF NOT EXISTS formats (name TEXT PRIMARY KEY, version INTEGER)")
    stored = transaction.run("SELECT version FROM formats WHERE name = ?", [schema.name])
    version = check_version(stored[0][0], schema.version, source) if stored else 0
    if version < schema.version:
        for statement in schema.statements_after(version):
            transaction.run(statement)
        transaction.run(
            "INSERT INTO formats VALUES (?, ?)"
            " ON CONFLICT (name) DO UPDATE SET version = excluded.version",
            [schema.name, schema.version],
        )


def require_sqlite() -> None:
    """Raise BadInput if Python's SQLite is too old for a crawl."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        needed = ".".join(map(str, OLDEST_SQLITE))
        raise BadInput(
            f"SQLite {needed} or later is needed, and this Python has {sqlite3.sqlite_version}; "
            "use a Python that brings its own, such as uv's or conda's"
        )


def marks(values: Sequence[Any]) -> str:
    """Return the parameter list for `IN`. An empty one matches nothing that is stored."""
    return f"({', '.join('?' * len(values))})" if values else "('')"


class SQLite:
    """A SQLite database, which runs on the event loop's own thread.

    A commit in WAL mode is a local write with no fsync, which takes less time than another thread
    would spend waiting for the interpreter lock. It survives a killed process, and after `sync`
    a power cut too.
    """

    skip_locked = ""

    def __init__(self, path: Path, schema: SqlFormat) -> None:
        self._path = path
        try:
            with suppress(OSError):  # It holds URLs whole, with any token. SQLite reports errors.
                path.touch(0o600, exist_ok=False)
            self._connection = sqlite3.connect(
                path, timeout=30, isolation_level=None, check_same_thread=False
            )
            self._use_wal()
            self._connection.execute("PRAGMA synchronous = normal")
            # Keys are hashes, so a batch of links touches pages all over an index.
            self._connection.execute("PRAGMA cache_size = -16000")
            # A checkpoint syncs the disk, and writes a page once however often it has changed.
            self._connection.execute("PRAGMA wal_autocheckpoint = 8000")
            self.transact_now(lambda transaction: migrate(transaction, schema, path))
        except sqlite3.OperationalError as error:
            raise StorageError(f"{path}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise BadInput(f"{path} is not a database of this program ({error})") from error

    async def transact(self, work: Callable[[Transaction], T]) -> T:
        return self.transact_now(work)

    def transact_now(self, work: Callable[[Transaction], T]) -> T:
        try:
            with self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                return work(self)
        except sqlite3.OperationalError as error:
            raise StorageError(f"{self._path}: {error}") from error

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        return self._connection.execute(sql, parameters).fetchall()

    def change(self, sql: str, parameters: Sequence[Any] = ()) -> int:
        return self._connection.execute(sql, parameters).rowcount

    def run_many(self, sql: str, parameters: Iterable[Sequence[Any]]) -> int:
        return self._connection.executemany(sql, parameters).rowcount

    def lock(self, name: str) -> None:
        """Do nothing, as every SQLite transaction already has the database to itself."""

    def sync(self) -> None:
        try:
            self._connection.execute("PRAGMA wal_checkpoint(FULL)")
        except sqlite3.OperationalError as error:
            raise StorageError(f"{self._path}: {error}") from error

    def close(self) -> None:
        self._connection.close()

    def _use_wal(self) -> None:
        # Changing the journal mode does not wait for other processes, as statements do. If one is
        # in the way, it is making the same change, which then holds for this connection too.
        try:
            self._connection.execute("PRAGMA journal_mode = wal")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise


def open_postgres(url: SecretStr, namespace: str, schema: SqlFormat) -> Database:
    """Connect to PostgreSQL. Raise BadInput without the extra, or if that fails."""
    require_extra("postgres", "psycopg", "OCCAM_FRONTIER_URL")
    return cast(
        "Database", import_module(f"{__package__}.postgres").Postgres(url, namespace, schema)
    )
