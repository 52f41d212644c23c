"""What every kind of check does: make one guarded request, and record what it showed."""

import logging
from typing import NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http.request import NO_CALLBACK

from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.hosts.sessions import Sessions
from occam_crawler.fetch.ladder.activities import under_way
from occam_crawler.fetch.ladder.climb import CLIMB, BrowserResult, Climb, Target
from occam_crawler.fetch.ladder.faults import as_fault
from occam_crawler.fetch.ladder.requests import on_one_rung
from occam_crawler.fetch.ladder.signals import check_made
from occam_crawler.fetch.ladder.stopping import stoppable_of
from occam_crawler.page.response import RawResponse
from occam_crawler.policy.checks.findings import Check, CheckKind
from occam_crawler.policy.strategies import Strategy
from occam_crawler.urls.parsing import host_of
from occam_crawler.verdict.outcomes import AccessOutcome

logger = logging.getLogger(__name__)

_MAX_ANNOUNCED = 10_000


class CheckAnswer(NamedTuple):
    verdict: AccessOutcome
    analysis: PageAnalysis | None = None
    """None if no response was judged, as when robots.txt forbids the URL."""
    raw: RawResponse | None = None
    browser: BrowserResult = BrowserResult()


class Checker:
    def __init__(
        self, crawler: Crawler, hosts: HostRegistry, sessions: Sessions, *, is_enabled: bool
    ) -> None:
        self._crawler = crawler
        self._hosts = hosts
        self.sessions = sessions
        self.is_enabled = is_enabled
        self._announced: set[tuple[str, str, float]] = set()

    def may_check(self, climb: Climb) -> bool:
        """Say whether a URL's answer may lead to a check."""
        target = climb.target
        is_page = not (target.is_unrecorded or target.is_sitemap or target.window)
        return self.is_enabled and is_page and climb.plan.allows_checks

    async def fetch(self, kind: CheckKind, page: Target, url: str, rung: Strategy) -> CheckAnswer:
        """Make one attempt at a URL on a page's behalf. It passes every middleware, as pages do."""
        own = Climb(_target_for(kind, page, url, rung), url)
        request = Request(url, NO_CALLBACK, meta={CLIMB: own, "dont_cache": True}, dont_filter=True)
        self._hosts.known_to(page).checks.requests[kind] += 1
        self._crawler.stats.inc_value(f"access/checks/{kind}")
        try:
            with under_way(self._crawler, f"{kind} check of {host_of(url)}"):
                await stoppable_of(self._crawler).download(request, own)
        except Exception as error:
            return CheckAnswer(as_fault(error).verdict)
        finally:
            await self._hosts.recall(page.url)  # It may have been evicted meanwhile.
        current = own.current
        if current.analysis is None:
            assert current.error
            return CheckAnswer(current.error.verdict)
        return CheckAnswer(current.analysis.outcome, current.analysis, current.raw, current.browser)

    def record(self, climb: Climb, check: Check) -> None:
        """Put a finding in site memory, and announce it."""
        logger.debug("%s check of %s: %s", check.kind, check.url, check.finding)
        self._hosts.remember_check(climb.target, check)
        self.announce(climb, check)

    def announce(self, climb: Climb, check: Check) -> None:
        """Have a finding shown once in a site's summary, also one that another crawl made."""
        key = climb.site, check.subject, check.checked_at
        if key in self._announced:
            return
        if len(self._announced) >= _MAX_ANNOUNCED:
            self._announced.clear()
        self._announced.add(key)
        self._crawler.signals.send_catch_log(check_made, site=climb.site, check=check)


def _target_for(kind: CheckKind, page: Target, url: str, rung: Strategy) -> Target:
    """Return a check's target, which keeps the page's session, secrets, template and schemas."""
    is_same = url in (page.url, *page.fallbacks)
    return Target(
        url,
        page.site,
        on_one_rung(page.plan, rung),
        check=kind,
        is_seed=page.is_seed and is_same,
        extends_scope=page.extends_scope and is_same,
        is_users_own=page.is_users_own and is_same,
        is_article=page.is_article and is_same,
        secrets=page.secrets,
        query=page.query,
        template=page.template,
        extras=page.extras,
    )
