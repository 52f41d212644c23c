"""A job's manifest, which clients poll and page through. Each line is indexed only once."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from occam_crawler.errors import StorageError
from occam_crawler.store.folder import MANIFEST
from occam_crawler.store.lines import ManifestLine

_JOBS_INDEXED = 16


class LineSpan(NamedTuple):
    """Where a URL's latest line is, and what is counted of it."""

    url: str
    start: int
    end: int
    is_captured: bool
    is_copy: bool


class _Indexed(NamedTuple):
    """The start of a manifest. It is never changed, since requests in other threads may hold it."""

    length: int
    checksum: int
    entries: Mapping[str, LineSpan]


_NOTHING = _Indexed(0, crc32(b""), {})


@dataclass
class _Index:
    latest: _Indexed = _NOTHING


@lru_cache(_JOBS_INDEXED)
def _index_of(folder: Path) -> _Index:
    return _Index()


class JobManifest:
    def __init__(self, folder: Path) -> None:
        """Read the manifest as it now is. Raise StorageError."""
        self._path = folder / MANIFEST
        try:
            self._bytes = self._path.read_bytes()
        except FileNotFoundError:  # The crawl has yet to start.
            self._bytes = b""
        index = _index_of(folder)
        indexed = index.latest = self._extended(index.latest)
        self.captured = [entry for entry in indexed.entries.values() if entry.is_captured]
        self.failed = [entry for entry in indexed.entries.values() if not entry.is_captured]

    def line(self, entry: LineSpan) -> ManifestLine:
        return self._load(self._bytes[entry.start : entry.end])

    def _extended(self, known: _Indexed) -> _Indexed:
        whole = memoryview(self._bytes)
        if len(whole) < known.length or crc32(whole[: known.length]) != known.checksum:
            known = _NOTHING  # A crawl appends, but at its start and end it may rewrite.
        entries, end, rest = dict(known.entries), known.length, BytesIO(self._bytes)
        rest.seek(end)
        for text in rest:
            if text.endswith(b"\n"):  # Or else it is still being written.
                line, start, end = self._load(text), end, end + len(text)
                is_copy = bool(line.duplicate_of or line.trap)
                entries[line.url] = LineSpan(line.url, start, end, line.is_captured, is_copy)
        return _Indexed(end, crc32(whole[known.length : end], known.checksum), entries)

    def _load(self, text: bytes) -> ManifestLine:
        try:
            return ManifestLine.load(json.loads(text))
        except ValueError as error:
            raise StorageError(f"{self._path} holds a line that is not JSON") from error
