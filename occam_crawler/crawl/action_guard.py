"""Which links a signed-in crawl leaves alone, as following one would act in the user's name."""

import asyncio
from collections.abc import Callable
from functools import cache

from occam_crawler.config.layers import Plans
from occam_crawler.corpus.stored import Corpus
from occam_crawler.crawl.capturing.revalidation import Revalidation
from occam_crawler.crawl.records.saved import saved_page
from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.fetch.ladder.climb import Climb, Target
from occam_crawler.page.action_links import ActionLinks, action_links
from occam_crawler.store.captures import StoredEntry
from occam_crawler.store.keys import url_key
from occam_crawler.store.leases import Lease
from occam_crawler.store.links import Link, Origin
from occam_crawler.urls.actions import acts
from occam_crawler.urls.parsing import host_of, normalise
from occam_crawler.urls.scope import Filter, Scope
from occam_crawler.urls.sign_outs import signs_out

_MAX_SIGN_OUTS = 100_000
_MAX_PAGES_HELD = 1000


class ActionGuard:
    def __init__(
        self,
        scope: Scope,
        plans: Plans,
        sessions: Sessions,
        corpus: Corpus,
        revalidation: Revalidation,
    ) -> None:
        self._scope, self._plans, self._sessions = scope, plans, sessions
        self._corpus, self._revalidation = corpus, revalidation
        self._signing_out: set[str] = set()
        """The URLs that any page has labelled as a sign-out."""
        self._articles: set[str] = set()
        """The URLs that look like commands, and that a wiki has linked to as its articles."""
        self._marked_in_saved: dict[str, set[str]] = {}
        """By the URL of a saved page."""
        self._marked_everywhere: set[str] | None = None
        self._scanning = asyncio.Lock()

    def for_links_of(self, climb: Climb) -> Callable[[str], Filter | None]:
        """Return what says why a link of this page or sitemap may not be followed."""
        marked: set[str] = set()
        if analysis := climb.current.analysis:
            marked = self._take_in(
                ActionLinks(
                    analysis.sign_out_links, analysis.action_links, (), analysis.article_links
                )
            )

        @cache
        def is_signed_in(host: str) -> bool:
            return self._sessions.is_signed_in(self._plans.for_host(host), climb.target.secrets)

        return lambda url: self._refusal(url, marked) if is_signed_in(host_of(url)) else None

    async def for_stored(self, lease: Lease, target: Target) -> Filter | None:
        """Return why a URL that an earlier run stored may not be requested.

        That run may not have been signed in, or may have been of a release that followed every
        link. So the link is looked up in the saved copy of the page that had it.
        """
        if target.is_seed or not self._sessions.is_signed_in(target.plan, target.secrets):
            return None
        if lease.link.referrer and self._refusal(target.url, set()):
            await self._marked_in(lease.link.referrer)  # It may be a wiki, and this its article.
        is_marked = not self._has_passed(lease, target) and await self._was_marked(lease.link)
        return self._refusal(target.url, {target.url} if is_marked else set())

    def is_article(self, url: str) -> bool:
        return url in self._articles

    def _has_passed(self, lease: Lease, target: Target) -> bool:
        """Say whether a URL was last captured by this code, and under this sign-in."""
        last, rules = lease.capture, self._revalidation.rules_for(target.plan)
        made_with = last and (last.asked_with, last.extracted_with)
        return made_with == (rules.asked_with, rules.extracted_with)

    async def _was_marked(self, link: Link) -> bool:
        """Say whether the saved pages have only links that act to a URL."""
        if link.origin in (Origin.LISTED, Origin.SITEMAP):
            return False
        # The first release stored no referrers.
        if link.referrer and link.url not in await self._marked_in(link.referrer):
            return False
        async with self._scanning:
            if self._marked_everywhere is None:
                self._marked_everywhere = await self._scan_saved_pages()
        return link.url in self._marked_everywhere

    async def _marked_in(self, url: str) -> set[str]:
        if url in self._marked_in_saved:
            return self._marked_in_saved[url]
        stored = await self._corpus.entries.get(url_key(url))
        marked = self._take_in(await self._links_of(stored)) if stored else set()
        if len(self._marked_in_saved) > _MAX_PAGES_HELD:
            self._marked_in_saved.clear()
        self._marked_in_saved[url] = marked
        return marked

    async def _scan_saved_pages(self) -> set[str]:
        marked, plain = set(), set[int]()
        async for stored in self._corpus.entries.all():
            links = await self._links_of(stored)
            marked |= self._take_in(links)
            plain.update(map(hash, links.plain))
        return {url for url in marked if hash(url) not in plain}

    async def _links_of(self, stored: StoredEntry) -> ActionLinks:
        capture = stored.entry.capture
        page = saved_page(self._corpus, capture) if capture and capture.line.html_path else None
        return await asyncio.to_thread(action_links, page) if page else ActionLinks((), ())

    def _take_in(self, links: ActionLinks) -> set[str]:
        """Remember a page's sign-outs and articles, and return its links that act."""
        self._articles.update(links.articles)
        if len(self._signing_out) > _MAX_SIGN_OUTS:
            self._signing_out.clear()
        self._signing_out.update(map(self._scope.without_dropped_parameters, links.signing_out))
        return set(map(self._scope.without_dropped_parameters, links.acting))

    def _refusal(self, url: str, marked: set[str]) -> Filter | None:
        if url in self._articles:
            return None
        plain = normalise(url)  # One link alone is spelt without what may be a session id.
        if plain in self._signing_out or signs_out(url):
            return Filter.SIGN_OUT
        return Filter.ACTION if url in marked or plain in marked or acts(url) else None
