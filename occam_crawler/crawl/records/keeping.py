"""Keeping a crawl's records in step with its pages.

A page's are stored as it is saved. After the first pass they become items only when the pass ends,
since only the site's other pages can tell a change of value from a redesign.
"""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace

from occam_crawler.analysis.extras import NO_EXTRAS, Extras, WantedExtras
from occam_crawler.analysis.fingerprint import records_fingerprint
from occam_crawler.config.layers import Plans
from occam_crawler.corpus.distinct_records import PageRecords, distinct, is_listed
from occam_crawler.corpus.paged_lists import with_earlier_next
from occam_crawler.corpus.records import (
    BATCH,
    TAG,
    capture_with_records,
    current_extractions,
    handed_out,
    plan_for_records,
    stamped,
    stored_extractions,
)
from occam_crawler.corpus.stale_records import broken_fields
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.capturing.reanalysis import extras_to_save
from occam_crawler.crawl.records.kept_values import (
    enough_or_known,
    lacks_any,
    with_kept_values,
    without_fields,
    without_new_strays,
)
from occam_crawler.crawl.records.placing import place_values
from occam_crawler.crawl.records.repairing import Repair
from occam_crawler.crawl.records.saved import Read, SavedPages
from occam_crawler.crawl.records.upgrading import as_read_today, todays_extractor, uncompared_fields
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.masking import mask_data
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.records.schema import ListPage, Record, Schema
from occam_crawler.store.captures import Capture
from occam_crawler.store.extracted import Extraction
from occam_crawler.store.history import Amendment
from occam_crawler.store.keys import digest, schema_key
from occam_crawler.store.lines import Change, ManifestLine
from occam_crawler.urls.parsing import host_of

Repairs = dict[tuple[str, Schema], Repair]
"""By the site, and the schema as the user wrote it."""


