"""robots.txt as RFC 9309 has it, for every request, redirect hop and browser load.

It stands in for Scrapy's own middleware, which lets requests through while the file is loading
and takes a failure to mean that all is allowed.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.settings import BaseSettings

from occam_crawler import clock
from occam_crawler.about import NAME
from occam_crawler.config.layers import Plans
from occam_crawler.errors import StorageError
from occam_crawler.fetch.hosts.pacing import check_pace
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.ladder.climb import TRUSTED_HOST, Clearance, Climb, climb_of
from occam_crawler.fetch.ladder.exceptions import Fault, NotYet
from occam_crawler.fetch.ladder.faults import as_fault
from occam_crawler.fetch.ladder.judging import Judge
from occam_crawler.fetch.ladder.load_rules import Load, LoadRule
from occam_crawler.fetch.ladder.robots_files import (
    RobotsFile,
    RobotsFiles,
    RobotsUnavailable,
    says_try_later,
)
from occam_crawler.fetch.ladder.signals import host_evicted, sitemaps_named
from occam_crawler.fetch.ladder.stopping import stoppable_of
from occam_crawler.fetch.services import services_of
from occam_crawler.policy.backoff import backoff
from occam_crawler.policy.checks.control import next_wait
from occam_crawler.policy.checks.findings import Finding
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.policy.robots import RobotsRules
from occam_crawler.policy.strategies import Strategy
from occam_crawler.store.sql.scratch import ScratchTable
from occam_crawler.urls.hosts import same_site
from occam_crawler.urls.login import looks_like_sign_in
from occam_crawler.urls.parsing import host_of, is_web, origin_of, path_of
from occam_crawler.urls.scope import Scope
from occam_crawler.verdict.outcomes import AccessOutcome, Flag, Reason

_LIFETIME = 24 * 3600
_TRIES = 3
_FAILURE_LIFETIME = 600
_WALL_LIFETIME = 60
_REST_FACTOR = 10
"""A host that was slow to fail is left alone for this many times as long as it took."""


class _Means(NamedTuple):
    """The rung, session and clearance with which a request can pass a wall."""

    rung: Strategy = Strategy.HTTP
    session: str | None = None
    clearance: Clearance | None = None


@dataclass(frozen=True)
class Answer:
    expires_at: float
    rules: RobotsRules | None = None
    """None allows all, unless there is a fault."""
    fault: Fault | None = None
    failures: int = 0
    is_awaited: bool = False
    """URLs wait for the next try, and do not end with the fault."""
    waited: float = 0.0
    wall: AccessOutcome | None = None
    """The file is behind it, and is asked for again when a page has other means than those tried.

    Until then all is allowed, unless the wall's status says to try later.
    """
    tried: frozenset[_Means] = frozenset()


def robots_agents(
    settings: BaseSettings, plans: Plans, host: str, own_names: tuple[str, ...] = (NAME,)
) -> list[str]:
    """Never a request's own agent, or a browser's would escape the rules that name us."""
    if agent := settings["ROBOTSTXT_USER_AGENT"]:
        return [agent]
    return [plans.for_host(host).settings.user_agent or settings["USER_AGENT"] or NAME, *own_names]


class RobotsMiddleware:
    own_names: tuple[str, ...] = (NAME,)
    """The groups for these are obeyed whatever the User-Agent is."""
    tells_outages = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        services = services_of(crawler)
        return cls(
            crawler,
            services.plans,
            services.hosts,
            services.scope,
            services.judge,
            services.load_rules,
        )

    def __init__(
        self,
        crawler: Crawler,
        plans: Plans,
        hosts: HostRegistry,
        scope: Scope | None,
        judge: Judge,
        load_rules: list[LoadRule],
    ) -> None:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        self.crawler = crawler
        self._plans = plans
        self._hosts = hosts
        self._scope = scope
        self._source = RobotsFiles(crawler, judge)
        self._answers: dict[str, dict[str, Answer]] = {}
        """By host, and then by origin."""
        self._files = ScratchTable("origin TEXT PRIMARY KEY, expires_at REAL, body BLOB")
        """So that a host which comes back after its eviction is not asked again."""
        self._loading: dict[str, asyncio.Task[Answer]] = {}
        self._waiters: WeakKeyDictionary[asyncio.Task[Answer], int] = WeakKeyDictionary()
        self._stoppable = stoppable_of(crawler)
        load_rules.append(self._check_browser)
        crawler.signals.connect(self._forget, host_evicted)
        crawler.signals.connect(self._files.close, signals.engine_stopped)

    async def process_request(self, request: Request) -> None:
        url = request.url
        if request.meta.get("dont_obey_robotstxt") or not is_web(url):
            return
        way = {key: request.meta[key] for key in ("proxy", TRUSTED_HOST) if request.meta.get(key)}
        climb = climb_of(request)
        if climb is None:
            await self._check(url, None, way)
            return
        async with self._stoppable.step(climb):
            await self._read_behind_wall(origin_of(url), climb, way)
            await self._check(url, climb, way)

    async def _read_behind_wall(self, origin: str, climb: Climb, meta: dict[str, str]) -> None:
        """Read robots.txt by the means that a page is about to use to pass the same wall."""
        while wall := (answer := await self._answer(origin, climb, meta)).wall:
            clearance = self._hosts.server(climb.url).clearance_for(climb)
            means = _Means(climb.strategy, climb.plan.session, clearance)
            is_challenge = wall.reason == Reason.JS_CHALLENGE and climb.plan.may_climb_to_browser
            if is_challenge and means == _Means():
                means = _Means(climb.plan.rung_for(Strategy.PLAYWRIGHT))
            if is_challenge and answer.fault and means in answer.tried:
                # No page will climb for it.
                means = _Means(climb.plan.rung_for(Strategy.STEALTH), *means[1:])
            if origin not in self._loading:
                if means in answer.tried or means.rung.needs_person:
                    return
                again = self._load_again(origin, meta, climb.plan, means)
                self._loading[origin] = asyncio.create_task(again)
            await self._loaded(origin, climb)

    async def _check_browser(self, climb: Climb, url: str, load: Load) -> None:
        if climb.target.is_robots:
            return
        scope = self._scope
        is_own = same_site(url, climb.fetch_url) or (scope and scope.site_of(url))
        # Sites disallow their check's own scripts, and then demand that they be run.
        if load is Load.PART_OF_CHALLENGE or (load is Load.RESOURCE and not is_own):
            return
        # The page holds its host's download slot, and may hold the only place in it.
        await self._check(url, climb, {"download_slot": f"robots.txt of {host_of(url)}"})
        if load is Load.PAGE:
            check_pace(self._hosts, url, climb.plan)

    async def _check(self, url: str, climb: Climb | None, meta: dict[str, str]) -> None:
        answer = await self._answer(origin_of(url), climb, meta)
        if fault := answer.fault:
            if climb and answer.is_awaited:
                raise NotYet(answer.expires_at, str(fault))
            raise fault.with_traceback(None)
        if answer.rules and path_of(url) != "/robots.txt" and not answer.rules.allows(url):
            self.crawler.stats.inc_value("robotstxt/forbidden")
            if climb and url != climb.fetch_url and looks_like_sign_in(url):
                message = f"redirects to the sign-in page {url[:200]}"
                raise Fault(Reason.LOGIN_REQUIRED, message, url=url)
            raise Fault(Reason.DISALLOWED, "Forbidden by robots.txt", url=url)

    async def _answer(self, origin: str, climb: Climb | None, meta: dict[str, str]) -> Answer:
        answer = self._known(origin)
        if answer.expires_at > clock.steady():
            return answer
        if origin not in self._loading:
            self._loading[origin] = asyncio.create_task(self._load(origin, meta))
        return await self._loaded(origin, climb)

    async def _loaded(self, origin: str, climb: Climb | None) -> Answer:
        """Wait for the file. Its download is stopped if the last URL that waits is cancelled."""
        loading = self._loading[origin]
        self._waiters[loading] = self._waiters.get(loading, 0) + 1
        try:
            return await asyncio.shield(loading)
        finally:
            self._waiters[loading] -= 1
            if climb and climb.is_cancelled and not self._waiters[loading]:
                self._end_load(origin, loading)
                loading.cancel()

    def _end_load(self, origin: str, loading: asyncio.Task[Answer] | None) -> None:
        if self._loading.get(origin) is loading:
            del self._loading[origin]

    def _agents(self, host: str) -> list[str]:
        return robots_agents(self.crawler.settings, self._plans, host, self.own_names)

    def _known(self, origin: str) -> Answer:
        return self._answers.get(host_of(origin), {}).get(origin) or Answer(0)

    def _forget(self, host: str) -> None:
        self._answers.pop(host, None)

    async def _load(self, origin: str, meta: dict[str, str]) -> Answer:
        sql = "SELECT expires_at, body FROM scratch WHERE origin = ? AND expires_at > ?"
        started_at = clock.steady()
        try:
            for expires_at, body in list(self._files.run(sql, [origin, clock.steady()])):
                return self._take(origin, body, expires_at)
            plan = self._plans.for_host(host_of(origin))
            file = await self._source.fetch(origin, meta, plan, None)
            return self._keep(origin, file, {_Means()})
        except Exception as error:
            return self._after_error(origin, error, clock.steady() - started_at)
        finally:
            self._end_load(origin, asyncio.current_task())

    def _after_error(self, origin: str, error: Exception, seconds: float) -> Answer:
        return self._remember(origin, self._failed(origin, as_fault(error), seconds))

    async def _load_again(
        self, origin: str, meta: dict[str, str], plan: AccessPlan, means: _Means
    ) -> Answer:
        walled = self._known(origin)
        try:
            file = await self._source.fetch(origin, meta, plan, means.rung)
        except Exception:  # Whatever stopped it is for the page's own attempt to meet and report.
            file = RobotsFile(wall=walled.wall)
        finally:
            self._end_load(origin, asyncio.current_task())
        return self._keep(origin, file, {*walled.tried, means})

    def _keep(self, origin: str, file: RobotsFile, tried: set[_Means]) -> Answer:
        expires_at = clock.steady() + _LIFETIME
        if file.wall or file.is_refused:
            answer = Answer(expires_at, self._known(origin).rules)
            if file.wall and says_try_later(status := file.wall.http_status) and not answer.rules:
                cause = RobotsUnavailable(f"status {status}, with a wall ({file.wall.label})")
                failed = self._failed(origin, cause, 0)
                answer = Answer(clock.steady() + _WALL_LIFETIME, None, failed.fault, _TRIES)
            return self._remember(origin, replace(answer, wall=file.wall, tried=frozenset(tried)))
        with suppress(StorageError):  # Then it is only asked for again.
            self._files.run(
                "REPLACE INTO scratch VALUES (?, ?, ?)", [origin, expires_at, file.body]
            )
        return self._take(origin, file.body, expires_at)

    def _take(self, origin: str, body: bytes, expires_at: float) -> Answer:
        host, text = host_of(origin), body.decode("utf-8-sig", errors="replace")
        rules = RobotsRules(text, self._agents(host)) if text else None
        self._hosts.content_signals(host)[origin] = rules.content_signals if rules else ()
        return self._remember(origin, Answer(expires_at, rules))

    def _remember(self, origin: str, answer: Answer) -> Answer:
        pace = self._hosts.pace(host_of(origin))
        if answer.rules:
            pace.crawl_delay = max(pace.crawl_delay, answer.rules.crawl_delay)
            urls = answer.rules.sitemaps
            self.crawler.signals.send_catch_log(sitemaps_named, origin=origin, urls=urls)
        self._answers.setdefault(host_of(origin), {})[origin] = answer
        return answer

    def _failed(self, origin: str, cause: Fault, seconds: float) -> Answer:
        """Note a failed read. URLs wait for the first tries, and then fail until the next."""
        earlier = self._known(origin)
        if earlier.rules:  # The RFC lets a copy serve for as long as the file cannot be reached.
            return Answer(clock.steady() + _FAILURE_LIFETIME, earlier.rules)
        plan = self._plans.for_host(host_of(origin))
        asked = cause.retry_after if isinstance(cause, RobotsUnavailable) else 0.0
        is_outage = self.tells_outages and isinstance(cause, RobotsUnavailable) and cause.is_outage
        failures = earlier.failures + 1
        # Shorter than the policy's backoff, so that a URL's next attempt asks again.
        wait = backoff(plan.delay_seconds, failures) * 0.9 if failures < _TRIES else None
        if is_outage:
            wait = next_wait(Finding.OUTAGE, plan, earlier.failures, earlier.waited)
        if asked + earlier.waited > plan.max_wait_seconds:
            wait = None
        is_awaited = wait is not None and cause.reason is Reason.ROBOTS_UNAVAILABLE
        if wait is None:
            wait = min(max(plan.delay_seconds, _REST_FACTOR * seconds), _FAILURE_LIFETIME)
        wait = max(wait, asked)
        message = f"not requested: {origin}/robots.txt failed: {cause}"
        self._hosts.pace(host_of(origin)).is_down |= is_outage
        reason = Reason.OUTAGE if is_outage else cause.reason
        fault = Fault(reason, message, markers=(Flag.ROBOTS_TXT,))
        return Answer(
            clock.steady() + wait, None, fault, failures, is_awaited, earlier.waited + wait
        )
