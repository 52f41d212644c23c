"""The last pass that each release has exported, by the fingerprint of its code that makes rows.

Another release may make other rows of the same pages, which no page's history shows.
"""

from occam_crawler.store.history import latest_pass
from occam_crawler.store.sql.database import Database, Transaction
from occam_crawler.store.sql.reading import select


async def note_export(database: Database, fingerprint: str) -> None:
    def work(transaction: Transaction) -> None:
        transaction.run(
            "INSERT INTO export_releases VALUES (?, ?)"
            " ON CONFLICT (fingerprint) DO UPDATE SET last_pass = excluded.last_pass",
            [fingerprint, latest_pass(transaction).number],
        )

    await database.transact(work)


async def has_another_exported(database: Database, fingerprint: str, number: int) -> bool:
    """Say whether another release may have exported a pass, or a later one."""
    sql = "SELECT 1 FROM export_releases WHERE fingerprint <> ? AND last_pass >= ?"
    return bool(await select(database, sql, [fingerprint, number]))
