"""A crawl's passes, and the earlier entries from which an index is told what to change."""

import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from occam_crawler.clock import SKEW
from occam_crawler.store import room
from occam_crawler.store.captures import COLUMNS, Earlier, Entry, Result, StoredEntry
from occam_crawler.store.found_links import positions
from occam_crawler.store.names import files_key
from occam_crawler.store.notes import NoteKind
from occam_crawler.store.sql.database import Database, Transaction, marks

PASSES_KEPT = 30
"""How far back earlier entries go."""

_PAGE = 50
_DERIVED = "change, html_path, kept_path, text_key, duplicate_of"
_REPLACED = f"position, pass, {COLUMNS}, {_DERIVED}"


class Pass(NamedTuple):
    number: int
    is_finished: bool

    @property
    def next_to_tell(self) -> int:
        """Return the pass to file a change under: the next, if this one may have been exported."""
        return self.number + self.is_finished


@dataclass(frozen=True)
class Amendment:
    """A change to an entry that no request led to."""

    stored: StoredEntry
    entry: Entry
    markdown: str | None = None
    """For a fleet's copy of it."""
    earlier: Earlier | None = None


class History:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.has_amended = False

    async def latest(self) -> Pass:
        return await self._database.transact(latest_pass)

    async def begin_after(self, last: Pass, least_age: float) -> None:
        """Queue the URLs that are not known to be younger, unless another worker just has.

        One that was finished in the future is of unknown age: some clock is or was wrong.
        """
        now = time.time()

        def work(transaction: Transaction) -> None:
            transaction.lock("seeds")
            if latest_pass(transaction).number != last.number:
                return
            transaction.run("INSERT INTO passes VALUES (?, 0)", [last.number + 1])
            transaction.run(
                "UPDATE urls SET state = 'queued', due = 0, progress = NULL"
                " WHERE state = 'done' AND (? OR due NOT BETWEEN ? AND ?)",
                [not least_age, now - least_age, now + SKEW],
            )
            transaction.run("UPDATE sites SET settled = 0")
            room.postpone_spent(transaction)
            room.refund(transaction)
            kinds = [*NoteKind.of_refusals(), NoteKind.ACCEPTED_LOSS.value]
            if not least_age:  # Every page is fetched again, under this run's playbooks.
                kinds.append(NoteKind.CHECKS_ALLOWED.value)
            transaction.run(f"DELETE FROM notes WHERE kind IN {marks(kinds)}", kinds)
            transaction.run("DELETE FROM earlier WHERE pass <= ?", [last.number + 1 - PASSES_KEPT])

        await self._database.transact(work)

    async def finish(self, number: int) -> None:
        sql = "UPDATE passes SET finished = 1 WHERE number = ?"
        await self._database.transact(lambda transaction: transaction.run(sql, [number]))

    async def amend(self, amendments: Sequence[Amendment]) -> None:
        """Apply amendments, skipping any entry that was replaced meanwhile."""
        if not amendments:
            return
        self.has_amended = True

        def work(transaction: Transaction) -> None:
            to_tell = latest_pass(transaction).next_to_tell
            for each in amendments:
                key = each.stored.key
                is_current = transaction.change(
                    f"UPDATE entries SET ({COLUMNS}, {_DERIVED}) = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?),"
                    " markdown = coalesce(?, markdown) WHERE key = ? AND position = ?",
                    [*_values(each.entry), each.markdown, key, each.stored.position],
                )
                if is_current and each.earlier:
                    keep_earlier(transaction, to_tell, [(key, each.earlier)])

        await self._database.transact(work)

    async def diff(self, key: str) -> str | None:
        sql = "SELECT diff FROM earlier WHERE key = ? AND diff IS NOT NULL"
        sql += " ORDER BY pass DESC, position DESC LIMIT 1"
        rows = await self._database.transact(lambda t: t.run(sql, [key]))
        return rows[0][0] if rows else None

    async def of(self, key: str) -> list[Earlier]:
        """Return a URL's earlier entries, the oldest first."""
        return (await self.of_each([key]))[key]

    async def of_each(self, keys: Sequence[str]) -> dict[str, list[Earlier]]:
        return await self._database.transact(lambda t: _earlier(t, keys, 0))

    async def has_news(self, key: str, number: int) -> bool:
        """Say whether `since` yields a URL."""
        return key in await self._database.transact(lambda t: _earlier(t, [key], number))

    async def since(self, number: int) -> AsyncIterator[tuple[str, list[Earlier]]]:
        """Yield the key of each URL that has news after a pass, with what it has been since."""
        sql = "SELECT DISTINCT key FROM earlier WHERE key > ? AND pass > ? ORDER BY key LIMIT ?"
        after = ""

        def work(transaction: Transaction) -> dict[str, list[Earlier]]:
            keys = [key for (key,) in transaction.run(sql, [after, number, _PAGE])]
            return _earlier(transaction, keys, number)

        while page := await self._database.transact(work):
            for each in page.items():
                yield each
            after = next(reversed(page))


