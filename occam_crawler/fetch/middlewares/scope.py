"""Keeps every hop of an attempt, and all that a browser loads for it, inside the crawl's scope."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.offsite import OffsiteMiddleware

from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.fetch.ladder.climb import Climb, climb_of
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.ladder.load_rules import Load, LoadRule
from occam_crawler.fetch.mode import Mode
from occam_crawler.fetch.services import services_of
from occam_crawler.urls.actions import acts, names_a_command
from occam_crawler.urls.login import looks_like_sign_in
from occam_crawler.urls.scope import Filter, Scope
from occam_crawler.urls.sign_outs import signs_out
from occam_crawler.verdict.outcomes import Reason


class ScopeMiddleware:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        services = services_of(crawler)
        return cls(crawler, services.mode, services.scope, services.sessions, services.load_rules)

    def __init__(
        self,
        crawler: Crawler,
        mode: Mode,
        scope: Scope | None,
        sessions: Sessions,
        load_rules: list[LoadRule],
    ) -> None:
        self.crawler = crawler
        self._is_addon = mode.spider_owns_cookies
        self._scope = scope
        self._sessions = sessions
        load_rules.append(self._check_browser)

    def process_request(self, request: Request) -> None:
        climb = climb_of(request)
        if climb:
            self._keep_from_acting(climb, request.url)
        if climb and self._scope and not climb.target.is_robots:
            check_scope(self._scope, climb, request.url)

    async def _check_browser(self, climb: Climb, url: str, load: Load) -> None:
        if not url.partition("?")[0].endswith((".js", ".css")):
            self._keep_from_acting(climb, url, load)
        if climb.target.is_robots:
            return
        scope = self._scope
        if scope and load is Load.PAGE:
            check_scope(scope, climb, url)
        elif scope and (why := scope.forbids(url)) and why is not Filter.TOO_LONG:
            raise _refusal(why, url, is_hop=True)
        elif load is Load.PAGE and not climb.original.dont_filter and self._is_offsite(url):
            raise _refusal(Filter.OFFSITE, url, is_hop=True)

    def _is_offsite(self, url: str) -> bool:
        offsite = self.crawler.get_downloader_middleware(OffsiteMiddleware)
        assert self.crawler.spider
        return offsite is not None and not offsite.should_follow(Request(url), self.crawler.spider)

    def _keep_from_acting(self, climb: Climb, url: str, load: Load = Load.PAGE) -> None:
        """Refuse what would sign the user out or act in their name, unless they asked for it."""
        if self._is_addon:  # The project's spider chooses its own requests.
            if self._sessions.has_session(climb.plan) and signs_out(url):
                raise _refusal(Filter.SIGN_OUT, url, is_hop=url != climb.fetch_url)
            return
        if not self._sessions.is_signed_in(climb.plan, climb.target.secrets):
            return
        if climb.target.is_article and url == climb.url:
            return
        if signs_out(url):
            raise _refusal(Filter.SIGN_OUT, url, is_hop=url != climb.fetch_url)
        is_users_choice = (climb.target.is_seed or not self._scope) and acts(climb.url)
        # A page's own scripts send their nonce also when they only ask for its content.
        is_action = acts(url) if load is Load.PAGE else names_a_command(url)
        if is_action and not is_users_choice:
            raise _refusal(Filter.ACTION, url, is_hop=url != climb.fetch_url)


def check_scope(scope: Scope, climb: Climb, url: str) -> None:
    is_hop = climb.current.redirected or climb.current.hop_started_at is not None
    is_hop &= url != climb.fetch_url
    if climb.target.is_seed and not is_hop:
        return
    if climb.target.is_sitemap:
        why = scope.forbids(url)  # It may be kept anywhere, and allow lists are about pages.
    else:
        why = scope.filter(url)
        if climb.target.is_seed:
            why = scope.filter_seed_hop(url, may_leave=climb.target.extends_scope)
    if why:
        raise _refusal(why, url, is_hop=is_hop)


def _refusal(why: Filter, url: str, *, is_hop: bool) -> Fault:
    shown = url[:200]
    if why is Filter.TOO_LONG:
        return Fault(Reason.URL_TOO_LONG, f"past URLLENGTH_LIMIT: {shown}")
    if why is Filter.LOGIN_TRAP or (is_hop and looks_like_sign_in(url)):
        message = f"{'redirects to' if is_hop else 'not requested:'} the sign-in page {shown}"
        return Fault(Reason.LOGIN_REQUIRED, message, url=url)
    if is_hop:
        message = f"redirects to {shown}, which is filtered ({why})"
        return Fault(Reason.REDIRECT_OUT_OF_SCOPE, message, url=url)
    return Fault(Reason.OUT_OF_SCOPE, f"not requested: filtered ({why})")
