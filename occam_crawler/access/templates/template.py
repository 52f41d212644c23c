"""A site's template, and what it changes in one page's main content."""

import struct
from base64 import b64decode, b64encode
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from occam_crawler.access.templates.outline import FIELD, FIRM, KEPT, SURE, TITLE, Outline, Part

NOTICE_WORDS = 80
_A_LABEL = 4


class Edits(NamedTuple):
    """Places among an outline's parts."""

    dropped: tuple[int, ...] = ()
    added: tuple[int, ...] = ()
    is_bare: bool = False
    """The page has so little but the template that the rest may be a notice."""

    @property
    def checksum(self) -> int:
        """The same whenever a page's Markdown would be, and 0 for no edits."""
        return crc32(repr(self).encode()) if any(self) else 0


@dataclass(frozen=True)
class Template:
    texts: frozenset[int] = frozenset()
    """The keys of the parts that many different pages have."""
    boilerplate: frozenset[int] = frozenset()
    """The slots that hold little but such parts."""
    fields: frozenset[int] = frozenset()
    """The slots whose text differs from page to page."""

    def dump(self) -> str:
        """Return it as a short text, which is empty for an empty template."""
        sets = map(sorted, (self.texts, self.boilerplate, self.fields))
        packed = [b64encode(struct.pack(f"<{len(each)}I", *each)).decode() for each in sets]
        return ".".join(packed) if any(packed) else ""

    def covers(self, part: Part) -> bool:
        return part.key in self.texts or (part.slot in self.boilerplate and not part.flags & SURE)

    def edits(self, outline: Outline) -> Edits:
        parts = outline.parts
        if not (self.texts or self.boilerplate or self.fields):
            return Edits()
        covered = [self.covers(part) and not part.flags & (FIRM | TITLE) for part in parts]
        own = [place for place, part in enumerate(parts) if not covered[place]]
        added = tuple([n for n in own if parts[n].flags & FIELD and parts[n].slot in self.fields])
        said = [n for n in own if parts[n].flags & (KEPT | TITLE) == KEPT]
        shared = sum([part.size for part in parts if part.key in self.texts])
        own_size = sum([parts[n].size for n in (*said, *added)])
        is_bare = own_size <= min(NOTICE_WORDS, shared - 1) and not any(
            parts[n].flags & FIRM for n in own
        )
        if not any(parts[n].size for n in said):  # Then the shared text is what it has to say.
            return Edits((), added, is_bare)
        sure = [n for n in said if parts[n].flags & SURE] or said
        followed = {n - 1 for n in (*said, *added)}

        def belongs(place: int, part: Part) -> bool:
            is_amid = sure[0] < place < sure[-1] and part.flags & SURE
            return bool(is_amid) or (place in followed and part.size <= _A_LABEL)

        dropped = (
            place
            for place, part in enumerate(parts)
            # A picture has no words, and stays or goes with the text on either side of it.
            if covered[place] and part.flags & KEPT and part.size and not belongs(place, part)
        )
        return Edits(tuple(dropped), added, is_bare)


@lru_cache(maxsize=64)
def load_template(text: str) -> Template:
    sets = map(b64decode, text.split("."))
    return Template(*(frozenset(struct.unpack(f"<{len(each) // 4}I", each)) for each in sets))
