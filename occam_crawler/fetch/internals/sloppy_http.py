"""Parsing the malformed HTTP/1 that browsers accept. http.py installs it in Twisted."""

import re
from collections.abc import Callable

MAX_HEADER_BYTES = 2**18

_STATUS = re.compile(rb"(?i).{0,4}?http(?:/(\d)(?:\.(\d))?)?\s*(?:(\d{3})\s*)?(.*)", re.DOTALL)
_TOKEN = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
_LENGTHS = re.compile(rb"\d+(?:\s*,\s*\d+)*")
_CHUNK_SIZE = re.compile(rb"\s*([0-9a-fA-F]{1,16})[ \t]*(?:;.*)?\r?")
_END_OF_PAGE = re.compile(rb"(?i)</(?:html|body)>")


def tidy_status(line: bytes) -> bytes:
    found = None if line.startswith(b"HTTP/1.1 200 ") else _STATUS.match(line)
    if not found:
        return line
    is_old = (found[1] or b"1", found[2] or b"0") <= (b"1", b"0")
    return b"HTTP/1.%d %s %s" % (not is_old, found[3] or b"200", found[4])


def tidy_header(name: bytes, value: bytes) -> tuple[bytes, bytes] | None:
    """Return a header in a form that Twisted accepts, or None if a browser would skip it."""
    name = name.strip().lower()
    if name == b"transfer-encoding":
        return (name, b"chunked") if b"chunked" in value.lower() else None
    is_no_length = name == b"content-length" and not _LENGTHS.fullmatch(value)
    return None if is_no_length or not _TOKEN.fullmatch(name) else (name, value)


def ends_a_page(data: bytes) -> bool:
    return _END_OF_PAGE.search(data) is not None


class ChunkReader:
    """Decodes chunks, allowing spaces after a size, and lines that end in LF alone."""

    def __init__(self, on_data: Callable[[bytes], None], on_end: Callable[[bytes], None]) -> None:
        """Call `on_end` with the bytes that follow the body."""
        self._on_data, self._on_end = on_data, on_end
        self._buffer = b""
        self._left = 0
        self._trailer_bytes = 0
        self.has_all_data = False

    def feed(self, data: bytes) -> None:
        """Decode more bytes. Raise ValueError for a malformed chunk."""
        data, start = self._buffer + data, 0
        while start < len(data):
            if self._left:
                chunk = data[start : start + self._left]
                start, self._left = start + len(chunk), self._left - len(chunk)
                self._on_data(chunk)
                continue
            end = data.find(b"\n", start)
            if end < 0:
                break
            line, start = data[start:end], end + 1
            if self.has_all_data and not line.strip():
                self._buffer = b""
                self._on_end(data[start:])
                return
            self._read_line(line)
        self._buffer = data[start:]
        if len(self._buffer) + self._trailer_bytes > MAX_HEADER_BYTES:
            raise ValueError("ParseError: a chunk's size or the trailer is too long")

    def _read_line(self, line: bytes) -> None:
        if self.has_all_data:
            self._trailer_bytes += len(line)
        elif size := _CHUNK_SIZE.fullmatch(line):
            self._left = int(size[1], 16)
            self.has_all_data = not self._left
        elif line.strip():
            raise ValueError(f"ParseError: {line[:20]!r} is no chunk's size")
