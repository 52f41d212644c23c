"""The spider behind `Reader`, `scrapy read` and a person's window: it fetches what it is asked."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, Self
from weakref import WeakValueDictionary

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from twisted.python.failure import Failure

from occam_crawler.analysis.extras import NOTHING_WANTED, WantedExtras
from occam_crawler.config.playbooks import Playbook
from occam_crawler.config.seeds import Seed
from occam_crawler.fetch.defaults import apply_defaults
from occam_crawler.fetch.internals.middlewares import request_of
from occam_crawler.fetch.ladder.climb import CLIMB, Climb, Target, Window, climb_of
from occam_crawler.fetch.ladder.signals import climb_ended
from occam_crawler.fetch.middlewares.robots import robots_agents
from occam_crawler.fetch.mode import READER
from occam_crawler.fetch.services import LadderServices
from occam_crawler.page.selectors import NO_SELECTORS
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.policy.robots import RobotsRules
from occam_crawler.policy.visitor import Visitor
from occam_crawler.reading.templates import ReadersTemplates
from occam_crawler.urls import sitemaps
from occam_crawler.urls.parsing import host_of, server_of

Work = Callable[["ReadingSpider"], Awaitable[Any]]


class ReadingSpider(Spider):
    """Fetches URLs on demand. It has no name, so `scrapy list` and Scrapyd omit it."""

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        apply_defaults(settings, READER)

    @classmethod
    def from_crawler(cls, crawler: Crawler, access: Playbook, work: Work) -> Self:
        """Build a spider that stays open while `work` runs. Raise BadInput."""
        services = LadderServices(crawler, READER, access)
        services.workers.warm_up()
        return super().from_crawler(crawler, services, work)

    def __init__(self, services: LadderServices, work: Work) -> None:
        super().__init__(name="page")
        crawler = services.crawler
        self._work, self._plans = work, services.plans
        self._plans_under = lru_cache(64)(services.plans.under)
        self._controller, self.addresses = services.controller, services.addresses
        self.sessions, self.workers = services.sessions, services.workers
        self._per_host = 2 * crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._turns: WeakValueDictionary[object, asyncio.Semaphore] = WeakValueDictionary()
        self._templates = ReadersTemplates()
        self._ends: dict[Climb, asyncio.Event] = {}
        self.done: asyncio.Future[Any] | None = None
        """Of the work."""
        crawler.signals.connect(self._on_end, climb_ended)

    async def start(self) -> AsyncIterator[Request]:
        self.done = asyncio.ensure_future(self._work(self))
        await asyncio.wait([self.done])
        return
        yield

    def plan_for(self, url: str, access: Playbook) -> AccessPlan:
        return self._plans_under(access).for_url(url)

    def new_climb(
        self,
        seed: Seed,
        access: Playbook | None = None,
        *,
        window: Window | None = None,
        wants_screenshot: bool = False,
        extras: WantedExtras = NOTHING_WANTED,
        visitor: Visitor | None = None,
    ) -> Climb:
        """Return a climb. A window's URL is the user's own, and may be private. Raise BadInput."""
        url, host = seed.url, host_of(seed.url)
        plan = self.plan_for(url, access or Playbook()).for_visitor(visitor)
        if plan.session:
            self.sessions.reload(plan.session)
        if window:
            self.addresses.trust_seed(url)
        target = Target(
            url,
            host,
            plan,
            is_users_own=True,
            fallbacks=tuple(seed.fallbacks),
            window=window,
            template="" if window else self._templates.of((server_of(url), plan.session)),
            extras=extras,
            wants_screenshot=wants_screenshot,
        )
        return Climb(target, url)

    async def get(
        self, seed: Seed, access: Playbook, *, as_file: bool = False, visitor: Visitor | None = None
    ) -> Climb:
        """Fetch a page for its links or, with no browser, a file for its bytes."""
        climb = self.new_climb(seed, access, extras=WantedExtras(link_labels=True), visitor=visitor)
        plan = replace(
            climb.plan,
            documents=(),
            source=None,
            public_reference=as_file or climb.plan.public_reference,
        )
        climb = Climb(
            replace(climb.target, plan=plan, wants_file=as_file, is_sitemap=as_file), seed.url
        )
        await self.fetch(climb)
        return climb

    def robots_rules(self, body: bytes, origin: str) -> RobotsRules:
        agents = robots_agents(self.settings, self._plans, host_of(origin))
        return RobotsRules(body.decode("utf-8-sig", errors="replace"), agents)

    async def fetch(self, climb: Climb) -> None:
        """Return when the climb has ended. Cancelling this stops it."""
        # Waiting here, and not in Scrapy's slot, leaves the downloads to the other hosts.
        async with self._turns.setdefault(_queue_of(climb), asyncio.Semaphore(self._per_host)):
            ended = self._ends[climb] = asyncio.Event()
            meta: dict[str, Any] = {
                CLIMB: climb,
                "dont_obey_robotstxt": climb.target.window is not None,
            }
            if climb.target.wants_file:
                meta |= {"download_maxsize": sitemaps.MAX_BYTES}
            request = Request(climb.url, errback=self._failed, meta=meta, dont_filter=True)
            self.crawler.engine.crawl(request)
            try:
                await ended.wait()
            finally:
                if self._ends.pop(climb, None):
                    self._controller.cancel(climb)

    def parse(self, response: Response, **kwargs: Any) -> None:
        """Do nothing: the climb has the result."""

    def _on_end(self, climb: Climb) -> None:
        raw, analysis = climb.current.raw, climb.current.analysis
        if raw and analysis and analysis.outline and not climb.plan.visitor:
            key = server_of(raw.url), climb.plan.session
            self._templates.add(key, raw.url, analysis.outline)
        if ended := self._ends.pop(climb, None):
            ended.set()

    def _failed(self, failure: Failure) -> None:
        if (climb := climb_of(request := request_of(failure))) and not climb.is_cancelled:
            self._controller.end_unjudged(request, climb, failure.value)


def _queue_of(climb: Climb) -> tuple[str, bool]:
    """A host has two queues, so that no plain read waits behind slow schemas or selectors."""
    return climb.site, bool(climb.target.extras.schemas) or climb.plan.selectors != NO_SELECTORS