def latest_pass(transaction: Transaction) -> Pass:
    sql = "SELECT number, finished FROM passes ORDER BY number DESC LIMIT 1"
    number, finished = transaction.run(sql)[0]
    return Pass(number, bool(finished))


def store_results(
    transaction: Transaction, latest: Pass, results: Sequence[tuple[str, Result]]
) -> None:
    """Store each URL's result, by its key."""
    earlier = [(key, result.earlier) for key, result in results if result.earlier]
    keep_earlier(transaction, latest.next_to_tell, earlier)
    entries = ((key, r.entry.line.site, r.entry, r.markdown) for key, r in results)
    store_entries(transaction, latest.number, entries)
    if warc_rows := [(key, _text_key(r.entry), r.warc) for key, r in results if r.warc]:
        after_last = "SELECT coalesce(max(position), 0) + 1 FROM warc"
        transaction.run_many(f"INSERT INTO warc VALUES (({after_last}), ?, ?, ?)", warc_rows)


def _text_key(entry: Entry) -> str | None:
    return entry.capture.text_key if entry.capture else None


def store_entries(
    transaction: Transaction, number: int, rows: Iterable[tuple[str, str, Entry, str | None]]
) -> None:
    """Store each (key, site, entry, Markdown) for a pass, in place of the URL's last entry."""
    order = positions()
    transaction.run_many(
        f"INSERT INTO entries (key, site, markdown, {_REPLACED})"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET"
        + "".join(f" {name} = excluded.{name}," for name in _REPLACED.split(", "))
        + " markdown = coalesce(excluded.markdown, entries.markdown)",
        [(key, site, text, next(order), number, *_values(r)) for key, site, r, text in rows],
    )


def keep_earlier(
    transaction: Transaction, to_tell: int, rows: Sequence[tuple[str, Earlier]]
) -> None:
    """Keep the entries that are being replaced, except in the first pass."""
    if to_tell > 1 and rows:
        after_last = "SELECT coalesce(max(position), 0) + 1 FROM earlier WHERE key = ?"
        transaction.run_many(
            f"INSERT INTO earlier (key, position, pass, {COLUMNS}, markdown, diff)"
            f" VALUES (?, ({after_last}), ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (
                    key,
                    key,
                    to_tell,
                    *(e.entry.dump() if e.entry else [None] * 5),
                    e.markdown,
                    e.diff,
                )
                for key, e in rows
            ],
        )


def take_back(
    transaction: Transaction, wrong: StoredEntry, text: str | None, before: Earlier
) -> None:
    """Put an earlier entry in place of one whose text, which is given, has proved to be a wall."""
    latest = latest_pass(transaction)
    sql = "DELETE FROM warc WHERE key = ? AND text_key = ?"
    transaction.run(sql, [wrong.key, _text_key(wrong.entry)])
    if wrong.is_of_latest_pass and not latest.is_finished:
        transaction.run(
            "DELETE FROM earlier WHERE key = ? AND pass = ?", [wrong.key, latest.number]
        )
    else:
        keep_earlier(transaction, latest.next_to_tell, [(wrong.key, Earlier(wrong.entry, text))])
    if entry := before.entry:
        is_shared = transaction.run("SELECT markdown FROM entries WHERE key = ?", [wrong.key])[0][0]
        row = wrong.key, entry.line.site, entry, is_shared and before.markdown
        store_entries(transaction, 0, [row])
    else:
        transaction.run("DELETE FROM entries WHERE key = ?", [wrong.key])


def _values(entry: Entry) -> tuple[str | None, ...]:
    """Return those of COLUMNS, and of the columns that are derived from them."""
    capture = entry.standing
    texts = (capture.text_key, capture.line.duplicate_of) if capture else (None, None)
    own = entry.before_redirect
    files = files_key(entry.saved), files_key(own.saved) if own else None
    return *entry.dump(), entry.line.change, *files, *texts


def _earlier(transaction: Transaction, keys: Sequence[str], after: int) -> dict[str, list[Earlier]]:
    found: dict[str, list[Earlier]] = defaultdict(list)
    for key, markdown, *row in transaction.run(
        f"SELECT key, markdown, {COLUMNS} FROM earlier WHERE key IN {marks(keys)} AND pass > ?"
        " ORDER BY key, pass, position",
        [*keys, after],
    ):
        found[key].append(Earlier(Entry.load(*row) if row[0] else None, markdown))
    return found
