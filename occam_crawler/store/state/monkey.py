"""The monkey queue across crawls: the URLs that wait for a person."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from occam_crawler.policy.attempts import AccessAttempt, attempt_to_json, outcome_to_json
from occam_crawler.policy.ranking import final_attempt
from occam_crawler.store.keys import url_key
from occam_crawler.store.lines import ListedItem, QueueItem, to_json
from occam_crawler.store.sql.database import Database, Transaction
from occam_crawler.store.state.walls import QueuedWall, by_wall, is_walled, remedy_for
from occam_crawler.verdict.outcomes import Reason

WHOLLY_BLOCKED_AT = 3
_NEVER_TRIED = (Reason.SITE_BUDGET_EXHAUSTED, Reason.MANUAL)
_KEYS_HELD = 10_000


def is_wholly_blocked(queued: int, counted: int, *, has_several_walls: bool = False) -> bool:
    """Say whether a site is blocked as a whole, given its queued URLs and all that count."""
    if has_several_walls:  # Each is then in front of a part.
        return queued >= counted
    return queued >= WHOLLY_BLOCKED_AT or 2 * queued > counted


@dataclass(frozen=True)
class QueuedSite:
    site: str
    blocked: bool
    items: list[ListedItem]
    """Tried ones first, then by tier and depth. Each has its `id`, and its `crawl`'s folder."""
    walls: list[QueuedWall]

    @property
    def tier(self) -> int:
        return min(item["tier"] for item in self.items)


def queue_item(
    url: str, site: str, tier: int, depth: int, attempts: Sequence[AccessAttempt]
) -> QueueItem | None:
    """Return the item for a URL that has ended, or None if it needs no person."""
    final = final_attempt(attempts)
    if not final.outcome.row.queues:
        return None
    verdict, decision = outcome_to_json(final.outcome), attempts[-1].decision
    markers = (str(marker) for attempt in attempts for marker in attempt.outcome.detected_markers)
    evidence = (attempt.evidence_path for attempt in (final, *reversed(attempts)))
    tried = (a.strategy.value for a in attempts if a.outcome.reason not in _NEVER_TRIED)
    return {
        "url": url,
        "site": site,
        "tier": tier,
        "depth": depth,
        "outcome": verdict["outcome"],
        "reason": verdict["reason"],
        "http_status": verdict["http_status"],
        "waf_hint": verdict["waf_hint"],
        "final_url": verdict["final_url"],
        "detected_markers": list(dict.fromkeys(markers)),
        "strategies_tried": list(dict.fromkeys(tried)),
        "cause": decision.cause if decision else None,
        "evidence_path": next(filter(None, evidence), None),
        "screenshot_path": None,
        "attempts": list(map(attempt_to_json, attempts)),
    }


class MonkeyQueue:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._queued: set[str] | None = None

    async def settle(self, url: str, item: QueueItem | None, crawl: str | None, now: float) -> None:
        """Queue a URL in place of any earlier item for it or, with no item, take it off."""
        if self._queued is None:
            # Read once, so that a page that was never queued costs no write
            # unless the queue is too long to hold.
            rows = await self._database.transact(
                lambda t: t.run("SELECT key FROM monkey LIMIT ?", [_KEYS_HELD])
            )
            self._queued = {key for (key,) in rows}
        key = url_key(url)
        if item is not None:
            if len(self._queued) < _KEYS_HELD:
                self._queued.add(key)
            sql = (
                "INSERT INTO monkey VALUES (?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET"
                " site = excluded.site, item = excluded.item,"
                " crawl = coalesce(excluded.crawl, monkey.crawl)"
            )
            row = [key, item["site"], to_json(item), crawl, now]
            await self._database.transact(lambda transaction: transaction.run(sql, row))
        elif key in self._queued or len(self._queued) == _KEYS_HELD:
            await self.remove([url])

    async def remove(self, urls: Iterable[str]) -> None:
        keys = [[url_key(url)] for url in urls]
        sql = "DELETE FROM monkey WHERE key = ?"
        await self._database.transact(lambda transaction: transaction.run_many(sql, keys))

    async def flag(self, crawled: Collection[str], blocked: Collection[str]) -> None:
        """Note which of the sites that a crawl covered it found blocked as a whole."""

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
        items: dict[str, list[ListedItem]] = defaultdict(list)
        for site, key, stored, crawl, _ in rows:
            items[site].append(_listed(key, stored, crawl))
        flagged = {site for site, *_, is_flagged in rows if is_flagged}
        sites = [_queued_site(site, own, is_flagged=site in flagged) for site, own in items.items()]
        return sorted(sites, key=lambda queued: (not queued.blocked, queued.tier))


def _listed(key: str, stored: str, crawl: str | None) -> ListedItem:
    """Return a stored item with its id, and with paths that hold outside its crawl's folder."""
    item = cast("ListedItem", {"id": key[:8], **json.loads(stored), "crawl": crawl})
    if crawl and item["evidence_path"]:
        item["evidence_path"] = f"{crawl}/{item['evidence_path']}"
    item["screenshot_path"] = _screenshot(item.get("screenshot_path"), crawl)
    return item


def _screenshot(path: str | None, crawl: str | None) -> str | None:
    if not path:
        return None
    if crawl:
        return str(Path(crawl, path))
    return path if Path(path).exists() else None  # The state folder keeps only the latest.


def _queued_site(site: str, items: list[ListedItem], *, is_flagged: bool) -> QueuedSite:
    """Group a site's items by wall. It is blocked if a crawl said so, or one wall stops several."""
    items.sort(key=lambda item: (item["reason"] in _NEVER_TRIED, item["tier"], item["depth"]))
    walls = by_wall(items)
    real_walls = [wall for wall in walls if is_walled(wall.items[0])]
    blocked = is_flagged or (len(real_walls) <= 1 and len(items) >= WHOLLY_BLOCKED_AT)
    for wall in walls:
        for item in wall.items:
            item["site_blocked"], item["wall"] = blocked, wall.name
            item["next_step"] = remedy_for(item)
    return QueuedSite(site, blocked, items, walls)
