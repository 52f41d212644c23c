"""Noticing the pictures in an office file that may be scanned pages. OCR does not read them."""

from collections.abc import Iterable
from contextlib import suppress
from struct import error as StructError
from struct import unpack_from

_NARROWEST = 780
"""In pixels: a page at 100 dpi."""
_UPRIGHT = (1.25, 1.7)
"""Height by width, from Letter to Legal."""
_PNG, _JPEG = b"\x89PNG", b"\xff\xd8"
_STARTS_A_FRAME = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def count_pages(pictures: Iterable[bytes]) -> int:
    """Count the pictures that have the size and the shape of a page."""
    return sum(
        width >= _NARROWEST and _UPRIGHT[0] <= height / width <= _UPRIGHT[1]
        for width, height in map(_size_of, pictures)
    )


def _size_of(picture: bytes) -> tuple[int, ...]:
    with suppress(StructError):
        if picture.startswith(_PNG):
            return unpack_from(">II", picture, 16)
        at = len(_JPEG)
        while picture.startswith(_JPEG):
            marker, length = unpack_from(">xBH", picture, at)
            if marker in _STARTS_A_FRAME:
                return unpack_from(">HH", picture, at + 5)[::-1]
            at += 2 + length
    return 0, 0
