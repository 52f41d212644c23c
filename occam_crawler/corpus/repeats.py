"""Finding the passages that a page repeats from other pages, as a book's print edition does.

A page's *sources* are the smaller pages of its site that it has at least half of. A source that is
there as a page, under its title, at length or all but whole, is a *chapter*. Only an *edition*,
which has several chapters and much of their text, leaves anything out. So pages that share a
warning all keep it, and so does a page that quotes two short ones.

As a source is always the smaller page, the smallest page that has a passage keeps it.
"""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from heapq import nlargest, nsmallest
from itertools import groupby

from occam_crawler.corpus.paragraphs import Paragraph, paragraphs_of
from occam_crawler.corpus.stretches import is_telling, places_by_key, repeated_places, title_key
from occam_crawler.markdown.page_types import PageType
from occam_crawler.page.prices import has_price
from occam_crawler.store.lines import ManifestLine

Lines = Sequence[Sequence[int]]
"""Some of a text's lines, as the start and the end of each run of them."""

# These are judgements. The tests hold the kinds of page that they must tell apart.
_MOST, _NEARLY_ALL = 0.5, 0.9
_LEAST_PAGE_CHARS = 100
_LEAST_UNTITLED_PARAGRAPHS = 3
_LONG_CHAPTER_PARAGRAPHS = 10
"""So many make a chapter, though its page has the site's title and long menus besides."""
_LEAST_EDITIONS = ((3, 1500), (2, 6000))
"""The chapters, and the characters of them, that make an edition. Either pair is enough."""
_MOST_WEIGHT = 1000
"""No paragraph counts for more characters, so a table of contents cannot outweigh its chapter."""
_OPENING_PARAGRAPHS = 4
"""A product's page has its price among so many."""
_SAMPLED_PROBES = 8
_PAGES_PER_PROBE = 16
"""It keeps the time linear on a site whose pages all have one title, or one long notice."""

_TABLES = (
    "CREATE TABLE IF NOT EXISTS texts (page PRIMARY KEY, site, state, paragraphs)",
    "CREATE TABLE IF NOT EXISTS probes (page, site, key, size)",
    "CREATE INDEX IF NOT EXISTS probes_by_key ON probes (site, key, size, page)",
    "CREATE INDEX IF NOT EXISTS probes_by_page ON probes (page)",
)
_CANDIDATES = f"""
    SELECT DISTINCT page, size FROM json_each(:keys) AS own CROSS JOIN probes
    WHERE probes.rowid IN (
        SELECT rowid FROM probes WHERE site = :site AND key = own.value AND size < :size
        ORDER BY size, page LIMIT {_PAGES_PER_PROBE}
    ) ORDER BY size, page"""


def can_repeat(line: ManifestLine) -> bool:
    """Say whether a page takes part.

    A PDF does not, as its pages cut its paragraphs. Nor does a product: a bundle has to describe
    its parts, though each has a page.
    """
    page_type = line.metadata.get("page_type") if line.metadata else None
    return line.page_count is None and page_type != PageType.PRODUCT


class Repeats:
    """The paragraphs of a crawl's pages. They are in a database, so that memory is bounded."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        for statement in _TABLES:
            connection.execute(statement)

    def add(self, page: str, site: str, markdown: str, state: str = "") -> None:
        """Take in a page's text. `state` is for `has`."""
        self.remove(page)
        paragraphs = paragraphs_of(markdown)
        if _opens_with_a_price(markdown, paragraphs):
            paragraphs = []
        row, size = (page, site, state, json.dumps(paragraphs)), _size(paragraphs)
        self._connection.execute("INSERT INTO texts VALUES (?, ?, ?, ?)", row)
        probes = [(page, site, key, size) for key in _probes(paragraphs)]
        self._connection.executemany("INSERT INTO probes VALUES (?, ?, ?, ?)", probes)

    def has(self, page: str, state: str) -> bool:
        sql = "SELECT 1 FROM texts WHERE page = ? AND state = ?"
        return self._connection.execute(sql, [page, state]).fetchone() is not None

    def remove(self, page: str) -> None:
        self._connection.execute("DELETE FROM texts WHERE page = ?", [page])
        self._connection.execute("DELETE FROM probes WHERE page = ?", [page])

    def pages(self) -> Iterator[str]:
        return (page for (page,) in self._connection.execute("SELECT page FROM texts"))

    def lines_in(self, page: str) -> Lines:
        """Return the lines that an edition has from its sources. Any other page has none."""
        site, paragraphs = self._load(page)
        keys = json.dumps(list({each.key for each in paragraphs}))
        values = {"keys": keys, "site": site, "size": _size(paragraphs)}
        candidates = self._connection.execute(_CANDIDATES, values).fetchall()
        if len(candidates) < 2:
            return []
        comparison = _Comparison(paragraphs)
        for other, _ in candidates:
            comparison.add(self._load(other)[1])
        return comparison.repeated_lines() if comparison.is_edition else []

    def _load(self, page: str) -> tuple[str, list[Paragraph]]:
        sql = "SELECT site, paragraphs FROM texts WHERE page = ?"
        site, text = self._connection.execute(sql, [page]).fetchone() or ("", "[]")
        return site, [Paragraph(*each) for each in json.loads(text)]


