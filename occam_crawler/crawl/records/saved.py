"""The records of saved pages."""

import asyncio
import logging
import pickle
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from occam_crawler.analysis.extras import NO_EXTRAS, Extras
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.config.files import parse_yaml
from occam_crawler.config.layers import Plans
from occam_crawler.corpus.distinct_records import PageRecords, distinct
from occam_crawler.corpus.paged_lists import paged_lists
from occam_crawler.corpus.records import BATCH, capture_with_records, plan_for_records, stamped
from occam_crawler.corpus.site_places import SitePlaces
from occam_crawler.corpus.stale_records import marked, why_stale
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.capturing.reanalysis import saved_response
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.page.metadata import no_metadata
from occam_crawler.page.page import Page
from occam_crawler.policy.attempts import outcome_from_json
from occam_crawler.records.places import Places, placed
from occam_crawler.records.schema import ListPage, Record, Schema
from occam_crawler.store.captures import Capture, StoredEntry
from occam_crawler.store.keys import schema_key
from occam_crawler.store.sql.scratch import ScratchTable

logger = logging.getLogger(__name__)

_SITES_HELD = 1000


class Read(NamedTuple):
    """What one page gives by itself."""

    records: list[Record]
    places: Places
    list_page: ListPage

    @classmethod
    def of(cls, extras: Extras, schema: Schema) -> "Read":
        records = extras.records.get(schema, [])
        return cls(records, extras.places.get(schema, {}), extras.list_pages.get(schema, {}))


_ReadPages = AsyncIterator[tuple[StoredEntry, Read]]


class SavedPages:
    def __init__(self, corpus: Corpus, workers: Workers) -> None:
        self._corpus, self._workers = corpus, workers
        self.repairs: dict[tuple[str, Schema], Schema] = {}

    async def schema_for(self, site: str, schema: Schema) -> Schema:
        """Return a schema with the repairs that this site has needed."""
        if not schema.own_fields:
            return schema
        if (site, schema) not in self.repairs:
            from occam_crawler.config.schemas import load_schema

            if len(self.repairs) > _SITES_HELD:
                self.repairs.clear()
            text = await self._corpus.notes.repair(site, schema_key(schema))
            stored = load_schema(parse_yaml(text, site)) if text else schema
            # Only its rules count: an earlier release stored a `min_fields` of its own with them.
            rules = ("fields", "each", "each_paths", "each_from")
            self.repairs[site, schema] = replace(schema, **{n: getattr(stored, n) for n in rules})
        return self.repairs[site, schema]

    async def read(
        self, capture: Capture, schema: Schema, extras: Extras = NO_EXTRAS
    ) -> Read | str:
        """Return a page's records, or else what went wrong.

        `extras` are those of the page's analysis, if that has just been made.
        """
        if schema in extras.records:
            return Read.of(extras, schema)
        line, files = capture.line, self._corpus.files
        source = files.source_of(line)
        if not source:
            return "its saved HTML is missing"
        known = PageAnalysis(
            outcome_from_json(line.final_access_outcome),
            markdown=files.markdown_of(line) if schema.needs_markdown else None,
            metadata=no_metadata() | (line.metadata or no_metadata()),
            extras=extras,
        )
        raw = saved_response(capture, source)
        found = (await self._workers.with_records(raw, [schema], known)).extras
        if found.records_failure:
            logger.warning("%s gave no records: %s", line.url, found.records_failure)
            return found.records_failure
        return Read.of(found, schema)

    def all(
        self, schema: Schema, counts: Counter[str], plans: Plans | None = None
    ) -> AsyncIterator[Record]:
        """Yield every page's records, and count the `pages`, the `unread` and the `stale` ones.

        Records whose key is not unique are counted as `shared_key`.
        `plans` give the currency of prices that do not say.
        """
        plans = plans or Plans({})

        async def of_each_page() -> AsyncIterator[PageRecords]:
            lists = await paged_lists(self._corpus)
            pages = self._read_all(schema, counts, lists.left_behind)
            async for page, read in _placed(pages) if schema.built_in == "product" else pages:
                line, cause = page.entry.saved, why_stale(page)
                counts.update(pages=1, stale=int(bool(cause and read.records)))
                plan = replace(plan_for_records(plans, line), extract=schema)
                records = [stamped(each, plan, line.fetched_at) for each in read.records]
                own = marked(records, cause)
                yield PageRecords.of(page.entry.line, own, schema.key, lists.list_of(page))

        return distinct(of_each_page(), lambda *_: counts.update(shared_key=1))

    async def _read_all(
        self, schema: Schema, counts: Counter[str], left_out: set[str]
    ) -> _ReadPages:
        async def of_page(capture: Capture) -> Read | str:
            return await self.read(capture, await self.schema_for(capture.line.site, schema))

        async for batch in self._corpus.entries.batches(BATCH):
            wanted = (page for page in batch if page.key not in left_out)
            pages = [(page, own) for page in wanted if (own := capture_with_records(page))]
            found = await asyncio.gather(*(of_page(capture) for _, capture in pages))
            for (page, _), read in zip(pages, found, strict=True):
                if isinstance(read, str):
                    counts["unread"] += 1
                else:
                    yield page, read


async def _placed(pages: _ReadPages) -> _ReadPages:
    """Hold pages back until all have voted, and yield them with their doubts settled."""
    with closing(SitePlaces()) as sites, closing(ScratchTable("page")) as held:
        async for page, read in pages:
            sites.add(page.entry.line.site, read.places)
            held.run("INSERT INTO scratch VALUES (?)", [pickle.dumps((page, read))])
        for (data,) in held.run("SELECT page FROM scratch ORDER BY rowid"):
            page, read = pickle.loads(data)
            records = placed(read.records, read.places, sites.of(page.entry.line.site))
            yield page, read._replace(records=records)


def saved_page(corpus: Corpus, capture: Capture) -> Page | None:
    source = corpus.files.source_of(capture.line)
    return Page(saved_response(capture, source)) if source else None
