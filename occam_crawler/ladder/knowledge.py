"""What the crawler knows of each server: its recon, its rungs, and a clearance if it has one."""

import logging
import time
from dataclasses import dataclass, field

from occam_crawler.access.attempts import AccessAttempt
from occam_crawler.access.outcomes import Flag, Outcome, Reason
from occam_crawler.access.policy import Move, row_for
from occam_crawler.access.policy.plan import AccessPlan, EscalationMode
from occam_crawler.access.sites.learning import HostHabits
from occam_crawler.access.sites.recon import Recon, recon
from occam_crawler.access.strategies import Strategy
from occam_crawler.errors import StorageError
from occam_crawler.ladder.climb import Clearance, Climb
from occam_crawler.scope.urls import is_app_route, part_of, server_of
from occam_crawler.store.memory import SiteMemory

logger = logging.getLogger(__name__)

_NEEDS_MORE = (Move.RENDER, Move.CLIMB, Move.LEAP)


@dataclass
class Server:
    habits: HostHabits = field(default_factory=HostHabits)
    recon: Recon | None = None
    recon_is_new: bool = False
    clearance: Clearance | None = None
    rejects_clearance: bool = False


class Knowledge:
    def __init__(self, memory: SiteMemory) -> None:
        self._memory = memory
        self._servers: dict[str, Server] = {}

    def knows(self, url: str) -> bool:
        return server_of(url) in self._servers

    async def recall(self, url: str) -> None:
        """Load what earlier crawls learnt about a URL's server."""
        rungs, found = await self._memory.recall(server_of(url), time.time())
        self._servers.setdefault(server_of(url), Server(HostHabits(rungs), found))

    async def save(self) -> None:
        servers = self._servers.items()
        rungs = {name: server.habits.confirmed for name, server in servers}
        fresh = {name: s.recon for name, s in servers if s.recon and s.recon_is_new}
        try:
            await self._memory.remember(rungs, fresh, time.time())
        except StorageError as error:
            logger.warning("What this crawl learnt about its sites was not saved: %s", error)

    def server(self, url: str) -> Server:
        return self._servers.get(server_of(url)) or Server()

    def known_rung(self, climb: Climb) -> Strategy:
        """Return the rung that the URL's siblings have needed."""
        if not _adapts(climb.plan):
            return Strategy.HTTP
        rung = self.server(climb.url).habits.rung(part_of(climb.url))
        return climb.plan.rung_for(rung) if rung else Strategy.HTTP

    def first_rung(self, climb: Climb) -> Strategy:
        plan, server = climb.plan, self.server(climb.url)
        rung = plan.initial_strategy
        if rung is Strategy.VISIBLE:
            return rung
        wanted: list[Strategy] = [rung]
        if is_app_route(climb.url):
            wanted.append(Strategy.PLAYWRIGHT)
        # A layer that names the first rung has the last word on it.
        if _adapts(plan) and plan.preferred_start_strategy is None and not server.clearance:
            defended = server.recon and server.recon.needs_browser and not server.recon_is_new
            guess = Strategy.PLAYWRIGHT if defended else Strategy.HTTP
            wanted.append(server.habits.start(part_of(climb.url), guess))
        return plan.rung_for(max(wanted, key=lambda strategy: strategy.height))

    def learn(self, climb: Climb, attempt: AccessAttempt) -> None:
        """Take in an attempt that reached the server, or tried to."""
        server, verdict = self.server(climb.url), attempt.outcome
        if server.recon is None and verdict.outcome is not Outcome.ROBOTS_DENIED:
            server.recon = recon(verdict, climb.plan.tier, time.time())
            server.recon_is_new = True
        if Flag.ROBOTS_TXT in verdict.detected_markers or not _adapts(climb.plan):
            return
        if self._track_clearance(server, climb, attempt) or is_app_route(climb.url):
            return
        part = part_of(climb.url)
        if row_for(verdict).move in _NEEDS_MORE:
            server.habits.missed(part, attempt.strategy)
        elif verdict.ok and attempt.strategy is not Strategy.VISIBLE:
            climbed = any(row_for(a.outcome).move in _NEEDS_MORE for a in climb.attempts)
            server.habits.worked(part, attempt.strategy, climbed=climbed)

    def _track_clearance(self, server: Server, climb: Climb, attempt: AccessAttempt) -> bool:
        """Return whether a browser has just earned a clearance, so that http is worth a try."""
        clearance, verdict = climb.current.clearance, attempt.outcome
        if clearance is None:
            return False
        if attempt.strategy is not Strategy.HTTP:
            if verdict.ok and not server.rejects_clearance:
                server.clearance = clearance
            return server.clearance is clearance
        clearance.worked |= verdict.ok
        refused = verdict.reason in (Reason.JS_CHALLENGE, Reason.FORBIDDEN, Reason.REFUSAL)
        useless = not clearance.worked and (refused or verdict.reason == Reason.JS_SHELL)
        if clearance is server.clearance and (useless or verdict.reason == Reason.JS_CHALLENGE):
            # One that used to work has expired, and the next will work too.
            server.clearance, server.rejects_clearance = None, useless
        return False


def _adapts(plan: AccessPlan) -> bool:
    return plan.escalation_mode is EscalationMode.ADAPTIVE and not plan.public_reference
