"""What a page adds to those that a crawl has seen in the same section of its site.

Only recent pages are remembered, and only in this process. A line that has been forgotten counts
as new, so forgetting can make a crawl longer and cannot make it lose a page.
"""

from collections.abc import Iterable, Iterator
from enum import Enum, auto

from occam_crawler.policy.traps.page_lines import PageLines, without_numbers
from occam_crawler.urls.traps import section_of

_LINES_OF_A_SERIES = 8
"""How many new lines are read of a page that may be one of a series. Of any other, one is enough.

The own words of these lines are what shows that the next page differs only in its date or number.
"""
_A_PARAGRAPH = 150
"""In characters."""
_AN_ARTICLE = 3
"""So many new paragraphs are more than the dates in an empty page's sentences could make."""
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


class _Hashes:
    """Those by which a page is remembered. A line's differs from one section to the next."""

    def __init__(self, page: PageLines) -> None:
        self._salt = salt = hash(section_of(page.url))
        lines = page.lines + page.targets
        self.is_cut = len(lines) > _MAX_LINES
        self.lines = {hash(line) ^ salt: line for line in lines[:_MAX_LINES]}
        self.own_words: list[int] = []
        self.text = hash(tuple(page.lines))
        self.whole = hash((self.text, *page.targets))
        self.items = _items_of(page)

    def of(self, line: str) -> int:
        return hash(line) ^ self._salt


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
        if settled := self._see_as_article(page, asked_as):
            return settled
        hashes = _Hashes(page)
        is_list = self._is_list(page, hashes)
        own_lines, new_numbers = self._count_news(page, hashes, is_list=is_list)
        # A page that is fetched twice is no copy of itself.
        if own_lines or new_numbers > _FEW_NUMBERS or hashes.is_cut or self.has_seen(asked_as):
            finding = Finding.OWN
        # A filtered list's numbers sum up its items, as in "Prices from 20 to 107".
        elif new_numbers and not (is_list and page.is_filtered):
            finding = Finding.NUMBERS
        else:
            finding = self._kind_of_repeat(page, hashes, referrer, is_list=is_list)
        self._remember(page, hashes, asked_as, finding, is_list=is_list)
        return finding

    def has_seen(self, url: str) -> bool:
        """Say whether a URL has given a page that was no mere view of others."""
        return self._knows(_Fact.NO_VIEW, url)

    def is_list(self, page: PageLines) -> bool:
        """Say whether a page that has been seen proved to be a list."""
        return self._knows(_Fact.ITEMS_OF_A_LIST, _items_of(page))

    def is_empty_list(self, page: PageLines) -> bool:
        return self._filters_a_list(page) and not page.items

    def _see_as_article(self, page: PageLines, asked_as: str) -> Finding | None:
        """Settle at little cost that a page is a new article, or a copy of one. Most pages are."""
        if page.is_listing or page.has_variants:
            return None
        whole = hash((page.title, page.markdown))
        if self._knows(_Fact.WHOLE, whole):
            return Finding.OWN if self.has_seen(asked_as) else Finding.COPY
        salt, lines = hash(section_of(page.url)), page.markdown.split("\n")
        paragraphs = {hash(x) ^ salt for x in lines if len(x) > _A_PARAGRAPH and "](" not in x}
        if len(self._unseen(paragraphs)) < _AN_ARTICLE:
            return None
        facts = (_Fact.WHOLE, whole), (_Fact.NO_VIEW, asked_as)
        self._of_others.add([*paragraphs, *map(hash, facts)])
        return Finding.OWN

    def _filters_a_list(self, page: PageLines) -> bool:
        return page.is_filtered and self._knows(_Fact.PATH_OF_A_LIST, _path_of(page))

    def _is_list(self, page: PageLines, hashes: _Hashes) -> bool:
        """Say whether a page is a list, supposing that it has no text of its own.

        Pages of one kind share their links, as products share a "see also". Lists differ in theirs.
        """
        if self._filters_a_list(page):
            return True
        if len(page.items) < _LIST_ITEMS or (page.has_own_number and not page.has_facets):
            return False
        if page.is_listing or (page.has_facets and page.is_mostly_items):
            return True
        if self._knows(_Fact.ITEMS, hashes.items):
            return self.is_list(page)
        has_new_target = bool(self._unseen(set(map(hashes.of, page.targets))))
        return page.has_facets or not has_new_target

    def _count_news(self, page: PageLines, hashes: _Hashes, *, is_list: bool) -> tuple[int, int]:
        """Return roughly how many lines are new, and how many known ones have a new number.

        It stops when it has seen enough, and adds the own words that it has read to `hashes`.
        """
        own_lines = new_numbers = 0
        enough = 1 if page.is_plain and not page.may_list else _LINES_OF_A_SERIES
        for line, own_words in self._lines_with_new_words(page, hashes):
            wording = without_numbers(own_words)
            hashes.own_words += [hashes.of(own_words), hashes.of(wording)]
            if is_list and page.is_about_list(line):
                continue
            if wording and not (self._unseen({hashes.of(wording)}) or page.is_title_or_item(line)):
                new_numbers += 1
            else:
                own_lines += enough if len(own_words) > 2 * _A_PARAGRAPH else 1
            if own_lines >= enough or new_numbers > _LINES_OF_A_SERIES:
                break
        return own_lines, new_numbers

    def _lines_with_new_words(self, page: PageLines, hashes: _Hashes) -> Iterator[tuple[str, str]]:
        """Yield each line whose own words have not been seen, with those words."""
        unseen = self._unseen(set(hashes.lines))
        for line in (line for code, line in hashes.lines.items() if code in unseen):
            own_words = page.own_words(line)
            if own_words and self._unseen({hashes.of(own_words)}):
                yield line, own_words

    def _kind_of_repeat(
        self, page: PageLines, hashes: _Hashes, referrer: str | None, *, is_list: bool
    ) -> Finding:
        """Return the finding for a page that has no new line."""
        if is_list and not self._knows(_Fact.ITEMS, hashes.items):
            return Finding.FILTERED if page.is_filtered else Finding.REARRANGED
        if (is_list and page.is_filtered) or self._knows(_Fact.TEXT_AT, (hashes.text, referrer)):
            return Finding.SAME
        if self._knows(_Fact.WHOLE, hashes.whole):
            return Finding.COPY
        return Finding.NUMBERS if page.is_numbered_part and not is_list else Finding.ECHO

    def _remember(
        self, page: PageLines, hashes: _Hashes, asked_as: str, finding: Finding, *, is_list: bool
    ) -> None:
        facts: dict[_Fact, object] = {
            _Fact.TEXT_AT: (hashes.text, asked_as),
            _Fact.WHOLE: hashes.whole,
            _Fact.ITEMS: hashes.items,
        }
        if not finding.is_view:
            facts[_Fact.NO_VIEW] = asked_as
        if page.is_listing or (is_list and (finding is not Finding.OWN or page.is_later_page)):
            facts |= {_Fact.ITEMS_OF_A_LIST: hashes.items, _Fact.PATH_OF_A_LIST: _path_of(page)}
        memory = self._of_lists if page.may_list else self._of_others
        memory.add([*hashes.lines, *hashes.own_words, *map(hash, facts.items())])

    def _knows(self, fact: _Fact, value: object) -> bool:
        return not self._unseen({hash((fact, value))})

    def _unseen(self, hashes: set[int]) -> set[int]:
        return self._of_others.others(self._of_lists.others(hashes))


def _items_of(page: PageLines) -> int:
    return hash((section_of(page.url), *page.items))


def _path_of(page: PageLines) -> str:
    return page.url.partition("?")[0]
