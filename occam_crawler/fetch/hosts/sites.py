"""Applying a site's budget and learnt rungs to each of its URLs."""

import random
from dataclasses import dataclass, field, replace

from occam_crawler import clock
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.config.options import has_display
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.policy.attempts import Decision
from occam_crawler.policy.decisions import Budget, decide
from occam_crawler.policy.sites.budget import SiteBudget
from occam_crawler.policy.sites.refusals import Refusals
from occam_crawler.policy.sites.repeats import RepeatedTexts, as_repeat
from occam_crawler.policy.strategies import Strategy
from occam_crawler.policy.traps.trials import Trials
from occam_crawler.urls.parsing import host_of, part_of
from occam_crawler.verdict.outcomes import Flag, Reason
from occam_crawler.verdict.reasons import Move


@dataclass
class SiteState:
    budget: SiteBudget
    repeats: RepeatedTexts = field(default_factory=RepeatedTexts)
    refusals: Refusals = field(default_factory=Refusals)
    template: str = ""
    new_outlines: int = 0
    """The pages that have been captured since the site was opened."""
    trials: Trials = field(default_factory=Trials)
    checks_to_renew: dict[str, str] = field(default_factory=dict)
    """The layout of each render check that has expired or showed nothing, by its subject."""


class SiteAccounts:
    """The budgets of the open sites. It reads climbs and never changes one."""

    def __init__(self, hosts: HostRegistry) -> None:
        self._hosts = hosts
        self._has_display = has_display()
        self.open: dict[str, SiteState] = {}
        """The sites being worked on. Only a scheduler that can hold siblings back opens one."""

    def forget_host(self, host: str) -> None:
        """Do nothing: the scheduler closes each site."""

    def first_rung(self, climb: Climb) -> Strategy:
        target = climb.target
        if target.is_unrecorded:
            return climb.plan.initial_strategy
        if target.is_sitemap or (target.is_seed and target.wants_file):
            return Strategy.HTTP
        return self._hosts.known_to(climb.target).first_rung(climb)

    def decide(self, climb: Climb) -> Decision:
        """Decide what follows the climb's last attempt, by what is known at this moment."""
        last = climb.attempts[-1]
        if last.outcome.ok:
            return decide(climb.attempts, climb.plan, Budget())
        site, server = self._budget(climb), self._hosts.known_to(climb.target)
        known_rung = server.known_rung(climb)
        clearance = server.clearance_for(climb)
        may_pass = clearance is not None and (
            last.outcome.row.wall
            if clearance.by_person
            else last.outcome.reason == Reason.JS_CHALLENGE
        )
        budget = Budget(
            spent=self.is_spent(climb),
            # A wall below the rung that siblings need is expected, and says nothing of this URL.
            known_wall=bool(site and site.is_known_wall(climb.url, last))
            and last.strategy.height >= known_rung.height,
            known_rung=known_rung,
            clearance=may_pass and not last.with_clearance,
            display=self._has_display,
            jitter=random.random(),
        )
        return decide(climb.attempts, climb.plan, budget)

    def is_spent(self, climb: Climb) -> bool:
        site = self._budget(climb)
        return bool(site and not climb.target.is_unrecorded and site.is_spent(climb.url))

    def take_turn(self, climb: Climb) -> bool:
        """Say whether the URL may make another attempt now, or must wait for its directory."""
        site = self._budget(climb)
        last = climb.attempts[-1]
        is_free = last.outcome.needs_rendering or self._is_trial(climb)
        return not site or is_free or site.take_turn(climb.url, last)

    def beside_other_pages(self, climb: Climb, analysis: PageAnalysis) -> PageAnalysis:
        """Call a page a wall if the site gives its short text, or its status, for every page."""
        site, verdict = self.open.get(climb.site), analysis.outcome
        if site is None:
            return analysis
        if analysis.short_text and site.repeats.see(*analysis.short_text):
            verdict = as_repeat(verdict)
        if not (climb.target.is_sitemap or climb.target.is_unrecorded):
            verdict = site.refusals.judged(climb.url, verdict)
        return analysis if verdict is analysis.outcome else replace(analysis, outcome=verdict)

    def charge(self, climb: Climb) -> None:
        """Tell the site's budget, pace and memory of the last attempt, if it was sent."""
        attempt, sent_at = climb.attempts[-1], climb.current.started_at
        verdict = attempt.outcome
        was_sent = sent_at is not None or Flag.ROBOTS_TXT in verdict.detected_markers
        is_our_fault = verdict.row.move is Move.REPEAT or verdict.reason == Reason.PROXY_ERROR
        if climb.target.is_sitemap or not was_sent or is_our_fault:
            return
        site = self._budget(climb)
        if site and (verdict.ok or not self._is_trial(climb)):
            site.charge(climb.url, attempt)
        if not attempt.source:
            self._hosts.learn(climb, attempt)
        if verdict.reason == "http_503" and sent_at:
            # It names no wait, but it is how nginx says "too fast" unless told otherwise.
            pace = self._hosts.own_pace(host_of(verdict.final_url or climb.url), climb.plan)
            is_retry = any(each.outcome.reason == "http_503" for each in climb.attempts[:-1])
            pace.failed(sent_at, clock.steady(), is_retry=is_retry)

    def charge_wall(self, climb: Climb) -> None:
        """Count the last attempt again, which was taken for a rate limit and is a wall."""
        self._hosts.known_to(climb.target).habits.missed(
            part_of(climb.url), climb.attempts[-1].strategy
        )
        if site := self._budget(climb):
            site.charge(climb.url, climb.attempts[-1])

    def settle(self, climb: Climb) -> None:
        """Take note that a URL has ended."""
        if climb.is_cancelled:
            return
        if site := self._budget(climb):
            site.settle(climb.url, climb.attempts)
        verdict = climb.attempts[-1].outcome
        if verdict.row.move is Move.WAIT and verdict.http_status:
            self._hosts.own_pace(host_of(verdict.final_url or climb.url), climb.plan).gave_up()

    def _budget(self, climb: Climb) -> SiteBudget | None:
        site = self.open.get(climb.site)
        return site.budget if site else None

    def _is_trial(self, climb: Climb) -> bool:
        """Say whether the last attempt only tested a rung below the directory's usual one."""
        if len(climb.attempts) != 1 or climb.attempts[0].strategy is not Strategy.HTTP:
            return False
        return self._hosts.known_to(climb.target).known_rung(climb) is not Strategy.HTTP
