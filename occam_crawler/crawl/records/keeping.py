"""Keeping a crawl's records in step with its pages.

A new page's are extracted as it is saved. A known page's wait for the end of the pass, since only
the site's other pages can tell a change of value from a redesign.
"""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace

from occam_crawler import access
from occam_crawler.access.build import build_of
from occam_crawler.access.page import Page
from occam_crawler.access.records.schema import Record, Schema
from occam_crawler.config.layers import Plans
from occam_crawler.corpus.records import (
    BATCH,
    capture_with_records,
    distinct,
    is_listed,
    stored_extractions,
)
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.records.repairing import Repair, with_kept_values
from occam_crawler.crawl.records.saved import SavedPages, key_of
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.masking import mask_data
from occam_crawler.store.captures import Capture, StoredRecord
from occam_crawler.store.extracted import Extraction
from occam_crawler.store.history import Amendment
from occam_crawler.store.lines import Change
from occam_crawler.store.work import digest


class RecordKeeper:
    def __init__(self, corpus: Corpus, plans: Plans, workers: Workers) -> None:
        self._corpus, self._plans = corpus, plans
        self._pages = SavedPages(corpus, workers)
        self._adding: set[str] = set()
        self.notices: list[str] = []
        """What the summary is to say of repairs."""

    async def add(self, key: str, capture: Capture, page: Page, schema: Schema) -> list[Record]:
        """Store the records of a page from the first pass, and return those that are its own."""
        self._adding.add(key)
        try:
            return await self._add(key, capture, page, schema)
        finally:
            self._adding.discard(key)

    async def _add(self, key: str, capture: Capture, page: Page, schema: Schema) -> list[Record]:
        records = await self._pages.records(capture, schema, page)
        if records is None:
            return []
        entry = Extraction(
            records, capture.line.content_hash, key_of(schema), _made_with(schema), 1
        )
        await self._corpus.extractions.put({key: replace(entry, delivered_in=1)})
        return [mask_data(record) for record in records if not is_listed(record)]

    async def settle(self, accepted_sites: set[str]) -> None:
        """Bring every page's records up to date. On `accepted_sites` a lost field stays lost."""
        if not self._plans.extract_records:
            return
        await asyncio.sleep(0)  # A page that has just been committed is about to be added.
        while self._adding:
            await asyncio.sleep(0.01)
        number = (await self._corpus.history.latest()).number
        await self._update(number, {})
        if number == 1:
            return
        repairs = {key: each for key, each in (await self._losses(number)).items() if each.lost}
        for (site, schema), repair in repairs.items():
            self._pages.repairs[site, schema] = await repair.run(self._corpus)
        if repairs:
            await self._update(number, {})
            left = {
                key: each.lost for key, each in (await self._losses(number)).items() if each.lost
            }
            await self._update(
                number, {k: [] if k[0] in accepted_sites else v for k, v in left.items()}
            )
            self.notices = [
                notice
                for key, repair in repairs.items()
                if key[0] not in accepted_sites
                for notice in repair.notices(left.get(key, []))
            ]
        await self._mark_changes(number)

    async def undelivered(self) -> AsyncIterator[Record]:
        """Yield the records of this pass's pages that have not been items yet."""
        if not self._plans.extract_records:
            return
        number = (await self._corpus.history.latest()).number

        async def marked() -> AsyncIterator[Record]:
            async for page, entry in stored_extractions(self._corpus):
                for record in entry.records:
                    is_known = entry.delivered_in == number and not is_listed(record)
                    yield record | {"": page.is_of_latest_pass and not is_known}

        async for record in distinct(marked()):
            if record.pop(""):
                yield record

    async def _update(self, number: int, broken: dict[tuple[str, Schema], list[str]]) -> None:
        async for batch in self._corpus.records.batches(BATCH):
            entries = await self._corpus.extractions.of([page.key for page in batch])
            made = await asyncio.gather(
                *(self._renewed(page, entries.get(page.key), number, broken) for page in batch)
            )
            pairs = zip(batch, made, strict=True)
            await self._corpus.extractions.put({page.key: new for page, new in pairs if new})

    async def _renewed(
        self,
        page: StoredRecord,
        old: Extraction | None,
        number: int,
        broken: dict[tuple[str, Schema], list[str]],
    ) -> Extraction | None:
        """Return a page's new entry, or None if the old one stands.

        `broken` has each site's fields that keep their old values. If it has none, none do.
        """
        capture = capture_with_records(page)
        if not (capture and (own := self._plans.for_url(capture.line.url).extract)):
            return None
        line = capture.line
        schema, lost = await self._pages.schema_for(line.site, own), broken.get((line.site, own))
        is_same_page = old and old.source == line.content_hash
        if old and is_same_page and old.made_with == _made_with(schema) and lost is None:
            return None
        # A page whose fields are broken may have too few for a record.
        found = await self._pages.records(
            capture, replace(schema, min_fields=0) if lost else schema
        )
        if found is None:
            return None
        new = Extraction(found, line.content_hash, key_of(own), _made_with(schema), number)
        if old and old.number == number:
            same = {"is_comparable": old.is_comparable, "delivered_in": old.delivered_in}
            new = replace(new, before=old.before, **same)  # type: ignore[arg-type]
        elif old and not is_same_page:
            new = replace(new, before=old.records, is_comparable=old.schema == new.schema)
        earlier = new.before or (old.records if old and old.schema == new.schema else [])
        records = with_kept_values(
            found, earlier, lost or [], is_same_page=new.before is None and lost is None
        )
        return replace(new, records=list(filter(schema.is_enough, records)))

    async def _losses(self, number: int) -> dict[tuple[str, Schema], Repair]:
        repairs: dict[tuple[str, Schema], Repair] = {}
        async for page, entry in stored_extractions(self._corpus):
            line = page.record.saved
            own = self._plans.for_url(line.url).extract
            is_fetched = page.is_of_latest_pass and page.record.line.is_captured
            if own and not own.built_in and is_fetched and line.worker == self._corpus.worker:
                if (line.site, own) not in repairs:
                    schema = await self._pages.schema_for(line.site, own)
                    repairs[line.site, own] = Repair(line.site, key_of(own), schema)
                is_compared = entry.number == number and entry.is_comparable
                before = entry.before if is_compared and entry.before is not None else entry.records
                repairs[line.site, own].see(page.key, before, entry.records)
        return repairs

    async def _mark_changes(self, number: int) -> None:
        """A value can change where the page's text does not, as in its structured data."""
        async for page, entry in stored_extractions(self._corpus):
            line = page.record.line
            if line.change == Change.UNCHANGED and page.is_of_latest_pass and entry.changes(number):
                new = page.record.with_saved(
                    change=Change.CHANGED.value, changed_at=line.fetched_at
                )
                await self._corpus.history.amend([Amendment(page, new)])


def _made_with(schema: Schema) -> str:
    return digest(f"{build_of(access.__name__)}{schema}")
