"""The reads that are under way, and a process to do them in, which is replaced when it dies."""

import threading
from collections.abc import Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

from occam_crawler.reading.process import START, STATS, ScrapyProcess
from occam_crawler.reading.results import Job

_TRIES = 2
"""A read that has been in so many processes as they died may be what kills them."""


@dataclass
class _Read:
    job: Job
    result: Future[Any]
    tries: int = 0


class Engine:
    """Runs reads in a child process. Any thread may call it."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._settings = settings
        self._lock = threading.RLock()
        self._numbers = count(START + 1)
        self._reads: dict[int, _Read] = {}
        self._process: ScrapyProcess | None = None
        self._started: Future[None] = Future()
        self._stats: Future[dict[str, Any]] | None = None
        self._is_closed = False

    @property
    def is_idle(self) -> bool:
        return not self._reads

    @property
    def is_closed(self) -> bool:
        return self._is_closed

    @property
    def reads_under_way(self) -> int:
        return len(self._reads)

    def stats(self) -> Future[dict[str, Any]]:
        """Ask the process for its Scrapy stats, and start it if need be. Callers share a future."""
        with self._lock:
            if self._stats is None or self._stats.done():
                self.start()
                assert self._process
                self._stats = Future()
                self._stats.set_running_or_notify_cancel()
                self._process.send((STATS, None))
            return self._stats

    def start(self) -> Future[None]:
        """Start the process. The future fails with BadInput for a bad setting or file."""
        with self._lock:
            if self._is_closed:
                raise RuntimeError("the Reader is closed")
            if self._process is None:
                self._started = Future()
                self._started.set_running_or_notify_cancel()
                self._process = ScrapyProcess(self._settings, None, self._on_message, self._on_end)
            return self._started

    def submit(self, job: Job) -> Future[Any]:
        """Start a read, and return its future. Cancelling that stops the read."""
        number, read = next(self._numbers), _Read(job, Future())
        with self._lock:
            self._send(number, read)
        read.result.add_done_callback(partial(self._forget, number))
        return read.result

    def close(self) -> None:
        """Stop the process, and wait for it to end."""
        with self._lock:
            process, self._process, self._is_closed = self._process, None, True
            self._fail_all(RuntimeError("the Reader was closed"))
        if process:
            process.stop()

    def _send(self, number: int, read: _Read) -> None:
        self.start()
        assert self._process
        read.tries += 1
        self._reads[number] = read
        self._process.send((number, read.job))

    def _forget(self, number: int, result: Future[Any]) -> None:
        with self._lock:
            if self._reads.pop(number, None) and result.cancelled() and self._process:
                self._process.send((number, None))

    def _on_message(self, number: int, result: Any) -> None:
        with self._lock:
            if number == STATS:
                _settle(self._stats, result)
            elif number != START:
                if read := self._reads.get(number):
                    _settle(read.result, result)
            elif result is None:
                _settle(self._started, None)
            else:
                self._process = None
                self._fail_all(result)

    def _on_end(self, process: ScrapyProcess, cause: str) -> None:
        error = RuntimeError(f"the Reader's process died: {cause}")
        with self._lock:
            if process is self._process:
                self._process = None
                _settle(self._started, error)
                _settle(self._stats, error)
                for number, read in list(self._reads.items()):
                    self._send(number, read) if read.tries < _TRIES else _settle(read.result, error)

    def _fail_all(self, error: Exception) -> None:
        _settle(self._started, error)
        _settle(self._stats, error)
        for read in list(self._reads.values()):
            _settle(read.result, error)


def _settle(future: Future[Any] | None, result: Any) -> None:
    if future is None:
        return
    with suppress(InvalidStateError):  # It was cancelled.
        future.set_exception(result) if isinstance(result, Exception) else future.set_result(result)
