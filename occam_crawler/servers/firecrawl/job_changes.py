"""How a job's pages have changed. That is worked out once, and kept in the job's folder.

It waits for the job's end, since later pages can reveal that an earlier one was a wall.
"""

import asyncio
import json
import logging
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from weakref import WeakSet

from occam_crawler.errors import StorageError
from occam_crawler.messages import plural
from occam_crawler.servers.firecrawl.change_tracking import FIELD, ChangeTracker, Tracked
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.firecrawl.saved_pages import text_of
from occam_crawler.servers.job_manifest import JobManifest
from occam_crawler.servers.job_outages import JobOutages
from occam_crawler.servers.jobs import CrawlJob
from occam_crawler.servers.page_copies import PageCopy
from occam_crawler.store.atomic import FileMode, Sync, write_file
from occam_crawler.store.formats import JsonFormat
from occam_crawler.store.keys import digest
from occam_crawler.store.lines import ManifestLine
from occam_crawler.verdict.outcomes import Reason

logger = logging.getLogger(__name__)

_SECONDS_FOR_A_PAGE = 120
"""A scrape's default timeout for each of its two copies."""
_IN_AN_OUTAGE = (
    "Many of the site's pages vanished or were replaced at once, as in an outage, so no change is "
    "reported and the earlier copies are kept. To accept a page's loss, scrape it by itself."
)
_FORMAT = JsonFormat()
_given_up: WeakSet[CrawlJob] = WeakSet()
"""In memory, since the likely cause is a full disk. A restart tries them again."""


class JobChanges:
    def __init__(self, job: CrawlJob) -> None:
        self._job, self._folder = job, job.folder / "changes"
        self._summary = self._folder / "summary.json"
        self._is_wanted = bool(job.info.request.get("tracks_changes"))

    @property
    def are_due(self) -> bool:
        """Whether the job has finished, and some of its pages have yet to be compared."""
        if not self._is_wanted or self._job in _given_up:
            return False
        return self._job.info.state == "finished" and not self._summary.exists()

    def warnings(self) -> list[str]:
        if self._job in _given_up:
            return ["Some pages' changes were not tracked. The server's log says why."]
        held = _read(self._summary).get("held_back") if self._is_wanted else 0
        return (
            [f"Changes were held back for {plural(held, 'page')}. {_IN_AN_OUTAGE}"] if held else []
        )

    def of(self, url: str) -> Tracked:
        return _read(self._path_for(url)) if self._is_wanted and not self.are_due else {}

    def removed_urls(self) -> set[str]:
        return set(_read(self._summary).get("removed", ())) if self._is_wanted else set()

    def work_out(self, tracker: ChangeTracker) -> None:
        """Compare the pages that have no answer yet."""
        try:
            asyncio.run(self._compare_pages(tracker))
        except Exception as error:  # Whatever it is, the job's client must not wait for ever.
            logger.warning("The pages of the job %s were not all compared: %r", self._job.id, error)
            _given_up.add(self._job)

    async def _compare_pages(self, tracker: ChangeTracker) -> None:
        """It has a thread and an event loop to itself, so it may block."""
        self._folder.mkdir(exist_ok=True)
        manifest = JobManifest(self._job.out)
        entries = [*manifest.captured, *manifest.failed]
        options = PageOptions.parse(self._job.info.request["options"])
        self._hold_back_outages(tracker, options, map(manifest.line, entries))
        removed, held_back = [], 0
        for line in map(manifest.line, entries):
            path = self._path_for(line.url)
            if not path.exists() and (copy := self._copy_of(line)):
                record = partial(_write, path)
                await tracker.track(options, line.url, copy, _SECONDS_FOR_A_PAGE, record)
            tracked = _read(path)
            held_back += tracked.get("warning") == _IN_AN_OUTAGE
            if not line.is_captured and FIELD in tracked:
                removed.append(line.url)
        _write(self._summary, {"removed": removed, "held_back": held_back})

    def _hold_back_outages(
        self, tracker: ChangeTracker, options: PageOptions, lines: Iterable[ManifestLine]
    ) -> None:
        """Answer for an outage's pages before any copy is replaced, so a restart decides alike."""
        outages = JobOutages()
        for line in lines:
            with suppress(StorageError):  # Comparing the page will say so.
                outages.add(line, tracker.last_copy(options, line.url), self._copy_of(line))
        for path in map(self._path_for, outages.held_urls()):
            if not path.exists():
                _write(path, {"warning": _IN_AN_OUTAGE})

    def _copy_of(self, line: ManifestLine) -> PageCopy | None:
        """Return None for a failure that says nothing of the page, such as a wall."""
        url, out = line.final_url or line.url, self._job.out
        if line.final_access_outcome["reason"] == Reason.NOT_FOUND:
            return PageCopy(url, line.fetched_at, None)
        if not line.is_captured:
            return None
        html = text_of(out / line.html_path) if line.html_path else None
        return PageCopy(url, line.fetched_at, text_of(out / str(line.markdown_path)), html)

    def _path_for(self, url: str) -> Path:
        return self._folder / f"{digest(url)}.json"


def _write(path: Path, fields: Tracked) -> None:
    data = json.dumps(_FORMAT.stamp(fields)).encode()
    write_file(path, data, mode=FileMode.PRIVATE, sync=Sync.FILE)


def _read(path: Path) -> Tracked:
    try:
        return _FORMAT.read(json.loads(path.read_bytes()), path.name)
    except FileNotFoundError:
        return {}
