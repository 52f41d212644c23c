"""Files that only their owner may read: those that hold what a site sent, tokens and all."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from occam_crawler.store.atomic import FileMode

_OF_SOURCES = ("pages", "documents", "rejected", "edited", ".replaced", "pages.warc.gz")
_ONCE_UNMASKED = ("crawl.db", "crawl.db-wal", "crawl.db-shm", "passes")
_OF_MARKDOWN = ("pages", "edited")


def mode_of(name: str) -> FileMode:
    """Return the mode of a file in a crawl's folder."""
    return FileMode.PRIVATE if is_source(name) else FileMode.ORDINARY


def is_source(name: str) -> bool:
    """Say whether a path in a crawl's folder is that of a page, a document or the WARC file."""
    top = name.partition("/")[0]
    return top in _OF_SOURCES and not (top in _OF_MARKDOWN and name.endswith(".md"))


def keep_sources_private(folder: Path) -> None:
    """Close an earlier release's files to others. One source shows whether that is still to do."""
    with suppress(OSError):  # They may be another user's.
        sources = _sources_in(folder)
        first = next(sources, None)
        if first and first.stat().st_mode & 0o077:
            others = (path for name in _ONCE_UNMASKED for path in _files_at(folder / name))
            for path in chain(sources, others):
                path.chmod(FileMode.PRIVATE)
            first.chmod(FileMode.PRIVATE)  # Last, so that a run that is stopped here starts again.


def _sources_in(folder: Path) -> Iterator[Path]:
    for top in _OF_SOURCES:
        for path in _files_at(folder / top):
            if is_source(path.relative_to(folder).as_posix()):
                yield path


def _files_at(path: Path) -> Iterator[Path]:
    """Yield files as they are listed. `rglob` would first list a million of them."""
    if path.is_symlink():
        return
    if path.is_file():
        yield path
    elif path.is_dir():
        with os.scandir(path) as entries:
            for entry in entries:
                yield from _files_at(Path(entry.path))
