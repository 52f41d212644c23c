"""Which sites this process works on: all of them, or its share of a fleet's."""

import time
from collections.abc import Callable
from math import ceil

from occam_crawler.crawl.backpressure import Backpressure
from occam_crawler.crawl.state import Crawl
from occam_crawler.store.fleet import Fleet

_CHECK_IN_EVERY = 0.25


class SiteAssignment:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self.sites: set[str] = set()
        self.draining: set[str] = set()
        """Sites that start nothing new, because they are about to be handed back."""
        self.next_time: float | None = 0.0
        """When `check_in` is due."""
        self.others_have_work = False

    @property
    def holds_sites(self) -> bool:
        return True

    async def check_in(self) -> None:
        self.sites = self._crawl.sites | set(await self._crawl.records.backlog())
        self.next_time = None

    async def leave(self) -> None:
        pass


class FleetAssignment(SiteAssignment):
    def __init__(self, crawl: Crawl, lanes: Backpressure) -> None:
        super().__init__(crawl)
        assert crawl.worker
        self._lanes = lanes
        self._lease_seconds = crawl.runtime.options.lease_seconds
        self._fleet = Fleet(crawl.database, crawl.worker, self._lease_seconds)
        self._valid_until = 0.0
        self._idle_rounds = 0
        self.others_have_work = True

    @property
    def holds_sites(self) -> bool:
        """False once the leases may have run out, as after a long outage of the database."""
        return time.time() < self._valid_until

    async def check_in(self) -> None:
        asked_at = time.time()
        busy = {leased.climb.site for leased in self._crawl.leased_urls.values()}
        hand_back = {site: self._rest(site) for site in self.draining - busy}
        if hand_back:
            await self._crawl.runtime.knowledge.save()
        share = await self._fleet.check_in(self._room(), hand_back)
        self._valid_until = asked_at + self._lease_seconds
        self.sites, self.others_have_work = share.sites, not share.crawl_is_over
        self.draining = set(sorted(share.sites, key=self._readiness(busy))[: share.surplus])
        self.next_time = time.time() + min(_CHECK_IN_EVERY, self._lease_seconds / 4)

    async def leave(self) -> None:
        await self._fleet.leave({site: self._rest(site) for site in self.sites})

    def _room(self) -> int:
        """Return how many more sites this worker could keep busy."""
        lanes = self._lanes
        by_count = ceil(lanes.concurrency / lanes.per_host) - len(self.sites)
        # Sites that are slow or waiting leave downloads unused, as a new one does for a moment.
        self._idle_rounds = self._idle_rounds + 1 if lanes.spare > 0 else 0
        if by_count > 0 or self._idle_rounds < 3:
            return max(by_count, 0)
        return ceil(lanes.spare / lanes.per_host)

    def _readiness(self, busy: set[str]) -> Callable[[str], tuple[bool, bool, str]]:
        return lambda site: (site not in self.draining, site in busy, site)

    def _rest(self, site: str) -> float:
        """Return how long the next worker must leave a site alone, to keep its pace."""
        slots = self._crawl.crawler.engine.downloader.slots
        hosts = [host for host in slots if self._crawl.scope.site_of(f"http://{host}/") == site]
        return max(map(self._lanes.delay, hosts), default=self._lanes.delay(site))
