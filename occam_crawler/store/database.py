"""A SQL database behind an asynchronous call, and its SQLite form."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, Protocol, TypeVar

from occam_crawler.errors import BadInput, StorageError

T = TypeVar("T")
Row = tuple[Any, ...]


class Transaction(Protocol):
    """Statements use `?` for parameters, and only SQL that every back end understands."""

    skip_locked: str
    """What a SELECT ends with to take rows that no other worker is taking."""

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]: ...

    def run_many(self, sql: str, parameters: Iterable[Sequence[Any]]) -> int:
        """Return the number of rows changed."""

    def lock(self, name: str) -> None:
        """Wait until no other transaction holds the lock of this name, and hold it to the end."""


class Database(Protocol):
    async def transact(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction. Raise StorageError if it cannot be committed."""

    def close(self) -> None: ...


def create_schema(transaction: Transaction, name: str, version: int, source: object) -> None:
    """Make the tables of `name`.sql if they are not there. Refuse a format that is not ours."""
    transaction.run("CREATE TABLE IF NOT EXISTS formats (name TEXT PRIMARY KEY, version INTEGER)")
    stored = transaction.run("SELECT version FROM formats WHERE name = ?", [name])
    if not stored:
        for statement in files(__package__).joinpath(f"{name}.sql").read_text().split(";\n"):
            if statement.strip():
                transaction.run(statement)
        transaction.run("INSERT INTO formats VALUES (?, ?)", [name, version])
    elif stored[0][0] != version:
        raise BadInput(
            f"{source} has format version {stored[0][0]}, and this release reads version "
            f"{version}; upgrade occam_crawler"
        )


def marks(values: Sequence[Any]) -> str:
    """Return the parameter list for `IN`. An empty one matches nothing that is stored."""
    return f"({', '.join('?' * len(values))})" if values else "('')"


class SQLite:
    """Runs on the event loop's own thread.

    A commit in WAL mode is a local write with no fsync, which takes less time than another thread
    would spend waiting for the interpreter lock. It survives a killed process.
    """

    skip_locked = ""

    def __init__(self, path: Path, schema: str, version: int) -> None:
        self._path = path
        try:
            self._connection = sqlite3.connect(
                path, timeout=30, isolation_level=None, check_same_thread=False
            )
            self._use_wal()
            self._connection.execute("PRAGMA synchronous = normal")
            self.transact_now(lambda transaction: create_schema(transaction, schema, version, path))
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

    def run_many(self, sql: str, parameters: Iterable[Sequence[Any]]) -> int:
        return self._connection.executemany(sql, parameters).rowcount

    def lock(self, name: str) -> None:
        """Every transaction has the whole database to itself already."""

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
