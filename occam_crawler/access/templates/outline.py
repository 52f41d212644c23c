"""A page's outline: hashes of its parts, which are all that is needed to learn a template."""

import struct
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from functools import partial
from itertools import starmap
from typing import NamedTuple, Self

KEPT, SURE, FIRM, FIELD, LINKS, TITLE = (1 << bit for bit in range(6))
"""A part's flags.

KEPT and SURE are the page's own evidence that it is content, and a FIRM part is never dropped. A
FIELD is one that could be content, and LINKS is a run of dropped links.
"""

MAX_PARTS = 2000
MAX_SIZE = 255
_PART = struct.Struct("<IIBB")


class Part(NamedTuple):
    """A block of text, or a whole table or list."""

    key: int
    """A hash of its text and its slot."""
    slot: int
    size: int
    """Its words."""
    flags: int


as_part: Callable[[tuple[int, ...]], Part] = partial(tuple.__new__, Part)
"""It makes a part several times as fast as the constructor does."""


class Outline(NamedTuple):
    headline: Sequence[int]
    """A hash of each of its first words."""
    parts: Sequence[Part]

    def dump(self) -> str:
        head = struct.pack(f"<B{len(self.headline)}I", len(self.headline), *self.headline)
        return b64encode(b"".join([head, *starmap(_PART.pack, self.parts)])).decode()

    @classmethod
    def load(cls, text: str) -> Self:
        data = b64decode(text)
        parts = _PART.iter_unpack(data[1 + 4 * data[0] :])
        return cls(struct.unpack_from(f"<{data[0]}I", data, 1), list(map(as_part, parts)))
