"""The pages that a new one is compared with: those of this run, and at need the saved ones."""

import asyncio

from occam_crawler.corpus.stored import Corpus
from occam_crawler.policy.traps.novelty import Novelty
from occam_crawler.policy.traps.page_lines import PageLines
from occam_crawler.store.captures import StoredEntry
from occam_crawler.store.leases import Lease
from occam_crawler.store.lines import own_url

_PAGES_RECALLED = 1000
_MAX_SITES = 10_000


class SeenPages:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._novelty = Novelty()
        self._recalls: dict[str, asyncio.Future[None]] = {}

    async def before(self, lease: Lease) -> Novelty:
        """Return what has been seen. For a URL on trial, that includes its site's saved pages.

        A resumed crawl, or a refresh that is answered with 304, has not seen those in this run.
        """
        site = lease.link.site
        if lease.was_barren or (lease.link.shape and not lease.previous):
            if site not in self._recalls:
                if len(self._recalls) >= _MAX_SITES:
                    self._recalls.clear()
                self._recalls[site] = asyncio.ensure_future(self._recall(site))
            await self._recalls[site]
        return self._novelty

    async def _recall(self, site: str) -> None:
        for stored in await self._corpus.entries.fruitful(site, _PAGES_RECALLED):
            if not self._novelty.has_seen(stored.entry.line.url):
                await remember(self._novelty, self._corpus, stored)


async def remember(novelty: Novelty, corpus: Corpus, stored: StoredEntry) -> None:
    line = stored.entry.saved
    if markdown := await corpus.markdown(stored):
        is_listing = line.metadata is not None and line.metadata.get("page_type") == "listing"
        novelty.see(PageLines(own_url(line), line.title, markdown, is_listing=is_listing), line.url)
