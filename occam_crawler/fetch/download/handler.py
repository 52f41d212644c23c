"""The download handler for http and https: it sends each request to its rung, under a deadline."""

import asyncio
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError
from scrapy.http import Response

from occam_crawler.fetch.download.address_guard import AddressGuard
from occam_crawler.fetch.download.http import HttpDownloads
from occam_crawler.fetch.download.projects_browser import ProjectsBrowser
from occam_crawler.fetch.download.send_turns import SendTurns
from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.fetch.internals.engine import DownloadSlots, attachments
from occam_crawler.fetch.ladder.climb import TRUSTED_HOST, Climb, climb_of
from occam_crawler.fetch.ladder.config import LadderConfig
from occam_crawler.fetch.ladder.controller import LadderController
from occam_crawler.fetch.ladder.judging import Judge
from occam_crawler.fetch.ladder.load_rules import LoadRule
from occam_crawler.fetch.ladder.requests import is_for_own_browser
from occam_crawler.fetch.ladder.stopping import stopping_climb_of
from occam_crawler.fetch.mode import Mode
from occam_crawler.fetch.services import services_of
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.urls.addresses import AddressRules
from occam_crawler.urls.parsing import host_of, server_of
from occam_crawler.urls.scope import Scope

if TYPE_CHECKING:
    from occam_crawler.fetch.browser.pool import BrowserPool


class LadderDownloadHandler:
    lazy = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        # Scrapy asks once for each scheme, and both are to share one browser.
        made = attachments(crawler)
        if cls not in made:
            services = services_of(crawler)
            made[cls] = cls(
                crawler,
                services.mode,
                services.config,
                services.controller,
                services.judge,
                services.sessions,
                services.scope,
                services.addresses,
                services.load_rules,
            )
        handler: Self = made[cls]
        return handler

    def __init__(
        self,
        crawler: Crawler,
        mode: Mode,
        config: LadderConfig,
        controller: LadderController,
        judge: Judge,
        sessions: Sessions,
        scope: Scope | None,
        addresses: AddressRules,
        load_rules: list[LoadRule],
    ) -> None:
        self._crawler = crawler
        self._config = config
        self._controller = controller
        self._controller.has_browser = True
        self._judge = judge
        self._sessions = sessions
        self._mode, self._scope, self._load_rules = mode, scope, load_rules
        self._guard = AddressGuard(addresses)
        self._no_guard = AddressGuard(AddressRules(["0.0.0.0/0", "::/0"]))
        self._slots = DownloadSlots(crawler)
        self._turns = SendTurns(self._slots)
        self._http = HttpDownloads(crawler)
        self._own_browser = ProjectsBrowser(crawler, self._config.options.browser_path)
        self._browsers: BrowserPool | None = None

    async def download_request(self, request: Request) -> Response:
        climb = stopping_climb_of(request)
        async with self._controller.stoppable.step(climb) if climb else nullcontext():
            return await self._download(request, climb_of(request))

    async def _download(self, request: Request, climb: Climb | None) -> Response:
        host = host_of(request.url)
        guard = (
            self._no_guard
            if request.meta.get(TRUSTED_HOST) == server_of(request.url)
            else self._guard
        )
        if request.meta.get("proxy") or is_for_own_browser(request):
            await guard.check_url(request.url)
        if climb and climb.strategy.uses_browser and not is_for_own_browser(request):
            return await self._render(request, climb)
        plan = self._config.plans.for_host(host)
        usual = self._controller.deadline_if_unjudged(plan)
        async with self._turns.turn(request.meta.get("download_slot", host)) as on_sent:
            timing = self._controller.downloading(request, climb) if climb else nullcontext(usual)
            with timing as seconds, _sent_with(request, self._last_headers(request, climb)):
                if is_for_own_browser(request):
                    on_sent()
                    return await self._own_browser.download(request)
                download = self._http.download(request, guard, on_sent, verify=self._verifies(plan))
                return await _within(seconds, download)

    def _last_headers(self, request: Request, climb: Climb | None) -> dict[str, str]:
        """Return the headers that a request gets as it leaves: a visitor's, and the signature."""
        headers = {}
        if climb and climb.plan.visitor:
            cookies = (request.headers.get("Cookie") or b"").decode(errors="replace")
            headers = climb.plan.visitor.headers_for(request.url, cookies)
        signer = self._config.signer
        return headers | (signer.request_headers(request.url) if signer else {})

    async def close(self) -> None:
        browsers, self._browsers = self._browsers, None
        await self._http.close()
        await self._own_browser.close()
        if browsers:
            await browsers.close()

    def _new_pool(self) -> "BrowserPool":
        from occam_crawler.fetch.browser.chromium import Chromium
        from occam_crawler.fetch.browser.cookies import ContextCookies
        from occam_crawler.fetch.browser.pool import BrowserPool
        from occam_crawler.fetch.browser.request_guard import RequestGuard

        guard = partial(
            RequestGuard, self._guard, self._load_rules, self._config.signer, self._scope
        )
        cookies = partial(ContextCookies, self._sessions, with_jar=self._mode.spider_owns_cookies)
        return BrowserPool(
            self._crawler,
            self._config,
            lambda build: Chromium(self._crawler, self._guard, guard, cookies(), build),
            self._mode.spare_tabs,
        )

    async def _render(self, request: Request, climb: Climb) -> Response:
        # A crawl that needs no browser does not even import Playwright.
        from occam_crawler.fetch.browser.contexts import Context
        from occam_crawler.fetch.browser.visit import Visit

        self._browsers = self._browsers or self._new_pool()
        session = self._sessions.get(climb.plan.session)
        context = Context.for_request(request, climb, session, verify=self._verifies(climb.plan))
        slot, settings = request.meta["download_slot"], self._crawler.settings
        max_size = request.meta.get("download_maxsize", settings.getint("DOWNLOAD_MAXSIZE"))
        # Starting a browser and waiting for a free tab are not the site's doing.
        async with (
            self._browsers.tab_for(context, host_of(request.url)) as load,
            self._turns.turn(slot) as on_sent,
        ):
            visit = Visit(
                request,
                climb,
                self._judge,
                max_size,
                on_sent,
                on_answer=lambda: self._slots.restart_delay(slot),
            )
            try:
                with self._controller.downloading(request, climb) as seconds:
                    response = await _within(seconds, load(visit, seconds))
            finally:
                if visit.redirected:
                    self._controller.note_redirect(climb, visit.hops)
        self._controller.note_browser_result(climb, visit.result)
        return self._controller.completed(request, response)

    def _verifies(self, plan: AccessPlan) -> bool:
        own = plan.settings.download_verify_certificates
        return (
            self._crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES") if own is None else own
        )


@contextmanager
def _sent_with(request: Request, headers: dict[str, str]) -> Iterator[None]:
    """Add headers for the download alone. No copy of it, in a redirect or a cache, has them."""
    replaced = {name: request.headers.getlist(name) for name in headers if name in request.headers}
    request.headers.update(headers)
    try:
        yield
    finally:
        for name in headers:
            request.headers.pop(name, None)
        request.headers.update(replaced)


async def _within(seconds: float | None, download: Awaitable[Response]) -> Response:
    try:
        async with asyncio.timeout(seconds):
            return await download
    except TimeoutError as error:
        raise DownloadTimeoutError(f"no complete answer within {seconds or 0:.3g} s") from error
