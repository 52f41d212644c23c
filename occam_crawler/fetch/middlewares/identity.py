"""Who a request says it is: a playbook's agent and headers, a session, or a browser's clearance."""

import logging
from typing import Any, Self
from weakref import WeakKeyDictionary, finalize

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers
from scrapy.settings import default_settings

from occam_crawler.config.identity import with_contact
from occam_crawler.config.layers import Plans
from occam_crawler.config.options import Options
from occam_crawler.fetch.hosts.cookies import for_jar, from_jar, jar_domain, suits_a_browser
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.hosts.sessions import Held, Sessions
from occam_crawler.fetch.internals.middlewares import (
    cookies_in_jar,
    drop_cookie_jar,
    drop_cookies,
    fill_cookie_jar,
)
from occam_crawler.fetch.ladder.climb import Clearance, Climb, climb_of
from occam_crawler.fetch.ladder.controller import LadderController
from occam_crawler.fetch.ladder.signals import attempt_finished, host_evicted
from occam_crawler.fetch.mode import Mode
from occam_crawler.fetch.services import services_of
from occam_crawler.masking import remember, remember_secret_headers
from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.policy.strategies import Strategy
from occam_crawler.policy.visitor import Visitor
from occam_crawler.store.state.sessions import cookie_key
from occam_crawler.urls.parsing import host_of, is_web, server_of
from occam_crawler.verdict.basic_auth import authorization_for

logger = logging.getLogger(__name__)

HOST_HEADERS = "access_host_headers"
"""The headers that were set for one host, and must not follow a redirect to another."""
_JSON_FIRST = "application/json,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8"
"""It accepts HTML too, as a schema's items may be embedded in a web page."""


