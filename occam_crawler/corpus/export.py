"""An export's rows: all of them, or what has to change in an index."""

import json
import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import closing
from typing import NamedTuple

from occam_crawler.analysis.fingerprint import fingerprint_of
from occam_crawler.corpus.repeats import Repeats, can_repeat
from occam_crawler.corpus.rows import Row, Rows, deletion, heading_ids_of
from occam_crawler.corpus.stored import Corpus
from occam_crawler.errors import StorageError
from occam_crawler.masking import mask_urls
from occam_crawler.store.captures import Earlier, Entry, StoredEntry
from occam_crawler.store.export_releases import has_another_exported, note_export
from occam_crawler.store.exports import ExportedPage, Ledger, PageRows, ids_ever_exported
from occam_crawler.store.keys import digest
from occam_crawler.store.lines import ManifestLine, own_url
from occam_crawler.store.omissions import NOTHING, Omission, Omissions

_BATCH_PAGES, _BATCH_BYTES = 100, 2**23
_IN_A_ROW = (
    "url",
    "final_url",
    "title",
    "metadata",
    "content_type",
    "page_count",
    "text_hash",
    "content_hash",
)
_UNSENT = ""
"""In place of a row's hash, it makes the row news again as soon as its text can be read."""


class _Page(NamedTuple):
    """All that a page's rows are made from, but for its text."""

    key: str
    entry: Entry | None
    line: ManifestLine | None
    """None if the page does not belong in the index."""
    omission: Omission

    @property
    def signature(self) -> str | None:
        if not (self.line and self.entry and self.entry.capture):
            return None
        fields = [getattr(self.line, name) for name in _IN_A_ROW]
        ids = self.entry.capture.heading_ids
        return digest(json.dumps([fingerprint_of("corpus"), ids, self.omission, *fields]))


