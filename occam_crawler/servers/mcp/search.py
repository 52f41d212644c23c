"""Full-text search in a crawl's pages, also while it runs."""

import re
import sqlite3
import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import TypedDict

from occam_crawler.corpus.blocks import without_links
from occam_crawler.corpus.chunks import chunks_of
from occam_crawler.store.lines import ManifestLine

_PASSAGE_CHARS = 1200
_MAX_TERMS = 32
# These scripts put no space between words, so each of their characters is indexed as one.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_TERM = re.compile(r'"([^"]+)"|([^\s"]+)')
_SCHEMA = """
    CREATE VIRTUAL TABLE IF NOT EXISTS passages USING fts5(
        names, words, url UNINDEXED, title UNINDEXED, headings UNINDEXED, text UNINDEXED,
        tokenize = 'porter unicode61 remove_diacritics 2'
    )"""


class Passage(TypedDict):
    url: str
    title: str | None
    headings: str
    text: str


class SearchIndex:
    """A full-text index of a crawl. It blocks, and any thread may call it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._indexed: set[str] = set()

    def search(self, lines: list[ManifestLine], query: str, limit: int) -> list[Passage]:
        """Return the best passages that have all the terms or, if none has, any of them."""
        # Each term is quoted, so that nothing in it is FTS5's syntax.
        found = _TERM.findall(query.replace("\0", " "))[:_MAX_TERMS]
        terms = [f'"{_spaced(phrase or word)}"' for phrase, word in found]
        sql = (
            "SELECT url, title, headings, text FROM passages WHERE passages MATCH ?"
            " ORDER BY bm25(passages, 2, 1) LIMIT ?"
        )
        pages = {x.url: x for x in lines if x.markdown_path and not x.duplicate_of}
        if not pages:  # The crawl may not have made its folder yet.
            return []
        with self._lock, closing(sqlite3.connect(self._folder / "search.db")) as index:
            with index:
                self._update(index, pages)
            for joiner in (" AND ", " OR ") if terms else ():
                if rows := index.execute(sql, [joiner.join(terms), limit]).fetchall():
                    return [Passage(url=u, title=t, headings=h, text=x) for u, t, h, x in rows]
        return []

    def _update(self, index: sqlite3.Connection, pages: Mapping[str, ManifestLine]) -> None:
        index.execute(_SCHEMA)
        # A page can prove to be a wall after all.
        withdrawn = [[url] for url in self._indexed - pages.keys()]
        index.executemany("DELETE FROM passages WHERE url = ?", withdrawn)
        self._indexed &= pages.keys()
        for url in pages.keys() - self._indexed:
            title = pages[url].title
            with suppress(FileNotFoundError):
                markdown = (self._folder / str(pages[url].markdown_path)).read_text("utf-8")
                for text, path, *_ in chunks_of(without_links(markdown), _PASSAGE_CHARS):
                    headings = " > ".join(path)[:300]
                    row = (
                        _spaced(f"{title or ''} {headings}"),
                        _spaced(text),
                        url,
                        title,
                        headings,
                        text,
                    )
                    index.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)", row)
                self._indexed.add(url)


def _spaced(text: str) -> str:
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)