class IdentityMiddleware:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        services = services_of(crawler)
        return cls(
            crawler,
            services.mode,
            services.plans,
            services.options,
            services.controller,
            services.hosts,
            services.sessions,
        )

    def __init__(
        self,
        crawler: Crawler,
        mode: Mode,
        plans: Plans,
        options: Options,
        controller: LadderController,
        hosts: HostRegistry,
        sessions: Sessions,
    ) -> None:
        self.crawler = crawler
        self._held: dict[tuple[Any, str], Held] = {}
        """By jar and session."""
        self._visitors_jars: set[str] = set()
        self._cleared_jars: WeakKeyDictionary[Clearance, set[Any]] = WeakKeyDictionary()
        remember_secret_headers(crawler.settings.getdict("DEFAULT_REQUEST_HEADERS"))
        accept = Headers(crawler.settings.getdict("DEFAULT_REQUEST_HEADERS")).get("Accept")
        usual = default_settings.DEFAULT_REQUEST_HEADERS["Accept"].encode()
        self._has_users_accept = accept not in (None, usual)
        self._plans = plans
        self._contact = options.contact
        self._controller = controller
        self._hosts = hosts
        self._sessions = sessions
        crawler.signals.connect(self._renew_session, attempt_finished)
        if not mode.spider_owns_cookies:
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
        if climb and self._asks_for_json(climb, headers):
            headers["Accept"] = _JSON_FIRST
        if climb:
            headers = {
                name: value for name, value in headers.items() if name not in climb.original.headers
            }
        if self._contact and not (climb and climb.strategy.uses_browser):
            headers["User-Agent"] = with_contact(
                self._agent(request, climb, headers), self._contact
            )
        if climb:
            self._keep_apart(request, climb.plan.visitor)
            headers |= self._session(request, climb) | self._clearance(request, climb)
            if last := climb.target.last_capture:
                headers |= last.conditions_for(request.url, climb.strategy)
        if headers:
            request.headers.update(headers)
            request.meta[HOST_HEADERS] = list(headers)
        if settings.download_timeout:
            request.meta.setdefault("download_timeout", settings.download_timeout)

    def _keep_apart(self, request: Request, visitor: Visitor | None) -> None:
        """Give a visitor's request its own jar, and no cache. Its headers join it as it leaves."""
        if visitor is None:
            return
        request.meta.update(cookiejar=visitor.key, dont_cache=True)
        if visitor.key not in self._visitors_jars:
            self._visitors_jars.add(visitor.key)
            # Not when it leaves: a response that is still on its way would make the jar again.
            finalize(visitor, self._drop_jar, visitor.key).atexit = False

    def _drop_jar(self, jar: str) -> None:
        self._visitors_jars.discard(jar)
        self._held = {key: held for key, held in list(self._held.items()) if key[0] != jar}
        drop_cookie_jar(self.crawler, jar)

    def _asks_for_json(self, climb: Climb, playbooks_headers: dict[str, str]) -> bool:
        """An API may answer Scrapy's usual Accept with a page for people to browse."""
        if self._has_users_accept or "accept" in map(str.lower, playbooks_headers):
            return False
        if climb.strategy.uses_browser or climb.target.wants_file:
            return False
        return climb.plan.extract is not None and climb.plan.extract.prefers_json

    def _agent(self, request: Request, climb: Climb | None, headers: dict[str, str]) -> str:
        """Return the User-Agent that the request would go out with."""
        own = (climb.original.headers if climb else request.headers).get("User-Agent") or b""
        settings = self.crawler.settings
        by_default = Headers(settings.getdict("DEFAULT_REQUEST_HEADERS")).get("User-Agent") or b""
        given = headers.get("User-Agent") or (own or by_default).decode("latin-1")
        return given or settings["USER_AGENT"] or ""

    def _session(self, request: Request, climb: Climb) -> dict[str, str]:
        """Put the plan's session in the request's jar, which decides which hosts get what."""
        session = self._sessions.get(climb.plan.session)
        if session is None:
            return {}
        jar = request.meta.setdefault("cookiejar", session.key)
        request.meta["dont_cache"] = True  # The cache would store the request's cookies.
        is_first = (jar, session.key) not in self._held
        held = self._held.setdefault((jar, session.key), {})
        if is_first or jar == session.key:
            cookies = map(for_jar, self._sessions.news_for(session.name, held))
            if not fill_cookie_jar(self.crawler, jar, cookies) and is_first:
                logger.warning(
                    "Cookies are disabled, so plain requests go without %s", session.name
                )
        headers = {}
        if session.agent and session.covers(host_of(request.url)):
            headers["User-Agent"] = session.agent
        # In a window it would override what the person types.
        if not climb.strategy.needs_person:
            headers |= authorization_for(session.credentials, request.url)
        return headers

    def _renew_session(self, climb: Climb, attempt: AccessAttempt) -> None:
        """Save renewed cookies, but not from a project's own jars, which may be other accounts'."""
        session = self._sessions.get(climb.plan.session)
        held = self._held.get((session.key, session.key)) if session else None
        if session and held is not None and not attempt.outcome.is_wall:
            spellings = {jar_domain(c["domain"]): c["domain"] for c in session.cookies}
            cookies = filter(suits_a_browser, cookies_in_jar(self.crawler, session.key))
            self._sessions.renew(session.name, held, (from_jar(c, spellings) for c in cookies))

    def _clearance(self, request: Request, climb: Climb) -> dict[str, str]:
        """Put the cookies of a browser that passed the site's check in the request's jar."""
        clearance = self._hosts.known_to(climb.target).clearance_for(climb)
        if (
            not clearance
            or clearance.server != server_of(request.url)
            or climb.strategy.needs_person
        ):
            return {}
        authorization = authorization_for(clearance.credentials, request.url)
        if authorization:  # What a password opens is not for a crawl that has none.
            request.meta["dont_cache"] = True
            remember(authorization.values())
        if climb.strategy is not Strategy.HTTP:
            return authorization
        self._controller.note_clearance(climb, clearance)
        jars = self._cleared_jars.setdefault(clearance, set())
        if (jar := request.meta.get("cookiejar")) not in jars:
            jars.add(jar)
            # The session has its own cookies as they are now, unless a person has signed in anew.
            session = None if clearance.by_person else self._sessions.get(clearance.session)
            own = set(map(cookie_key, session.cookies if session else ()))
            cookies = (for_jar(c) for c in clearance.cookies if cookie_key(c) not in own)
            fill_cookie_jar(self.crawler, jar, cookies, replaces_own=jar == clearance.jar)
        return {"User-Agent": clearance.agent, **authorization}

    def _drop_cookies(self, host: str) -> None:
        for domain in {jar_domain(host), f".{host}", f".{host.removeprefix('www.')}"}:
            drop_cookies(self.crawler, domain)
