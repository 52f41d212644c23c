"""Taking back the pages that were accepted before their text showed itself a repeat."""

from dataclasses import replace
from typing import Any

from occam_crawler.access.attempts import attempt_from_json
from occam_crawler.access.sites.repeats import as_repeat
from occam_crawler.crawl.state import Crawl
from occam_crawler.store.work import Progress


class Rejudging:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._due: set[tuple[str, str]] = set()
        """Each a site, and the fingerprint of a text."""

    def add(self, site: str, text: str) -> None:
        self._due.add((site, text))

    def saw_short_page(self, site: str, text: str, alias: str) -> None:
        """Take note of an accepted page, whose text may since have shown itself a repeat."""
        if self._crawl.runtime.repeats[site].see(text, alias):
            self.add(site, text)

    async def reopen_copies(self) -> set[str]:
        """Reopen the accepted copies of texts that turned out to be repeats. Return their sites."""
        due, self._due = self._due, set()
        crawl, sites = self._crawl, set()
        for site, text in due:
            lines = await crawl.records.copies(site, text)
            if lines:
                for path in await crawl.frontier.reopen(
                    {x["url"]: self._rejected(x) for x in lines}
                ):
                    crawl.folder.remove_page(path)
                crawl.manifest_is_stale = True
                sites.add(site)
        return sites

    def _rejected(self, line: dict[str, Any]) -> Progress:
        *earlier, last = map(attempt_from_json, line["attempts"])
        evidence = self._crawl.folder.page_to_evidence(
            line["html_path"], line["url"], last.attempt_index
        )
        last = replace(last, outcome=as_repeat(last.outcome), decision=None, evidence_path=evidence)
        return Progress((*earlier, last))
