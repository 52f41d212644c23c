"""PostgreSQL, for a crawl that many workers share."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from pydantic import SecretStr

from occam_crawler.errors import BadInput, StorageError
from occam_crawler.masking import MASK
from occam_crawler.store.formats import SqlFormat
from occam_crawler.store.sql.database import Row, Transaction, migrate

logger = logging.getLogger(__name__)

T = TypeVar("T")

OUTAGE_SECONDS = 600
"""How long a database that has gone away is waited for."""

_CONNECTION: dict[str, Any] = {
    "connect_timeout": 10,
    "keepalives_idle": 20,
    "keepalives_interval": 5,
    "keepalives_count": 4,
    "tcp_user_timeout": 40_000,
    "application_name": "occam_crawler",
}
# The tables grow faster than their statistics, on which the planner would scan and sort them.
# Every statement here has an index that gives its rows in order.
_SESSION = (
    "SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off; SET jit = off;"
    " SET idle_in_transaction_session_timeout = '60s'"
)


class Postgres:
    """One connection on a thread of its own. A transaction that is cut off is run again."""

    skip_locked = " FOR UPDATE SKIP LOCKED"

    def __init__(self, url: SecretStr, namespace: str, schema: SqlFormat) -> None:
        """Connect, or raise BadInput with a message that omits the password."""
        self._parameters = _parse(url.get_secret_value())
        self._namespace = namespace
        self._thread = ThreadPoolExecutor(1, "postgres")
        self._closed = False
        try:
            self._connection = self._connect()
            with self._connection.transaction():
                self.lock("schema")
                self.run(f"CREATE SCHEMA IF NOT EXISTS {namespace}")
                migrate(self, schema, f"the schema {namespace}")
        except psycopg.Error as error:
            raise BadInput(f"OCCAM_FRONTIER_URL: {self._describe(error)}") from None

    async def transact(self, work: Callable[[Transaction], T]) -> T:
        return await asyncio.wrap_future(self._thread.submit(self._persist, work))

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
        cursor = self._execute(sql, parameters)
        return cursor.fetchall() if cursor.description else []

    def change(self, sql: str, parameters: Sequence[Any] = ()) -> int:
        return self._execute(sql, parameters).rowcount

    def run_many(self, sql: str, parameters: Iterable[Sequence[Any]]) -> int:
        with self._connection.cursor() as cursor:
            cursor.executemany(sql.replace("?", "%s").encode(), parameters)
            return max(cursor.rowcount, 0)

    def lock(self, name: str) -> None:
        self.run("SELECT pg_advisory_xact_lock(hashtext(?))", [f"{self._namespace} {name}"])

    def sync(self) -> None:
        """Do nothing, as the server syncs each commit."""

    def close(self) -> None:
        self._closed = True
        self._thread.shutdown()
        self._connection.close()

    def _execute(self, sql: str, parameters: Sequence[Any]) -> psycopg.Cursor[Row]:
        return self._connection.execute(sql.replace("?", "%s").encode(), parameters or None)

    def _connect(self) -> psycopg.Connection[Row]:
        connection = psycopg.connect(**_CONNECTION | self._parameters, autocommit=True)
        connection.execute(f"SET search_path = {self._namespace}; {_SESSION}".encode())
        return connection

    def _persist(self, work: Callable[[Transaction], T]) -> T:
        gone_since = None
        while True:
            try:
                if self._connection.closed:
                    self._connection = self._connect()
                with self._connection.transaction():
                    return work(self)
            except (errors.DeadlockDetected, errors.SerializationFailure):
                continue
            except psycopg.Error as error:
                if gone_since is None and self._connection.closed:
                    gone_since = time.monotonic()
                    logger.warning("Waiting for the database: %s", self._describe(error))
                is_away = gone_since and time.monotonic() - gone_since < OUTAGE_SECONDS
                if self._closed or not (is_away and self._connection.closed):
                    raise StorageError(f"the database: {self._describe(error)}") from None
                time.sleep(0.5)

    def _describe(self, error: Exception) -> str:
        text = " ".join(str(error).split())
        password = self._parameters.get("password")
        return text.replace(password, MASK) if password else text


def _parse(url: str) -> dict[str, Any]:
    advice = (
        "expected postgresql://USER:PASSWORD@HOST/DATABASE, with any @, / or % in the "
        "password escaped"
    )
    try:
        parameters = conninfo_to_dict(url)
    except psycopg.Error:
        raise BadInput(f"OCCAM_FRONTIER_URL: {advice}") from None
    # libpq would take the rest of such a password for the host or the name, and then quote it.
    is_split_wrongly = any("@" in str(parameters.get(key)) for key in ("host", "port", "dbname"))
    if is_split_wrongly or not url.startswith(("postgresql://", "postgres://")):
        raise BadInput(f"OCCAM_FRONTIER_URL: {advice}")
    return parameters
