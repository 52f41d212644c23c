"""The path that an export writes to, and whether a loader has taken the last file from it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from occam_crawler.errors import BadInput, StorageError
from occam_crawler.store.keys import digest


class ExportFile:
    def __init__(self, path: Path, machine: str | None) -> None:
        self.path = path
        self.key = digest(str(path.resolve()))
        self.machine = machine
        """In a fleet, where the same path on another machine is another file."""

    def stamp(self) -> str | None:
        """Return what tells the file that is at the path from others, or None if there is none."""
        with suppress(FileNotFoundError):
            found = self.path.stat()
            return digest(f"{found.st_mtime_ns} {found.st_size}")
        return None

    def mark_overwritten(self, stamp: str) -> None:
        """Leave word for the crawl whose file is about to be replaced before it was loaded."""
        try:
            self._marker(stamp).touch()
        except OSError as error:
            raise StorageError(f"{self._marker(stamp)}: {error.strerror}") from error

    def was_overwritten(self, stamp: str) -> bool:
        return self._marker(stamp).exists()

    def clear_mark(self, stamp: str) -> None:
        with suppress(OSError):
            self._marker(stamp).unlink()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other exports off the path. Raise BadInput."""
        path = self.path.with_name(f".{self.path.name}.lock")
        lock = FileLock(path)
        try:
            lock.acquire(blocking=False)
        except Timeout as error:
            raise BadInput(f"another export is writing {self.path}") from error
        except OSError as error:
            raise BadInput(f"{self.path} cannot be written: {error.strerror}") from error
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()
            lock.release()

    def _marker(self, stamp: str) -> Path:
        return self.path.with_name(f".{self.path.name}.overwritten-{stamp}")
