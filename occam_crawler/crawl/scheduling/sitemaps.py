"""Queueing the sitemaps that robots.txt names, or else /sitemap.xml, once a page has answered."""

from scrapy import Request
from scrapy.signalmanager import SignalManager

from occam_crawler.crawl.commits import CommitQueue
from occam_crawler.crawl.leased_urls import LEASED_URL
from occam_crawler.crawl.state import Goal
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.fetch.ladder.signals import attempt_finished, host_evicted, sitemaps_named
from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.store.links import Link, Origin
from occam_crawler.store.unit_of_work import UnitOfWork
from occam_crawler.urls.parsing import host_of, normalise, origin_of
from occam_crawler.urls.scope import Scope
from occam_crawler.verdict.outcomes import Outcome


class NamedSitemaps:
    """Queues sitemaps. Build it after SiteCheckpoints, which adds redirected seeds to the scope."""

    def __init__(
        self, signals: SignalManager, goal: Goal, scope: Scope, commits: CommitQueue
    ) -> None:
        self._goal, self._scope, self._commits = goal, scope, commits
        self._by_origin: dict[str, list[str]] = {}
        signals.connect(self._on_named, sitemaps_named)
        signals.connect(self._on_attempt, attempt_finished)
        signals.connect(self._forget, host_evicted)

    def _forget(self, host: str) -> None:
        """Forget an evicted host. If it returns, its robots.txt names the sitemaps again."""
        for origin in [origin for origin in self._by_origin if host_of(origin) == host]:
            del self._by_origin[origin]

    def _on_named(self, origin: str, urls: list[str]) -> None:
        if urls:
            self._by_origin[origin] = urls

    def _on_attempt(self, request: Request, climb: Climb, attempt: AccessAttempt) -> None:
        verdict, leased = attempt.outcome, request.meta.get(LEASED_URL)
        if not (leased and self._goal.reads_sitemaps) or verdict.outcome is Outcome.NETWORK_ERROR:
            return
        last = origin_of(verdict.final_url or climb.url)
        if climb.target.is_seed and verdict.ok and self._goal.limits.max_depth != 0:
            self._guess(last, leased.lease.link)
        for origin in {origin_of(climb.fetch_url), last}:
            if self._by_origin.get(origin) and self._scope.site_of(origin):
                named, self._by_origin[origin] = self._by_origin[origin], []
                self._queue(origin, named, leased.lease.link, f"{origin}/robots.txt")

    def _guess(self, origin: str, page: Link) -> None:
        """Queue /sitemap.xml if robots.txt names none. It has no referrer, which marks a guess."""
        if origin not in self._by_origin and self._scope.site_of(origin):
            self._by_origin[origin] = []
            self._queue(origin, ["/sitemap.xml"], page, None)

    def _queue(self, origin: str, hrefs: list[str], page: Link, referrer: str | None) -> None:
        urls = filter(None, (normalise(href, origin) for href in hrefs))
        allowed = (url for url in urls if not self._scope.forbids(url))
        links = [Link(url, page.site, page.seed, 1, Origin.SITEMAP, referrer) for url in allowed]
        self._commits.add(UnitOfWork(links=links))
