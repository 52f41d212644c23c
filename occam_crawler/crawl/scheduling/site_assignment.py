"""Which sites this process works on now: as many as keep it busy, or its share of a fleet's."""

from collections.abc import Callable, Set
from math import ceil

from occam_crawler import clock
from occam_crawler.crawl.scheduling.backpressure import Backpressure
from occam_crawler.crawl.state import Crawl
from occam_crawler.fetch.internals.engine import DownloadSlots
from occam_crawler.store.fleet import Fleet
from occam_crawler.store.frontier import Frontier

_CHECK_IN_EVERY = 0.25
_TOP_UP_EVERY = 0.1
_USUAL_SITES = 200
_MAX_SITES = 5000


class SiteAssignment:
    """The sites that this process has open. A broad crawl opens a few hundred at a time."""

    def __init__(self, frontier: Frontier, backpressure: Backpressure) -> None:
        self._frontier = frontier
        self._backpressure = backpressure
        self._idle_rounds = 0
        self.sites: set[str] = set()
        self.draining: set[str] = set()
        """Sites that start nothing new, because they are about to be handed back."""
        self.next_time: float | None = 0.0
        """When `check_in` is due."""
        self.has_other_work = False
        """Sites that are not this process's yet, or are another worker's, are unfinished."""

    @property
    def holds_sites(self) -> bool:
        return True

    def saw_links_to(self, sites: Set[str]) -> None:
        if not sites <= self.sites and self.next_time is None:
            self.next_time = 0.0

    async def check_in(self) -> set[str]:
        """Let finished sites go, and take others. Return those that may have URLs to admit."""
        usual = max(_USUAL_SITES, 4 * self._backpressure.concurrency)
        still, others = await self._frontier.unsettled(self.sites, usual + 1)
        room = max(usual - len(still), min(self._unused_downloads(), _MAX_SITES - len(still)), 0)
        gained = set(others[: min(room, usual)])
        self.sites, self.has_other_work = still | gained, len(others) > len(gained)
        self.next_time = clock.steady() + _TOP_UP_EVERY if self.has_other_work else None
        return gained

    async def leave(self) -> None:
        pass

    def _unused_downloads(self) -> int:
        """Return the number of downloads that slow, waiting or new sites leave unused."""
        spare = self._backpressure.spare
        self._idle_rounds = self._idle_rounds + 1 if spare > 0 else 0
        return spare if self._idle_rounds >= 3 else 0


class FleetAssignment(SiteAssignment):
    def __init__(self, crawl: Crawl) -> None:
        super().__init__(crawl.frontier, crawl.backpressure)
        assert crawl.corpus.worker
        self._hosts, self._scope = crawl.services.hosts, crawl.scope
        self._leased_urls = crawl.leased_urls
        self._slots = DownloadSlots(crawl.services.crawler)
        self._lease_seconds = crawl.services.options.lease_seconds
        self._fleet = Fleet(crawl.corpus.database, crawl.corpus.worker, self._lease_seconds)
        self._valid_until = 0.0
        self._just_finished = 0
        self.has_other_work = True

    @property
    def holds_sites(self) -> bool:
        """False once the leases may have run out, as after a long outage of the database."""
        return clock.steady() < self._valid_until

    async def check_in(self) -> set[str]:
        asked_at = clock.steady()
        busy = {leased.climb.site for leased in self._leased_urls}
        hand_back = {site: self._rest(site) for site in self.draining - busy}
        if hand_back:
            await self._hosts.save()
        share = await self._fleet.check_in(self._room(), hand_back)
        self._just_finished = len(self.sites - share.sites - hand_back.keys())
        self._valid_until = asked_at + self._lease_seconds
        self.sites, self.has_other_work = share.sites, not share.crawl_is_over
        self.draining = set(sorted(share.sites, key=self._readiness(busy))[: share.surplus])
        self.next_time = clock.steady() + min(_CHECK_IN_EVERY, self._lease_seconds / 4)
        return self.sites  # Another worker may have found links to any of them.

    async def leave(self) -> None:
        await self._fleet.leave({site: self._rest(site) for site in self.sites})

    def _room(self) -> int:
        """Return how many more sites this worker could keep busy."""
        per_host = self._backpressure.per_host
        by_count = ceil(self._backpressure.concurrency / per_host) - len(self.sites)
        by_use = ceil(self._unused_downloads() / per_host)
        # Small sites are over before the next check-in, so more of them are taken each time.
        by_turnover = self._just_finished * (2 if self._backpressure.spare > 0 else 1)
        usual = by_count if by_count > 0 else by_use
        return max(usual, min(by_turnover, _USUAL_SITES - len(self.sites)))

    def _readiness(self, busy: set[str]) -> Callable[[str], tuple[bool, bool, str]]:
        return lambda site: (site not in self.draining, site in busy, site)

    def _rest(self, site: str) -> float:
        """Return how long the next worker must leave a site alone, to keep its pace."""
        slots, scope = self._slots, self._scope
        hosts = [host for host in slots.names() if scope.site_of(f"http://{host}/") == site]
        return max(map(slots.delay, hosts), default=slots.delay(site))
