"""A page's outline: hashes of its texts, which are all that is needed to learn a template."""

import struct
from base64 import b64decode, b64encode
from collections.abc import Callable, Sequence
from functools import partial
from itertools import starmap
from typing import NamedTuple, Self

# An item's flags. Outlines are stored, so no value may change. Older outlines used the value 2.
KEPT = 1
"""The page keeps it when it is read alone."""
FIRM = 4
"""No template drops it."""
FIELD = 8
"""It is dropped, but could be content."""
LINKS = 16
"""It is dropped, and is links or a teaser, which a refresh does not compare."""
TITLE = 32
TRIMMING = 64
"""It is in a box whose markup names it as furniture, such as `<div class="newsletter">`."""
MARGIN = 128
"""The markup puts it outside the main content."""

MAX_ITEMS = 2000
MAX_SIZE = 255
_ITEM = struct.Struct("<IIBB")


class OutlineItem(NamedTuple):
    """A block of text, a whole table or list, or a run of dropped links."""

    key: int
    """A hash of its text and its slot."""
    slot: int
    size: int
    """Its words."""
    flags: int


as_item: Callable[[tuple[int, ...]], OutlineItem] = partial(tuple.__new__, OutlineItem)
"""It makes an item several times as fast as the constructor does."""


class Outline(NamedTuple):
    items: Sequence[OutlineItem]

    def dump(self) -> str:
        return b64encode(b"".join([b"\0", *starmap(_ITEM.pack, self.items)])).decode()

    @classmethod
    def load(cls, text: str) -> Self:
        """The first byte counts the hashes that older outlines had before their items."""
        data = b64decode(text)
        return cls(list(map(as_item, _ITEM.iter_unpack(data[1 + 4 * data[0] :]))))
