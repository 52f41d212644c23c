"""What a crawl gives the frontier to store."""

from dataclasses import dataclass, field

from occam_crawler.store.captures import Earlier, Entry, Result, StoredEntry, Suspect
from occam_crawler.store.leases import Lease, Progress
from occam_crawler.store.links import Link, Origin
from occam_crawler.store.notes import Note


@dataclass(eq=False)
class UnitOfWork:
    """A unit of work: all that one result changes, stored whole or not at all.

    With `deferred` the URL goes back to the queue; otherwise it is finished. A unit with no lease
    only adds to the crawl.
    """

    lease: Lease | None = None
    result: Result | None = None
    suspect: Suspect | None = None
    proposal: Result | None = None
    """For a suspect result: what takes the place of `result` if there was no outage."""
    deferred: tuple[Progress, float] | None = None
    links: list[Link] = field(default_factory=list)
    filtered: list[tuple[str, str, str]] = field(default_factory=list)
    """(site, URL, reason)"""
    notes: list[Note] = field(default_factory=list)
    moved_shapes: list[str] = field(default_factory=list)
    """Those whose trials this result has moved on. crawl/standings.py makes `shapes` of them."""
    shapes: list[tuple[str, str, Origin]] = field(default_factory=list)
    """(site, shape, the origin that its waiting URLs now have)"""
    is_barren: bool | None = None
    """Whether the URL led to nothing new, if this result shows that."""

    @property
    def entry(self) -> Entry | None:
        return self.result.entry if self.result else None


@dataclass(frozen=True)
class Withdrawal:
    """A page that was accepted in error, what stood before it, and how its URL is to go on."""

    wrong: StoredEntry
    markdown: str | None
    before: Earlier
    progress: Progress
