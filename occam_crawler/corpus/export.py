"""An export's rows: all of them, or what has to change in an index."""

import json
from collections.abc import AsyncIterator, Sequence

from occam_crawler.analysis.fingerprint import fingerprint_of
from occam_crawler.corpus.rows import Row, Rows, deletion, heading_ids_of
from occam_crawler.corpus.stored import Corpus
from occam_crawler.masking import mask_urls
from occam_crawler.store.captures import Capture, Earlier, Entry, StoredEntry
from occam_crawler.store.exports import ExportedPage, Ledger, PageRows
from occam_crawler.store.keys import digest
from occam_crawler.store.lines import ManifestLine, own_url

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


class Export:
    def __init__(self, corpus: Corpus, rows: Rows) -> None:
        self._corpus = corpus
        self._rows = rows
        self.omits_deletions = False
        """A full export, which cannot delete, has left its index with rows to delete."""

    async def tracked(self, ledger: Ledger, *, only_changes: bool) -> AsyncIterator[Row]:
        """Yield every row, or only the upserts and deletions that are news to the ledger's file."""
        async for exported, made in self._pages(ledger, only_changes=only_changes):
            if only_changes:
                rows = _news(ledger, exported, made)
            else:
                rows = list(made.values())
                self.omits_deletions |= any(map(ledger.is_due_deletion, exported.rows.values()))
            self._rows.counts["pages"] += bool(rows)
            for row in rows:
                yield row
        if only_changes:
            async for row in _withdrawals(ledger):
                yield row
        ledger.database.sync()  # The file must not outlast the ledger's knowledge of its rows.

    async def since(self, number: int) -> AsyncIterator[Row]:
        """Yield what takes an index from any state that it can have had since a pass to today's."""
        if number == 0:
            async for each in self._corpus.entries.all():
                for row in await self._changes(each.key, each, [Earlier(None)]):
                    yield row
            return
        async for key, earlier in self._corpus.history.since(number):
            for row in await self._changes(key, await self._corpus.entries.get(key), earlier):
                yield row

    async def _pages(
        self, ledger: Ledger, *, only_changes: bool
    ) -> AsyncIterator[tuple[ExportedPage, dict[str, Row]]]:
        """Bring the ledger up to date. Yield the entry and rows of each page that may have news."""
        async for batch in self._batches():
            ledger_pages = await ledger.ledger_pages([stored.key for stored in batch])
            first_seen = [stored.key for stored in batch if stored.key not in ledger_pages]
            earlier = await self._corpus.history.of_each(first_seen)
            pages, made = {}, {}
            for stored in batch:
                key, exported = stored.key, ledger_pages.get(stored.key, ExportedPage())
                line = self._rows.indexed(stored.entry)
                is_due = not only_changes or any(map(ledger.is_news, exported.rows.values()))
                if (
                    exported.signature != _signature(line, stored.entry.capture)
                    or is_due
                    or earlier.get(key)
                ):
                    pages[key], made[key] = await self._read(
                        stored, line, exported, earlier.get(key, ())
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
        self,
        stored: StoredEntry,
        line: ManifestLine | None,
        exported: ExportedPage,
        earlier: Sequence[Earlier],
    ) -> tuple[PageRows, dict[str, Row]]:
        url = mask_urls(
            own_url(stored.entry.saved) if stored.entry.capture else stored.entry.line.url
        )
        text = await self._corpus.markdown(stored) if line or earlier else None
        if line and text is None:
            self._rows.counts["lost"] += 1
            return PageRows(
                url, "", {i: _UNSENT for i, r in exported.rows.items() if r.hash is not None}
            ), {}
        rows = self._now(stored.key, stored.entry, line, text)
        states = self._rows.of_earlier(stored.key, earlier, stored.entry, text)
        hashes: dict[str, str | None] = {row_id: None for state in states for row_id in state}
        hashes |= {row_id: digest(json.dumps(row)) for row_id, row in rows.items()}
        return PageRows(url, _signature(line, stored.entry.capture), hashes), rows

    async def _changes(
        self, key: str, stored: StoredEntry | None, earlier: Sequence[Earlier]
    ) -> list[Row]:
        entry = stored.entry if stored else None
        line = self._rows.indexed(entry)
        text = await self._corpus.markdown(stored) if stored and stored.entry.capture else None
        if line and text is None:
            self._rows.counts["lost"] += 1
            return []
        now = self._now(key, entry, line, text)
        states = self._rows.of_earlier(key, earlier, entry, text)
        stale = {i: row["url"] for state in states for i, row in state.items() if i not in now}
        rows = [deletion(i, url) for i, url in stale.items()] + [
            {"op": "upsert", **row}
            for i, row in now.items()
            if not all(_is_same(row, state.get(i)) for state in states)
        ]
        self._rows.counts["pages"] += bool(rows)
        return rows

    def _now(
        self, key: str, entry: Entry | None, line: ManifestLine | None, text: str | None
    ) -> dict[str, Row]:
        if not (entry and line and text):
            return {}
        ids = None
        if self._rows.options.chunk_chars and line.html_path:
            ids = heading_ids_of(entry.capture, lambda: self._corpus.files.source_of(line))
        return self._rows.of(key, line, text, ids)


def _signature(line: ManifestLine | None, capture: Capture | None) -> str | None:
    if line is None or capture is None:
        return None
    fields = [getattr(line, name) for name in _IN_A_ROW]
    return digest(json.dumps([fingerprint_of("corpus"), capture.heading_ids, *fields]))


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
    """Compare rows, ignoring anchors, which an earlier state has no HTML to give."""
    return other is not None and all(other[k] == v for k, v in row.items() if k != "anchor")
