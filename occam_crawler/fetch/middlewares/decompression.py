"""Decompression that fails on a body which is cut short or damaged. Scrapy's keeps what it can."""

import zlib
from collections.abc import Callable

from occam_crawler.fetch.internals.http import codecs

_GZIP_START = b"\x1f\x8b"
_ZSTD_START = b"\x28\xb5\x2f\xfd"


class TooLarge(Exception):
    pass


def _zlib(body: bytes, room: int, window: int) -> tuple[bytes, bool, bytes]:
    reader = zlib.decompressobj(window)
    return reader.decompress(body, room), reader.eof, reader.unused_data


def _gzip(body: bytes, room: int) -> tuple[bytes, bool, bytes]:
    data, is_whole, rest = _zlib(body, room, zlib.MAX_WBITS | 16)
    return data, is_whole, rest if rest.startswith(_GZIP_START) else b""


def _deflate(body: bytes, room: int) -> tuple[bytes, bool, bytes]:
    """Inflate a body, with or without zlib's header (two bytes that 31 divides)."""
    has_header = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
    return *_zlib(body, room, zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)[:2], b""


def _brotli(body: bytes, room: int) -> tuple[bytes, bool, bytes]:
    reader = codecs()[0].Decompressor()
    return reader.process(body, output_buffer_limit=room), reader.is_finished(), b""


def _zstd(body: bytes, room: int) -> tuple[bytes, bool, bytes]:
    reader = codecs()[1].ZstdDecompressor()
    data = reader.decompress(body, room)
    return data, reader.eof, reader.unused_data if reader.unused_data[:4] == _ZSTD_START else b""


# Each reads one stream, and returns its data, whether it ended, and any further streams.
CODINGS: dict[bytes, Callable[[bytes, int], tuple[bytes, bool, bytes]]] = {
    b"gzip": _gzip,
    b"x-gzip": _gzip,
    b"deflate": _deflate,
    b"br": _brotli,
    b"zstd": _zstd,
}


def decompress(body: bytes, coding: bytes, max_size: int) -> bytes:
    """Decompress a body. Raise TooLarge, EOFError or the codec's error. 0 means no limit."""
    parts, room = [], (max_size or 2**40) + 1
    while body:
        data, is_whole, body = CODINGS[coding](body, room)
        if (room := room - len(data)) <= 0:
            raise TooLarge
        if not is_whole:
            raise EOFError(f"the {coding.decode()} stream is cut short")
        parts.append(data)
    return b"".join(parts)
