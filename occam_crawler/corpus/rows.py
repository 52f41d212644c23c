"""A page as rows for an index."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from occam_crawler.corpus.blocks import without_links
from occam_crawler.corpus.chunks import Chunk, chunks_of
from occam_crawler.corpus.repeats import Lines
from occam_crawler.masking import mask_data, mask_saved_text, mask_urls
from occam_crawler.page.heading_ids import HeadingIds
from occam_crawler.page.usage import declined
from occam_crawler.store.captures import Capture, Earlier, Entry
from occam_crawler.store.keys import digest
from occam_crawler.store.lines import ManifestLine, own_url
from occam_crawler.store.omissions import Omission

Row = dict[str, Any]


@dataclass(frozen=True)
class RowOptions:
    chunk_chars: int | None = None
    has_links: bool = True
    purpose: str | None = None
    """Pages that decline it are left out."""
    skip_types: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """What the ledger knows these options by."""
        return json.dumps([self.chunk_chars, self.has_links, self.purpose, *self.skip_types])


class Rows:
    """Makes a page's rows."""

    def __init__(self, options: RowOptions) -> None:
        self.options = options
        self.counts: Counter[str] = Counter()
        """Of `pages` with a row, of those that were left out by cause, `untyped` and `trimmed`."""

    def indexed(self, entry: Entry | None, *, is_counted: bool = True) -> ManifestLine | None:
        """Return the line of an entry's capture, if that belongs in the index."""
        capture = entry.standing if entry else None
        if capture is None:
            return None
        cause = self._cause_to_leave_out(capture.line)
        if is_counted and cause:
            self.counts[cause] += 1
        elif is_counted and self.options.skip_types and _is_untyped(capture.line):
            self.counts["untyped"] += 1
        return None if cause else capture.line

    def _cause_to_leave_out(self, line: ManifestLine) -> str | None:
        if line.duplicate_of:
            return "duplicates"
        if self.options.purpose in declined(line.usage):
            return "declined"
        if line.trap:
            return "traps"
        return "skipped" if _page_type(line) in self.options.skip_types else None

    def of(
        self,
        key: str,
        line: ManifestLine,
        text: str,
        ids: HeadingIds | None = None,
        repeated: Lines = (),
    ) -> dict[str, Row]:
        """Return the rows by id, less the `repeated` lines. Without `ids`, no anchor is an id."""
        omitted = {number for start, end in repeated for number in range(start, end)}
        text = mask_saved_text(text, line.title, line.url, line.final_url, line.seed["url"])
        text = text if self.options.has_links else without_links(text)
        page = mask_data(
            {
                "id": key,
                "url": own_url(line),
                "title": line.title,
                "markdown": text,
                "metadata": line.metadata,
                "content_type": line.content_type,
            }
        )
        if not self.options.chunk_chars:
            return _whole(page, omitted)
        rows, copies = {}, Counter[str]()
        chunks = chunks_of(text, self.options.chunk_chars, line.page_count, omitted)
        for index, chunk in enumerate(chunks):
            own = digest(chunk.text)[:16]
            copies[own] += 1
            row_id = f"{key}-{own}" + (f"-{copies[own]}" if copies[own] > 1 else "")
            rows[row_id] = page | {
                "id": row_id,
                "markdown": chunk.text,
                "page_id": key,
                # With a count of chunks in each row, one new chunk would change all of them.
                "chunk_index": index,
                "headings": list(chunk.headings),
                "anchor": _anchor(chunk, ids),
                "page": chunk.page,
            }
        return rows

    def of_earlier(
        self,
        key: str,
        earlier: Sequence[Earlier],
        now: Entry | None,
        text: str | None,
        omissions: Sequence[Omission],
    ) -> list[dict[str, Row]]:
        """Return the rows of each of a page's earlier states, with each omission that fits it.

        `text` is that of the present state.
        """
        texts = {e.entry.saved.text_hash: e.markdown for e in earlier if e.entry and e.markdown}
        if now and text:
            texts[now.saved.text_hash] = text
        states: list[dict[str, Row]] = []
        for each in earlier:
            line = self.indexed(each.entry, is_counted=False)
            if line is None:
                states.append({})
                continue
            for repeated in _lines_left_out_of(line, omissions):
                states.append(self.of(key, line, texts.get(line.text_hash, ""), None, repeated))
        return states


def _lines_left_out_of(line: ManifestLine, omissions: Sequence[Omission]) -> list[Lines]:
    fitting = [each.lines for each in omissions if each.text_hash in (line.text_hash, None)]
    return fitting or [()]


def _whole(page: Row, omitted: set[int]) -> dict[str, Row]:
    """Return a page's one row, or none if all its text is omitted."""
    if not omitted:
        return {page["id"]: page}
    lines = enumerate(page["markdown"].split("\n"))
    text = "\n".join(line for number, line in lines if number not in omitted).strip("\n")
    return {page["id"]: page | {"markdown": f"{text}\n"}} if text.strip() else {}


def _page_type(line: ManifestLine) -> str | None:
    return line.metadata.get("page_type") if line.metadata else None


def _is_untyped(line: ManifestLine) -> bool:
    return bool(line.html_path) and not _page_type(line)


def deletion(row_id: str, url: str) -> Row:
    return {"op": "delete", "id": row_id, "url": mask_urls(url)}


def heading_ids_of(
    capture: Capture | None, read_html: Callable[[], bytes | None]
) -> HeadingIds | None:
    """Return the ids that were kept with a capture, or else those in its saved HTML."""
    if capture and capture.heading_ids:
        return HeadingIds.load(capture.heading_ids)
    html = read_html()
    return HeadingIds.in_saved_page(html) if html else None


def _anchor(chunk: Chunk, ids: HeadingIds | None) -> str | None:
    """Return the fragment that leads to a chunk's page in a PDF, or else to its heading."""
    if chunk.page:
        return f"page={chunk.page}"
    if not chunk.headings:
        return None
    heading = chunk.headings[-1]
    if ids and (own := ids.of(heading, chunk.namesakes)):
        return own
    # Browsers find a heading that has no id by a text fragment.
    return f":~:text={quote(heading, safe='').replace('-', '%2D')}" if heading else None
