"""Finding the saved pages of layouts that a render check has since moved to the browser."""

import time
from collections.abc import Sequence

from occam_crawler.crawl.state import Crawl
from occam_crawler.crawl.templating import Notice
from occam_crawler.fetch.ladder.signals import check_made
from occam_crawler.policy.attempts import outcome_from_json
from occam_crawler.policy.checks.findings import Check, Finding
from occam_crawler.policy.checks.render import MOVES_LAYOUT, as_unrendered, layout_of
from occam_crawler.store.captures import Entry, StoredEntry
from occam_crawler.store.notes import NoteKind


class MovedLayouts:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._moved: set[tuple[str, str]] = set()
        """Each a site, and the key of a layout."""
        self._due: set[tuple[str, str]] = set()
        """Those that may have a page which was saved over http."""
        crawl.services.crawler.signals.connect(self._on_check, check_made)

    async def restore(self, sites: Sequence[str]) -> None:
        """Look again after a resume: the last run may have stopped before it had done so."""
        for note in await self._crawl.corpus.notes.of_sites(sites):
            check = Check.from_json(note.value) if note.kind is NoteKind.CHECK else None
            if check and check.finding in MOVES_LAYOUT and not check.has_expired(time.time()):
                self._on_check(note.site, check)

    def saw_entry(self, site: str, entry: Entry) -> None:
        """Take note of a page that was judged before the finding, or was found unchanged."""
        layout = entry.capture.layout if entry.capture else None
        if layout and (site, layout) in self._moved:
            self._due.add((site, layout))

    def look_again(self) -> None:
        """Call it at the end of a pass, when the results that were held back have been stored."""
        self._due |= self._moved

    async def incomplete_pages(self) -> list[Notice]:
        """Return the pages to fetch again, each with the verdict that it should have had."""
        due, self._due = self._due, set()
        return [
            (stored, as_unrendered(outcome_from_json(stored.entry.line.final_access_outcome)))
            for site, layout in due
            for stored in await self._crawl.corpus.entries.of_layout(site, layout)
            if self._can_be_rendered(stored)
        ]

    def _can_be_rendered(self, stored: StoredEntry) -> bool:
        line = stored.entry.line
        plan = self._crawl.services.plans.for_url(line.url)
        return stored.is_of_latest_pass and line.is_captured and plan.allows_render_checks

    def _on_check(self, site: str, check: Check) -> None:
        key = site, layout_of(check)
        if check.finding is Finding.ADDS_NOTHING:  # It was checked again, so its move has expired.
            self._moved.discard(key)
        elif check.finding in MOVES_LAYOUT and key not in self._moved:
            self._moved.add(key)
            self._due.add(key)
