"""Scrapy in a process of its own.

Twisted's reactor starts only once in a process and takes over an event loop, so it cannot be put in
the caller's. Threads do the talking, so that any thread and any event loop can use one process.
"""

import os
import tempfile
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from io import BufferedWriter
from queue import SimpleQueue
from typing import Any

from occam_crawler.fetch.workers.child import Child, encode
from occam_crawler.masking import mask

START = 0
"""The number of the message that says that it has started, why it could not go on, or why
its crawl ended."""
STATS = -1
"""The number of the message that asks for its Scrapy stats, and of the answer."""

_SECONDS_TO_STOP = 8


class ScrapyProcess:
    def __init__(
        self,
        settings: Mapping[str, Any],
        crawl: Mapping[str, Any] | None,
        on_message: Callable[[int, Any], None],
        on_end: Callable[["ScrapyProcess", str], None],
    ) -> None:
        """Start a crawl or, without `crawl`, serve reads. Callbacks run on another thread."""
        is_heard = "LOG_LEVEL" in settings
        self._log = None if is_heard else tempfile.TemporaryFile()  # noqa: SIM115
        self._child = Child(f"{__package__}.scrapy_process", self._log)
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
        """Stop the process, and wait for it to end."""
        self.send(None)
        self._kill_unless_it_ends()

    def _kill_unless_it_ends(self) -> None:
        """A process that is inside a slow regular expression cannot even see its input close."""
        self._listener.join(_SECONDS_TO_STOP)
        self._child.kill()

    def _talk(self) -> None:
        with suppress(OSError), BufferedWriter(self._child.input) as pipe:
            while (message := self._outbox.get()) is not None:
                pipe.write(encode(message))
                pipe.flush()
        self._kill_unless_it_ends()

    def _listen(
        self, on_message: Callable[[int, Any], None], on_end: Callable[["ScrapyProcess", str], None]
    ) -> None:
        with suppress(OSError), self._child.output as pipe:
            while data := pipe.read(2**20):
                for message in self._child.feed(data):
                    on_message(*message)
        self.send(None)
        status, last_words = self._child.process.wait(), b""
        if self._log:
            with self._log as log:
                log.seek(max(0, log.seek(0, os.SEEK_END) - 2000))
                last_words = log.read()
        on_end(
            self, (status and f"status {status}. {mask(last_words.decode(errors='replace'))}") or ""
        )
