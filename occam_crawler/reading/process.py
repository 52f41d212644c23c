"""Scrapy in a process of its own.

Twisted's reactor starts only once in a process and takes over an event loop, so it cannot be put in
the caller's. Threads do the talking, so that any thread and any event loop can use one process.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from occam_crawler.masking import mask

READY = b"\nready\n"
START = 0
"""The number of the message that says that it has started, or why it could not go on."""

_SECONDS_TO_STOP = 8
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[1:];"
    "from occam_crawler.reading.scrapy_process import main; main()"
)


class ScrapyProcess:
    def __init__(
        self,
        settings: Mapping[str, Any],
        crawl: Mapping[str, Any] | None,
        on_message: Callable[[int, Any], None],
        on_end: Callable[["ScrapyProcess", str], None],
    ) -> None:
        """Without a `crawl`'s arguments it serves reads. Another thread makes the two calls."""
        is_heard = "LOG_LEVEL" in settings
        self._log = None if is_heard else tempfile.TemporaryFile()  # noqa: SIM115
        # The caller's folder may hold a file that is named like a module of Scrapy's.
        path = [str(each) for each in sys.path if each not in ("", os.getcwd())]  # noqa: PTH109
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _PROGRAM, *path, os.path.abspath(f"{__file__}/../../..")],  # noqa: PTH100
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,  # Ctrl-C is the caller's to handle.
        )
        self._outbox: SimpleQueue[object] = SimpleQueue()
        self.send((dict(settings), crawl))
        self._listener = threading.Thread(
            target=self._listen, args=(on_message, on_end), daemon=True
        )
        self._listener.start()
        threading.Thread(target=self._talk, daemon=True).start()

    def send(self, message: object) -> None:
        self._outbox.put(message)

    def stop(self) -> None:
        """Return once it has ended."""
        self.send(None)
        self._listener.join(_SECONDS_TO_STOP)
        self._process.kill()
        self._process.wait()

    def _talk(self) -> None:
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:
            message: object = True
            while message is not None:
                pipe.write(pickle.dumps(message := self._outbox.get()))
                pipe.flush()

    def _listen(
        self, on_message: Callable[[int, Any], None], on_end: Callable[["ScrapyProcess", str], None]
    ) -> None:
        assert self._process.stdout
        with suppress(EOFError, OSError, pickle.UnpicklingError), self._process.stdout as pipe:
            # Whatever the environment printed as Python started is passed over.
            while pipe.readline() not in (READY[1:], b""):
                pass
            while True:
                on_message(*pickle.load(pipe))
        self.send(None)
        status, last_words = self._process.wait(), b""
        if self._log:
            with self._log as log:
                log.seek(max(0, log.seek(0, os.SEEK_END) - 2000))
                last_words = log.read()
        on_end(
            self, (status and f"status {status}. {mask(last_words.decode(errors='replace'))}") or ""
        )
