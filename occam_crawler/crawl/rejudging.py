"""Taking back the pages that were accepted before their text showed itself a repeat."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from occam_crawler.access.attempts import attempt_from_json
from occam_crawler.access.sites.repeats import MAX_TEXTS, as_repeat
from occam_crawler.crawl.state import Crawl
from occam_crawler.ladder.sites import SiteState
from occam_crawler.store.lines import ManifestLine
from occam_crawler.store.work import Progress


class Rejudging:
    def __init__(self, crawl: Crawl, sites: dict[str, SiteState]) -> None:
        self._crawl = crawl
        self._sites = sites
        self._due: set[tuple[str, str]] = set()
        """Each a site, and the fingerprint of a text that is or may be a repeat."""

    def add(self, site: str, text: str) -> None:
        self._due.add((site, text))

    def saw_short_page(self, site: str, text: str, alias: str) -> None:
        """Take note of an accepted page, whose text may since have shown itself a repeat."""
        state = self._sites.get(site)
        if state and (state.repeats.see(text, alias) or not state.repeats.is_complete):
            self.add(site, text)

    async def restore(self, sites: Sequence[str]) -> None:
        pages = await self._crawl.records.short_pages(sites, MAX_TEXTS)
        for site, text, alias in pages:
            self.saw_short_page(site, text, alias)
        for site, count in Counter(site for site, _, _ in pages).items():
            self._sites[site].repeats.is_complete = count < MAX_TEXTS

    async def reopen_copies(self) -> set[str]:
        """Reopen the accepted copies of texts that turned out to be repeats. Return their sites."""
        due, self._due = self._due, set()
        crawl, sites = self._crawl, set()
        for site, text in due:
            if await self._is_repeat(site, text) and (
                lines := await crawl.records.copies(site, text)
            ):
                rejected = {line["url"]: self._rejected(line) for line in lines}
                for path in await crawl.frontier.reopen(rejected):
                    crawl.folder.remove_page(path)
                crawl.manifest_is_stale = True
                sites.add(site)
        return sites

    async def _is_repeat(self, site: str, text: str) -> bool:
        state = self._sites.get(site)
        if state and text not in state.repeats.condemned:
            for alias in await self._crawl.records.alias_groups(site, text):
                state.repeats.see(text, alias)
        return bool(state and text in state.repeats.condemned)

    def _rejected(self, line: ManifestLine) -> Progress:
        *earlier, last = map(attempt_from_json, line["attempts"])
        assert line["html_path"]
        evidence = self._crawl.folder.page_to_evidence(
            line["html_path"], line["url"], last.attempt_index
        )
        last = replace(last, outcome=as_repeat(last.outcome), decision=None, evidence_path=evidence)
        return Progress((*earlier, last))
