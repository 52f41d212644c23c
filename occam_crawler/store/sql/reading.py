"""Queries that need no transaction of the caller's. A long result is read a batch at a time."""

from collections.abc import AsyncIterator, Sequence
from typing import Any

from occam_crawler.store.sql.database import Database, Row

BATCH = 500


async def select(database: Database, sql: str, parameters: Sequence[Any] = ()) -> list[Row]:
    return await database.transact(lambda transaction: transaction.run(sql, parameters))


async def batches(
    database: Database,
    sql: str,
    parameters: Sequence[Any] = (),
    *,
    after: Row = ("",),
    size: int = BATCH,
) -> AsyncIterator[list[Row]]:
    """Yield a query's rows in batches, each read in a transaction of its own.

    The query is ordered by its first columns, as many as `after` has values, and its last
    parameters say where to go on: "SELECT key, ... WHERE site = ? AND key > ? ORDER BY key".
    """
    while rows := await select(database, f"{sql} LIMIT ?", [*parameters, *after, size]):
        yield rows
        after = rows[-1][: len(after)]


async def in_stored_order(
    database: Database, table: str, columns: str, condition: str = "true", size: int = BATCH
) -> AsyncIterator[Row]:
    """Yield some columns of a table that has `position` and `key`, the oldest row first."""
    sql = (
        f"SELECT position, key, {columns} FROM {table}"
        f" WHERE (position, key) > (?, ?) AND {condition} ORDER BY 1, 2"
    )
    async for rows in batches(database, sql, after=(0, ""), size=size):
        for row in rows:
            yield row[2:]
