"""How much of a crawl is done, how much is left, and what was filtered out."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from occam_crawler.store import filtered
from occam_crawler.store.filtered import FilteredLine
from occam_crawler.store.lines import Change
from occam_crawler.store.links import Origin
from occam_crawler.store.sql.database import Database
from occam_crawler.store.sql.reading import batches, select


class UrlCounts(NamedTuple):
    done: int
    to_do: int


@dataclass(frozen=True)
class Backlog:
    """A site's URLs that have no entry."""

    site: str
    unfinished: int
    """Admitted, or seeds, and still to do."""
    kept_out: int
    """Found, but not admitted."""
    sitemaps: int
    """Named by robots.txt or another sitemap, but not admitted."""
    refunded: int
    """Admitted, but no longer counted against `max_pages`."""


class Counts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def urls(self) -> UrlCounts:
        """Count the admitted URLs, and as still to do those of sites that have yet to start."""
        sql = (
            "SELECT (SELECT coalesce(sum(admitted + sitemaps), 0) FROM sites),"
            " (SELECT count(*) FROM urls WHERE state IN ('queued', 'leased'))"
            " + (SELECT count(*) FROM urls WHERE state = 'postponed'),"
            " (SELECT coalesce(sum(known), 0) FROM sites WHERE settled = 0 AND admitted = 0)"
        )
        ((admitted, waiting, untouched),) = await select(self._database, sql)
        return UrlCounts(done=int(admitted) - waiting, to_do=waiting + int(untouched))

    async def unchanged(self, pass_number: int) -> int:
        sql = "SELECT count(*) FROM entries WHERE pass = ? AND change = ?"
        ((count,),) = await select(self._database, sql, [pass_number, Change.UNCHANGED.value])
        return int(count)

    async def backlogs(self) -> AsyncIterator[list[Backlog]]:
        """Yield the backlogs of all the sites, also of those that have none."""
        own = "SELECT count(*) FROM urls WHERE urls.site = sites.site AND"
        sql = (
            f"SELECT site, known - admitted - sitemaps"
            f" - ({own} state = 'found' AND origin IN ({Origin.SITEMAP:d}, {Origin.TRAP:d})),"
            f" ({own} state IN ('queued', 'leased')) + ({own} state = 'postponed'),"
            f" ({own} state = 'found' AND origin = {Origin.LINK:d} AND depth = 0),"
            f" ({own} state = 'found' AND origin = {Origin.SITEMAP:d} AND referrer IS NOT NULL),"
            " refunded FROM sites WHERE site > ? ORDER BY site"
        )
        async for rows in batches(self._database, sql):
            yield [
                Backlog(site, busy + seeds, found - seeds, sitemaps, refunded)
                for site, found, busy, seeds, sitemaps, refunded in rows
            ]

    async def filtered(self, sites: Sequence[str]) -> dict[str, dict[str, int]]:
        """Count the links that were not followed, by site and rule."""
        return await self._database.transact(lambda t: filtered.counts(t, sites))

    async def filtered_sample(self, site: str, rule: str) -> list[FilteredLine]:
        return await self._database.transact(lambda t: filtered.sample(t, site, rule))
