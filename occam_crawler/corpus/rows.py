"""A corpus as rows for an index: all of them, or what has to change in it."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from occam_crawler.access.page.heading_ids import heading_ids, letters_of
from occam_crawler.corpus.blocks import without_links
from occam_crawler.corpus.chunks import Chunk, chunks_of
from occam_crawler.corpus.stored import Corpus
from occam_crawler.store.captures import Earlier, Record, StoredRecord
from occam_crawler.store.lines import ManifestLine
from occam_crawler.store.work import digest

Row = dict[str, Any]


@dataclass(frozen=True)
class RowOptions:
    chunk_chars: int | None = None
    has_links: bool = True
    purpose: str | None = None
    """Pages that decline it are left out."""


class Rows:
    def __init__(self, corpus: Corpus, options: RowOptions) -> None:
        self._corpus = corpus
        self._options = options
        self.counts: Counter[str] = Counter()
        """Of `pages` with a row, and of those left out as `duplicates`, `declined` and `lost`."""

    async def all(self) -> AsyncIterator[Row]:
        async for stored in self._corpus.records.all():
            if line := self._indexed(stored.record, self.counts):
                text = await self._corpus.markdown(stored)
                self.counts["lost" if text is None else "pages"] += 1
                for row in self._rows(stored.key, line, text, has_anchors=True) if text else ():
                    yield row

    async def changed_since(self, number: int) -> AsyncIterator[Row]:
        """Yield what takes an index from any state that it can have had since a pass to today's."""
        if number == 0:
            async for row in self.all():
                yield {"op": "upsert", **row}
            return
        async for key, earlier in self._corpus.history.since(number):
            stored = await self._corpus.records.get(key)
            rows = await self._changes(key, stored, earlier)
            self.counts["pages"] += bool(rows)
            for row in rows:
                yield row

    async def _changes(
        self, key: str, stored: StoredRecord | None, earlier: Sequence[Earlier]
    ) -> list[Row]:
        texts = {
            e.record.saved["text_hash"]: e.markdown for e in earlier if e.record and e.markdown
        }
        if stored and stored.record.capture and (text := await self._corpus.markdown(stored)):
            texts[stored.record.saved["text_hash"]] = text
        now = self._indexed(stored.record if stored else None, self.counts)
        lines = [self._indexed(each.record, Counter()) for each in earlier]
        needed = [now, *lines] if self._options.chunk_chars else [now]
        self.counts["lost"] += any(line and line["text_hash"] not in texts for line in needed)
        if now and now["text_hash"] not in texts:
            return []

        def rows_of(line: ManifestLine | None, *, has_anchors: bool = False) -> dict[str, Row]:
            text = texts.get(line["text_hash"], "") if line else ""
            rows = self._rows(key, line, text, has_anchors=has_anchors) if line else ()
            return {row["id"]: row for row in rows}

        current, states = rows_of(now, has_anchors=True), list(map(rows_of, lines))
        stale = {i: row["url"] for state in states for i, row in state.items() if i not in current}
        return [{"op": "delete", "id": i, "url": url} for i, url in stale.items()] + [
            {"op": "upsert", **row}
            for i, row in current.items()
            if not all(_is_same(row, state.get(i)) for state in states)
        ]

    def _indexed(self, record: Record | None, left_out: Counter[str]) -> ManifestLine | None:
        capture = record.standing if record else None
        if capture is None:
            return None
        if capture.line["duplicate_of"]:
            left_out["duplicates"] += 1
        elif (capture.line["usage"] or {}).get(self._options.purpose or "") is False:
            left_out["declined"] += 1
        else:
            return capture.line
        return None

    def _rows(self, key: str, line: ManifestLine, text: str, *, has_anchors: bool) -> Iterator[Row]:
        text = text if self._options.has_links else without_links(text)
        page = {
            "id": key,
            "url": line["url"],
            "title": line["title"],
            "markdown": text,
            "metadata": line["metadata"],
            "content_type": line["content_type"],
        }
        if not self._options.chunk_chars:
            yield page
            return
        html = self._corpus.files.source_of(line) if has_anchors and line["html_path"] else None
        anchors, repeats = _Anchors(html), Counter[str]()
        for chunk in chunks_of(text, self._options.chunk_chars):
            own = digest(chunk.text)[:16]
            repeats[own] += 1
            yield page | {
                "id": f"{key}-{own}" + (f"-{repeats[own]}" if repeats[own] > 1 else ""),
                "markdown": chunk.text,
                "page_id": key,
                "headings": list(chunk.headings),
                "anchor": anchors.of(chunk),
            }


class _Anchors:
    """Give it a page's chunks in order, since several headings can have one text."""

    def __init__(self, html: bytes | None) -> None:
        self._ids = heading_ids(html) if html else {}
        self._last: tuple[int, str | None] = (0, None)

    def of(self, chunk: Chunk) -> str | None:
        if chunk.section != self._last[0]:
            heading = chunk.headings[-1]
            ids = self._ids.get(letters_of(heading))
            # Browsers find a heading that has no id by a text fragment.
            by_text = f":~:text={quote(heading, safe='').replace('-', '%2D')}" if heading else None
            self._last = chunk.section, (ids.pop(0) if ids else None) or by_text
        return self._last[1]


def _is_same(row: Row, other: Row | None) -> bool:
    """An earlier state has no HTML to give its anchors."""
    return other is not None and all(other[k] == v for k, v in row.items() if k != "anchor")
