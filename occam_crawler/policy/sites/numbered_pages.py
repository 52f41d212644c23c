"""URLs that differ only in their numbers, and that all need a browser."""

import re
from dataclasses import dataclass

from occam_crawler.urls.parsing import path_of

_RUN, _TRY_HTTP_EVERY = 3, 4
_MAX_HELD = 5000
"""The most patterns of URLs that are counted for one server."""
_NUMBER = re.compile(r"\d+")


@dataclass
class _Run:
    unfilled: int = 0
    is_mixed: bool = False
    starts: int = 0


class NumberedPages:
    """Spares the http request for URLs that differ only in their numbers, and all need a browser.

    A layout shows only in a response. So `/ports/9` starts in a browser if `/ports/1` to `/ports/3`
    needed one and no such URL was whole over http. Every fourth still starts on http.
    """

    def __init__(self) -> None:
        self._runs: dict[str, _Run] = {}

    def saw(self, url: str, *, is_whole: bool) -> None:
        pattern = _NUMBER.sub("0", url)
        if pattern in self._runs or (_NUMBER.search(path_of(url)) and len(self._runs) < _MAX_HELD):
            run = self._runs.setdefault(pattern, _Run())
            run.is_mixed |= is_whole
            run.unfilled += 1

    def starts_in_browser(self, url: str) -> bool:
        run = self._runs.get(_NUMBER.sub("0", url))
        if run is None or run.is_mixed or run.unfilled < _RUN:
            return False
        run.starts += 1
        return run.starts % _TRY_HTTP_EVERY != 0
