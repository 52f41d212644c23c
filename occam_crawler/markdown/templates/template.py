"""A site's template, and what it changes in one page's main content."""

import struct
from base64 import b64decode, b64encode
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple
from zlib import crc32

from occam_crawler.markdown.templates.outline import (
    FIELD,
    FIRM,
    KEPT,
    LINKS,
    TITLE,
    TRIMMING,
    Outline,
    OutlineItem,
)

NOTICE_WORDS = 80
_VERSION = "2:"


class Edits(NamedTuple):
    """Places among an outline's items."""

    dropped: tuple[int, ...] = ()
    added: tuple[int, ...] = ()
    is_bare: bool = False
    """The page has so little but the site's frame that the rest may be a notice."""

    @property
    def checksum(self) -> int:
        """The same whenever a page's Markdown would be, and 0 for no edits."""
        return crc32(repr(self).encode()) if any(self) else 0

    def change_same_items_as(self, checksum: int) -> bool:
        """Say whether they drop and add the same items as the edits that had a checksum."""
        return any(self._replace(is_bare=each).checksum == checksum for each in (False, True))

    def left_out(self, outline: Outline) -> list[int]:
        """Return the places of the items that are neither in the Markdown nor links."""
        unkept = {n for n, item in enumerate(outline.items) if not item.flags & (KEPT | LINKS)}
        return sorted(unkept.difference(self.added).union(self.dropped))


@dataclass(frozen=True)
class Template:
    everywhere: frozenset[int] = frozenset()
    """The keys of the items that every page has. It is empty until all the pages are known."""
    frame: frozenset[int] = frozenset()
    """The keys of the items that most full pages have. They bear on verdicts, not on Markdown."""
    fields: frozenset[int] = frozenset()
    """The slots whose text differs from page to page."""

    def dump(self) -> str:
        """Return it as a short text, which is empty for an empty template."""
        sets = map(sorted, (self.everywhere, self.frame, self.fields))
        packed = [b64encode(struct.pack(f"<{len(each)}I", *each)).decode() for each in sets]
        return _VERSION + ".".join(packed) if any(packed) else ""

    def edits(self, outline: Outline) -> Edits:
        if not (self.everywhere or self.frame or self.fields):
            return Edits()
        added = [n for n, item in enumerate(outline.items) if self._adds(item)]
        return Edits(self._furniture(outline), tuple(added), self._is_bare(outline))

    def is_own(self, item: OutlineItem) -> bool:
        """Say whether an item is in the Markdown, and is not one of the frame's."""
        return item.key not in self.frame and (bool(item.flags & KEPT) or self._adds(item))

    def _adds(self, item: OutlineItem) -> bool:
        """Say whether a dropped item is in a slot where each page says something of its own."""
        return bool(item.flags & FIELD) and item.slot in self.fields and item.key not in self.frame

    def _furniture(self, outline: Outline) -> tuple[int, ...]:
        """Return the places to drop: the boxes that are named as furniture and are on every page.

        A box stays whole if any of it differs on any page. All stay if they are most of the page.
        """
        if not self.everywhere:
            return ()
        items, places = outline.items, list[int]()
        for is_trimming, run in groupby(range(len(items)), lambda n: items[n].flags & TRIMMING):
            box = list(run)
            if is_trimming and all(items[n].key in self.everywhere for n in box):
                places += [n for n in box if _may_be_dropped(items[n])]
        words = sum(items[n].size for n in places)
        is_little = 0 < 2 * words < sum(item.size for item in items if item.flags & KEPT)
        return tuple(places) if is_little else ()

    def _is_bare(self, outline: Outline) -> bool:
        """Say whether a page has only a few lines of its own, and no price, table or code."""
        words = 0
        for item in outline.items:
            if self.is_own(item) and not item.flags & TITLE:
                words += item.size
            if item.flags & FIRM or words > NOTICE_WORDS:
                return False
        return words < sum(item.size for item in outline.items if item.key in self.frame)


def _may_be_dropped(item: OutlineItem) -> bool:
    return bool(item.flags & KEPT) and not item.flags & (FIRM | TITLE)


@lru_cache(maxsize=64)
def load_template(text: str) -> Template:
    """Read what `dump` gave. Of a template with no version, only the fields are safe to use."""
    packed = map(b64decode, text.removeprefix(_VERSION).split("."))
    sets = [frozenset(struct.unpack(f"<{len(each) // 4}I", each)) for each in packed]
    return Template(*sets) if text.startswith(_VERSION) else Template(fields=sets[-1])
