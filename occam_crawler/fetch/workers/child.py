"""A child Python process, and the pickled messages that pass between it and its parent.

It is a plain subprocess, because `multiprocessing` would import the user's main module again, or
fork a running reactor. The parent reads and writes the pipes as it likes: the analysis workers
from the event loop, and a Reader from threads.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

_START = b"\nmessages\n"
"""Whatever the environment printed before this, as Python started, is passed over."""
_LENGTH_BYTES = 8
# The arguments are the parent's sys.path, which under Scrapyd holds the egg. Imports are faster
# with the garbage collector off.
_PROGRAM = "import gc, sys; gc.disable(); sys.path[:] = sys.argv[1:]; from {} import main; main()"


def encode(message: object) -> bytes:
    return pickle.dumps(message, pickle.HIGHEST_PROTOCOL)


class Child:
    """The parent's end. Write `encode`d messages to `input`, and `feed` it what `output` gives."""

    def __init__(
        self, module: str, stderr: IO[bytes] | None = None, descriptors: Sequence[int] = ()
    ) -> None:
        """Run a module's `main`, which inherits the file `descriptors`. Raise OSError."""
        # The working directory may hold a file that is named like one of Scrapy's modules.
        path = [str(each) for each in sys.path if each not in ("", str(Path.cwd()))]
        root = str(Path(__file__).parents[3])
        self.process = subprocess.Popen(
            [sys.executable or "python", "-P", "-c", _PROGRAM.format(module), *path, root],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            bufsize=0,
            pass_fds=descriptors,
            start_new_session=True,  # Ctrl-C is for the parent to handle.
        )
        self.input: Any = self.process.stdin
        self.output: Any = self.process.stdout
        self._received = bytearray()
        self._has_started = False

    def feed(self, data: bytes) -> Iterator[Any]:
        """Yield the messages that some more bytes complete."""
        received = self._received
        received += data
        if not self._has_started and _START in received:
            del received[: received.index(_START) + len(_START)]
            self._has_started = True
        while self._has_started and len(received) >= _LENGTH_BYTES:
            end = _LENGTH_BYTES + int.from_bytes(received[:_LENGTH_BYTES])
            if len(received) < end:
                return
            with memoryview(received)[_LENGTH_BYTES:end] as pickled:
                message = pickle.loads(pickled)
            del received[:end]
            yield message

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Parent:
    """The child's end. It takes over the standard streams, so that a stray print does no harm."""

    def __init__(self) -> None:
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", 2**20)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._output.write(_START)

    def receive(self) -> Any:
        """Wait for a message. Return None if the parent has gone."""
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            return pickle.load(self._input)

    def send(self, message: object) -> None:
        data = encode(message)
        with suppress(OSError):
            self._output.writelines((len(data).to_bytes(_LENGTH_BYTES), data))
            self._output.flush()
