"""Keeping one of the URLs that differ only in their queries."""

import re
from collections.abc import Iterable

_QUERY = re.compile(r"^([^?#]*)\?[^#]*")


def without_query(url: str) -> str:
    return _QUERY.sub(r"\1", url)


class OneQueryPerPath:
    """The first URL of a path stands for it, as it was written: /item?id=1 is never made /item.

    A URL with no query is always kept, since it is the page of which the others may be views.
    """

    def __init__(self) -> None:
        self._first: dict[int, int] = {}

    def prefer_plain(self, urls: Iterable[str]) -> None:
        """Let those that have no query stand for their paths, wherever they come in a list."""
        for url in urls:
            if "?" not in url:
                self.keeps(url)

    def keeps(self, url: str) -> bool:
        """Take in a URL, and say whether it is to be kept."""
        plain = without_query(url)
        return self._first.setdefault(hash(plain), hash(url)) == hash(url) or url == plain
