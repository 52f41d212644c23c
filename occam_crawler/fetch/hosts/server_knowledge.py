"""What is known of one server: its recon, its directories' rungs, and any clearance."""

import time
from dataclasses import dataclass, field
from functools import cached_property

from occam_crawler.fetch.ladder.climb import Clearance, Climb
from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.policy.checks.render import Layouts
from occam_crawler.policy.checks.server_checks import ServerChecks
from occam_crawler.policy.plan import AccessPlan, EscalationMode
from occam_crawler.policy.sites.cheapest_rungs import HostHabits
from occam_crawler.policy.sites.numbered_pages import NumberedPages
from occam_crawler.policy.sites.recon import Recon, recon
from occam_crawler.policy.strategies import Strategy
from occam_crawler.urls.parsing import is_app_route, part_of
from occam_crawler.verdict.outcomes import Flag, Outcome, Reason
from occam_crawler.verdict.reasons import Move

_NEEDS_MORE = (Move.RENDER, Move.CLIMB, Move.LEAP)


@dataclass
class ServerKnowledge:
    habits: HostHabits = field(default_factory=HostHabits)
    recon: Recon | None = None
    checks: ServerChecks = field(default_factory=ServerChecks)
    checks_read_at: float = field(default_factory=time.time)
    recon_is_new: bool = False
    clearance: Clearance | None = None
    _clearance_worked: bool = False
    _rejects_clearance: bool = False
    _numbered: NumberedPages = field(default_factory=NumberedPages)

    @cached_property
    def layouts(self) -> Layouts:
        return Layouts(self.checks)

    def renew_checks(self, checks: ServerChecks) -> None:
        """Start again from the findings that have not expired, with a new allowance of checks."""
        self.checks, self.layouts = checks, Layouts(checks)

    def clearance_for(self, climb: Climb) -> Clearance | None:
        """Return the clearance for a plan. One from a signed-in browser needs that same session."""
        clearance = self.clearance
        return clearance if clearance and clearance.session == climb.plan.session else None

    def known_rung(self, climb: Climb) -> Strategy:
        """Return the rung that other URLs in the directory have needed."""
        rung = self.habits.rung(part_of(climb.url)) if _adapts(climb.plan) else None
        return climb.plan.rung_for(rung) if rung else Strategy.HTTP

    def first_rung(self, climb: Climb) -> Strategy:
        plan = climb.plan
        wanted: list[Strategy] = [plan.initial_strategy]
        if wanted[0].needs_person:
            return wanted[0]
        if is_app_route(climb.url):
            wanted.append(Strategy.PLAYWRIGHT)
        # A layer that names the first rung has the last word on it.
        last, is_open = climb.target.last_capture, plan.preferred_start_strategy is None
        if is_open and last and last.rung and not last.rung.needs_person:
            wanted.append(last.rung)  # On another, the same page might come out otherwise.
        elif is_open and _adapts(plan) and not self.clearance_for(climb):
            wanted.append(self._learnt_start(climb))
        return plan.rung_for(max(wanted, key=lambda strategy: strategy.height))

    def _learnt_start(self, climb: Climb) -> Strategy:
        defended = self.recon and self.recon.needs_browser and not self.recon_is_new
        guess = Strategy.PLAYWRIGHT if defended else Strategy.HTTP
        rung = self.habits.start(part_of(climb.url), guess)
        if rung is Strategy.HTTP and self._numbered.starts_in_browser(climb.url):
            return Strategy.PLAYWRIGHT
        return rung

    def learn(self, climb: Climb, attempt: AccessAttempt) -> tuple[Recon | None, Strategy | None]:
        """Take in an attempt that reached the server, or tried to.

        Return what is new and worth remembering: the recon, and the rung of the URL's part.
        """
        found = None
        if self.recon is None and attempt.outcome.outcome is not Outcome.ROBOTS_DENIED:
            found = self.recon = recon(attempt.outcome, climb.plan.tier, time.time())
            self.recon_is_new = True
        return found, attempt.strategy if self._confirms_rung(climb, attempt) else None

    def _confirms_rung(self, climb: Climb, attempt: AccessAttempt) -> bool:
        verdict, part = attempt.outcome, part_of(climb.url)
        if Flag.ROBOTS_TXT in verdict.detected_markers or not _adapts(climb.plan):
            return False
        if self._track_clearance(climb, attempt) or is_app_route(climb.url):
            return False
        if attempt.strategy is Strategy.HTTP and (verdict.ok or verdict.needs_rendering):
            self._numbered.saw(climb.url, is_whole=verdict.ok)
        if _needed_more(attempt):
            self.habits.missed(part, attempt.strategy)
        elif verdict.ok and not attempt.strategy.needs_person:
            climbed = any(map(_needed_more, climb.attempts))
            return self.habits.worked(part, attempt.strategy, climbed=climbed)
        return False

    def _track_clearance(self, climb: Climb, attempt: AccessAttempt) -> bool:
        """Return whether a browser has just earned a clearance, so that http is worth a try."""
        earned, verdict = climb.current.browser.clearance, attempt.outcome
        if (
            earned
            and (verdict.has_content or verdict.reason == Reason.LOGIN_REQUIRED)
            and not self._rejects_clearance
        ):
            self.clearance, self._clearance_worked = earned, False
            return True
        if self.clearance and climb.current.clearance is self.clearance:
            self._clearance_worked |= verdict.has_content
            refusals = (Reason.JS_CHALLENGE, Reason.FORBIDDEN, Reason.REFUSAL, Reason.JS_SHELL)
            useless = not self._clearance_worked and verdict.reason in refusals
            is_stale = self.clearance.is_restored and verdict.challenge_detected
            if useless or is_stale or verdict.reason == Reason.JS_CHALLENGE:
                # One that used to work has expired, and the next will work too.
                self._rejects_clearance = useless and not self.clearance.is_restored
                self.clearance = None
        return False


def _needed_more(attempt: AccessAttempt) -> bool:
    """Say whether an attempt shows that its directory needs a higher rung."""
    return attempt.outcome.row.move in _NEEDS_MORE and not attempt.outcome.needs_rendering


def _adapts(plan: AccessPlan) -> bool:
    return plan.escalation_mode is EscalationMode.ADAPTIVE and not plan.public_reference