class RecordKeeper:
    def __init__(self, corpus: Corpus, plans: Plans, workers: Workers) -> None:
        self._corpus, self._plans, self._workers = corpus, plans, workers
        self._pages = SavedPages(corpus, workers)
        self._adding: set[str] = set()
        self._failed: set[tuple[str, Schema]] = set()
        """The pages not to try again in this run, since each try can last until a deadline."""
        self.notices: list[str] = []
        """What the summary is to say of repairs."""

    async def extras_for(self, site: str, plan: AccessPlan) -> WantedExtras:
        """Return what the crawl wants of the analysis of a page that it is about to fetch."""
        schemas = (await self._pages.schema_for(site, plan.extract),) if plan.extract else ()
        return extras_to_save(plan, *schemas)

    async def add(
        self, key: str, capture: Capture, extras: Extras, *, is_first_visit: bool
    ) -> list[Record]:
        """Store the records of a page that was just saved. Return those that are items at once."""
        self._adding.add(key)
        try:
            return await self._add(key, capture, extras, is_first_visit=is_first_visit)
        finally:
            self._adding.discard(key)

    async def _add(
        self, key: str, capture: Capture, extras: Extras, *, is_first_visit: bool
    ) -> list[Record]:
        old, number = None, 1
        if not is_first_visit:
            old = (await self._corpus.extractions.of([key])).get(key)
            number = (await self._corpus.history.latest()).number
        new = await self._renewed(key, capture, old, number, {}, extras)
        if new is None:
            return []
        plan = plan_for_records(self._plans, capture.line)
        # Later pages may add to a key, or settle a doubt.
        if new.failure or not is_first_visit or _key_of(plan) or new.places.get("doubts"):
            await self._corpus.extractions.put({key: new})
            return []
        await self._corpus.extractions.put({key: replace(new, delivered_in=number)})
        return [
            mask_data(stamped(record, plan, capture.line.fetched_at))
            for record in new.records
            if not is_listed(record)
        ]

    async def rebuild(self) -> None:
        """Extract again what other code or another schema extracted, and repair nothing."""
        await self._update((await self._corpus.history.latest()).number, {})
        await place_values(self._corpus)

    async def settle(self, accepted_sites: set[str]) -> None:
        """Bring every page's records up to date. On `accepted_sites` a lost field stays lost."""
        if not self._plans.extract_records:
            return
        await asyncio.sleep(0)  # A page that has just been committed is about to be added.
        while self._adding:
            await asyncio.sleep(0.01)
        number = (await self._corpus.history.latest()).number
        await self._update(number, {})
        if number > 1:
            await self._repair(number, accepted_sites)
        await place_values(self._corpus)
        if number > 1:
            await self._mark_changes(number)

    async def _repair(self, number: int, accepted_sites: set[str]) -> None:
        """Repair the fields that a redesign has broken, and let the rest keep their old values."""
        repairs = {
            key: each for key, each in (await self._losses(number)).items() if each.is_needed
        }
        if not repairs:
            return
        for (site, schema), repair in repairs.items():
            self._pages.repairs[site, schema] = await repair.run(self._corpus)
            if site in accepted_sites:
                repair.accept_loss()
        await self._update(number, repairs)
        # A rule that was learnt from some of the pages may yet fail on most.
        failed: Repairs = {}
        for key, after in (await self._losses(number)).items():
            if key in repairs and key[0] not in accepted_sites:
                still_lost = [name for name in after.lost if name not in repairs[key].broken]
                repairs[key].broken += still_lost
                if still_lost:
                    failed[key] = repairs[key]
        if failed:
            await self._update(number, failed)
        self.notices = [notice for repair in repairs.values() for notice in repair.notices()]

    async def undelivered(self) -> AsyncIterator[Record]:
        """Yield the records of this pass's pages that have not been items yet."""
        if not self._plans.extract_records:
            return
        number = (await self._corpus.history.latest()).number

        async def flagged() -> AsyncIterator[PageRecords]:
            async for page, extraction, in_list in current_extractions(self._corpus):
                is_due, is_new = page.is_of_latest_pass, extraction.delivered_in != number
                records = [
                    record | {TAG: True} if is_due and (is_new or is_listed(record)) else record
                    for record in handed_out(page, extraction, self._plans)
                ]
                key = _key_of(plan_for_records(self._plans, page.entry.saved))
                yield PageRecords.of(page.entry.line, records, key, in_list)

        async for record in distinct(flagged()):
            if record.pop(TAG, False):
                yield record

    async def _update(self, number: int, repairs: Repairs) -> None:
        async for batch in self._corpus.entries.batches(BATCH):
            captures = {page.key: own for page in batch if (own := capture_with_records(page))}
            old = await self._corpus.extractions.of([page.key for page in batch])
            made = await asyncio.gather(
                *(
                    self._renewed(key, capture, old.get(key), number, repairs)
                    for key, capture in captures.items()
                )
            )
            pairs = zip(captures, made, strict=True)
            await self._corpus.extractions.put({key: new for key, new in pairs if new})

    async def _renewed(
        self,
        key: str,
        capture: Capture,
        old: Extraction | None,
        number: int,
        repairs: Repairs,
        extras: Extras = NO_EXTRAS,
    ) -> Extraction | None:
        """Return a page's new extraction, or None if the old one stands.

        `repairs` say which of a site's fields keep their old values.
        """
        line = capture.line
        plan = plan_for_records(self._plans, line)
        own = plan.extract
        if own is None:
            return None
        schema, repair = await self._pages.schema_for(line.site, own), repairs.get((line.site, own))
        new = Extraction([], line.content_hash, schema_key(own), _made_with(schema, line), number)
        if (key, schema) in self._failed or (repair is None and _is_current(old, new)):
            return None
        new = replace(new, extractor=todays_extractor())
        is_same_code = old is not None and old.extractor == new.extractor
        if old and _needs_rereading(old, new, own):
            old = await as_read_today(self._corpus, self._workers, old, capture, plan, schema)
        new = _after(old, new, schema)
        earlier, lost = _to_keep(old, new, repair.broken if repair else None)
        found = await self._read(capture, schema, extras, earlier, lost)
        if isinstance(found, str):
            self._failed.add((key, schema))
            is_ours = line.worker == self._corpus.worker
            return replace(old or new, failure=found) if is_ours else None
        trusted = without_fields(found.records, repair.misread if repair else lost)
        trusted = without_new_strays(trusted, earlier, is_same_code=is_same_code)
        if _is_past_the_end(line, found.list_page):
            earlier = []
        records = enough_or_known(with_kept_values(trusted, earlier, lost), earlier, schema)
        in_list = with_earlier_next(found.list_page, old)
        return replace(new, records=records, places=found.places, list_page=in_list)

    async def _read(
        self,
        capture: Capture,
        schema: Schema,
        extras: Extras,
        earlier: list[Record],
        lost: list[str],
    ) -> Read | str:
        """Read a page. If it has lost fields or records, include those with too few values."""
        if not lost:
            found = await self._pages.read(capture, schema, extras)
            if isinstance(found, str) or not (
                schema.own_fields and lacks_any(found.records, earlier)
            ):
                return found
        return await self._pages.read(capture, replace(schema, min_fields=0), extras)

    async def _losses(self, number: int) -> Repairs:
        repairs: Repairs = {}
        async for page, extraction, _ in current_extractions(self._corpus):
            line = page.entry.saved
            if _is_past_the_end(line, extraction.list_page):
                continue
            own = plan_for_records(self._plans, line).extract
            is_read = (
                page.is_of_latest_pass and page.entry.line.is_captured and not extraction.failure
            )
            if own and own.own_fields and is_read and line.worker == self._corpus.worker:
                if (line.site, own) not in repairs:
                    repairs[line.site, own] = await self._new_repair(line, own)
                is_compared = extraction.number == number and extraction.is_comparable
                before = (
                    extraction.before
                    if is_compared and extraction.before is not None
                    else extraction.records
                )
                # A new page without records may be of the new design, and so proves nothing.
                if before or page.entry.line.change != Change.NEW:
                    repairs[line.site, own].see(page.key, before, extraction.records)
        return repairs

    async def _new_repair(self, line: ManifestLine, own: Schema) -> Repair:
        schema = await self._pages.schema_for(line.site, own)
        is_of_paths = own != self._plans.for_host(host_of(line.url)).extract
        return Repair(line.site, schema_key(own), schema, is_of_paths=is_of_paths)

    async def _mark_changes(self, number: int) -> None:
        """A value can change where the page's text does not, as in its structured data."""
        async for page, extraction in stored_extractions(self._corpus):
            line = page.entry.line
            if (
                line.change == Change.UNCHANGED
                and page.is_of_latest_pass
                and extraction.changes(number)
            ):
                new = page.entry.with_saved(change=Change.CHANGED.value, changed_at=line.fetched_at)
                await self._corpus.history.amend([Amendment(page, new)])


