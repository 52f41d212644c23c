"""Searching a crawl's pages, also while it runs. The index is made from the manifest's files."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from occam_crawler.analysis.fingerprint import fingerprint_of
from occam_crawler.corpus.passages import PASSAGE_CHARS, Passage, Passages
from occam_crawler.corpus.repeats import Lines, Repeats, can_repeat
from occam_crawler.corpus.rows import RowOptions, Rows, heading_ids_of
from occam_crawler.errors import BadInput, StorageError
from occam_crawler.store.capture_lookup import CaptureLookup
from occam_crawler.store.crawls import manifest_lines
from occam_crawler.store.folder import MANIFEST
from occam_crawler.store.formats import check_version
from occam_crawler.store.lines import Change, ManifestLine
from occam_crawler.store.sql.database import require_sqlite

INDEX, VERSION = "search.db", 1

_WAIT_SECONDS = 600
"""For another search that is bringing the index up to date."""
_MISSING = "missing"
"""The state of a file that is not there."""
_TABLES = (
    "CREATE TABLE IF NOT EXISTS pages (url PRIMARY KEY, state, first, last)",
    "CREATE TABLE IF NOT EXISTS manifest (state)",
    "CREATE TEMPORARY TABLE listed (url PRIMARY KEY)",
    f"PRAGMA user_version = {VERSION}",
)


def search(folder: Path, query: str, limit: int) -> list[Passage]:
    """Bring the index up to date, and return the best passages. Raise BadInput or StorageError."""
    require_sqlite()
    if not (folder / MANIFEST).is_file():
        raise BadInput(f"{folder} is not a crawl's output folder")
    try:
        with closing(sqlite3.connect(folder / INDEX, _WAIT_SECONDS, isolation_level=None)) as index:
            with index, closing(CaptureLookup(folder)) as captures:
                index.execute("BEGIN IMMEDIATE")
                check_version(
                    index.execute("PRAGMA user_version").fetchone()[0] or 1, VERSION, INDEX
                )
                passages = Passages(index)
                _update(index, passages, folder, captures)
            return passages.best(query, limit)
    except sqlite3.DatabaseError as error:
        raise StorageError(f"{folder / INDEX}: {error} (it is safe to delete)") from error


def unsearched_pages(folder: Path) -> int:
    """Return how many pages the last search could not look at, as their Markdown is not here."""
    with closing(sqlite3.connect(folder / INDEX, _WAIT_SECONDS)) as index:
        sql = "SELECT count(*) FROM pages WHERE state LIKE ?"
        return int(index.execute(sql, [f"{_MISSING} %"]).fetchone()[0])


def _update(
    index: sqlite3.Connection, passages: Passages, folder: Path, captures: CaptureLookup
) -> None:
    for statement in _TABLES:
        index.execute(statement)
    manifest = _state(folder / MANIFEST)
    if index.execute("SELECT 1 FROM manifest WHERE state = ?", [manifest]).fetchone():
        return
    repeats = _updated_repeats(index, folder)
    for line in _standing(folder):  # A running crawl may have added to it meanwhile.
        index.execute("INSERT OR IGNORE INTO listed VALUES (?)", [line.url])
        repeated = repeats.lines_in(line.url)
        state = (
            f"{_state(folder / str(line.markdown_path))} {line.final_url} {line.title} {repeated}"
        )
        sql = "SELECT state, first, last FROM pages WHERE url = ?"
        old, *numbers = index.execute(sql, [line.url]).fetchone() or (None, 0, 0)
        if old != state:
            passages.remove(range(*numbers))
            new = passages.add(_passages_of(folder, line, captures, repeated))
            row = line.url, state, new.start, new.stop
            index.execute("REPLACE INTO pages VALUES (?, ?, ?, ?)", row)
    unlisted = "FROM pages WHERE url NOT IN listed"
    for numbers in index.execute(f"SELECT first, last {unlisted}").fetchall():
        passages.remove(range(*numbers))
    index.execute(f"DELETE {unlisted}")
    index.execute("DELETE FROM manifest")
    index.execute("INSERT INTO manifest VALUES (?)", [manifest])


def _updated_repeats(index: sqlite3.Connection, folder: Path) -> Repeats:
    """List the manifest's pages, and return their texts for comparing with each other."""
    repeats = Repeats(index)
    for line in _standing(folder):
        index.execute("INSERT OR IGNORE INTO listed VALUES (?)", [line.url])
        path = folder / str(line.markdown_path)
        state = _state(path)
        if not repeats.has(line.url, state):
            repeats.remove(line.url)
            with suppress(FileNotFoundError):
                if can_repeat(line):
                    repeats.add(line.url, line.site, _text_at(path), state)
    sql = "SELECT 1 FROM listed WHERE url = ?"
    for url in [url for url in repeats.pages() if not index.execute(sql, [url]).fetchone()]:
        repeats.remove(url)
    return repeats


def _text_at(path: Path) -> str:
    return path.read_text("utf-8", "replace")


def _standing(folder: Path) -> Iterator[ManifestLine]:
    """Yield each distinct page's line, with the paths of its last good copy."""
    for line in manifest_lines(folder):
        if line.last_good and line.change == Change.UNREACHABLE:
            paths = {"html_path": line.last_good["html_path"], "final_url": line.url}
            line = replace(line, markdown_path=line.last_good["markdown_path"], **paths)  # type: ignore[arg-type]
        if line.markdown_path and not (line.duplicate_of or line.trap):
            yield line


def _passages_of(
    folder: Path, line: ManifestLine, captures: CaptureLookup, repeated: Lines
) -> Iterator[Passage]:
    with suppress(FileNotFoundError):  # It is with another worker.
        text = _text_at(folder / str(line.markdown_path))
        ids = heading_ids_of(captures.of(line.url), lambda: _html_of(folder, line))
        for row in (
            Rows(RowOptions(PASSAGE_CHARS, has_links=False))
            .of("", line, text, ids, repeated)
            .values()
        ):
            yield Passage(**{name: row[name] for name in Passage.__annotations__})  # type: ignore[typeddict-item]


def _html_of(folder: Path, line: ManifestLine) -> bytes | None:
    with suppress(FileNotFoundError):
        return (folder / line.html_path).read_bytes() if line.html_path else None
    return None


def _state(path: Path) -> str:
    """Return a text that changes with a file, and with the code that cuts it into words."""
    with suppress(FileNotFoundError):
        found = path.stat()
        return f"{found.st_mtime_ns} {found.st_size} {fingerprint_of('corpus', 'page')}"
    return _MISSING
