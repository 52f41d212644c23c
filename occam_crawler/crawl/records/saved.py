"""The records of saved pages."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator

from occam_crawler.access.extraction.metadata import no_metadata
from occam_crawler.access.page import Page
from occam_crawler.access.policy.plan import AccessPlan
from occam_crawler.access.records.schema import Record, Schema
from occam_crawler.config.files import parse_yaml
from occam_crawler.corpus.records import BATCH, capture_with_records, distinct
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.recording.reanalysis import saved_page
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.store.captures import Capture
from occam_crawler.store.work import digest

logger = logging.getLogger(__name__)

_SITES_HELD = 1000


def key_of(schema: Schema) -> str:
    return digest(repr(schema))


class SavedPages:
    def __init__(self, corpus: Corpus, workers: Workers) -> None:
        self._corpus, self._workers = corpus, workers
        self.repairs: dict[tuple[str, Schema], Schema] = {}

    async def schema_for(self, site: str, schema: Schema) -> Schema:
        """Return a schema with the repairs that this site has needed."""
        if schema.built_in:
            return schema
        if (site, schema) not in self.repairs:
            from occam_crawler.config.schemas import load_schema

            if len(self.repairs) > _SITES_HELD:
                self.repairs.clear()
            text = await self._corpus.records.repair(site, key_of(schema))
            self.repairs[site, schema] = load_schema(parse_yaml(text, site)) if text else schema
        return self.repairs[site, schema]

    async def records(
        self, capture: Capture, schema: Schema, page: Page | None = None
    ) -> list[Record] | None:
        """Return None if the page's HTML is lost or elsewhere, or could not be read."""
        line, files = capture.line, self._corpus.files
        if not (page := page or page_of(self._corpus, capture)):
            return None
        markdown = files.markdown_of(line) if schema.needs_markdown else None
        metadata = no_metadata() | (line.metadata or no_metadata())
        try:
            return await self._workers.records(page, schema, metadata, markdown)
        except Fault as fault:
            logger.warning("%s gave no records: %s", line.url, fault)
            return None

    def all(self, schema: Schema, counts: Counter[str]) -> AsyncIterator[Record]:
        """Yield every page's records, and count the `pages` and the `unread` ones."""

        async def each() -> AsyncIterator[Record]:
            async for batch in self._corpus.records.batches(BATCH):
                captures = list(filter(None, map(capture_with_records, batch)))
                pairs = [(c, await self.schema_for(c.line.site, schema)) for c in captures]
                for records in await asyncio.gather(*(self.records(*pair) for pair in pairs)):
                    counts["unread" if records is None else "pages"] += 1
                    for record in records or ():
                        yield record

        return distinct(each())


def page_of(corpus: Corpus, capture: Capture) -> Page | None:
    source = corpus.files.source_of(capture.line)
    return saved_page(capture, source, AccessPlan()) if source else None
