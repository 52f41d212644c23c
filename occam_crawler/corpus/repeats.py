"""Finding the passages that a page repeats from other pages, as a book's print edition does.

A page's *sources* are the smaller pages of its site that it has at least half of. It is a
*compilation* if two of them, with different texts, are there as pages: under their titles, or all
but whole. Only a compilation leaves anything out, so pages that share a warning all keep it.

As a source is always the smaller page, the smallest page that has a passage keeps it.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import groupby

from occam_crawler.corpus.paragraphs import Paragraph, paragraphs_of
from occam_crawler.store.lines import ManifestLine

Lines = Sequence[Sequence[int]]
"""Some of a text's lines, as the start and the end of each run of them."""

# These five are judgements. The tests hold the kinds of page that they must tell apart.
_MOST, _NEARLY_ALL = 0.5, 0.9
_LEAST_PAGE_CHARS = 100
_LEAST_UNTITLED_PARAGRAPHS = 3
_LEAST_TELLING_CHARS = 40
"""A shorter paragraph, such as a price or "Example:", can be the same by chance."""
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
    """Say whether a page takes part. A PDF does not, as its pages cut its paragraphs."""
    return line.page_count is None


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
        """Return the lines that a compilation has from its sources. Any other page has none."""
        site, paragraphs = self._load(page)
        keys = json.dumps(list({each.key for each in paragraphs}))
        values = {"keys": keys, "site": site, "size": _size(paragraphs)}
        candidates = self._connection.execute(_CANDIDATES, values).fetchall()
        if len(candidates) < 2:
            return []
        comparison = _Comparison(paragraphs)
        for other, _ in candidates:
            comparison.add(self._load(other)[1])
        return comparison.repeated_lines() if comparison.whole_pages >= 2 else []

    def _load(self, page: str) -> tuple[str, list[Paragraph]]:
        sql = "SELECT site, paragraphs FROM texts WHERE page = ?"
        site, text = self._connection.execute(sql, [page]).fetchone() or ("", "[]")
        return site, [Paragraph(*each) for each in json.loads(text)]


class _Comparison:
    """One page, set beside each of the pages that may be its sources."""

    def __init__(self, paragraphs: list[Paragraph]) -> None:
        self._own = paragraphs
        self._places = _places_by_key(paragraphs)
        self._repeated: set[int] = set()
        """The places of the paragraphs that a source has."""
        self._known: set[int] = set()
        """The keys that the whole pages so far have."""
        self.whole_pages = 0

    def add(self, other: list[Paragraph]) -> None:
        shared = [each for each in other if each.key in self._places]
        if _size(shared) < _MOST * _size(other):
            return
        self._repeated.update(self._aligned_with(other))
        if self._is_another_whole_page(other, shared):
            self.whole_pages += 1
            self._known.update(each.key for each in shared)

    def _is_another_whole_page(self, source: list[Paragraph], shared: list[Paragraph]) -> bool:
        """Say whether a source is here as a page, with a text that no earlier one had."""
        body = [each for each in shared if not each.is_heading and each.key not in self._known]
        if _size(body) < max(_LEAST_PAGE_CHARS, _MOST * _size(shared)):
            return False
        title = _title_key(source)
        if title in self._places and title not in self._known:
            return True
        is_long = len(body) >= _LEAST_UNTITLED_PARAGRAPHS
        return is_long and _size(shared) >= _NEARLY_ALL * _size(source)

    def _aligned_with(self, source: list[Paragraph]) -> set[int]:
        """Return the places at which this page repeats a source.

        A warning that ends ten chapters is a repeat only in those whose own page is a source. So a
        run starts at a paragraph that the source accounts for wherever it occurs here.
        """
        found: set[int] = set()
        title = _title_key(source)
        for key, theirs in _places_by_key(source).items():
            ours, paragraph = self._places.get(key, []), source[theirs[0]]
            if len(ours) <= len(theirs) and (key == title or _is_telling(paragraph)):
                for place, their_place in zip(ours, theirs, strict=False):
                    if place not in found:
                        found.update(_run(self._own, place, source, their_place))
        return found

    def repeated_lines(self) -> Lines:
        """Return the repeats, less the headings of what stays, and with the rules between them."""
        left_out, heading = set(self._repeated), None
        for place, paragraph in enumerate(self._own):
            if paragraph.is_heading:
                heading = place
            elif not paragraph.size and place - 1 in left_out:
                left_out.add(place)
            elif place not in left_out and heading is not None:
                left_out.discard(heading)
        runs = groupby(range(len(self._own)), left_out.__contains__)
        places = (list(run) for is_left_out, run in runs if is_left_out)
        return [[self._own[run[0]].start, self._own[run[-1]].end] for run in places]


def _run(own: list[Paragraph], place: int, source: list[Paragraph], their_place: int) -> list[int]:
    """Return the places around one at which two texts go on alike.

    The run steps over one paragraph that differs, as by the number of a footnote.
    """
    shift = their_place - place

    def is_alike(at: int) -> bool:
        is_in_both = 0 <= at < len(own) and 0 <= at + shift < len(source)
        return is_in_both and own[at].key == source[at + shift].key

    def resumes_after(at: int) -> bool:
        return is_alike(at + 1) and _is_telling(own[at + 1]) and not own[at].is_heading

    start, end = place, place + 1
    while is_alike(end) or resumes_after(end):
        end += 1
    while is_alike(start - 1) and _leads_into(own[start - 1], own[start]):
        start -= 1
    return list(filter(is_alike, range(start, end)))


def _leads_into(before: Paragraph, paragraph: Paragraph) -> bool:
    """Say whether a paragraph belongs with the next, and is not the end of another part."""
    return before.is_heading or (_is_telling(before) and not paragraph.is_heading)


def _is_telling(paragraph: Paragraph) -> bool:
    return paragraph.is_heading or paragraph.size >= _LEAST_TELLING_CHARS


def _probes(paragraphs: list[Paragraph]) -> Iterator[int]:
    """Yield the keys by which a page is found in a compilation, which need have only one."""
    longest = nlargest(3, paragraphs, key=lambda each: each.size)
    first = next((each for each in paragraphs if _is_telling(each) and not each.is_heading), None)
    keys = {_title_key(paragraphs), first.key if first else None, *(each.key for each in longest)}
    return (key for key in keys if key is not None)


def _title_key(paragraphs: list[Paragraph]) -> int | None:
    return next((each.key for each in paragraphs if each.is_heading), None)


def _places_by_key(paragraphs: list[Paragraph]) -> dict[int, list[int]]:
    places = defaultdict(list)
    for place, paragraph in enumerate(paragraphs):
        places[paragraph.key].append(place)
    return dict(places)


def _size(paragraphs: list[Paragraph]) -> int:
    return sum(each.size for each in paragraphs)