class Export:
    def __init__(self, corpus: Corpus, rows: Rows) -> None:
        self._corpus = corpus
        self._rows = rows
        self._omissions = Omissions(corpus.database, rows.options.key)
        self.omits_deletions = False
        """A full export, which cannot delete, has left its index with rows to delete."""
        self.trimmed_example: str | None = None
        """The URL of a page that has been exported without what it repeats from others."""
        self.follows_upgrade = False
        """`since` gives every row, as another release may have made those that the index has."""

    async def tracked(self, ledger: Ledger, *, only_changes: bool) -> AsyncIterator[Row]:
        """Yield every row, or only the upserts and deletions that are news to the ledger's file."""
        await self._begin()
        async for exported, made in self._pages(ledger, only_changes=only_changes):
            if only_changes:
                rows = _news(ledger, exported, made)
            else:
                rows = list(made.values())
                self.omits_deletions |= any(map(ledger.is_due_deletion, exported.rows.values()))
            if rows:
                self._rows.counts["pages"] += 1
            for row in rows:
                yield row
        if only_changes:
            async for row in _withdrawals(ledger):
                yield row
        ledger.database.sync()  # The file must not outlast the ledger's knowledge of its rows.

    async def since(self, number: int) -> AsyncIterator[Row]:
        """Yield what takes an index from any state that it can have had since a pass to today's."""
        await self._begin()
        self.follows_upgrade = number > 0 and await has_another_exported(
            self._corpus.database, fingerprint_of("corpus"), number
        )
        async for key, stored, earlier in self._changed_since(number):
            for row in await self._changes(key, stored, earlier, number):
                yield row

    async def _changed_since(
        self, number: int
    ) -> AsyncIterator[tuple[str, StoredEntry | None, list[Earlier]]]:
        """Yield each page that may have news, with what it has been since a pass."""
        entries, history = self._corpus.entries, self._corpus.history
        if number == 0:
            async for each in entries.all():
                yield each.key, each, [Earlier(None)]
            return
        async for key, earlier in history.since(number):
            yield key, await entries.get(key), earlier
        others = self._omissions.changed_since(number)
        if self.follows_upgrade:
            others = (each.key async for each in entries.all())
        async for key in others:
            if not await history.has_news(key, number):
                yield key, await entries.get(key), []

    async def _begin(self) -> None:
        await note_export(self._corpus.database, fingerprint_of("corpus"))
        await self._find_repeats()

    async def _find_repeats(self) -> None:
        """Decide anew what each page repeats from others, which any page's change can alter."""
        try:
            with closing(sqlite3.connect("")) as scratch:
                repeats = Repeats(scratch)
                async for stored in self._corpus.entries.all():
                    line = self._rows.indexed(stored.entry, is_counted=False)
                    if line and can_repeat(line) and (text := await self._corpus.markdown(stored)):
                        repeats.add(stored.key, line.site, text)
                async for batch in self._batches():
                    await self._omissions.update({e.key: self._omission(e, repeats) for e in batch})
        except sqlite3.OperationalError as error:
            raise StorageError(f"the temporary folder: {error}") from error
        await self._omissions.finish()

    def _omission(self, stored: StoredEntry, repeats: Repeats) -> Omission:
        lines = repeats.lines_in(stored.key)
        if not lines:
            return NOTHING
        self._rows.counts["trimmed"] += 1
        self.trimmed_example = self.trimmed_example or mask_urls(own_url(stored.entry.saved))
        return Omission(stored.entry.saved.text_hash, lines)

    async def _pages(
        self, ledger: Ledger, *, only_changes: bool
    ) -> AsyncIterator[tuple[ExportedPage, dict[str, Row]]]:
        """Bring the ledger up to date. Yield the entry and rows of each page that may have news."""
        async for batch in self._batches():
            keys = [stored.key for stored in batch]
            ledger_pages = await ledger.ledger_pages(keys)
            earlier = await self._corpus.history.of_each([k for k in keys if k not in ledger_pages])
            omissions = await self._omissions.present(keys)
            pages, made = {}, {}
            for stored in batch:
                key, exported = stored.key, ledger_pages.get(stored.key, ExportedPage())
                line = self._rows.indexed(stored.entry)
                page = _Page(key, stored.entry, line, omissions.get(key, NOTHING))
                is_due = not only_changes or any(map(ledger.is_news, exported.rows.values()))
                if is_due or exported.signature != page.signature or earlier.get(key):
                    pages[key], made[key] = await self._read(
                        stored, page, exported, earlier.get(key, ())
                    )
            for key, exported in (await ledger.update(pages)).items():
                yield exported, made[key]
        left = await ledger.without_entry()
        emptied = await ledger.update({key: PageRows(e.url, None, {}) for key, e in left.items()})
        for exported in emptied.values():
            yield exported, {}

    async def _batches(self) -> AsyncIterator[list[StoredEntry]]:
        batch, size = [], 0
        async for stored in self._corpus.entries.all():
            batch.append(stored)
            size += stored.entry.capture.size if stored.entry.capture else 0
            if len(batch) >= _BATCH_PAGES or size >= _BATCH_BYTES:
                yield batch
                batch, size = [], 0
        yield batch

    async def _read(
        self, stored: StoredEntry, page: _Page, exported: ExportedPage, earlier: Sequence[Earlier]
    ) -> tuple[PageRows, dict[str, Row]]:
        entry = stored.entry
        url = mask_urls(own_url(entry.saved) if entry.capture else entry.line.url)
        text = await self._corpus.markdown(stored) if page.line or earlier else None
        if page.line and text is None:
            self._rows.counts["lost"] += 1
            unsent = {i: _UNSENT for i, row in exported.rows.items() if row.hash is not None}
            return PageRows(url, "", unsent), {}
        rows = self._now(page, text)
        # An index can have rows that the ledger has not seen, if `--since` fed it.
        states = await self._states(page, text, earlier, 0) if not exported.url else []
        hashes: dict[str, str | None] = {row_id: None for state in states for row_id in state}
        hashes |= {row_id: digest(json.dumps(row)) for row_id, row in rows.items()}
        return PageRows(url, page.signature, hashes), rows

    async def _changes(
        self, key: str, stored: StoredEntry | None, earlier: Sequence[Earlier], number: int
    ) -> list[Row]:
        entry = stored.entry if stored else None
        omission = (await self._omissions.present([key])).get(key, NOTHING)
        page = _Page(key, entry, self._rows.indexed(entry), omission)
        text = await self._corpus.markdown(stored) if stored and stored.entry.capture else None
        if page.line and text is None:
            self._rows.counts["lost"] += 1
            return []
        states = await self._states(page, text, earlier, number) if number else [{}]
        if self.follows_upgrade:
            states += await self._states_before_upgrade(page, text, earlier)
        rows = _differences(states, self._now(page, text))
        if rows:
            self._rows.counts["pages"] += 1
        return rows

    async def _states(
        self, page: _Page, text: str | None, earlier: Sequence[Earlier], number: int
    ) -> list[dict[str, Row]]:
        """Return each set of a page's rows that an index can have been given since a pass."""
        former = await self._omissions.former(page.key, number)
        if former:  # The page's present text may have been exported with one of those.
            earlier = [*earlier, Earlier(page.entry)]
        return self._rows.of_earlier(page.key, earlier, page.entry, text, [*former, page.omission])

    async def _states_before_upgrade(
        self, page: _Page, text: str | None, earlier: Sequence[Earlier]
    ) -> list[dict[str, Row]]:
        """Return the rows that another release may have given, and a state that lacks every row.

        It may have trimmed nothing. If it cut the chunks elsewhere, only the ledger has their ids.
        """
        entries = [*earlier, Earlier(page.entry)]
        untrimmed = self._rows.of_earlier(page.key, entries, page.entry, text, [NOTHING])
        seen = await ids_ever_exported(self._corpus.database, self._rows.options.key, page.key)
        return [*untrimmed, {row_id: {"url": url} for row_id, url in seen.items()}, {}]

    def _now(self, page: _Page, text: str | None) -> dict[str, Row]:
        line = page.line
        if not (page.entry and line and text):
            return {}
        ids = None
        if self._rows.options.chunk_chars and line.html_path:
            ids = heading_ids_of(page.entry.capture, lambda: self._corpus.files.source_of(line))
        return self._rows.of(page.key, line, text, ids, page.omission.lines)


