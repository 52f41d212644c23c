"""A full-text index of passages, ranked by BM25."""

import json
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from typing import TypedDict

from occam_crawler.corpus.blocks import without_links
from occam_crawler.corpus.chunks import chunks_of
from occam_crawler.documents.markup import escaped
from occam_crawler.page.queries import keyboard_variants, searchable, spelling_fit, terms_of

PASSAGE_CHARS = 1200

_BETWEEN = "\n---\n\n"
_WEIGHTS = "1, 2.5, 1"
"""Of the page's title and the outer headings, the passage's own heading, and its text."""
_CANDIDATES = 300
"""How many of the best are ranked again by their spelling, which the index does not keep."""
_SCHEMA = """
    CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5(
        above, heading, words, passage UNINDEXED,
        tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
    )"""


class Passage(TypedDict):
    url: str
    title: str | None
    chunk_index: int
    headings: list[str]
    anchor: str | None
    page: int | None
    markdown: str


class Passages:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.execute(_SCHEMA)

    def add(self, passages: Iterable[Passage]) -> range:
        """Return the numbers that they were given."""
        ((first,),) = self._connection.execute("SELECT coalesce(max(rowid), 0) + 1 FROM passages")
        rows = [
            (
                number,
                searchable(" ".join((each["title"] or "", *each["headings"][:-1]))),
                searchable("".join(each["headings"][-1:])),
                searchable(each["markdown"]),
                json.dumps(each),
            )
            for number, each in enumerate(passages, first)
        ]
        sql = "INSERT INTO passages (rowid, above, heading, words, passage) VALUES (?, ?, ?, ?, ?)"
        self._connection.executemany(sql, rows)
        return range(first, first + len(rows))

    def remove(self, numbers: range) -> None:
        sql = "DELETE FROM passages WHERE rowid >= ? AND rowid < ?"
        self._connection.execute(sql, [numbers.start, numbers.stop])

    def best(self, query: str, limit: int) -> list[Passage]:
        """Return the passages that have any of a query's words, the best first."""
        # A term has only letters and digits, so nothing in it is FTS5's syntax.
        terms = [*terms_of(query), *keyboard_variants(query)]
        if not terms:
            return []
        any_term = " OR ".join(f'"{" ".join(term)}"' for term in terms)
        sql = f"SELECT passage, -bm25(passages, {_WEIGHTS}) AS score FROM passages(?)"
        sql += " ORDER BY score DESC, rowid LIMIT ?"
        rows = self._connection.execute(sql, [any_term, max(limit, _CANDIDATES)])
        scored = [(json.loads(text), score) for text, score in rows]
        scored.sort(key=lambda each: -each[1] * spelling_fit(query, _text_of(each[0])))
        return [passage for passage, _ in scored[:limit]]


def _text_of(passage: Passage) -> str:
    return " ".join((passage["title"] or "", *passage["headings"], passage["markdown"]))


def matching_passages(markdown: str, page_count: int | None, query: str, size: int) -> str:
    """Return up to `size` characters of the passages that match best, each under its headings."""
    texts: list[str] = []
    for passage in _best_of_page(markdown, page_count, query):
        text = f"{_heading_for(passage)}{passage['markdown']}\n"
        size -= len(text) + len(_BETWEEN)
        if size < 0 and texts:
            break
        texts.append(text)
    return _BETWEEN.join(texts)


def _best_of_page(markdown: str, page_count: int | None, query: str) -> list[Passage]:
    """Return the best passages with their links, whose URLs take no part in the matching."""
    chunks = list(chunks_of(markdown, PASSAGE_CHARS - 300, page_count))
    with closing(sqlite3.connect(":memory:")) as connection:
        index = Passages(connection)
        index.add(
            Passage(
                url="",
                title=None,
                chunk_index=number,
                headings=[*chunk.headings],
                anchor=None,
                page=chunk.page,
                markdown=without_links(chunk.text),
            )
            for number, chunk in enumerate(chunks)
        )
        best = index.best(query, 20)
    return [each | {"markdown": chunks[each["chunk_index"]].text} for each in best]


def _heading_for(passage: Passage) -> str:
    """Return a heading such as "## Ferries > Bicycles > page 3", unless it starts with its own."""
    place = passage["headings"][-2:]
    if passage["page"]:
        place.append(f"page {passage['page']}")
    if passage["markdown"].startswith("#") or not place:
        return ""
    return f"## {escaped(' > '.join(place))}\n\n"
