"""Site memory: what earlier crawls learnt about a server."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Iterable, Mapping
from dataclasses import asdict

from occam_crawler.clock import SKEW
from occam_crawler.errors import StorageError
from occam_crawler.policy.checks.findings import CHECK_LIFETIME, Check
from occam_crawler.policy.sites.recon import DAY, RECON_LIFETIME, Recon
from occam_crawler.policy.strategies import Strategy
from occam_crawler.store.keys import digest
from occam_crawler.store.lines import to_json
from occam_crawler.store.sql.database import Database, Transaction

logger = logging.getLogger(__name__)

RUNG_LIFETIME = 30 * DAY
_SECONDS_BETWEEN_WRITES = 0.1
_LIFETIMES = {"rungs": RUNG_LIFETIME, "recon": RECON_LIFETIME, "checks": CHECK_LIFETIME}
_IS_FRESH = "expires_at BETWEEN ? AND ?"

Recalled = tuple[dict[str, Strategy], Recon | None]


def _span(table: str, now: float) -> tuple[float, float]:
    """Return when a fresh row can expire. A later time comes from a clock that was fast."""
    return now, now + _LIFETIMES[table] + SKEW


class SiteMemory:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def recall(self, server: str, now: float, max_parts: int = 2**30) -> Recalled:
        """Return each directory's rung, and the recon, unless they have expired."""

        def work(transaction: Transaction) -> Recalled:
            fresh = f"WHERE server = ? AND {_IS_FRESH}"
            rungs = transaction.run(
                f"SELECT part, rung FROM rungs {fresh} LIMIT ?",
                [server, *_span("rungs", now), max_parts],
            )
            recon = transaction.run(
                f"SELECT recon FROM recon {fresh}", [server, *_span("recon", now)]
            )
            return (
                {part: Strategy(rung) for part, rung in rungs},
                Recon(**json.loads(recon[0][0])) if recon else None,
            )

        return await self._database.transact(work)

    async def remember(
        self, rungs: Mapping[str, Mapping[str, Strategy]], recon: Mapping[str, Recon], now: float
    ) -> None:
        """Store what was learnt, both by server."""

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

        await self._database.transact(work)

    async def checks(self, server: str, now: float, limit: int) -> list[Check]:
        """Return a server's latest findings, the oldest first."""
        query = (
            f"SELECT result FROM checks WHERE server = ? AND {_IS_FRESH}"
            " ORDER BY expires_at DESC LIMIT ?"
        )
        parameters = [server, *_span("checks", now), limit]
        rows = await self._database.transact(lambda t: t.run(query, parameters))
        return [Check.from_json(json.loads(result)) for (result,) in reversed(rows)]

    async def remember_checks(self, checks: Iterable[tuple[str, Check]]) -> None:
        """Store pairs of a server and a check. The later of two about one subject stands."""
        statement = (
            "INSERT INTO checks VALUES (?, ?, ?, ?) ON CONFLICT (server, key)"
            " DO UPDATE SET result = excluded.result, expires_at = excluded.expires_at"
        )
        latest = {(server, digest(f"{c.kind} {c.subject}")): c for server, c in checks}
        rows = sorted(
            (*key, to_json(asdict(check)), check.checked_at + CHECK_LIFETIME)
            for key, check in latest.items()
        )
        await self._database.transact(lambda t: t.run_many(statement, rows))

    async def forget_expired(self, now: float) -> None:
        def work(transaction: Transaction) -> None:
            for table in _LIFETIMES:
                transaction.run(f"DELETE FROM {table} WHERE NOT {_IS_FRESH}", _span(table, now))

        await self._database.transact(work)


class BufferedSiteMemory(SiteMemory):
    """Writes what a crawl learns as it goes, in batches, and holds no request up for it."""

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._rungs: dict[str, dict[str, Strategy]] = {}
        self._recon: dict[str, Recon] = {}
        self._checks: list[tuple[str, Check]] = []
        self._writer: asyncio.Future[None] | None = None
        self._has_failed = False

    async def recall(self, server: str, now: float, max_parts: int = 2**30) -> Recalled:
        if server in self._rungs:
            await self.flush()
        return await super().recall(server, now, max_parts)

    def remember_soon(
        self, server: str, rungs: Mapping[str, Strategy], recon: Recon | None
    ) -> None:
        self._rungs.setdefault(server, {}).update(rungs)
        if recon:
            self._recon[server] = recon
        if self._writer is None or self._writer.done():
            self._writer = asyncio.ensure_future(self._keep_writing())

    def remember_check_soon(self, server: str, check: Check) -> None:
        self._checks.append((server, check))
        self.remember_soon(server, {}, None)

    async def flush(self) -> None:
        checks, self._checks = self._checks, []
        rungs, recon, self._rungs, self._recon = self._rungs, self._recon, {}, {}
        if rungs:
            await self._warn_if_failing(self.remember(rungs, recon, time.time()))
        if checks:
            await self._warn_if_failing(self.remember_checks(checks))

    async def close(self) -> None:
        await self.flush()
        await self._warn_if_failing(self.forget_expired(time.time()))
        if self._writer:
            self._writer.cancel()

    async def _keep_writing(self) -> None:
        while self._rungs:
            await self.flush()
            await asyncio.sleep(_SECONDS_BETWEEN_WRITES)

    async def _warn_if_failing(self, writing: Awaitable[None]) -> None:
        try:
            await writing
        except StorageError as error:
            if not self._has_failed:
                logger.warning("What this crawl learns about its sites is not saved: %s", error)
            self._has_failed = True
