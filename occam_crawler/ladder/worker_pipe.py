"""The crawl's side of one analysis worker: its process, and the jobs that it has been sent.

It is a plain subprocess: `multiprocessing` would import the user's main module again, or fork a
reactor. The event loop does the reading and writing, since threads cost more than the parsing.
"""

import asyncio
import pickle
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from occam_crawler.access.classifier.markers import Markers
from occam_crawler.access.page.analysis import PageAnalysis
from occam_crawler.ladder.worker_process import LENGTH_BYTES, READY, AnalysisJob

_PIPE_BYTES = 2**20
# The arguments are this process's sys.path, which under Scrapyd holds the egg.
_PROGRAM = (
    "import gc, sys; gc.disable(); sys.path[:] = sys.argv[1:];"
    "from occam_crawler.ladder.worker_process import main; main()"
)


@dataclass(eq=False)
class Pending:
    job: AnalysisJob
    result: asyncio.Future[PageAnalysis | str | None]
    """A string says what went wrong, and None that no worker could be started."""


class WorkerPipe(asyncio.Protocol):
    def __init__(
        self, markers: Markers, seconds: float, on_change: Callable[["WorkerPipe"], None]
    ) -> None:
        """`on_change` is called when the worker is ready, has answered or has ended."""
        # In a session of its own, since Ctrl-C is to finish the pages in flight.
        self._process = subprocess.Popen(
            [sys.executable or "python", "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        self.sent: deque[Pending] = deque()
        """In the order in which they will be answered."""
        self.is_ready = False
        self.has_ended = False
        self.largest_page = 0
        self._since = time.monotonic()
        self._on_change = on_change
        self._received = bytearray()
        self._input: asyncio.WriteTransport | None = None
        self._connecting = asyncio.ensure_future(self._connect(markers, seconds))

    @property
    def busy_for(self) -> float:
        """The seconds that it has spent on its first job, or on starting."""
        return time.monotonic() - self._since if self.sent or not self.is_ready else 0.0

    @property
    def status(self) -> int | None:
        return self._process.poll()

    def send(self, pending: Pending) -> None:
        assert self._input
        if not self.sent:
            self._since = time.monotonic()
        self.sent.append(pending)
        self.largest_page = max(self.largest_page, len(pending.job.page.body))
        self._input.write(pickle.dumps(pending.job, pickle.HIGHEST_PROTOCOL))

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
        self._process.kill()
        self._process.wait()

    def data_received(self, data: bytes) -> None:
        received = self._received
        received += data
        if not self.is_ready and READY in received:
            # Whatever the environment printed as Python started is passed over.
            self.is_ready = True
            received.clear()
        while self.is_ready and len(received) >= LENGTH_BYTES:
            end = LENGTH_BYTES + int.from_bytes(received[:LENGTH_BYTES])
            if len(received) < end:
                return
            result, self._since = self.sent.popleft().result, time.monotonic()
            if not result.done():
                with memoryview(received)[LENGTH_BYTES:end] as message:
                    result.set_result(pickle.loads(message))
            del received[:end]
        self._on_change(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self.has_ended = True
        self.kill()
        if self._input and not self._input.is_closing():
            self._input.abort()
        self._on_change(self)

    async def _connect(self, markers: Markers, seconds: float) -> None:
        loop, process = asyncio.get_running_loop(), self._process
        if sys.platform == "linux":
            import fcntl

            for pipe in filter(None, (process.stdin, process.stdout)):
                with suppress(OSError):  # It only lets a whole page pass in one write.
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        self._input, _ = await loop.connect_write_pipe(asyncio.Protocol, process.stdin)
        self._input.write(pickle.dumps((markers, seconds)))
        await loop.connect_read_pipe(lambda: self, process.stdout)
