"""Who a request says it is: a playbook's agent and headers, a session, or a browser's clearance."""

import logging
from typing import Any
from weakref import WeakKeyDictionary

from scrapy import Request
from scrapy.crawler import Crawler

from occam_crawler import compat
from occam_crawler.access.strategies import Strategy
from occam_crawler.ladder.climb import Clearance, Climb, climb_of
from occam_crawler.ladder.sessions import jar_cookies, jar_domain
from occam_crawler.ladder.signals import host_evicted
from occam_crawler.ladder.wiring import config_of, controller_of, hosts_of, sessions_of
from occam_crawler.middlewares.base import Component
from occam_crawler.scope.urls import host_of, is_web, server_of

logger = logging.getLogger(__name__)

HOST_HEADERS = "access_host_headers"
"""The headers that were set for one host, and must not follow a redirect to another."""


class IdentityMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._filled: set[tuple[Any, str]] = set()
        self._cleared_jars: WeakKeyDictionary[Clearance, set[Any]] = WeakKeyDictionary()
        config = config_of(crawler)
        self._plans = config.plans
        self._controller = controller_of(crawler)
        self._hosts = hosts_of(crawler)
        self._sessions = sessions_of(crawler)
        if not config.is_guest:
            crawler.signals.connect(self._drop_cookies, host_evicted)

    def process_request(self, request: Request) -> None:
        for name in request.meta.pop(HOST_HEADERS, ()):
            request.headers.pop(name, None)
        if not is_web(request.url):
            return
        settings = self._plans.for_host(host_of(request.url)).settings
        climb = climb_of(request)
        headers = dict(settings.default_request_headers)
        if settings.user_agent:
            headers["User-Agent"] = settings.user_agent
        if climb:
            headers = {
                name: value for name, value in headers.items() if name not in climb.original.headers
            }
            headers |= self._session(request, climb) | self._clearance(request, climb)
            if last := climb.target.last_capture:
                headers |= last.conditions_for(request.url, climb.strategy)
        if headers:
            request.headers.update(headers)
            request.meta[HOST_HEADERS] = list(headers)
        if settings.download_timeout:
            request.meta.setdefault("download_timeout", settings.download_timeout)

    def _session(self, request: Request, climb: Climb) -> dict[str, str]:
        """Put the plan's session in the request's jar, which decides which hosts get what."""
        session = self._sessions.get(climb.plan.session)
        if session is None:
            return {}
        jar = request.meta.setdefault("cookiejar", session.key)
        request.meta["dont_cache"] = True  # The cache would store the request's cookies.
        if (jar, session.key) not in self._filled:
            self._filled.add((jar, session.key))
            if not compat.fill_cookie_jar(self.crawler, jar, jar_cookies(session)):
                logger.warning(
                    "Cookies are disabled, so plain requests go without %s", session.name
                )
        is_own_host = session.covers(host_of(request.url))
        return {"User-Agent": session.agent} if session.agent and is_own_host else {}

    def _clearance(self, request: Request, climb: Climb) -> dict[str, str]:
        """Put the cookies of a browser that passed the site's check in the request's jar."""
        clearance = self._hosts.server(climb.url).clearance_for(climb)
        if not clearance or climb.strategy is not Strategy.HTTP:
            return {}
        if clearance.server != server_of(request.url):
            return {}
        self._controller.note_clearance(climb, clearance)
        jars = self._cleared_jars.setdefault(clearance, set())
        if (jar := request.meta.get("cookiejar")) not in jars:
            jars.add(jar)
            add_cookies(request, clearance.cookies)
        return {"User-Agent": clearance.agent}

    def _drop_cookies(self, host: str) -> None:
        for domain in {jar_domain(host), f".{host}", f".{host.removeprefix('www.')}"}:
            compat.drop_cookies(self.crawler, domain)


def add_cookies(request: Request, cookies: list[Any]) -> None:
    """Add cookies in Playwright's form, where only a leading dot lets one reach subdomains."""
    own = request.cookies
    given: list[Any] = (
        [{"name": n, "value": v} for n, v in own.items()] if isinstance(own, dict) else list(own)
    )
    request.cookies = given + [
        {key: cookie[key] for key in ("name", "value", "path", "secure")}
        | ({"domain": cookie["domain"]} if cookie["domain"].startswith(".") else {})
        for cookie in cookies
    ]
