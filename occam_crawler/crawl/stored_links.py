"""Which links are stored already, so that those of a site's menus cost no write on each page."""

import sys
from collections.abc import Hashable, Iterable
from mmap import mmap
from typing import TypeVar

from occam_crawler.store.links import Origin
from occam_crawler.store.unit_of_work import UnitOfWork
from occam_crawler.urls.scope import Filter

_UNLINKED = (Origin.LISTED, Origin.SITEMAP)
# A host or a folder may yet join the scope, as the one that a seed redirects to.
_MAY_YET_BE_FOLLOWED = (
    Filter.OFFSITE,
    Filter.NOT_BELOW,
    Filter.NOFOLLOW,
    Filter.ACTION,
    Filter.SIGN_OUT,
)
_BITS = 19
_LOW = 2**_BITS - 1
assert sys.hash_info.width >= 64, "a shorter hash could take one link for another"

L = TypeVar("L", str, tuple[str, str, str])
"""A URL, or a row of `UnitOfWork.filtered`."""


class StoredLinks:
    """Up to a million links in 8 MB, each with the least depth at which it was stored.

    The low bits of a link's hash choose a pair of slots. A slot has the hash's other 45 bits,
    and then the depth. A link that is pushed out of its pair is only stored once more.
    """

    def __init__(self) -> None:
        self._newer, self._older = (memoryview(mmap(-1, 8 << _BITS)).cast("q") for _ in range(2))

    def add_unit(self, unit: UnitOfWork) -> None:
        """Take in what a committed unit of work has stored."""
        for link in unit.links:
            if link.origin not in _UNLINKED and not link.is_in_run:
                self.add(link.url, link.depth)
        for site, url, why in unit.filtered:
            self.add((site, url, why) if why in _MAY_YET_BE_FOLLOWED else url, 0)

    def add(self, link: Hashable, depth: int) -> None:
        code = hash(link)
        place, mark = code & _LOW, code & ~_LOW
        if self._newer[place] & ~_LOW != mark:
            self._older[place] = self._newer[place]
        self._newer[place] = mark + min(depth, _LOW)

    def others(self, links: Iterable[L], depth: int = _LOW) -> list[L]:
        """Return those of some links that are not known to be stored at a depth or nearer."""
        newer, older, depth = self._newer, self._older, min(depth, _LOW)
        found = []
        for link in links:
            code = hash(link)
            place, mark = code & _LOW, code & ~_LOW
            if not (0 <= newer[place] - mark <= depth or 0 <= older[place] - mark <= depth):
                found.append(link)
        return found
