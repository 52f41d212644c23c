"""The progress line: the time that has passed, the counts, and what is being waited for."""

import asyncio
import logging
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import repeat
from threading import Event, Thread
from typing import TextIO

from rich.live import Live
from rich.text import Text

from occam_crawler import clock
from occam_crawler.corpus.report.text import Screen, counts
from occam_crawler.crawl.extensions.log_file import to_log_file
from occam_crawler.crawl.scheduling.waiting import waiting_for
from occam_crawler.crawl.state import Crawl
from occam_crawler.errors import StorageError
from occam_crawler.fetch.ladder.activities import activities_of
from occam_crawler.fetch.ladder.signals import attempt_finished
from occam_crawler.page.words import printable
from occam_crawler.policy.attempts import AccessAttempt

_LIVE_EVERY = 0.5
_LINE_EVERY = 5.0
_SLOWEST_LINES = 60.0
_QUIET_SECONDS = 1.0
_STALE_SECONDS = 2.0
_ACTIVITIES_SHOWN = 3


class Progress:
    """The event loop takes the figures, and a thread shows them.

    SQLite works on the event loop, which therefore stands still while a large crawl's templates
    are applied or its files are written. The thread keeps the time going.
    """

    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._activities = activities_of(crawl.services.crawler)
        self._started = self._active_at = time.monotonic()
        self._done = 0
        self._walls = 0
        self.rungs: Counter[str] = Counter()
        self._figures = "starting"
        self._wait: str | None = None
        self._taken_at = 0.0
        self._has_ended = Event()
        self._running: tuple[asyncio.Future[None], Thread] | None = None
        crawl.services.crawler.signals.connect(self._count, attempt_finished)

    def start(self, screen: Screen, *, is_live: bool) -> None:
        """Redraw one place on the screen or, if it is not live, write a line now and then."""
        thread = Thread(target=self._redraw if is_live else self._write, args=[screen], daemon=True)
        self._running = asyncio.ensure_future(self._keep_figures(is_live=is_live)), thread
        thread.start()

    async def stop(self) -> None:
        if self._running is None:
            return
        task, thread = self._running
        self._has_ended.set()
        thread.join()
        task.cancel()
        with suppress(asyncio.CancelledError, StorageError):
            await task

    def _count(self, attempt: AccessAttempt) -> None:
        self._active_at = time.monotonic()
        self.rungs[attempt.backend] += 1
        if attempt.outcome.row.wall:
            self._walls += 1
        if attempt.decision and attempt.decision.next_strategy is None:
            self._done += 1

    def _elapsed(self) -> float:
        return time.monotonic() - self._started

    def _times_of_lines(self, early: float = 0.0) -> Iterator[float]:
        """Yield the seconds until each line is due. They grow with the length of the crawl."""
        due = 0.0
        while True:
            due += min(max(_LINE_EVERY, due / 4), _SLOWEST_LINES)
            if (left := due - early - self._elapsed()) > 0:
                yield left

    async def _keep_figures(self, *, is_live: bool) -> None:
        """Take the figures shortly before each showing: counting a large frontier is not free."""
        for seconds in repeat(_LIVE_EVERY) if is_live else self._times_of_lines(_LIVE_EVERY):
            await asyncio.sleep(seconds)
            done, queued = await self._crawl.corpus.counts.urls()
            self._figures = (
                f"{done} done | {queued} queued | {self._done / self._elapsed():.1f} pages/s | "
                f"rungs: {counts(self.rungs, ', ')} | {self._walls} walls"
            )
            is_quiet = time.monotonic() - self._active_at > _QUIET_SECONDS
            hosts = self._crawl.services.hosts
            self._wait = waiting_for(self._crawl, hosts, clock.steady()) if is_quiet else None
            self._taken_at = clock.steady()

    def _redraw(self, screen: Screen) -> None:
        console, terminal = screen.console, sys.stderr
        live = Live(
            console=console, auto_refresh=False, transient=True, redirect_stdout=sys.stdout.isatty()
        )
        with live, _logging_above(terminal):
            while not self._has_ended.wait(_LIVE_EVERY):
                live.update(Text(printable("\n".join(self._status()))), refresh=True)

    def _write(self, screen: Screen) -> None:
        for seconds in self._times_of_lines():
            if self._has_ended.wait(seconds):
                return
            status = " | ".join(self._status())
            screen.say(status)
            to_log_file(status)

    def _status(self) -> list[str]:
        """Return the time and the figures, and then what is being waited for, if anything is."""
        now, activities = clock.steady(), self._activities.copy()
        waits = [f"{a.what}, {now - a.since:.0f} s" for a in activities[:_ACTIVITIES_SHOWN]]
        if len(activities) > _ACTIVITIES_SHOWN:
            waits.append(f"{len(activities) - _ACTIVITIES_SHOWN} more")
        wait = self._wait
        if wait and now - self._taken_at < _STALE_SECONDS:
            waits.append(f"waiting for {wait}")
        figures = f"{timedelta(seconds=int(self._elapsed()))} | {self._figures}"
        return [figures, " | ".join(waits)] if waits else [figures]


@contextmanager
def _logging_above(terminal: TextIO) -> Iterator[None]:
    """Send a terminal's log lines to the stand-in for stderr that prints above a live display."""
    streaming = (
        each for each in logging.getLogger().handlers if isinstance(each, logging.StreamHandler)
    )
    handlers = [each for each in streaming if each.stream is terminal]
    for handler in handlers:
        handler.setStream(sys.stderr)
    try:
        yield
    finally:
        for handler in handlers:
            handler.setStream(terminal)
