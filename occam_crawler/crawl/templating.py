"""Learning each site's template from its stored pages, and bringing their Markdown into line.

A page's outline tells whether the template would change it, so only such pages are read again. A
site whose captures are as they were when all were last found in line is passed over.

Furniture is dropped only once nothing is left to fetch, since any page still to come may lack it.
"""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from occam_crawler.analysis.fingerprint import extractor_fingerprint
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.config.layers import Plans
from occam_crawler.corpus.records import has_records
from occam_crawler.corpus.stored import Corpus
from occam_crawler.corpus.upkeep import conclude
from occam_crawler.crawl.capturing.reanalysis import rewritten
from occam_crawler.crawl.capturing.rewording import take_back_changes
from occam_crawler.crawl.concurrency import for_each
from occam_crawler.crawl.records.keeping import RecordKeeper
from occam_crawler.crawl.rereading import analyse_saved_page
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.markdown.templates.from_outlines import (
    LEAST_PAGES,
    SAMPLE,
    completed,
    learn_template,
    on_all,
)
from occam_crawler.markdown.templates.outline import Outline
from occam_crawler.markdown.templates.template import Template, load_template
from occam_crawler.store.captures import Capture, StoredEntry
from occam_crawler.store.history import Amendment
from occam_crawler.store.keys import digest
from occam_crawler.store.lines import Change
from occam_crawler.store.notes import Note, NoteKind
from occam_crawler.verdict.outcomes import AccessOutcome

Notice = tuple[StoredEntry, AccessOutcome]
"""A saved page that has nothing but the template and a notice, with the verdict on that."""

_AT_ONCE = 16
_SITES_AT_ONCE = 3
"""One site's template is learnt while the workers read another's pages."""


