"""The things that pass between a crawl and its store."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from occam_crawler.policy.attempts import AccessAttempt, attempt_from_json, attempt_to_json
from occam_crawler.store.captures import Capture, Doubt, Earlier, Entry, Result, StoredEntry
from occam_crawler.store.lines import to_json
from occam_crawler.store.notes import Note
from occam_crawler.urls.traps import RUN


class Origin(IntEnum):
    """How a URL was found, in the order in which URLs are admitted."""

    LINK = 0
    LISTED = 1
    """A page that a sitemap lists."""
    SITEMAP = 2
    """A sitemap itself. It has no entry, and its depth is its nesting."""
    VARIANT = 3
    """A link of a shape that has yet to show that it leads to anything new."""
    TRAP = 4
    """One of a shape that has shown that it does not. It is not admitted."""


class Link(NamedTuple):
    url: str
    site: str
    seed: str
    """The key of the seed that led here."""
    depth: int
    origin: Origin = Origin.LINK
    referrer: str | None = None
    """The page or sitemap on which it was found."""
    shape: str | None = None
    """What it has in common with the links that it is on trial with: see urls/traps.py."""
    score: float = 0.0
    """In a guided crawl, how promising it is."""

    @property
    def is_in_run(self) -> bool:
        return self.shape is not None and self.shape.startswith(RUN)


@dataclass(frozen=True)
class Progress:
    """How far a URL has come on the ladder."""

    attempts: tuple[AccessAttempt, ...] = ()
    fetch_url: str | None = None
    """The spelling of a bare domain that answered."""

    def dump(self) -> str:
        attempts = list(map(attempt_to_json, self.attempts))
        return to_json({"attempts": attempts, "fetch_url": self.fetch_url})

    @classmethod
    def load(cls, text: str | None) -> "Progress":
        if text is None:
            return cls()
        data = json.loads(text)
        return cls(tuple(map(attempt_from_json, data["attempts"])), data["fetch_url"])


@dataclass(frozen=True, eq=False)
class Lease:
    """The right to finish or defer one URL. It lapses when the URL is claimed anew."""

    key: str
    token: str
    link: Link
    progress: Progress
    previous: StoredEntry | None = None
    was_barren: bool = False

    @property
    def capture(self) -> Capture | None:
        return self.previous.entry.capture if self.previous else None


@dataclass(frozen=True)
class Limits:
    max_pages: int
    max_depth: int | None = None
    is_guided: bool = False
    """The URLs with the highest scores go first, whatever their depth."""


@dataclass(frozen=True)
class ClaimRequest:
    """A claim for up to `limit` URLs of one host of a site."""

    site: str
    host: str
    limit: int
    room: Callable[[str], int] | None = None
    """How many URLs a part may be given."""
    climbers: Collection[str] = ()
    """URLs that are given whatever their part's room."""


@dataclass(frozen=True)
class Claim:
    leases: list[Lease]
    next_due: float | None
    """When the claim fell short: the time at which a waiting URL of the host falls due."""
    held: bool = False
    """URLs were passed over: their part had no room, or another worker had locked them."""


@dataclass(frozen=True)
class Withdrawal:
    """A page that was accepted in error, what stood before it, and how its URL is to go on."""

    wrong: StoredEntry
    markdown: str | None
    before: Earlier
    progress: Progress


@dataclass(eq=False)
class UnitOfWork:
    """A unit of work: all that one result changes, stored whole or not at all.

    With `deferred` the URL goes back to the queue; otherwise it is finished. A unit with no lease
    only adds to the crawl.
    """

    lease: Lease | None = None
    result: Result | None = None
    doubt: Doubt | None = None
    proposal: Result | None = None
    """With a doubt: what takes the place of `result` if the doubt is lifted."""
    deferred: tuple[Progress, float] | None = None
    links: list[Link] = field(default_factory=list)
    filtered: list[tuple[str, str, str]] = field(default_factory=list)
    """(site, URL, reason)"""
    notes: list[Note] = field(default_factory=list)
    shapes: list[tuple[str, str, Origin]] = field(default_factory=list)
    """(site, shape, the origin that its waiting URLs now have)"""
    is_barren: bool | None = None
    """Whether the URL led to nothing new, if this result shows that."""

    @property
    def entry(self) -> Entry | None:
        return self.result.entry if self.result else None