def _is_past_the_end(line: ManifestLine, said: ListPage) -> bool:
    """Say whether a list has become too short for a page, whose fields are then not broken."""
    return line.depth > 0 and said.get("is_empty", False)


def _key_of(plan: AccessPlan) -> tuple[str, ...]:
    return plan.extract.key if plan.extract else ()


def _made_with(schema: Schema, line: ManifestLine) -> str:
    text = line.text_hash if schema.needs_markdown else ""
    return digest(f"{records_fingerprint()}{schema}{text}")


def _is_current(old: Extraction | None, new: Extraction) -> bool:
    if old is None or old.failure:
        return False
    return (old.source, old.made_with) == (new.source, new.made_with)


def _needs_rereading(old: Extraction, new: Extraction, schema: Schema) -> bool:
    """Say whether a page has a new copy, and other code has read the last one by this schema.

    A built-in schema's key changes whenever it gains a field.
    """
    if old.extractor == new.extractor or old.source == new.source:
        return False
    return old.schema == new.schema or not schema.own_fields


def _after(old: Extraction | None, new: Extraction, schema: Schema) -> Extraction:
    """Give a new extraction the records that its changes are counted from."""
    if old is None:
        return new
    new = replace(new, confirmed_at=old.confirmed_at)
    if old.number == new.number:
        return replace(
            new,
            before=old.before,
            places_before=old.places_before,
            is_comparable=old.is_comparable,
            delivered_in=old.delivered_in,
            uncompared=uncompared_fields(old, new, schema),
        )
    if old.source != new.source:
        is_comparable = old.schema == new.schema
        return replace(
            new, before=old.records, places_before=old.places, is_comparable=is_comparable
        )
    return new


def _to_keep(
    old: Extraction | None, new: Extraction, lost: list[str] | None
) -> tuple[list[Record], list[str]]:
    """Return the earlier records, and the fields that keep their values from them.

    Until the site's `lost` fields are known, an unchanged page keeps what it kept before.
    """
    last = old.records if old and old.schema == new.schema else []
    if lost is not None:
        return new.before or last, lost
    return last, broken_fields(last) if old and old.source == new.source else []
