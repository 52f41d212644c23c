"""Backpressure: which hosts can start a request now, and how many."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from math import ceil

from scrapy.crawler import Crawler

from occam_crawler.crawl.leased_urls import LeasedUrl, LeasedUrls
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.hosts.sites import SiteState
from occam_crawler.fetch.internals.engine import DownloadSlots
from occam_crawler.store.leases import Claim, ClaimRequest
from occam_crawler.urls.parsing import host_of

Lane = tuple[str, str]
"""A site and one of its hosts, whose queued URLs are claimed together."""

_LOOK_AGAIN = 0.05
_HELD_RECHECK = 1.0
_SOON = 5.0


class _Load:
    """The downloads that are under way."""

    def __init__(self, downloading: Sequence[LeasedUrl]) -> None:
        self.by_site = Counter(leased.climb.site for leased in downloading)
        self.by_host = Counter(leased.host for leased in downloading)
        self.by_part = Counter(leased.part for leased in downloading)
        self.unsent = {each.host for each in downloading if each.climb.current.started_at is None}
        """The hosts that have a request which has yet to start."""


class Backpressure:
    """The lanes that have queued URLs, each with the time at which to ask it again."""

    def __init__(
        self,
        crawler: Crawler,
        leased_urls: LeasedUrls,
        hosts: HostRegistry,
        sites: dict[str, SiteState],
        max_in_flight: int | None,
    ) -> None:
        self._leased_urls = leased_urls
        self._hosts = hosts
        self._sites = sites
        self._slots = DownloadSlots(crawler)
        self._due: dict[Lane, float] = {}
        self._backoffs: dict[Lane, float | None] = {}
        self._held: set[Lane] = set()
        self.per_host = crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self.concurrency = crawler.settings.getint("CONCURRENT_REQUESTS") or 1000
        # A URL is also in flight from its download's end to its commit.
        self._max_in_flight = max_in_flight or self.concurrency + self.concurrency // 2
        self.next_time: float | None = None
        """When a lane that cannot start a request now will be able to."""
        self.spare = self.concurrency
        """The downloads that the last round of claims left unused."""

    def soonest_host(self) -> tuple[str, float] | None:
        """Return the host that is due first. A lane that waits for a backoff is only polled."""
        lane = min(self._due, key=lambda lane: (lane in self._held, self._due[lane]), default=None)
        return (lane[1], self._backoffs.get(lane) or self._due[lane]) if lane else None

    def __bool__(self) -> bool:
        return bool(self._due)

    def add(self, lanes: Iterable[Lane]) -> None:
        self._due.update(dict.fromkeys(lanes, 0.0))

    def drop(self, sites: Container[str]) -> None:
        self._due = {lane: due for lane, due in self._due.items() if lane[0] not in sites}
        self._held &= self._due.keys()

    def recheck(self, sites: Container[str]) -> None:
        """Have the sites' held lanes asked again, since something there has ended."""
        freed = {lane for lane in self._held if lane[0] in sites}
        self._held -= freed
        self.add(freed & self._due.keys())

    def claim_requests(self, now: float, draining: Iterable[str] = ()) -> list[ClaimRequest]:
        """Share out the free downloads, the least busy lane first."""
        leased_urls = [u for u in self._leased_urls if not u.climb.current.is_aside]
        downloading = [leased for leased in leased_urls if leased.downloading]
        room = min(self._max_in_flight - len(leased_urls), self.concurrency - len(downloading))
        self.next_time, self.spare = None, room
        if room <= 0:
            return []
        load = _Load(downloading)
        share = self._share_of_a_site(now, load)
        requests = []
        for lane in sorted(self._due, key=lambda lane: (load.by_site[lane[0]], self._due[lane])):
            site, host = lane
            if self._due[lane] > now:
                self._look_at(self._due[lane])
            elif self.spare > 0 and site not in draining:
                places = self._places(lane, now, load.by_host[host], host in load.unsent)
                limit = min(self.spare, share - load.by_site[site], places)
                if limit > 0:
                    requests.append(self._request(lane, limit, load.by_part))
                    self.spare -= limit
                    load.by_site[site] += limit
                    load.by_host[host] += limit
        return requests

    def _share_of_a_site(self, now: float, load: _Load) -> int:
        """No site may take the places that another is about to need: it may hold them for long."""
        due_soon = {site for (site, _), due in self._due.items() if due <= now + _SOON}
        sites = len(due_soon | load.by_site.keys())
        return ceil(min(self.concurrency, self._max_in_flight) / max(sites, 1))

    def settle(self, requests: Sequence[ClaimRequest], claims: Sequence[Claim], now: float) -> bool:
        """Take in what was claimed. Return whether a lane fell short, leaving room for others."""
        fell_short = False
        for request, claim in zip(requests, claims, strict=True):
            lane = (request.site, request.host)
            if len(claim.leases) == request.limit:
                self._due[lane] = now
                if self._slots.delay(request.host):
                    self._look_at(now + _LOOK_AGAIN)
                continue
            fell_short = True
            due = claim.next_due
            self._backoffs.pop(lane, None)
            if claim.held:
                self._backoffs[lane] = due
                self._held.add(lane)
                due = min(due or float("inf"), now + _HELD_RECHECK)
            if due is None:
                del self._due[lane]
            else:
                self._due[lane] = due
        return fell_short

    def _places(self, lane: Lane, now: float, busy: int, has_unsent: bool) -> int:
        """Return how many requests the host would send at once."""
        host = lane[1]
        pace = self._hosts.pace(host)
        if pace.is_closed(now):
            return self.concurrency  # Its URLs end without a request.
        if pace.paused_until > now:
            self._due[lane] = pace.paused_until
            self._look_at(pace.paused_until)
            return 0
        slots = self._slots
        if slots.exists(host) and not slots.delay(host):
            return slots.concurrency(host) - busy
        if has_unsent:
            self._look_at(now + _LOOK_AGAIN)
            return 0
        if not slots.exists(host):
            # Its pace is not known before its robots.txt is.
            self._look_at(now + _LOOK_AGAIN)
            return 1
        wait = slots.wait(host)
        if wait > _LOOK_AGAIN:
            self._due[lane] = now + wait - _LOOK_AGAIN
            self._look_at(self._due[lane])
            return 0
        return min(ceil(_LOOK_AGAIN / slots.delay(host)), slots.concurrency(host) - busy)

    def _request(self, lane: Lane, limit: int, by_part: Counter[str]) -> ClaimRequest:
        site, host = lane
        budget = self._sites[site].budget
        climbers = [url for url in budget.climbers if host_of(url) == host]
        return ClaimRequest(
            site, host, limit, lambda part: budget.window(part) - by_part[part], climbers
        )

    def _look_at(self, when: float) -> None:
        self.next_time = min(when, self.next_time or when)
