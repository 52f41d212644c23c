"""What a page adds to those that a crawl has seen in the same section of its site.

Only recent pages are remembered, and only in this process. A line that has been forgotten counts
as new, so forgetting can make a crawl longer and cannot make it lose a page.
"""

from collections.abc import Iterable, Iterator
from enum import Enum, auto

from occam_crawler.access.sites.page_lines import PageLines, without_numbers
from occam_crawler.urls.traps import section_of

_LINES_OF_A_SERIES = 8
"""How many new lines are read of a page that may be one of a series. Of any other, one is enough.

The gists of these lines are what shows that the next page differs only in its date or number.
"""
_LIST_ITEMS = 3
_FEW_NUMBERS = 3
_MAX_LINES = 5000
"""A longer page is not read to its end, and so is taken to have text of its own."""


class Finding(Enum):
    OWN = auto()
    """It has a title, a line, a number, a link or a picture that no page before it had."""
    NUMBERS = auto()
    """All that is new is a number in a few known lines, or in an article's title."""
    ECHO = auto()
    """Only dates, words of its own URL, or the way that it combines known lines are new."""
    REARRANGED = auto()
    """A new selection or order of items that other pages list."""
    FILTERED = auto()
    """The same, on a page with filters."""
    SAME = auto()
    """A filtered list that has been seen, or the very page that links to it."""
    COPY = auto()
    """The text of some other page."""

    @property
    def is_view(self) -> bool:
        """Whether nothing would be lost without the page."""
        return self in (Finding.FILTERED, Finding.SAME, Finding.COPY)


class _Fact(Enum):
    """What is remembered of a page besides its lines."""

    TEXT_AT = auto()
    """This text is at this URL."""
    WHOLE = auto()
    """Some page has this text with these links."""
    ITEMS = auto()
    """Some page has these items in this order."""
    ITEMS_OF_A_LIST = auto()
    PATH_OF_A_LIST = auto()
    NO_VIEW = auto()
    """This URL gave a page that was no mere view of others."""


