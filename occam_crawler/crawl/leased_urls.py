"""The URLs that this process is working on."""

from collections.abc import Iterator
from dataclasses import dataclass

from occam_crawler.config.seeds import Seed
from occam_crawler.crawl.commits import CommitQueue
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.store.captures import Entry
from occam_crawler.store.leases import Lease
from occam_crawler.store.lines import QueueItem
from occam_crawler.store.unit_of_work import UnitOfWork
from occam_crawler.urls.parsing import host_of, part_of

LEASED_URL = "access_flight"
"""The meta key of a request's LeasedUrl."""


@dataclass(eq=False)
class LeasedUrl:
    """A leased URL, from its claim until its unit of work is committed."""

    lease: Lease
    climb: Climb
    unit: UnitOfWork
    expires_at: float
    seed: Seed
    monkey: QueueItem | None = None
    downloading: bool = True
    is_lost: bool = False
    """A component dropped its item, so no result will come."""

    def __post_init__(self) -> None:
        self.host = host_of(self.lease.link.url)
        self.part = part_of(self.lease.link.url)

    @property
    def previous(self) -> Entry | None:
        """The URL's entry as it was when it was leased."""
        return self.lease.previous.entry if self.lease.previous else None


class LeasedUrls:
    def __init__(self, commits: CommitQueue) -> None:
        self._commits = commits
        self._by_url: dict[str, LeasedUrl] = {}

    def __iter__(self) -> Iterator[LeasedUrl]:
        return iter(self._by_url.values())

    def __len__(self) -> int:
        return len(self._by_url)

    def get(self, url: str) -> LeasedUrl | None:
        return self._by_url.get(url)

    def add(self, leased: LeasedUrl) -> None:
        self._by_url[leased.lease.link.url] = leased

    def release(self, lease: Lease) -> None:
        """Forget a lease, unless its URL has been claimed anew."""
        leased = self.get(lease.link.url)
        if leased and leased.lease is lease:
            del self._by_url[lease.link.url]

    def is_current(self, leased: LeasedUrl) -> bool:
        """Say whether this process still holds the lease, and can still store its result."""
        return self.get(leased.lease.link.url) is leased and self._commits.failure is None
