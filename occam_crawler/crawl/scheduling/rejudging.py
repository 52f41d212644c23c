"""Judging saved pages again by the site's others: its repeated texts, dead links and template."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from occam_crawler.crawl.scheduling.dead_links import DeadLinks
from occam_crawler.crawl.scheduling.moved_layouts import MovedLayouts
from occam_crawler.crawl.state import Crawl
from occam_crawler.crawl.templating import Notice, Templates
from occam_crawler.fetch.hosts.sites import SiteState
from occam_crawler.policy.attempts import attempt_from_json, outcome_from_json
from occam_crawler.policy.sites.repeats import MAX_TEXTS, as_repeat
from occam_crawler.store.captures import Earlier, Entry, StoredEntry
from occam_crawler.store.leases import Progress
from occam_crawler.store.lines import Change, ManifestLine
from occam_crawler.store.names import files_key
from occam_crawler.store.unit_of_work import Withdrawal
from occam_crawler.verdict.outcomes import AccessOutcome, Reason

_LEARN_AT = (8, 32, 128, 512)


class Rejudging:
    def __init__(self, crawl: Crawl, sites: dict[str, SiteState]) -> None:
        self._crawl = crawl
        self._sites = sites
        self._due: set[tuple[str, str]] = set()
        """Each a site, and the fingerprint of a text that is or may be a repeat."""
        self._templates = Templates(crawl.corpus, crawl.services.plans, crawl.services.workers)
        self._to_learn: set[str] = set()
        self.dead_links = DeadLinks(crawl)
        self._layouts = MovedLayouts(crawl)

    def add(self, site: str, text: str) -> None:
        self._due.add((site, text))

    def saw_entry(self, site: str, entry: Entry) -> None:
        """Take note of an entry that has just been stored."""
        self.dead_links.saw_entry(entry.line.url)
        self._layouts.saw_entry(site, entry)
        if entry.capture and entry.capture.outline:
            self._saw_outline(site)
        if entry.fingerprint and entry.alias is not None:
            self._saw_short_page(site, entry.fingerprint, entry.alias)

    def _saw_short_page(self, site: str, text: str, alias: str) -> None:
        """Take note of an accepted page, whose text may since have shown itself a repeat."""
        state = self._sites.get(site)
        if state and (state.repeats.see(text, alias) or not state.repeats.is_complete):
            self.add(site, text)

    async def restore(self, sites: Sequence[str]) -> None:
        await self.dead_links.recall_home_pages(sites)
        await self._layouts.restore(sites)
        pages = await self._crawl.corpus.texts.short_pages(sites, MAX_TEXTS)
        for site, text, alias in pages:
            self._saw_short_page(site, text, alias)
        for site, count in Counter(site for site, _, _ in pages).items():
            self._sites[site].repeats.is_complete = count < MAX_TEXTS

    async def reopen_copies(self) -> set[str]:
        """Reopen the pages that proved incomplete, dead links or repeats. Return their sites."""
        sites = await self._reopen_incomplete()
        sites |= await self._reopen_dead_links()
        due, self._due = self._due, set()
        for site, text in due:
            if not await self._is_repeat(site, text):
                continue
            copies = await self._crawl.corpus.texts.copies(site, text)
            if copies:
                verdicts = (outcome_from_json(c.entry.line.final_access_outcome) for c in copies)
                await self._take_back(list(zip(copies, map(as_repeat, verdicts), strict=True)))
                sites.add(site)
        return sites

    async def _reopen_incomplete(self) -> set[str]:
        found = await self._layouts.incomplete_pages()
        await self._take_back(found)
        return {stored.entry.line.site for stored, _ in found}

    async def _reopen_dead_links(self) -> set[str]:
        found = await self.dead_links.found()
        await self._take_back(found, starts_anew=self.dead_links.may_ask_again)
        return {stored.entry.line.site for stored, _ in found}

    def _saw_outline(self, site: str) -> None:
        if state := self._sites.get(site):
            state.new_outlines += 1
            if state.new_outlines in _LEARN_AT and not self._crawl.current_pass.is_later:
                self._to_learn.add(site)

    async def learn_templates(self) -> None:
        """Learn early, so that most of a site's pages are right when they are first saved."""
        sites, self._to_learn = self._to_learn, set()
        for site in sites:
            await self._learn(site)

    async def settle_templates(self) -> set[str]:
        """Apply the final templates. Return the sites that have pages to be fetched again."""
        self._layouts.look_again()
        if incomplete := await self._reopen_incomplete():
            return incomplete
        corpus = self._crawl.corpus
        notices = await self._templates.settle()
        if self._templates.rewritten and (await corpus.history.latest()).number == 1:
            corpus.files.forget_replaced()
        await self._take_back(notices)
        sites = {stored.entry.line.site for stored, _ in notices}
        if self._templates.rewritten:
            self.dead_links.look_again()
            sites |= await self._reopen_dead_links()
        for site in sites & self._sites.keys():
            self._sites[site].template = await corpus.notes.template(site)
        return sites

    async def withdraw_notices(self) -> None:
        """Queue again, for a resume, the pages that are only their site's frame and a notice."""
        await self._take_back(await self._templates.notices())

    async def _learn(self, site: str) -> None:
        template = await self._templates.learn(site)
        if state := self._sites.get(site):
            state.template = template

    async def _take_back(
        self, walls: Sequence[Notice], starts_anew: Callable[[str], bool] | None = None
    ) -> None:
        """Give saved pages their true verdicts, or for the URLs that start anew, no attempt."""
        if not walls:
            return
        # Copies can share their files, so the evidence is taken before any is touched.
        rejected = [(each, self._rejected(each.entry.line, verdict)) for each, verdict in walls]
        keys, withdrawals = {each.key for each, _ in walls}, []
        for stored, progress in rejected:
            withdrawal = await self._withdraw(stored, progress, keys)
            is_anew = starts_anew and starts_anew(stored.entry.line.url)
            withdrawals.append(replace(withdrawal, progress=Progress()) if is_anew else withdrawal)
        await self._crawl.frontier.take_back(withdrawals)
        self._crawl.corpus.folder.is_manifest_stale = True

    async def _is_repeat(self, site: str, text: str) -> bool:
        state = self._sites.get(site)
        if state and text not in state.repeats.condemned:
            for alias in await self._crawl.corpus.texts.alias_groups(site, text):
                state.repeats.see(text, alias)
        return bool(state and text in state.repeats.condemned)

    async def _withdraw(self, wrong: StoredEntry, progress: Progress, keys: set[str]) -> Withdrawal:
        """Put back the files of the page that the wall replaced. `keys` are all that go with it."""
        corpus, entry = self._crawl.corpus, wrong.entry
        text = await corpus.markdown(wrong)
        assert entry.capture
        verdict = progress.attempts[-1].outcome
        was_real = verdict.reason == Reason.NOT_FOUND or verdict.needs_rendering
        if was_real and entry.line.change == Change.UNCHANGED:
            # It stands until its next attempt ends, whose files may then replace these.
            corpus.files.restore(entry.saved)
            return Withdrawal(wrong, text, Earlier(entry, text), progress)
        walled, before = entry.capture.text_key, Earlier(None)
        for earlier in await corpus.history.of(wrong.key):
            capture = earlier.entry.capture if earlier.entry else None
            if capture is None or capture.text_key != walled:
                before = earlier
        good = before.entry
        if good and good.capture and good.saved.worker == corpus.worker:
            is_lost = not corpus.files.restore(good.saved)
            before = replace(before, entry=good.with_capture(is_lost=is_lost))
        elif key := files_key(entry.line):
            # A link that was redirected to the home page shares that page's files.
            owners = await corpus.file_owners.of(key)
            if all(owner.key in keys for owner in owners):
                corpus.files.remove(key)
        return Withdrawal(wrong, text, before, progress)

    def _rejected(self, line: ManifestLine, verdict: AccessOutcome) -> Progress:
        *earlier, last = map(attempt_from_json, line.attempts)
        assert line.html_path
        evidence = self._crawl.corpus.folder.page_to_evidence(
            line.html_path, line.url, last.attempt_index
        )
        last = replace(last, outcome=verdict, decision=None, evidence_path=evidence)
        return Progress((*earlier, last))
