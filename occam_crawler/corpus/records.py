"""A crawl's typed records, with each thing once."""

import json
from collections.abc import AsyncIterable, AsyncIterator, Sequence
from contextlib import closing

from occam_crawler.access.records.schema import Record
from occam_crawler.corpus.stored import Corpus
from occam_crawler.masking import mask_data
from occam_crawler.store.captures import Capture, StoredRecord
from occam_crawler.store.extracted import Extraction
from occam_crawler.store.folder import RECORDS
from occam_crawler.store.lines import to_json
from occam_crawler.store.sql.scratch import ScratchTable
from occam_crawler.urls.parsing import normalise

BATCH = 64


def capture_with_records(stored: StoredRecord) -> Capture | None:
    """Return a URL's capture, unless it is gone, a document, or a copy or view of another page."""
    capture = stored.record.standing
    is_own = capture and not (capture.line.duplicate_of or capture.line.trap)
    return capture if capture and is_own and capture.line.html_path else None


def is_listed(record: Record) -> bool:
    """Say whether a built-in schema found it on a listing, which says less than its own page."""
    return str(record["evidence"].get("url")).startswith(("listed on", "JSON-LD", "microdata"))


async def distinct(records: AsyncIterable[Record]) -> AsyncIterator[Record]:
    """Yield the pages' own records, and then each listed one whose page gave none."""
    with closing(ScratchTable("url PRIMARY KEY, record")) as seen:
        async for record in records:
            url = normalise(record["url"]) or record["url"]
            if is_listed(record):
                seen.run("INSERT OR IGNORE INTO scratch VALUES (?, ?)", [url, to_json(record)])
            else:
                seen.run("REPLACE INTO scratch VALUES (?, NULL)", [url])
                yield mask_data(record)
        for (text,) in seen.run("SELECT record FROM scratch WHERE record NOT NULL ORDER BY rowid"):
            yield mask_data(json.loads(text))


async def stored_extractions(corpus: Corpus) -> AsyncIterator[tuple[StoredRecord, Extraction]]:
    async for batch in corpus.records.batches(BATCH):
        pages: Sequence[StoredRecord] = list(filter(capture_with_records, batch))
        entries = await corpus.extractions.of([page.key for page in pages])
        for page in pages:
            if page.key in entries:
                yield page, entries[page.key]


async def write_records(corpus: Corpus) -> int:
    """Write the folder's file of records, and return how many it has."""
    count = 0
    records = (r async for _, entry in stored_extractions(corpus) for r in entry.records)
    with corpus.folder.replacing(RECORDS) as file:
        async for record in distinct(records):
            file.write(f"{to_json(record)}\n".encode(errors="replace"))
            count += 1
    return count
