"""Sharing out a crawl's sites. Each is leased whole, so a fleet is as polite as one worker."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil

from occam_crawler.store.sql.database import Database, Transaction

_SEEN_WITHIN = 10.0
_LONGEST_EXCESS = 3600.0
"""By how much another worker's lease may be longer than this one's."""
_NOW = "SELECT extract(epoch FROM clock_timestamp())::float8"


@dataclass(frozen=True)
class Share:
    sites: set[str]
    """This worker's, for the length of a lease from now."""
    surplus: int
    """How many of them it should hand back, for a worker that has room and less than its share."""
    crawl_is_over: bool


class Fleet:
    """Leases sites to workers, by the database's clock, so theirs need not agree."""

    def __init__(self, database: Database, worker: str, lease_seconds: float) -> None:
        self._database = database
        self._worker = worker
        self._lease_seconds = lease_seconds

    async def check_in(self, room: int, hand_back: Mapping[str, float]) -> Share:
        """Renew this worker's leases, and take up to `room` more sites within its share.

        Each site in `hand_back` is free for another worker after the given seconds.
        """
        return await self._database.transact(lambda t: self._check_in(t, room, hand_back))

    async def leave(self, hand_back: Mapping[str, float]) -> None:
        def work(transaction: Transaction) -> None:
            transaction.lock("fleet")
            self._release(transaction, hand_back, transaction.run(_NOW)[0][0])
            transaction.run("DELETE FROM workers WHERE worker = ?", [self._worker])

        await self._database.transact(work)

    def _check_in(
        self, transaction: Transaction, room: int, hand_back: Mapping[str, float]
    ) -> Share:
        transaction.lock("fleet")
        me, now = self._worker, transaction.run(_NOW)[0][0]
        until = now + self._lease_seconds
        transaction.run(
            "INSERT INTO workers VALUES (?, ?, ?) ON CONFLICT (worker)"
            " DO UPDATE SET has_room = excluded.has_room, seen_at = excluded.seen_at",
            [me, int(room > 0), now],
        )
        self._release(transaction, hand_back, now)
        transaction.run(
            "DELETE FROM site_leases USING sites"
            " WHERE sites.site = site_leases.site AND settled = 1 AND worker = ?",
            [me],
        )
        renew = "UPDATE site_leases SET expires_at = ? WHERE worker = ? RETURNING site"
        mine = {site for (site,) in transaction.run(renew, [until, me])}
        if not mine:  # The database's clock may have been set back since a dead worker's lease.
            shorten = "UPDATE site_leases SET expires_at = ? WHERE expires_at > ?"
            transaction.run(shorten, [until, until + _LONGEST_EXCESS])
        unfinished = transaction.run("SELECT count(*) FROM sites WHERE settled = 0")[0][0]
        others = transaction.run(
            "SELECT has_room, (SELECT count(*) FROM site_leases l WHERE l.worker = w.worker)"
            " FROM workers w WHERE worker <> ? AND seen_at BETWEEN ? AND ?",
            [me, now - _SEEN_WITHIN, now + _SEEN_WITHIN],
        )
        share = ceil(unfinished / (len(others) + 1))
        wanting = [held for has_room, held in others if has_room and held < share]
        free = transaction.run(
            "SELECT site, coalesce(expires_at, 0) FROM sites LEFT JOIN site_leases USING (site)"
            " WHERE settled = 0 AND (worker IS NULL OR expires_at <= ?) LIMIT ?",
            [now, room + 1],
        )
        # Beyond its share, a worker takes only what nobody else has room for.
        allowed = min(room, share - len(mine)) if wanting else room
        taken = [site for site, free_at in free if free_at <= now][: max(allowed, 0)]
        transaction.run_many(
            "INSERT INTO site_leases VALUES (?, ?, ?) ON CONFLICT (site)"
            " DO UPDATE SET worker = excluded.worker, expires_at = excluded.expires_at",
            [(site, me, until) for site in taken],
        )
        surplus = 0
        if wanting and not free and len(mine) > min(wanting) + 1:
            surplus = max(len(mine) - share, 1)
        return Share(mine | set(taken), surplus, crawl_is_over=not unfinished)

    def _release(self, transaction: Transaction, sites: Mapping[str, float], now: float) -> None:
        transaction.run_many(
            "UPDATE site_leases SET worker = NULL, expires_at = ? WHERE site = ? AND worker = ?",
            [(now + rest, site, self._worker) for site, rest in sites.items()],
        )
