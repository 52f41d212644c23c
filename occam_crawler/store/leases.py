"""What is asked of the frontier, and what it hands out: the right to fetch a URL."""

import json
from collections.abc import Callable, Collection
from dataclasses import dataclass

from occam_crawler.policy.attempts import AccessAttempt, attempt_from_json, attempt_to_json
from occam_crawler.store.captures import Capture, StoredEntry
from occam_crawler.store.lines import to_json
from occam_crawler.store.links import Link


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
