"""What a crawl learns about its sites: noted as it happens, and restored on a resume."""

import logging
from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Any

from scrapy import Request

from occam_crawler.access.attempts import AccessAttempt, attempt_from_json
from occam_crawler.access.budget import SiteBudget
from occam_crawler.access.outcomes import Outcome, Reason
from occam_crawler.access.policy import row_for
from occam_crawler.access.repeats import as_repeat
from occam_crawler.crawl.state import FLIGHT, Crawl
from occam_crawler.runtime.climb import Climb
from occam_crawler.runtime.signals import attempt_finished, climb_ended, sitemaps_named
from occam_crawler.scope.login import LoginRule, looks_like_sign_in
from occam_crawler.scope.urls import host_of, normalise, origin_of
from occam_crawler.store.work import Link, Note, NoteKind, Origin, Progress, Unit

logger = logging.getLogger(__name__)


class Journal:
    def __init__(self, crawl: Crawl) -> None:
        self._crawl = crawl
        self._runtime = crawl.runtime
        self._noted: dict[tuple[str, NoteKind, str], Any] = {}
        self._named_sitemaps: dict[str, list[str]] = {}
        self._to_judge_again: set[tuple[str, str]] = set()
        crawl.crawler.signals.connect(self._on_attempt, attempt_finished)
        crawl.crawler.signals.connect(self._on_end, climb_ended)
        crawl.crawler.signals.connect(self._on_sitemaps, sitemaps_named)

    async def restore(self, sites: Collection[str]) -> None:
        """Take up some sites where they were left, and every site's scope."""
        runtime = self._runtime
        for site in sites:
            runtime.budgets[site] = SiteBudget(runtime.plans.for_host(site))
        for note in await self._crawl.records.notes():
            self._noted[note.site, note.kind, note.name] = note.value
            if note.kind is NoteKind.ALIAS:
                self._crawl.scope.add_seed(note.value, note.site)
            elif note.kind is NoteKind.LOGIN_RULE:
                host, path, parameters = note.value.values()
                self._crawl.scope.add_login_rule(
                    LoginRule(host, path, tuple(map(tuple, parameters)))
                )
            elif note.site in sites:
                self._restore(note)
        for site, text, alias in await self._crawl.records.short_pages(sites):
            self.saw_short_page(site, text, alias)

    def saw_short_page(self, site: str, text: str, alias: str) -> None:
        """Take note of an accepted page, whose text may since have shown itself a repeat."""
        if self._runtime.repeats[site].see(text, alias):
            self._to_judge_again.add((site, text))

    async def judge_again(self) -> set[str]:
        """Reopen the accepted copies of texts that turned out to be repeats. Return their sites."""
        due, self._to_judge_again = self._to_judge_again, set()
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

    def _restore(self, note: Note) -> None:
        if note.kind is NoteKind.BUDGET:
            self._runtime.budgets[note.site].restore(note.value)
        elif note.kind is NoteKind.REPEAT:
            self._runtime.repeats[note.site].condemned.add(note.name)
        elif note.kind is NoteKind.PAUSE:
            pace = self._runtime.pace(note.name)
            pace.paused_until, pace.closed_until, pace.slowdown = note.value

    def _on_attempt(self, request: Request, climb: Climb, attempt: AccessAttempt) -> None:
        verdict, site = attempt.outcome, climb.site
        url = verdict.final_url or climb.url
        if FLIGHT not in request.meta:
            return
        if verdict.reason == Reason.RATE_LIMITED:
            pace = self._runtime.pace(host_of(url))
            self._note(
                site,
                NoteKind.PAUSE,
                host_of(url),
                [pace.paused_until, pace.closed_until, pace.slowdown],
            )
        elif verdict.reason == Reason.REPEATED_TEXT and climb.current.short_text:
            if self._note(site, NoteKind.REPEAT, climb.current.short_text[0], True):
                self._to_judge_again.add((site, climb.current.short_text[0]))
        elif verdict.reason == Reason.LOGIN_REQUIRED and url != climb.fetch_url:
            self._deny_sign_in_page(climb, attempt, url)
        elif climb.is_seed and verdict.has_links_to_follow and not attempt.source:
            self._follow_seed(site, url)
        recon = self._runtime.knowledge.server(climb.url).recon
        if recon and (site, NoteKind.RECON, "") not in self._noted:
            self._note(site, NoteKind.RECON, "", asdict(recon))
        if self._named_sitemaps and verdict.outcome is not Outcome.NETWORK_ERROR:
            self._offer_sitemaps(request.meta[FLIGHT].lease.link, climb, url)

    def _follow_seed(self, site: str, final_url: str) -> None:
        scope = self._crawl.scope
        if scope.follows_seeds and scope.site_of(final_url) is None:
            scope.add_seed(final_url, site)
            self._note(site, NoteKind.ALIAS, host_of(final_url), final_url)

    def _on_end(self, climb: Climb) -> None:
        had_walls = (climb.site, NoteKind.BUDGET, "") in self._noted
        if had_walls or row_for(climb.attempts[-1].outcome).wall:
            self._note(climb.site, NoteKind.BUDGET, "", self._runtime.budgets[climb.site].to_json())

    def _on_sitemaps(self, origin: str, urls: list[str]) -> None:
        if urls:
            self._named_sitemaps[origin] = urls

    def _offer_sitemaps(self, link: Link, climb: Climb, final_url: str) -> None:
        """Add the sitemaps that robots.txt names, once a page has shown whose they are."""
        for origin in {origin_of(climb.fetch_url), origin_of(final_url)}:
            if origin in self._named_sitemaps and self._crawl.scope.site_of(origin):
                urls = filter(
                    None, (normalise(u, origin) for u in self._named_sitemaps.pop(origin))
                )
                allowed = (url for url in urls if not self._crawl.scope.forbids(url))
                links = [Link(url, link.site, link.seed, 1, Origin.SITEMAP) for url in allowed]
                self._crawl.commit(Unit(links=links))

    def _deny_sign_in_page(self, climb: Climb, attempt: AccessAttempt, url: str) -> None:
        """Add a rule for a sign-in page that a redirect led to.

        A page that merely gained a slash or a scheme on the way, or answers 401, is locked itself,
        and is not where the site sends its visitors.
        """
        rule = LoginRule.for_page(url)
        is_sign_in = looks_like_sign_in(url) or attempt.outcome.http_status != 401
        if rule and is_sign_in and not rule.covers(climb.fetch_url):
            self._crawl.scope.add_login_rule(rule)
            self._note(climb.site, NoteKind.LOGIN_RULE, str(rule), asdict(rule))

    def _note(self, site: str, kind: NoteKind, name: str, value: Any) -> bool:
        """Store a note unless it is stored already. Return whether it was new."""
        is_new: bool = self._noted.get((site, kind, name)) != value
        if is_new:
            self._noted[site, kind, name] = value
            self._crawl.commit(Unit(notes=[Note(site, kind, name, value)]))
        return is_new
