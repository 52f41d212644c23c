"""The crawl's side of one analysis worker. The event loop does the I/O, as threads cost more."""

import asyncio
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from occam_crawler.access.classifier.markers import Markers
from occam_crawler.access.page.analysis import PageAnalysis
from occam_crawler.fetch.workers.child import Child, encode
from occam_crawler.fetch.workers.worker_process import AnalysisJob, Job

_PIPE_BYTES = 2**20


@dataclass(eq=False)
class Pending:
    job: Job
    result: asyncio.Future[PageAnalysis | str | None]
    """A string says what went wrong, and None that no worker could be started."""


class WorkerPipe(asyncio.Protocol):
    def __init__(
        self, markers: Markers, seconds: float, on_change: Callable[["WorkerPipe"], None]
    ) -> None:
        """Start a worker, and call `on_change` when it is ready, has answered or has ended."""
        self._child = Child(AnalysisJob.__module__)
        self.sent: deque[Pending] = deque()
        """In the order in which they will be answered."""
        self.is_ready = False
        self.has_ended = False
        self.largest_page = 0
        self._since = time.monotonic()
        self._on_change = on_change
        self._input: asyncio.WriteTransport | None = None
        self._connecting = asyncio.ensure_future(self._connect(markers, seconds))

    @property
    def busy_for(self) -> float:
        """The seconds that it has spent on its first job, or on starting."""
        return time.monotonic() - self._since if self.sent or not self.is_ready else 0.0

    @property
    def status(self) -> int | None:
        return self._child.process.poll()

    def send(self, pending: Pending) -> None:
        assert self._input
        if not self.sent:
            self._since = time.monotonic()
        self.sent.append(pending)
        self.largest_page = max(self.largest_page, len(pending.job.page.body))
        self._input.write(encode(pending.job))

    def take_back(self) -> list[Pending]:
        """Return the jobs behind the first. If it does answer them, the answers go nowhere."""
        taken = []
        for place, pending in list(enumerate(self.sent))[1:]:
            if not pending.result.done():
                taken.append(pending)
                self.sent[place] = Pending(pending.job, asyncio.Future())
                self.sent[place].result.cancel()
        return taken

    def kill(self) -> None:
        self._child.kill()

    def data_received(self, data: bytes) -> None:
        for message in self._child.feed(data):
            if self.is_ready:
                result, self._since = self.sent.popleft().result, time.monotonic()
                if not result.done():
                    result.set_result(message)
            self.is_ready = True
        self._on_change(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self.has_ended = True
        self.kill()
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
        self._input.write(encode((markers, seconds)))
        await loop.connect_read_pipe(lambda: self, child.output)
