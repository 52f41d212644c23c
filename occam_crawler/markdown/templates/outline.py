"""A page's outline: hashes of its parts, which are all that is needed to learn a template."""

import struct
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from functools import partial
from itertools import starmap
from typing import NamedTuple, Self

KEPT, FIRM, FIELD, LINKS, TITLE, TRIMMING, MARGIN = (1 << bit for bit in (0, 2, 3, 4, 5, 6, 7))
"""A part's flags. Outlines are stored, and older ones gave bit 1 a meaning.

The page keeps a KEPT part when it is read alone, and a FIRM part is never dropped. A FIELD is a
dropped part that could be content, and LINKS are dropped links or teasers. A TRIMMING is in a box
whose markup names it as furniture, such as `<div class="newsletter">`. The markup puts a MARGIN
outside the main content.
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
    parts: Sequence[Part]

    def dump(self) -> str:
        return b64encode(b"".join([b"\0", *starmap(_PART.pack, self.parts)])).decode()

    @classmethod
    def load(cls, text: str) -> Self:
        """The first byte counts the hashes that older outlines had before their parts."""
        data = b64decode(text)
        return cls(list(map(as_part, _PART.iter_unpack(data[1 + 4 * data[0] :]))))
