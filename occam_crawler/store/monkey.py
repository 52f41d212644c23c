"""The monkey queue across crawls: the URLs that wait for a person."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from occam_crawler.store.database import Database, Transaction
from occam_crawler.store.work import to_json, url_key

WHOLLY_BLOCKED_AT = 3

Item = Mapping[str, Any]


def is_wholly_blocked(queued: int, counted: int) -> bool:
    """Say whether a site is blocked as a whole, given its queued URLs and all that count."""
    return queued >= WHOLLY_BLOCKED_AT or 2 * queued > counted


@dataclass(frozen=True)
class QueuedSite:
    site: str
    blocked: bool
    items: list[dict[str, Any]]
    """Nearest the seeds first. Each also has `id`, and `crawl`: the folder that it came from."""

    @property
    def tier(self) -> int:
        return int(min(item["tier"] for item in self.items))


class MonkeyQueue:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def update(
        self, add: Sequence[Item], remove: Iterable[str], crawl: str | None, now: float
    ) -> None:
        """Queue items, each in place of an earlier one for its URL, and take URLs off."""
        added = [(url_key(item["url"]), item["site"], to_json(item), crawl, now) for item in add]
        removed = [[url_key(url)] for url in remove]

        def work(transaction: Transaction) -> None:
            transaction.run_many("DELETE FROM monkey WHERE key = ?", removed)
            transaction.run_many(
                "INSERT INTO monkey VALUES (?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET"
                " site = excluded.site, item = excluded.item,"
                " crawl = coalesce(excluded.crawl, monkey.crawl)",
                added,
            )

        await self._database.transact(work)

    async def flag(self, crawled: Collection[str], blocked: Collection[str]) -> None:
        """Record which of the sites that a crawl covered it found blocked as a whole."""

        def work(transaction: Transaction) -> None:
            transaction.run_many("DELETE FROM blocked_sites WHERE site = ?", [[s] for s in crawled])
            sql = "INSERT INTO blocked_sites VALUES (?) ON CONFLICT DO NOTHING"
            transaction.run_many(sql, [[site] for site in blocked])

        await self._database.transact(work)

    async def sites(self) -> list[QueuedSite]:
        """Return the queue: wholly blocked sites first, then by tier, then the longest waiting."""
        rows = await self._database.transact(
            lambda transaction: transaction.run(
                "SELECT site, key, item, crawl, site IN (SELECT site FROM blocked_sites)"
                " FROM monkey ORDER BY queued_at, key"
            )
        )
        items: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for site, key, item, crawl, _ in rows:
            items[site].append({"id": key[:8], **json.loads(item), "crawl": crawl})
        flagged = {site for site, *_, is_flagged in rows if is_flagged}
        sites = []
        for site, own in items.items():
            blocked = site in flagged or len(own) >= WHOLLY_BLOCKED_AT
            own.sort(key=lambda item: item["depth"])
            sites.append(QueuedSite(site, blocked, [i | {"site_blocked": blocked} for i in own]))
        return sorted(sites, key=lambda queued: (not queued.blocked, queued.tier))
