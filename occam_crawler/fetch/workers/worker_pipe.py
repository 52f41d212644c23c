"""The crawl's side of one analysis worker. The event loop does the I/O, as threads cost more."""

import asyncio
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.workers.child import Child, encode
from occam_crawler.fetch.workers.held_pages import MOST_HELD
from occam_crawler.fetch.workers.tickets import Tickets, take_tickets
from occam_crawler.fetch.workers.worker_process import AnalysisJob, Job, defers_records
from occam_crawler.page.selectors import NO_SELECTORS
from occam_crawler.urls.parsing import host_of
from occam_crawler.verdict.markers import Markers

_PIPE_BYTES = 2**20


@dataclass(eq=False)
class Pending:
    job: Job
    result: asyncio.Future[PageAnalysis | str | None]
    """A string says what went wrong, and None that no worker could be started."""

    @cached_property
    def kind(self) -> object:
        """What jobs that are slow for one cause share: their rules, or else their source."""
        options = self.job.options
        if options.extras.schemas or options.selectors != NO_SELECTORS:
            return options.extras.schemas, options.selectors
        return host_of(self.job.raw.url), self.job.raw.is_html

    def answer(self, result: PageAnalysis | str | None) -> None:
        if not self.result.done():
            self.result.set_result(result)

    def fail(self, error: Exception) -> None:
        if not self.result.done():
            self.result.set_exception(error)


class WorkerPipe(asyncio.Protocol):
    """A worker says once that it is ready, and then answers every job in the order sent.

    Jobs that were taken back are always the last ones sent, and their answers are empty.
    """

    def __init__(
        self, markers: Markers, seconds: float, on_change: Callable[["WorkerPipe"], None]
    ) -> None:
        """Start a worker, and call `on_change` when it is ready, has answered or has ended."""
        self._tickets = Tickets()
        try:
            self._child = Child(AnalysisJob.__module__, descriptors=[self._tickets.descriptor])
        except OSError:
            self._tickets.close()
            raise
        self.sent: deque[Pending] = deque()
        """The jobs that it is on or has yet to start."""
        self.taken_back = 0
        """The jobs that it has yet to pass over. A new job's ticket would start one of them."""
        self.is_ready = False
        self.has_ended = False
        self.largest_page = 0
        self._held: deque[int] = deque(maxlen=MOST_HELD)
        """Hashes of the last bodies whose pages it was asked to hold."""
        self._since = time.monotonic()
        self._on_change = on_change
        self._input: asyncio.WriteTransport | None = None
        self._output: asyncio.ReadTransport | None = None
        self._connecting = asyncio.ensure_future(self._connect(markers, seconds))

    @property
    def is_busy(self) -> bool:
        """Whether it owes the pool a message."""
        return bool(self.sent or self.taken_back or not self.is_ready)

    @property
    def busy_for(self) -> float:
        """The seconds that it has spent on its first job, or on starting."""
        return time.monotonic() - self._since if self.is_busy else 0.0

    @property
    def idle_for(self) -> float:
        return 0.0 if self.is_busy else time.monotonic() - self._since

    @property
    def status(self) -> int | None:
        return self._child.process.poll()

    def may_hold_page_of(self, job: Job) -> bool:
        return bool(self._held) and hash(job.raw.body) in self._held

    def send(self, pending: Pending) -> None:
        assert self._input
        assert not self.taken_back
        try:
            message = encode(pending.job)
        except Exception as error:
            pending.answer(f"{type(error).__name__}: {error}")
            return
        if not self.sent:
            self._since = time.monotonic()
        self.sent.append(pending)
        self.largest_page = max(self.largest_page, len(pending.job.raw.body))
        if defers_records(pending.job):
            self._held.append(hash(pending.job.raw.body))
        self._tickets.issue()
        self._input.write(message)

    def take_back(self) -> list[Pending]:
        """Return the jobs that it has not started, and now never will.

        The first job always stays, so that a worker that has stopped meets that job's deadline.
        """
        count = take_tickets(self._tickets.descriptor, max(len(self.sent) - 1, 0))
        self.taken_back += count
        last_first = [self.sent.pop() for _ in range(count)]
        return last_first[::-1]

    def kill(self) -> None:
        self._child.kill()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._output = cast(asyncio.ReadTransport, transport)

    def data_received(self, data: bytes) -> None:
        self._since = time.monotonic()  # A long answer takes many turns of a busy event loop.
        for message in self._child.feed(data):
            if not self.is_ready:
                self.is_ready = True
            elif self.sent:
                self.sent.popleft().answer(message)
            else:
                self.taken_back -= 1
        self._on_change(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self.end()

    def end(self) -> None:
        """Kill it and report its end, without waiting for a pipe that its own child may hold."""
        if self.has_ended:
            return
        self.has_ended = True
        self.kill()
        self._connecting.cancel()
        self._tickets.close()
        if self._output:
            self._output.close()
        if self._input and not self._input.is_closing():
            self._input.abort()
        self._on_change(self)

    async def _connect(self, markers: Markers, seconds: float) -> None:
        loop, child = asyncio.get_running_loop(), self._child
        if sys.platform == "linux":
            import fcntl

            for pipe in (child.input, child.output):
                with suppress(OSError):  # It only lets a whole page pass in one write.
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        self._input, _ = await loop.connect_write_pipe(asyncio.Protocol, child.input)
        self._input.write(encode((markers, seconds, self._tickets.descriptor)))
        await loop.connect_read_pipe(lambda: self, child.output)
