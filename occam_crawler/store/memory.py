"""Site memory: what earlier crawls learnt about a server."""

import json
from collections.abc import Mapping
from dataclasses import asdict

from occam_crawler.access.sites.recon import DAY, Recon
from occam_crawler.access.strategies import Strategy
from occam_crawler.store.database import Database, Transaction
from occam_crawler.store.work import digest, to_json

RUNG_LIFETIME = 30 * DAY


class SiteMemory:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def recall(self, server: str, now: float) -> tuple[dict[str, Strategy], Recon | None]:
        """Return the rung of each part, and the recon, as far as they have not expired."""

        def work(transaction: Transaction) -> tuple[dict[str, Strategy], Recon | None]:
            fresh = "WHERE server = ? AND expires_at > ?"
            rungs = transaction.run(f"SELECT part, rung FROM rungs {fresh}", [server, now])
            recon = transaction.run(f"SELECT recon FROM recon {fresh}", [server, now])
            return (
                {part: Strategy(rung) for part, rung in rungs},
                Recon(**json.loads(recon[0][0])) if recon else None,
            )

        return await self._database.transact(work)

    async def remember(
        self, rungs: Mapping[str, Mapping[str, Strategy]], recon: Mapping[str, Recon], now: float
    ) -> None:
        """Store what was learnt, both by server, and forget what has expired."""

        def work(transaction: Transaction) -> None:
            transaction.run_many(
                "INSERT INTO rungs VALUES (?, ?, ?, ?, ?) ON CONFLICT (server, key)"
                " DO UPDATE SET rung = excluded.rung, expires_at = excluded.expires_at",
                sorted(
                    (server, digest(part), part, str(rung), now + RUNG_LIFETIME)
                    for server, parts in rungs.items()
                    for part, rung in parts.items()
                ),
            )
            transaction.run_many(
                "INSERT INTO recon VALUES (?, ?, ?) ON CONFLICT (server)"
                " DO UPDATE SET recon = excluded.recon, expires_at = excluded.expires_at",
                sorted((server, to_json(asdict(r)), r.expires_at) for server, r in recon.items()),
            )
            for table in ("rungs", "recon"):
                transaction.run(f"DELETE FROM {table} WHERE expires_at <= ?", [now])

        await self._database.transact(work)