def _differences(states: Sequence[dict[str, Row]], now: dict[str, Row]) -> list[Row]:
    """Return the deletions and upserts that lead from any of some states to the present one."""
    stale = {i: row["url"] for state in states for i, row in state.items() if i not in now}
    new = [row for i, row in now.items() if not all(_is_same(row, old.get(i)) for old in states)]
    return [deletion(i, url) for i, url in stale.items()] + [{"op": "upsert", **row} for row in new]


def _news(ledger: Ledger, exported: ExportedPage, rows: dict[str, Row]) -> list[Row]:
    news = {row_id: state for row_id, state in exported.rows.items() if ledger.is_news(state)}
    deleted = [
        deletion(row_id, exported.url) for row_id, state in news.items() if state.hash is None
    ]
    return deleted + [{"op": "upsert", **row} for row_id, row in rows.items() if row_id in news]


async def _withdrawals(ledger: Ledger) -> AsyncIterator[Row]:
    """Delete the rows that the path's earlier options gave, and the present ones do not."""
    async for former in ledger.of_former_options():
        present = await ledger.ledger_pages(list(former))
        for key, exported in former.items():
            own = present.get(key, ExportedPage()).rows
            for row_id in exported.rows:
                if row_id not in own or own[row_id].hash is None:
                    yield deletion(row_id, exported.url)


def _is_same(row: Row, other: Row | None) -> bool:
    """Compare rows, ignoring anchors, which an earlier state may have no ids to give."""
    return other is not None and all(other.get(k) == v for k, v in row.items() if k != "anchor")