class Templates:
    def __init__(self, corpus: Corpus, plans: Plans, workers: Workers) -> None:
        self._corpus, self._plans, self._workers = corpus, plans, workers
        self._keeper = RecordKeeper(corpus, plans, workers)
        self.rewritten = 0
        """How many pages' Markdown a template has changed."""

    async def learn(self, site: str) -> str:
        """Learn a site's template from the pages so far, and store it."""
        sample = await self._corpus.outlines.pages(site, SAMPLE)
        return await self._keep(site, learn_template(_outlines(sample)))

    async def settle(self, *, is_crawling: bool = True) -> list[Notice]:
        """Bring this folder's pages up to date, but for a crawl's notices, which are returned."""
        before, notices = self.rewritten, list[Notice]()

        async def settle_site(site: str) -> None:
            notices.extend(await self._settle_site(site, is_crawling))

        await for_each(self._sites(), settle_site, _SITES_AT_ONCE)
        if self.rewritten > before:
            await conclude(self._corpus)
        return notices

    async def notices(self) -> list[Notice]:
        """Find the notices of a run that is stopping. Its feed is closing, so no page changes."""
        notices = []
        async for site in self._sites():
            sample = await self._corpus.outlines.pages(site, SAMPLE)
            template = learn_template(_outlines(sample)).dump()
            async for stale in self._stale(site, sample, template):
                candidates = [each for each in stale if _may_be_notice(each, template)]
                analyses = await self._read(candidates, template)
                notices += [(stored, new.notice) for stored, new in analyses if new.notice]
        return notices

    def _sites(self) -> AsyncIterator[str]:
        return self._corpus.outlines.sites(LEAST_PAGES)

    async def _settle_site(self, site: str, is_crawling: bool) -> list[Notice]:
        outlines, notes = self._corpus.outlines, self._corpus.notes
        captures = await outlines.hash_of_captures(site)
        if await notes.has(self._in_line(site, captures, await notes.template(site))):
            return []
        notices, was_in_line = list[Notice](), True
        sample = await outlines.pages(site, SAMPLE)
        everywhere = await self._on_all_pages(site, sample)
        template = await self._keep(site, completed(learn_template(_outlines(sample)), everywhere))
        async for stale in self._stale(site, sample, template):
            was_in_line = False
            notices += await self._update(stale, template, is_crawling)
        if everywhere and is_crawling:
            await self._take_back_changes(site, everywhere)
        if was_in_line:
            await notes.store([self._in_line(site, captures, template)])
        return notices

    async def _batches(
        self, site: str, pages: Sequence[StoredEntry]
    ) -> AsyncIterator[Sequence[StoredEntry]]:
        """Yield a site's first pages, which are given, and then all its others."""
        while pages:
            yield pages
            if len(pages) < SAMPLE:
                return
            pages = await self._corpus.outlines.pages(site, SAMPLE, pages[-1].key)

    async def _on_all_pages(self, site: str, sample: Sequence[StoredEntry]) -> set[int]:
        keys = None
        async for pages in self._batches(site, sample):
            shared = on_all(_outlines(pages))
            keys = shared if keys is None else keys & shared
            if not keys:
                break
        return keys or set()

    async def _stale(
        self, site: str, sample: Sequence[StoredEntry], template: str
    ) -> AsyncIterator[Sequence[StoredEntry]]:
        """Yield, a few at a time, the pages that a template would change."""
        async for pages in self._batches(site, sample):
            stale = [stored for stored in pages if self._is_stale(stored, template)]
            for start in range(0, len(stale), _AT_ONCE):
                yield stale[start : start + _AT_ONCE]

    def _in_line(self, site: str, captures: str, template: str) -> Note:
        state = digest(f"{extractor_fingerprint()} {captures} {template}")
        return Note(site, NoteKind.IN_LINE, self._corpus.worker or "", state)

    async def _keep(self, site: str, template: Template) -> str:
        text = template.dump()
        if text != await self._corpus.notes.template(site):
            await self._corpus.notes.store([Note(site, NoteKind.TEMPLATE, "", text)])
        return text

    def _is_stale(self, stored: StoredEntry, template: str) -> bool:
        """Say whether a template changes a page's Markdown, or shows that it may be a notice."""
        outline, checksum = stored.templating
        edits = load_template(template).edits(outline)
        if edits.checksum == checksum:
            return False
        if edits.change_same_items_as(checksum) and not _may_be_notice(stored, template):
            return False
        capture = stored.entry.capture
        assert capture
        is_ours = capture.line.worker == self._corpus.worker
        return is_ours and not (capture.is_edited or capture.is_lost)

    async def _update(
        self, pages: Sequence[StoredEntry], template: str, is_crawling: bool
    ) -> list[Notice]:
        notices, amendments = [], []
        for stored, new in await self._read(pages, template):
            if new.notice and is_crawling and _is_news(stored):
                notices.append((stored, new.notice))
                continue
            plan = self._plans.for_url(stored.entry.saved.url)
            amendment = await rewritten(self._corpus, stored, new, plan)
            await self._renew_records(stored.key, amendment.entry.standing, new)
            if new.text_hash != stored.entry.saved.text_hash:
                self.rewritten += 1
                amendment = _unsent(amendment) if is_crawling else amendment
            amendments.append(amendment)
        await self._corpus.history.amend(amendments)
        return notices

    async def _renew_records(self, key: str, capture: Capture | None, new: PageAnalysis) -> None:
        """Store the records that came with a page's new Markdown, which they may quote."""
        if new.extras.records and capture and has_records(capture):
            await self._keeper.add(key, capture, new.extras, is_first_visit=False)

    async def _read(
        self, pages: Sequence[StoredEntry], template: str
    ) -> list[tuple[StoredEntry, PageAnalysis]]:
        """Analyse some saved pages again, less those that cannot be read."""

        async def read(capture: Capture | None) -> PageAnalysis | None:
            if not capture:
                return None
            return await analyse_saved_page(
                self._corpus, self._plans, self._workers, capture, template, with_records=True
            )

        analyses = await asyncio.gather(*(read(each.entry.capture) for each in pages))
        return [(stored, new) for stored, new in zip(pages, analyses, strict=True) if new]

    async def _take_back_changes(self, site: str, everywhere: set[int]) -> None:
        latest = await self._corpus.history.latest()
        if latest.number == 1 or latest.is_finished:
            return
        async for pages in self._batches(site, await self._corpus.outlines.pages(site, SAMPLE)):
            await take_back_changes(self._corpus, pages, everywhere)


def _outlines(pages: Sequence[StoredEntry]) -> list[Outline]:
    return [stored.templating[0] for stored in pages]


def _unsent(amendment: Amendment) -> Amendment:
    return replace(amendment, entry=amendment.entry.with_capture(is_unsent=True))


def _may_be_notice(stored: StoredEntry, template: str) -> bool:
    return load_template(template).edits(stored.templating[0]).is_bare and _is_news(stored)


def _is_news(stored: StoredEntry) -> bool:
    line = stored.entry.line
    return stored.is_of_latest_pass and line.is_captured and line.change != Change.UNCHANGED
