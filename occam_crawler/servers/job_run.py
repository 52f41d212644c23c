"""One run of a job's spider, in a process that is started again if it dies."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from occam_crawler.reading.process import ScrapyProcess
from occam_crawler.store.folder import LOCK

_TRIES = 3
"""A crawl whose process has died so often may be what kills it."""
_LOCK_SECONDS = 30
_SECONDS_TO_END = 5
_OF_EVERY_JOB = {"OCCAM_TRUST_SEEDS": False, "OCCAM_FRONTIER_URL": ""}


class JobRun:
    def __init__(
        self,
        settings: Mapping[str, Any],
        arguments: Mapping[str, Any],
        on_end: Callable[["JobRun"], None],
    ) -> None:
        """`on_end` is called on the run's own thread, once its last process has gone."""
        self.is_interrupted = False
        self.error: str | None = None
        self._settings, self._arguments = {**settings, **_OF_EVERY_JOB}, arguments
        self._on_end = on_end
        self._process: ScrapyProcess | None = None
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def interrupt(self) -> None:
        """Tell the process to stop."""
        with self._lock:
            self.is_interrupted = True
            if self._process:
                self._process.send(None)

    def wait(self) -> None:
        """Wait for a run that was interrupted, or is ending. A process that lingers is killed."""
        if self._process:
            self._process.stop()
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join(_SECONDS_TO_END)

    def _run(self) -> None:
        try:
            self.error = self._crawl()
        except OSError as error:
            self.error = f"the crawler's process could not be started: {error.strerror}"
        self._on_end(self)

    def _crawl(self) -> str | None:
        """Return the crawl's error, if it has one."""
        for _ in range(_TRIES):
            said = self._run_process()
            if isinstance(said, Exception):
                return str(said)
            if self.is_interrupted or said not in (None, "shutdown"):
                return None
        return "the crawler's process died"

    def _run_process(self) -> object:
        """Return the crawl's finish reason or its error, or None if its process died."""
        folder_lock = Path(self._arguments["out"], LOCK)
        if folder_lock.exists():  # The process of a server that was killed may be ending.
            with suppress(Timeout), FileLock(folder_lock, _LOCK_SECONDS):
                pass
        said: dict[int, object] = {}
        has_ended = threading.Event()
        with self._lock:
            if self.is_interrupted:
                return None
            self._process = ScrapyProcess(
                self._settings, self._arguments, said.__setitem__, lambda *_: has_ended.set()
            )
        has_ended.wait()
        return next(iter(said.values()), None)
