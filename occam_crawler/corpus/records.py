"""A crawl's typed records, as they are stored."""

from collections.abc import AsyncIterator, Sequence

from occam_crawler.corpus.distinct_records import PageRecords, distinct
from occam_crawler.corpus.stale_records import RecordCuts, marked, why_stale
from occam_crawler.corpus.stored import Corpus
from occam_crawler.store.captures import Capture, StoredEntry
from occam_crawler.store.extracted import Extraction
from occam_crawler.store.folder import RECORDS
from occam_crawler.store.lines import to_json

BATCH = 64


def has_records(capture: Capture) -> bool:
    """Say whether a capture is of a web page that is no copy or view of another."""
    line = capture.line
    return bool(line.html_path) and not (line.duplicate_of or line.trap)


def capture_with_records(stored: StoredEntry) -> Capture | None:
    capture = stored.entry.standing
    return capture if capture and has_records(capture) else None


async def stored_extractions(corpus: Corpus) -> AsyncIterator[tuple[StoredEntry, Extraction]]:
    async for batch in corpus.entries.batches(BATCH):
        pages: Sequence[StoredEntry] = list(filter(capture_with_records, batch))
        extractions = await corpus.extractions.of([page.key for page in pages])
        for page in pages:
            if page.key in extractions:
                yield page, extractions[page.key]


async def write_records(corpus: Corpus, cuts: RecordCuts) -> int:
    """Write the folder's file of records, note their `cuts`, and return how many it has."""

    async def of_each_page() -> AsyncIterator[PageRecords]:
        async for page, extraction in stored_extractions(corpus):
            cuts.see(page, extraction)
            yield page.entry.line.url, marked(extraction.records, why_stale(page, extraction))

    count = 0
    with corpus.folder.replacing(RECORDS) as file:
        async for record in distinct(of_each_page()):
            file.write(f"{to_json(record)}\n".encode(errors="replace"))
            count += 1
    return count
