"""A crawl's typed records, as they are stored."""

from collections.abc import AsyncIterator, Sequence

from occam_crawler.corpus.distinct_records import PageRecords, distinct
from occam_crawler.corpus.stale_records import RecordCuts, marked, why_stale
from occam_crawler.corpus.stored import Corpus
from occam_crawler.store.captures import Capture, StoredRecord
from occam_crawler.store.extracted import Extraction
from occam_crawler.store.folder import RECORDS
from occam_crawler.store.lines import to_json

BATCH = 64


def capture_with_records(stored: StoredRecord) -> Capture | None:
    """Return a URL's capture, unless it is gone, a document, or a copy or view of another page."""
    capture = stored.record.standing
    is_own = capture and not (capture.line.duplicate_of or capture.line.trap)
    return capture if capture and is_own and capture.line.html_path else None


async def stored_extractions(corpus: Corpus) -> AsyncIterator[tuple[StoredRecord, Extraction]]:
    async for batch in corpus.records.batches(BATCH):
        pages: Sequence[StoredRecord] = list(filter(capture_with_records, batch))
        entries = await corpus.extractions.of([page.key for page in pages])
        for page in pages:
            if page.key in entries:
                yield page, entries[page.key]


async def write_records(corpus: Corpus, cuts: RecordCuts) -> int:
    """Write the folder's file of records, note their `cuts`, and return how many it has."""

    async def of_each_page() -> AsyncIterator[PageRecords]:
        async for page, entry in stored_extractions(corpus):
            cuts.see(page, entry)
            yield page.record.line.url, marked(entry.records, why_stale(page, entry))

    count = 0
    with corpus.folder.replacing(RECORDS) as file:
        async for record in distinct(of_each_page()):
            file.write(f"{to_json(record)}\n".encode(errors="replace"))
            count += 1
    return count
