"""Learning each site's template from its stored pages, and bringing their Markdown into line.

A page's outline tells whether the template would change it, so only such pages are read again. A
site whose captures are as they were when all were last found in line is passed over.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from occam_crawler import access
from occam_crawler.access.build import build_of
from occam_crawler.access.comparison import steady_lines, without_noise
from occam_crawler.access.outcomes import AccessOutcome
from occam_crawler.access.page.analysis import PageAnalysis
from occam_crawler.access.templates.learning import LEAST_PAGES, SAMPLE, learn_template
from occam_crawler.access.templates.template import load_template
from occam_crawler.config.layers import Plans
from occam_crawler.corpus.duplicates import mark_duplicates
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.concurrency import for_each
from occam_crawler.crawl.recording.reanalysis import left_out_hash, reanalyse, rewritten
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.store.captures import Capture, StoredRecord
from occam_crawler.store.frontier import Frontier
from occam_crawler.store.history import Amendment
from occam_crawler.store.lines import Change
from occam_crawler.store.work import Note, NoteKind, UnitOfWork, digest

Notice = tuple[StoredRecord, AccessOutcome]
"""A saved page that has nothing but the template and a notice, with the verdict on that."""

_AT_ONCE = 16
_SITES_AT_ONCE = 3
"""One site's template is learnt while the workers read another's pages."""


class Templates:
    def __init__(self, corpus: Corpus, plans: Plans, workers: Workers) -> None:
        self._corpus, self._plans, self._workers = corpus, plans, workers
        self.rewritten = 0
        """How many pages' Markdown a template has changed."""

    async def learn(self, site: str) -> str:
        """Learn a site's template from the pages so far, and store it."""
        return await self._learn(site, await self._corpus.records.outlined(site, SAMPLE))

    async def settle(self, *, keeps_verdicts: bool = False) -> list[Notice]:
        """Bring this folder's pages up to date, but for the notices, which are returned."""
        before, notices = self.rewritten, list[Notice]()

        async def settle_site(site: str) -> None:
            notices.extend(await self._settle_site(site, keeps_verdicts))

        sites = self._corpus.records.outlined_sites(LEAST_PAGES)
        await for_each(sites, settle_site, _SITES_AT_ONCE)
        if self.rewritten > before:
            await mark_duplicates(self._corpus)
        return notices

    async def _settle_site(self, site: str, keeps_verdicts: bool) -> list[Notice]:
        records, notices, was_in_line = self._corpus.records, list[Notice](), True
        captures = await records.hash_of_captures(site)
        if await records.has_note(self._in_line(site, captures, await records.template(site))):
            return []
        pages = await records.outlined(site, SAMPLE)
        template = await self._learn(site, pages)
        while pages:
            stale = [stored for stored in pages if self._is_stale(stored, template)]
            was_in_line &= not stale
            for start in range(0, len(stale), _AT_ONCE):
                some = stale[start : start + _AT_ONCE]
                notices += await self._update(some, template, keeps_verdicts)
            is_last = len(pages) < SAMPLE
            pages = [] if is_last else await records.outlined(site, SAMPLE, pages[-1].key)
        if was_in_line:
            await self._store(self._in_line(site, captures, template))
        return notices

    def _in_line(self, site: str, captures: str, template: str) -> Note:
        state = digest(f"{build_of(access.__name__)} {captures} {template}")
        return Note(site, NoteKind.IN_LINE, self._corpus.worker or "", state)

    async def _learn(self, site: str, pages: Sequence[StoredRecord]) -> str:
        template = learn_template([stored.templating[0] for stored in pages]).dump()
        if template != await self._corpus.records.template(site):
            await self._store(Note(site, NoteKind.TEMPLATE, "", template))
        return template

    async def _store(self, note: Note) -> None:
        await Frontier(self._corpus.database).commit([UnitOfWork(notes=[note])])

    def _is_stale(self, stored: StoredRecord, template: str) -> bool:
        outline, edits = stored.templating
        if edits == load_template(template).edits(outline).checksum:
            return False
        capture = stored.record.capture
        assert capture
        is_ours = capture.line.worker == self._corpus.worker
        return is_ours and not (capture.is_edited or capture.is_lost)

    async def _update(
        self, pages: Sequence[StoredRecord], template: str, keeps_verdicts: bool
    ) -> list[Notice]:
        analyses = await asyncio.gather(
            *(self._read(each.record.capture, template) for each in pages)
        )
        notices, amendments = [], []
        for stored, new in zip(pages, analyses, strict=True):
            if new and new.notice and not keeps_verdicts and _is_news(stored):
                notices.append((stored, new.notice))
            elif new:
                self.rewritten += new.text_hash != stored.record.saved.text_hash
                amendment = await rewritten(self._corpus, stored, new)
                amendments.append(
                    await self._unless_only_the_template_changed(amendment, new, template)
                )
        await self._corpus.history.amend(amendments)
        return notices

    async def _read(self, capture: Capture | None, template: str) -> PageAnalysis | None:
        if not capture or not (source := self._corpus.files.source_of(capture.line)):
            return None
        plan = self._plans.for_url(capture.line.url)
        return await reanalyse(self._workers, capture, source, plan, template)

    async def _unless_only_the_template_changed(
        self, amendment: Amendment, new: PageAnalysis, template: str
    ) -> Amendment:
        """Take back a `changed` that was for a text which has turned out to be on every page."""
        stored, history = amendment.stored, self._corpus.history
        if stored.record.line.change != Change.CHANGED or (await history.latest()).is_finished:
            return amendment
        earlier = [each for each in await history.of(stored.key) if each.record and each.markdown]
        old = earlier[-1].record.capture if earlier and earlier[-1].record else None
        if not (stored.is_of_latest_pass and old):
            return amendment
        if without_noise(earlier[-1].markdown or "") != without_noise(new.markdown or ""):
            return amendment
        if old.left_out_hash != left_out_hash(new):
            before = await self._read(old, template)
            if not before or steady_lines(before.left_out) != steady_lines(new.left_out):
                return amendment
        same = {"change": Change.UNCHANGED.value, "changed_at": old.line.changed_at}
        return replace(amendment, record=amendment.record.with_saved(**same))


def _is_news(stored: StoredRecord) -> bool:
    line = stored.record.line
    return stored.is_of_latest_pass and line.is_captured and line.change != Change.UNCHANGED
