"""The host registry: all that is kept of each host while it is in use."""

import time
from collections import OrderedDict
from dataclasses import dataclass, field

from scrapy.crawler import Crawler

from occam_crawler import clock
from occam_crawler.config.layers import Plans
from occam_crawler.fetch.hosts.server_knowledge import ServerKnowledge
from occam_crawler.fetch.internals.engine import DownloadSlots
from occam_crawler.fetch.ladder.climb import Clearance, Climb, Target
from occam_crawler.fetch.ladder.signals import host_evicted
from occam_crawler.page.usage import ContentSignals
from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.policy.checks.findings import Check
from occam_crawler.policy.checks.server_checks import MAX_KNOWN, ServerChecks
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.policy.sites.cheapest_rungs import MAX_PARTS, HostHabits
from occam_crawler.policy.sites.pace import Pace
from occam_crawler.policy.sites.recon import DAY
from occam_crawler.store.state.clearances import ClearanceStore
from occam_crawler.store.state.memory import BufferedSiteMemory
from occam_crawler.urls.parsing import host_of, part_of, server_of

MAX_IDLE_HOSTS = 500
_LOOKS_PER_HOST = 8


@dataclass
class _Host:
    pace: Pace
    servers: dict[str, ServerKnowledge] = field(default_factory=dict)
    """By the host with its port."""
    content_signals: dict[str, ContentSignals] = field(default_factory=dict)
    """By origin."""


class HostRegistry:
    """The state of each host. Past MAX_IDLE_HOSTS, the least recently used are evicted.

    A component that keeps something for a host drops it at the `host_evicted` signal. What was
    learnt is in site memory by then, and comes back if the host does.
    """

    def __init__(
        self, crawler: Crawler, plans: Plans, memory: BufferedSiteMemory, clearances: ClearanceStore
    ) -> None:
        self._clearances = clearances
        self._signals = crawler.signals
        self._slots = DownloadSlots(crawler)
        self._plans = plans
        self._memory = memory
        self._hosts: OrderedDict[str, _Host] = OrderedDict()

    def __len__(self) -> int:
        return len(self._hosts)

    def pace(self, host: str) -> Pace:
        return self._host(host).pace

    def own_pace(self, host: str, plan: AccessPlan) -> Pace:
        """Return the pace for a ban or an outage, which may be one visitor's alone.

        A wait that the host names may be for our address, and belongs in `pace`.
        """
        shared, visitor = self.pace(host), plan.visitor
        if visitor is None or visitor is self._plans.sole_visitor:
            return shared
        return visitor.own(Pace, host, shared.max_wait)

    def paces(self, host: str, plan: AccessPlan) -> tuple[Pace, Pace]:
        """Return the paces that a request keeps to. They are the same one, but for a visitor."""
        return self.pace(host), self.own_pace(host, plan)

    def content_signals(self, host: str) -> dict[str, ContentSignals]:
        return self._host(host).content_signals

    def server(self, url: str) -> ServerKnowledge:
        """Return what is known of a URL's server, which is nothing until it is recalled."""
        return self._host(host_of(url)).servers.get(server_of(url)) or ServerKnowledge()

    def known_to(self, target: Target) -> ServerKnowledge:
        """Return what is known of a target's server. A visitor knows only what it has met."""
        if visitor := target.plan.visitor:
            return visitor.own(ServerKnowledge, server_of(target.url))
        return self.server(target.url)

    async def recall(self, url: str) -> None:
        """Load what site memory has on a URL's server, unless that is done.

        A process that runs for days, as a server does, loads the checks' findings again each day.
        """
        host, server = host_of(url), server_of(url)
        known = self._host(host).servers.get(server)
        if known is None:
            rungs, recon = await self._memory.recall(server, time.time(), MAX_PARTS)
            known = ServerKnowledge(HostHabits(rungs), recon, await self._read_checks(server))
            if kept := self._clearances.load(server, time.time()):
                known.clearance = Clearance(server, *kept, is_restored=True)
            self._host(host).servers.setdefault(server, known)
        elif time.time() > known.checks_read_at + DAY:
            known.checks_read_at = time.time()
            await self._memory.flush()
            known.renew_checks(await self._read_checks(server))

    async def _read_checks(self, server: str) -> ServerChecks:
        return ServerChecks(await self._memory.checks(server, time.time(), MAX_KNOWN))

    def remember_check(self, target: Target, check: Check) -> None:
        self.known_to(target).checks.add(check)
        if not target.plan.visitor:
            self._memory.remember_check_soon(server_of(target.url), check)

    def learn(self, climb: Climb, attempt: AccessAttempt) -> None:
        server = self.known_to(climb.target)
        before = server.clearance
        recon, rung = server.learn(climb, attempt)
        if climb.plan.visitor:
            return
        if server.clearance is not before:
            self._store(server.clearance, before)
        if recon or rung:
            rungs = {part_of(climb.url): rung} if rung else {}
            self._memory.remember_soon(server_of(climb.url), rungs, recon)

    def _store(self, new: Clearance | None, old: Clearance | None) -> None:
        if new and not (new.session or new.may_sign_in):
            self._clearances.save(new.server, new.agent, new.cookies, new.by_person, time.time())
        elif old and not new:
            self._clearances.remove(old.server)

    def paused(self, now: float) -> dict[str, float]:
        """Return the seconds left of each pause that a host has asked for."""
        left = ((name, host.pace.paused_until - now) for name, host in self._hosts.items())
        return {name: seconds for name, seconds in left if seconds > 0}

    async def save(self) -> None:
        """Wait until all that has been learnt is in site memory."""
        await self._memory.flush()

    def _host(self, name: str) -> _Host:
        if name in self._hosts:
            self._hosts.move_to_end(name)
        else:
            self._make_room()
            self._hosts[name] = _Host(Pace(self._plans.for_host(name).max_wait_seconds))
        return self._hosts[name]

    def _make_room(self) -> None:
        now = clock.steady()
        for _ in range(_LOOKS_PER_HOST):
            if len(self._hosts) < MAX_IDLE_HOSTS:
                return
            name, host = next(iter(self._hosts.items()))
            if host.pace.is_holding(now) or not self._slots.is_idle(name):
                self._hosts.move_to_end(name)
            else:
                del self._hosts[name]
                self._signals.send_catch_log(host_evicted, host=name)
