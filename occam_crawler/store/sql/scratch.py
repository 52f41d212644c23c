"""Tables for what a process must keep but need not hold in memory. They end with it."""

import sqlite3
from collections.abc import Sequence
from typing import Any

from occam_crawler.errors import StorageError


class ScratchTable:
    """A table named `scratch`, which SQLite spills to a file once it outgrows a small cache."""

    def __init__(self, columns: str) -> None:
        self._connection = sqlite3.connect("", isolation_level=None, check_same_thread=False)
        self.run(f"CREATE TABLE scratch ({columns})")

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> sqlite3.Cursor:
        try:
            return self._connection.execute(sql, parameters)
        except sqlite3.OperationalError as error:
            raise StorageError(f"the temporary folder: {error}") from error

    def close(self) -> None:
        self._connection.close()