class _Comparison:
    """One page, set beside each of the pages that may be its sources."""

    def __init__(self, paragraphs: list[Paragraph]) -> None:
        self._own = paragraphs
        self._places = places_by_key(paragraphs)
        self._repeated: set[int] = set()
        """The places of the paragraphs that a source has."""
        self._titles: set[int | None] = set()
        """The keys of the chapters' titles."""
        self._known: set[int] = set()
        """The keys that the chapters so far have."""
        self._chapters = 0

    @property
    def is_edition(self) -> bool:
        size = _size([self._own[place] for place in self._repeated])
        return any(self._chapters >= count and size >= chars for count, chars in _LEAST_EDITIONS)

    def add(self, other: list[Paragraph]) -> None:
        shared = [each for each in other if each.key in self._places]
        if _weight(shared) < _MOST * _weight(other):
            return
        self._repeated.update(repeated_places(self._own, self._places, other))
        if self._is_another_chapter(other, shared):
            self._chapters += 1
            self._titles.add(title_key(other))
            self._known.update(each.key for each in shared)

    def _is_another_chapter(self, source: list[Paragraph], shared: list[Paragraph]) -> bool:
        """Say whether a source is here as a page, with a text that no earlier one had."""
        body = [each for each in shared if not each.is_heading and each.key not in self._known]
        if _size(body) < max(_LEAST_PAGE_CHARS, _MOST * _size(shared)):
            return False
        title = title_key(source)
        if title in self._places and title not in self._known:
            return True
        if len(body) >= _LONG_CHAPTER_PARAGRAPHS:
            return True
        is_long = len(body) >= _LEAST_UNTITLED_PARAGRAPHS
        return is_long and _weight(shared) >= _NEARLY_ALL * _weight(source)

    def repeated_lines(self) -> Lines:
        """Return the repeats and the rules after them, less every heading above what stays."""
        left_out = set(self._repeated)
        above: dict[int, int] = {}  # The place of each open heading, by its level.
        for place, paragraph in enumerate(self._own):
            if level := self._level_of(paragraph):
                above = {outer: at for outer, at in above.items() if outer < level} | {level: place}
            if not paragraph.size and place - 1 in left_out:
                left_out.add(place)
            elif place not in left_out:
                left_out.difference_update(above.values())
        runs = groupby(range(len(self._own)), left_out.__contains__)
        places = (list(run) for is_left_out, run in runs if is_left_out)
        return [[self._own[run[0]].start, self._own[run[-1]].end] for run in places]

    def _level_of(self, paragraph: Paragraph) -> int:
        """Return a heading's level. A chapter's title is a heading even if it is only a link."""
        if not paragraph.is_heading and paragraph.key in self._titles:
            return 1
        return paragraph.level


def _opens_with_a_price(markdown: str, paragraphs: list[Paragraph]) -> bool:
    """Say whether a page looks like a product's, whatever type it was given."""
    lines = markdown.split("\n")
    short = (each for each in paragraphs[:_OPENING_PARAGRAPHS] if not is_telling(each))
    return any(has_price(lines[each.start]) for each in short)


def _probes(paragraphs: list[Paragraph]) -> set[int]:
    """Return the keys by which a page is found in an edition, which need have only one.

    Its title may be the whole site's, and its longest paragraphs may be menus. The lowest keys are
    a random sample of the rest.
    """
    body = [each for each in paragraphs if is_telling(each) and not each.is_heading]
    longest = nlargest(3, paragraphs, key=lambda each: each.size)
    sample = nsmallest(_SAMPLED_PROBES, {each.key for each in body})
    keys = {title_key(paragraphs), *sample, *(each.key for each in longest)}
    return {key for key in keys if key is not None}


def _size(paragraphs: list[Paragraph]) -> int:
    return sum(each.size for each in paragraphs)


def _weight(paragraphs: list[Paragraph]) -> int:
    return sum(min(each.size, _MOST_WEIGHT) for each in paragraphs)
