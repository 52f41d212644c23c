"""A crawl's typed records, as they are stored."""

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field, replace

from occam_crawler.config.layers import Plans
from occam_crawler.corpus.distinct_records import PageRecords, distinct
from occam_crawler.corpus.fill_rates import FillRates
from occam_crawler.corpus.list_ends import ListEnds
from occam_crawler.corpus.paged_lists import paged_lists
from occam_crawler.corpus.stale_records import (
    RecordCuts,
    is_confirmed,
    last_seen,
    marked,
    why_stale,
)
from occam_crawler.corpus.stored import Corpus
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.records.schema import Record
from occam_crawler.records.stamps import with_currency, with_fetch_time
from occam_crawler.store.captures import Capture, StoredEntry
from occam_crawler.store.cuts import CutKind
from occam_crawler.store.extracted import Extraction
from occam_crawler.store.folder import RECORDS
from occam_crawler.store.lines import ManifestLine, to_json

BATCH = 64
TAG = ""
"""A key that no field can have, under which a fact travels with a record through `distinct`."""


def has_records(capture: Capture) -> bool:
    """Say whether a capture is of a web page or JSON, and is no copy or view of another."""
    line = capture.line
    is_readable = line.html_path or (line.document_path or "").endswith(".json")
    return bool(is_readable) and not (line.duplicate_of or line.trap)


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


async def current_extractions(corpus: Corpus) -> AsyncIterator[tuple[StoredEntry, Extraction, str]]:
    """Yield each page that no list has left behind, with its extraction and its list's name."""
    lists = await paged_lists(corpus)
    async for page, extraction in stored_extractions(corpus):
        if page.key not in lists.left_behind:
            yield page, extraction, lists.list_of(page)


def plan_for_records(plans: Plans, line: ManifestLine) -> AccessPlan:
    """Return the plan by which a page gives records, which goes by where its URL has led too."""
    return plans.for_url(line.url, line.final_url)


def stamped(record: Record, plan: AccessPlan, fetched_at: str | None) -> Record:
    assert plan.extract
    return with_fetch_time(with_currency(record, plan.extract, plan.currency), fetched_at)


def handed_out(page: StoredEntry, extraction: Extraction, plans: Plans) -> list[Record]:
    """Return a page's stored records as users get them, unless its plan no longer has a schema."""
    plan = plan_for_records(plans, page.entry.saved)
    if plan.extract is None:
        return []
    records = [
        stamped(each, plan, last_seen(each, page, extraction)) for each in extraction.records
    ]
    return marked(records, why_stale(page, extraction))


@dataclass
class WrittenRecords:
    cuts: RecordCuts = field(default_factory=RecordCuts)
    in_all: FillRates = field(default_factory=FillRates)
    by_site: dict[str, FillRates] = field(default_factory=lambda: defaultdict(FillRates))


async def write_records(corpus: Corpus, plans: Plans) -> WrittenRecords:
    """Write the folder's file of records."""
    written, lists = WrittenRecords(), ListEnds()

    async def of_each_page() -> AsyncIterator[PageRecords]:
        async for page, extraction, in_list in current_extractions(corpus):
            line = page.entry.line
            if schema := plan_for_records(plans, page.entry.saved).extract:
                written.cuts.see(page, extraction)
                lists.see(page, extraction)
                records = handed_out(page, extraction, plans)
                tagged = [record | {TAG: line.site} for record in records]
                yield PageRecords.of(line, tagged, schema.key, in_list)

    def count_shared_key(record: Record, key: str, page: str) -> None:
        written.cuts.add(record[TAG], CutKind.KEY_NOT_UNIQUE, page, key)

    with corpus.folder.replacing(RECORDS) as file:
        async for record in distinct(of_each_page(), count_shared_key):
            written.by_site[record.pop(TAG)].add(record)
            written.in_all.add(record)
            file.write(f"{to_json(record)}\n".encode(errors="replace"))
    await lists.report(corpus, written.cuts)
    return written


async def note_confirmations(corpus: Corpus) -> None:
    """Before a pass, store when each page's values were last seen, in case they turn stale."""
    changed: dict[str, Extraction] = {}
    async for page, extraction in stored_extractions(corpus):
        if extraction.records and is_confirmed(page, extraction):
            changed[page.key] = replace(extraction, confirmed_at=page.entry.saved.fetched_at)
        if len(changed) == BATCH:
            await corpus.extractions.put(changed)
            changed = {}
    await corpus.extractions.put(changed)
