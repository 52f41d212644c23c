"""Finding the saved pages that a later check shows to be their site's answer to a dead link."""

import time
from collections.abc import AsyncIterator, Sequence

from occam_crawler.crawl.capturing.reanalysis import rung_of
from occam_crawler.crawl.state import Crawl
from occam_crawler.crawl.templating import Notice
from occam_crawler.masking import secrets_in
from occam_crawler.policy.attempts import outcome_from_json
from occam_crawler.policy.checks.findings import Check
from occam_crawler.policy.checks.missing_page import (
    SOFT,
    Visit,
    has_title_of,
    verdict_by_answers,
    way_of_asking,
)
from occam_crawler.policy.checks.wording import Wording
from occam_crawler.store.captures import StoredEntry
from occam_crawler.store.keys import url_key
from occam_crawler.urls.parsing import server_of


class DeadLinks:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._missing_pages = crawl.services.controller.missing_pages
        self._checks: dict[str, dict[str, Check]] = {}
        """For each site, by subject, those that found a page in the place of missing ones."""
        self._due_sites: set[str] = set()
        self._under_way: set[str] = set()
        """The URLs that may have been judged before a finding, and were not stored by then."""
        self._due_urls: set[str] = set()
        self._asked_again: set[str] = set()

    def saw_check(self, site: str, check: Check) -> None:
        if check.finding not in SOFT or check.has_expired(time.time()):
            self._checks.get(site, {}).pop(check.subject, None)
            return
        self._checks.setdefault(site, {})[check.subject] = check
        self._due_sites.add(site)
        links = (leased.lease.link for leased in self._crawl.leased_urls)
        self._under_way |= {link.url for link in links if link.site == site}

    def saw_entry(self, url: str) -> None:
        if url in self._under_way:
            self._under_way.remove(url)
            self._due_urls.add(url)

    def may_ask_again(self, url: str) -> bool:
        """Say whether a match is fetched once more. It may have been saved during a rate limit."""
        is_first = url not in self._asked_again
        self._asked_again.add(url)
        return is_first

    def look_again(self) -> None:
        """Have every site's pages compared again, as their Markdown has been rewritten."""
        self._due_sites |= self._checks.keys()

    def close(self, site: str) -> None:
        self._checks.pop(site, None)
        self._due_sites.discard(site)

    async def recall_home_pages(self, sites: Sequence[str]) -> None:
        """Tell the check what the home pages said. A resume or a 304 would not show it again."""
        for stored in await self._crawl.corpus.texts.first_pages(sites):
            if page := await self._visit(stored):
                self._missing_pages.saw_earlier(page, self._sign_in_state(stored))

    async def found(self) -> list[Notice]:
        """Return the pages of this pass that match the new findings, each with its verdict."""
        sites, self._due_sites = self._due_sites, set()
        urls, self._due_urls = self._due_urls, set()
        found = {}
        async for stored in self._entries(sites, urls):
            if notice := await self._as_dead_link(stored):
                found[stored.key] = notice
        return list(found.values())

    async def _entries(self, sites: set[str], urls: set[str]) -> AsyncIterator[StoredEntry]:
        corpus = self._crawl.corpus
        for site in sites:
            async for stored in corpus.texts.of_latest_pass(site):
                yield stored
        if urls:
            for stored in await corpus.entries.each([url_key(url) for url in urls]):
                yield stored

    async def _as_dead_link(self, stored: StoredEntry) -> Notice | None:
        line, capture = stored.entry.line, stored.entry.capture
        rung = rung_of(capture) if capture and line.html_path else None
        plan = self._crawl.services.plans.for_url(line.url)
        if not (rung and plan.allows_checks) or rung.needs_person:
            return None
        way = way_of_asking(self._sign_in_state(stored), rung)
        title = Wording(line.url, line.title or "", "")
        checks = [
            check
            for check in self._checks.get(line.site, {}).values()
            if check.subject.startswith(way)
            and server_of(check.url) == server_of(line.url)
            and has_title_of(title, check)
        ]
        page = await self._visit(stored) if checks else None
        if page is None or page.was_led_home:  # That was settled while its redirect was at hand.
            return None
        match = verdict_by_answers(page, checks)
        return (stored, match[0]) if match else None

    def _sign_in_state(self, stored: StoredEntry) -> str:
        line = stored.entry.line
        plan = self._crawl.services.plans.for_url(line.url)
        return self._missing_pages.sign_in_state(plan, secrets_in(line.seed["url"]))

    async def _visit(self, stored: StoredEntry) -> Visit | None:
        capture = stored.entry.standing
        rung = rung_of(capture) if capture else None
        markdown = await self._crawl.corpus.markdown(stored) if rung else None
        if not (capture and rung and markdown):
            return None
        line = capture.line
        wording = Wording(line.url, line.title or "", markdown)
        verdict = outcome_from_json(line.final_access_outcome)
        return Visit(wording, verdict, rung, is_seed=line.depth == 0)
