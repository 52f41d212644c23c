"""Finding what is raised or lowered in a text of a .ppt, by [MS-PPT]'s StyleTextPropAtom."""

from collections.abc import Iterator
from struct import unpack_from

# The bits that announce each field, and its bytes, in the order in which the fields are stored.
_BEFORE_TABS = (
    *((0xF, 2), (0x80, 2), (0x10, 2), (0x40, 2), (0x20, 4), (0x800, 2)),
    *((0x1000, 2), (0x2000, 2), (0x4000, 2), (0x100, 2), (0x400, 2), (0x8000, 2)),
)
_TABS = 0x100000
_AFTER_TABS = ((0x10000, 2), (0xE0000, 2), (0x200000, 2))
_BEFORE_POSITION = (
    *((0xFFFF, 2), (0x10000, 2), (0x200000, 2), (0x400000, 2), (0x800000, 2)),
    *((0x20000, 2), (0x40000, 4)),
)
_POSITION = 0x80000


def raised_runs(styles: bytes, length: int) -> Iterator[tuple[int, int, int]]:
    """Yield where each such run starts and ends in a text of some length, and its height."""
    at, start = _past_paragraphs(styles, length), 0
    while start < length:
        count, mask = unpack_from("<II", styles, at)
        at += 8 + _size(mask, _BEFORE_POSITION)
        if mask & _POSITION:
            if raised_by := unpack_from("<h", styles, at)[0]:
                yield start, min(start + count, length), raised_by
            at += 2
        start += count


def _past_paragraphs(styles: bytes, length: int) -> int:
    at = covered = 0
    while covered <= length:  # The runs cover one more character than the text has.
        count, _, mask = unpack_from("<IHI", styles, at)
        at += 10 + _size(mask, _BEFORE_TABS)
        if mask & _TABS:
            at += 2 + 4 * unpack_from("<H", styles, at)[0]
        at, covered = at + _size(mask, _AFTER_TABS), covered + count
    return at


def _size(mask: int, fields: tuple[tuple[int, int], ...]) -> int:
    return sum(size for bits, size in fields if mask & bits)
