"""What a crawl learns about its sites: noted as it happens, and restored on a resume."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from scrapy import Request

from occam_crawler import clock
from occam_crawler.crawl.leased_urls import LEASED_URL
from occam_crawler.crawl.scheduling.rejudging import Rejudging
from occam_crawler.crawl.scheduling.stored_witnesses import stored_witnesses
from occam_crawler.crawl.state import Crawl
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.hosts.sites import SiteState
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.fetch.ladder.signals import attempt_finished, check_made, climb_ended
from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.policy.checks.allowed import checks_allowed_by
from occam_crawler.policy.checks.findings import Check
from occam_crawler.policy.checks.render import layout_of, wants_renewing
from occam_crawler.policy.sites.budget import SiteBudget
from occam_crawler.policy.sites.recon import DAY
from occam_crawler.store.notes import Note, NoteKind
from occam_crawler.store.unit_of_work import UnitOfWork
from occam_crawler.urls.login import LoginRule, looks_like_sign_in
from occam_crawler.urls.parsing import host_of, origin_of
from occam_crawler.verdict.outcomes import Reason
from occam_crawler.verdict.reasons import Move


class SiteCheckpoints:
    def __init__(
        self, crawl: Crawl, hosts: HostRegistry, sites: dict[str, SiteState], rejudging: Rejudging
    ) -> None:
        self._crawl = crawl
        self._hosts = hosts
        self._sites = sites
        self._rejudging = rejudging
        self._noted: dict[str, dict[tuple[NoteKind, str], Any]] = {}
        """For each open site."""
        crawl.services.crawler.signals.connect(self._on_attempt, attempt_finished)
        crawl.services.crawler.signals.connect(self._on_end, climb_ended)
        crawl.services.crawler.signals.connect(self._on_check, check_made)
        controls = crawl.services.controller.controls
        controls.stored_witnesses = partial(stored_witnesses, crawl.corpus.entries)

    async def restore_scope(self) -> None:
        """Take in the places that seeds led to, and the sign-in pages, of every site."""
        for note in await self._crawl.corpus.notes.of_scope():
            if note.kind in (NoteKind.ALIAS, NoteKind.LANDING):
                self._crawl.scope.add_seed(note.value, note.site)
            else:
                host, path, parameters = note.value.values()
                rule = LoginRule(host, path, tuple(map(tuple, parameters)))
                self._crawl.scope.add_login_rule(rule)

    async def open(self, sites: Sequence[str]) -> None:
        """Take up some sites where they were left."""
        horizons = {}
        for site in sites:
            plan = self._crawl.services.plans.for_host(site)
            self._sites[site] = SiteState(SiteBudget(plan))
            self._noted[site], self._crawl.content_signals[site] = {}, {}
            horizons[site] = clock.horizon(plan.longest_wait)
        await self._crawl.frontier.end_waits(horizons)
        for note in await self._crawl.corpus.notes.of_sites(sites):
            self._noted[note.site][note.kind, note.name] = note.value
            self._restore(note)
        await self._rejudging.restore(sites)

    def close(self, sites: Iterable[str]) -> None:
        for site in sites:
            del self._sites[site], self._noted[site], self._crawl.content_signals[site]
            self._rejudging.dead_links.close(site)

    def _restore(self, note: Note) -> None:
        if note.kind is NoteKind.BUDGET:
            self._sites[note.site].budget.restore(note.value)
        elif note.kind is NoteKind.REPEAT:
            self._sites[note.site].repeats.condemned.add(note.name)
            self._rejudging.add(note.site, note.name)
        elif note.kind is NoteKind.CHECK:
            self._take_in(note.site, Check.from_json(note.value))
        elif note.kind is NoteKind.TEMPLATE:
            self._sites[note.site].template = note.value
        elif note.kind is NoteKind.RUN:
            self._sites[note.site].trials.restore(note.name, note.value)
        elif note.kind is NoteKind.BLANKET:
            self._sites[note.site].trials.blanket.add(note.name)
        elif note.kind is NoteKind.ACCEPTED_LOSS:
            self._crawl.current_pass.accepted_hosts.add(note.name)
        elif note.kind is NoteKind.CONTENT_SIGNALS:
            self._crawl.content_signals[note.site][note.name] = note.value
        elif note.kind is NoteKind.PAUSE:
            self._restore_pace(note.name, *note.value)

    def _restore_pace(
        self,
        host: str,
        paused: float,
        closed: float,
        slowdown: float,
        asked_at: float = 0.0,
        is_down: bool = False,
    ) -> None:
        """Go on with a wait that a host asked for within the last day, by a sound clock."""
        pace = self._hosts.pace(host)
        pace.slowdown = slowdown
        asked_at = asked_at or max(paused, closed) - pace.max_wait  # Older notes lack it.
        if clock.steady() - DAY < asked_at <= clock.horizon():
            pace.paused_until, pace.closed_until, pace.is_down = paused, closed, is_down

    def _on_attempt(self, request: Request, climb: Climb, attempt: AccessAttempt) -> None:
        """Note what an attempt has shown about its site."""
        verdict, site = attempt.outcome, climb.site
        if LEASED_URL not in request.meta or site not in self._sites:
            return
        url = verdict.final_url or climb.url
        if verdict.row.move is Move.WAIT:
            self._note_pause(site, host_of(url))
        # A control check may have found that the repeated text is a rate limit's.
        if climb.current.analysis and climb.current.analysis.outcome.reason == Reason.REPEATED_TEXT:
            self._note_repeat(climb)
        elif verdict.reason == Reason.LOGIN_REQUIRED and url != climb.fetch_url:
            self._deny_sign_in_page(climb, attempt, url)
        elif climb.target.is_seed and verdict.has_links_to_follow and not attempt.source:
            self._follow_seed(climb, url)
        self._note_content_signals(site, origin_of(url))
        self._note_first_recon(climb)
        self._note(site, NoteKind.CHECKS_ALLOWED, checks_allowed_by(climb.plan).value, True)

    def _on_check(self, site: str, check: Check) -> None:
        name = f"{check.kind} {check.subject}"
        if site in self._sites and self._note(site, NoteKind.CHECK, name, asdict(check)):
            self._take_in(site, check)

    def _take_in(self, site: str, check: Check) -> None:
        self._rejudging.dead_links.saw_check(site, check)
        to_renew = self._sites[site].checks_to_renew
        if wants_renewing(check, time.time()):
            to_renew[check.subject] = layout_of(check)
        else:
            to_renew.pop(check.subject, None)

    def _note_pause(self, site: str, host: str) -> None:
        pace = self._hosts.pace(host)
        value = [
            pace.paused_until,
            pace.closed_until,
            max(pace.slowdown, pace.after_ban),
            clock.steady(),
            pace.is_down,
        ]
        self._note(site, NoteKind.PAUSE, host, value)

    def _note_repeat(self, climb: Climb) -> None:
        analysis = climb.current.analysis
        text = analysis.short_text if analysis else None
        if text and self._note(climb.site, NoteKind.REPEAT, text.fingerprint, True):
            self._rejudging.add(climb.site, text.fingerprint)

    def _note_first_recon(self, climb: Climb) -> None:
        recon = self._hosts.known_to(climb.target).recon
        if recon and (NoteKind.RECON, "") not in self._noted[climb.site]:
            self._note(climb.site, NoteKind.RECON, "", asdict(recon))

    def _note_content_signals(self, site: str, origin: str) -> None:
        signals = self._hosts.content_signals(host_of(origin)).get(origin)
        known = self._crawl.content_signals[site]
        if signals or (signals is not None and origin in known):
            known[origin] = signals
            self._note(site, NoteKind.CONTENT_SIGNALS, origin, [list(each) for each in signals])

    def _follow_seed(self, climb: Climb, final_url: str) -> None:
        scope, site, seed_url = self._crawl.scope, climb.site, climb.url
        if scope.follows_seeds and scope.site_of(final_url) is None:
            scope.add_seed(final_url, site)
            self._note(site, NoteKind.ALIAS, host_of(final_url), climb.as_stored(final_url))
        if scope.stays_below and final_url != seed_url and scope.site_of(final_url):
            scope.add_seed(final_url, site)
            self._note(site, NoteKind.LANDING, seed_url, climb.as_stored(final_url))

    def _on_end(self, climb: Climb) -> None:
        state = self._sites.get(climb.site)
        had_walls = state and (NoteKind.BUDGET, "") in self._noted[climb.site]
        if state and (had_walls or climb.attempts[-1].outcome.row.wall):
            self._note(climb.site, NoteKind.BUDGET, "", state.budget.to_json())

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
        is_new: bool = self._noted[site].get((kind, name)) != value
        if is_new:
            self._noted[site][kind, name] = value
            self._crawl.commits.add(UnitOfWork(notes=[Note(site, kind, name, value)]))
        return is_new
