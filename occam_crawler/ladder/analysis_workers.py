"""The processes that analyse pages, so that the event loop never waits for one.

Each has a thread here that feeds it, and so never waits for the event loop either. They are plain
subprocesses: `multiprocessing` would import the user's main module again, or fork a reactor.
"""

import asyncio
import logging
import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from queue import SimpleQueue

from occam_crawler.access.classifier.markers import Markers, bundled_markers
from occam_crawler.access.outcomes import Reason
from occam_crawler.access.page.analysis import PageAnalysis
from occam_crawler.ladder.exceptions import Fault
from occam_crawler.ladder.worker_process import READY, AnalysisJob

logger = logging.getLogger(__name__)

_MOST_BY_DEFAULT = 8
_LEAST_SECONDS = 5.0
_START_SECONDS = 60.0
_START_TRIES = 3
_WATCH_EVERY = 0.1
_LARGE_PAGE = 4 * 2**20
"""After one of these a worker is replaced, which is the one sure way to give its memory back."""
_PIPE_BYTES = 2**20
# The arguments are this process's sys.path, which under Scrapyd holds the egg.
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[1:];"
    "from occam_crawler.ladder.worker_process import main; main()"
)
_BROKEN = (OSError, EOFError, pickle.UnpicklingError)

Result = PageAnalysis | str
Queued = tuple[AnalysisJob, Future[Result | None]]
"""The result is None if no worker could be started."""


def default_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_BY_DEFAULT)


class AnalysisWorkers:
    """One starts at once, and more, up to `limit`, while pages wait for them."""

    def __init__(self, limit: int, own_markers: Markers, seconds: float) -> None:
        """A worker that takes more than `seconds` over a page is taken to hang."""
        self._limit = limit
        self._own_markers = own_markers
        self._seconds = max(seconds, _LEAST_SECONDS)
        self._queue: SimpleQueue[Queued | None] = SimpleQueue()
        self._workers: list[_Worker] = []
        self._unfinished = 0
        self._watch: asyncio.TimerHandle | None = None
        if limit:
            self._add_worker()

    async def run(self, job: AnalysisJob) -> PageAnalysis:
        """Raise a Fault if the worker dies, hangs or fails."""
        # A file is judged by its headers, which is less work than sending it.
        result = await self._in_worker(job) if self._limit and job.page.is_html else None
        if result is None:
            # On a copy, so that the page in the request's meta does not keep the tree.
            result = replace(job, page=replace(job.page)).run(self._markers)
        if isinstance(result, str):
            logger.warning("%s could not be judged: %s", job.page.url, result)
            raise Fault(Reason.UNEXPECTED_ERROR, result)
        return result

    def close(self) -> None:
        self._limit = 0
        if self._watch:
            self._watch.cancel()
        for worker in self._workers:
            self._queue.put(None)
            worker.stop()
        while self._workers:
            self._workers.pop().join()

    @cached_property
    def _markers(self) -> Markers:
        return self._own_markers + bundled_markers()

    async def _in_worker(self, job: AnalysisJob) -> Result | None:
        future: Future[Result | None] = Future()
        self._queue.put((job, future))
        self._unfinished += 1
        self._watch = self._watch or asyncio.get_running_loop().call_later(_WATCH_EVERY, self._tend)
        try:
            result = await asyncio.wrap_future(future)
        finally:
            self._unfinished -= 1
        if result is None and self._limit:
            logger.warning("No analysis worker could be started; going on as with OCCAM_WORKERS=0")
            self._limit = 0
        return result

    def _tend(self) -> None:
        for worker in self._workers:
            worker.kill_if_late()
        is_behind = not self._queue.empty() and all(worker.has_job for worker in self._workers)
        if is_behind and len(self._workers) < self._limit:
            self._add_worker()
        loop = asyncio.get_running_loop()
        self._watch = loop.call_later(_WATCH_EVERY, self._tend) if self._unfinished else None

    def _add_worker(self) -> None:
        self._workers.append(_Worker(self._queue, self._own_markers, self._seconds))


class _Worker(threading.Thread):
    """Feeds one process at a time, and starts another when that has ended."""

    def __init__(self, queue: SimpleQueue[Queued | None], markers: Markers, seconds: float) -> None:
        super().__init__(name="analysis worker", daemon=True)
        self.has_job = False
        self._queue = queue
        self._markers = markers
        self._seconds = seconds
        self._process: subprocess.Popen[bytes] | None = None
        self._deadline = float("inf")
        self._is_stopped = False
        self.start()

    def run(self) -> None:
        self._start_process()
        while queued := self._queue.get():
            self._serve(*queued)
            del queued  # Or the page would stay until the next comes.
        self._end_process()

    def kill_if_late(self) -> None:
        if (process := self._process) and time.monotonic() > self._deadline:
            process.kill()

    def stop(self) -> None:
        self._is_stopped = True
        if process := self._process:
            process.kill()

    def _serve(self, job: AnalysisJob, future: Future[Result | None]) -> None:
        if not future.set_running_or_notify_cancel():
            return
        if not (self._process and self._process.poll() is None) and not self._start_process():
            future.set_result(None)
            return
        try:
            future.set_result(self._exchange(job))
        except _BROKEN:
            is_late = time.monotonic() > self._deadline
            status = self._end_process()
            cause = f"took over {self._seconds:g} s" if is_late else f"died (status {status})"
            future.set_exception(Fault(Reason.ANALYSIS_FAILED, f"the analysis worker {cause}"))
        self.has_job, self._deadline = False, float("inf")
        if len(job.page.body) > _LARGE_PAGE:
            self._end_process()

    def _exchange(self, job: AnalysisJob) -> Result:
        assert self._process and self._process.stdout
        self.has_job, self._deadline = True, time.monotonic() + self._seconds
        self._send((job, self._seconds))
        result: Result = pickle.load(self._process.stdout)
        return result

    def _send(self, message: object) -> None:
        assert self._process and self._process.stdin
        pickle.dump(message, self._process.stdin, pickle.HIGHEST_PROTOCOL)
        self._process.stdin.flush()

    def _start_process(self) -> bool:
        for _ in range(_START_TRIES):
            self._end_process()
            if self._is_stopped:
                return False
            self._deadline = time.monotonic() + _START_SECONDS
            with suppress(*_BROKEN):
                # In a session of its own, since Ctrl-C is to finish the pages in flight.
                self._process = process = subprocess.Popen(
                    [sys.executable or "python", "-c", _PROGRAM, *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    start_new_session=True,
                )
                _enlarge_pipes(process)
                self._send(self._markers)
                # Whatever the environment prints as Python starts is passed over.
                if process.stdout and READY[1:] in process.stdout:
                    self._deadline = float("inf")
                    return True
        self._end_process()
        return False

    def _end_process(self) -> int | None:
        """Return its exit status."""
        process, self._process = self._process, None
        if process is None:
            return None
        with suppress(OSError), process:
            process.kill()
        return process.returncode


def _enlarge_pipes(process: subprocess.Popen[bytes]) -> None:
    """Let a whole page pass in one write, where the system allows it."""
    if sys.platform == "linux":
        import fcntl

        for pipe in filter(None, (process.stdin, process.stdout)):
            with suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
