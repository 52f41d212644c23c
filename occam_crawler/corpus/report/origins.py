"""Where some crawls began, and when their pages were fetched."""

from datetime import datetime
from typing import Any

from occam_crawler.corpus.report.lowest import Lowest
from occam_crawler.masking import mask_urls
from occam_crawler.store.lines import ManifestLine

MAX_SEEDS = 200


class Origins:
    def __init__(self) -> None:
        self._seeds = Lowest[str](MAX_SEEDS)
        self.seed_count = 0
        self._first: str | None = None
        self._last: str | None = None

    def add_seed(self, url: str) -> None:
        self.seed_count += 1
        self._seeds.offer((url,), lambda: mask_urls(url))

    @property
    def seeds(self) -> list[str]:
        """The first MAX_SEEDS, in alphabetical order."""
        return self._seeds.in_order()

    def add(self, line: ManifestLine) -> None:
        """Widen the period. Timestamps are all in UTC, so they compare as text."""
        self._first = min(self._first or line.fetched_at, line.fetched_at)
        self._last = max(self._last or line.fetched_at, line.fetched_at)

    def period(self) -> str:
        """Return when the URLs were last fetched, as in "2026-01-02, 03:04 to 03:20 UTC"."""
        if not (self._first and self._last):
            return "nothing yet"
        first, last = datetime.fromisoformat(self._first), datetime.fromisoformat(self._last)
        start, end = f"{first:%Y-%m-%d, %H:%M}", f"{last:%Y-%m-%d, %H:%M}"
        if start == end:
            return f"{start} UTC"
        return f"{start} to {f'{last:%H:%M}' if first.date() == last.date() else end} UTC"

    def to_json(self) -> dict[str, Any]:
        return {
            "seeds": self.seeds,
            "seed_count": self.seed_count,
            "first_fetched_at": self._first,
            "last_fetched_at": self._last,
        }