class _Recent:
    """A set that keeps at least its last so many members."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._newer: set[int] = set()
        self._older: set[int] = set()

    def add(self, hashes: Iterable[int]) -> None:
        if len(self._newer) > self._size:
            self._newer, self._older = set(), self._newer
        self._newer.update(hashes)

    def others(self, hashes: set[int]) -> set[int]:
        return hashes - self._newer - self._older


class Novelty:
    def __init__(self) -> None:
        # A shop's filters are tried after its products, whose lines must not push out the lists'.
        self._of_lists, self._of_others = _Recent(60_000), _Recent(30_000)

    def see(self, page: PageLines, asked_as: str, referrer: str | None = None) -> Finding:
        """Return what a page adds, and remember it. `asked_as` is its URL before any redirect."""
        salt = hash(section_of(page.url))
        by_hash = {hash(line) ^ salt: line for line in (page.lines + page.targets)[:_MAX_LINES]}
        text, items = hash(tuple(page.lines)), _items_of(page)
        whole = hash((text, *page.targets))
        is_list = self._is_list(page, salt)
        gists, news = self._read(page, by_hash, salt, is_list=is_list)
        # A page that is fetched twice is no copy of itself.
        if news or self.has_seen(asked_as):
            finding = news or Finding.OWN
        elif is_list and not self._knows(_Fact.ITEMS, items):
            finding = Finding.FILTERED if page.is_filtered else Finding.REARRANGED
        elif (is_list and page.is_filtered) or self._knows(_Fact.TEXT_AT, (text, referrer)):
            finding = Finding.SAME
        elif self._knows(_Fact.WHOLE, whole):
            finding = Finding.COPY
        else:
            finding = Finding.NUMBERS if page.is_numbered_part and not is_list else Finding.ECHO

        facts: dict[_Fact, object] = {_Fact.TEXT_AT: (text, asked_as), _Fact.WHOLE: whole}
        facts[_Fact.ITEMS] = items
        if not finding.is_view:
            facts[_Fact.NO_VIEW] = asked_as
        if page.is_listing or (is_list and (finding is not Finding.OWN or page.is_later_page)):
            facts |= {_Fact.ITEMS_OF_A_LIST: items, _Fact.PATH_OF_A_LIST: _path_of(page)}
        memory = self._of_lists if page.may_list else self._of_others
        memory.add([*by_hash, *gists, *map(hash, facts.items())])
        return finding

    def has_seen(self, url: str) -> bool:
        """Say whether a URL has given a page that was no mere view of others."""
        return self._knows(_Fact.NO_VIEW, url)

    def is_list(self, page: PageLines) -> bool:
        """Say whether a page that has been seen proved to be a list."""
        return self._knows(_Fact.ITEMS_OF_A_LIST, _items_of(page))

    def is_empty_list(self, page: PageLines) -> bool:
        return not page.items and self._filters_a_list(page)

    def _filters_a_list(self, page: PageLines) -> bool:
        return page.is_filtered and self._knows(_Fact.PATH_OF_A_LIST, _path_of(page))

    def _is_list(self, page: PageLines, salt: int) -> bool:
        """Say whether a page is a list, supposing that it has no text of its own.

        Pages of one kind share their links, as products share a "see also". Lists differ in theirs.
        """
        if self._filters_a_list(page):
            return True
        if len(page.items) < _LIST_ITEMS or (page.has_own_number and not page.has_facets):
            return False
        if page.is_listing or (page.has_facets and page.is_mostly_items):
            return True
        if self._knows(_Fact.ITEMS, _items_of(page)):
            return self.is_list(page)
        has_new_target = bool(self._unseen({hash(target) ^ salt for target in page.targets}))
        return page.has_facets or not has_new_target

    def _read(
        self, page: PageLines, by_hash: dict[int, str], salt: int, *, is_list: bool
    ) -> tuple[list[int], Finding | None]:
        """Return the hashes of a page's new gists, and OWN or NUMBERS if it has any news."""
        hashes, own_lines, new_numbers = [], 0, 0
        enough = 1 if page.is_plain and not page.may_list else _LINES_OF_A_SERIES
        for line, gist in self._new_gists(page, by_hash, salt):
            frame = without_numbers(gist)
            hashes += [hash(gist) ^ salt, hash(frame) ^ salt]
            if is_list and page.is_about_list(line):
                continue
            if frame and not page.is_title_or_item(line) and not self._unseen({hashes[-1]}):
                new_numbers += 1
            else:
                own_lines += 1
            if own_lines == enough or new_numbers > _LINES_OF_A_SERIES:
                break
        is_unread = len(page.lines) + len(page.targets) > _MAX_LINES
        if own_lines or new_numbers > _FEW_NUMBERS or is_unread:
            return hashes, Finding.OWN
        # A filtered list sums up its items, as in "Prices from 20 to 107".
        is_summary = is_list and page.is_filtered
        return hashes, Finding.NUMBERS if new_numbers and not is_summary else None

    def _new_gists(
        self, page: PageLines, by_hash: dict[int, str], salt: int
    ) -> Iterator[tuple[str, str]]:
        """Yield each line whose gist has not been seen, with that gist."""
        unseen = self._unseen(set(by_hash))
        for line in (line for code, line in by_hash.items() if code in unseen):
            gist = page.gist(line)
            if gist and self._unseen({hash(gist) ^ salt}):
                yield line, gist

    def _knows(self, fact: _Fact, value: object) -> bool:
        return not self._unseen({hash((fact, value))})

    def _unseen(self, hashes: set[int]) -> set[int]:
        return self._of_others.others(self._of_lists.others(hashes))


def _items_of(page: PageLines) -> int:
    return hash((section_of(page.url), *page.items))


def _path_of(page: PageLines) -> str:
    return page.url.partition("?")[0]
