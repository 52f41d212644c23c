"""Each host's delay and concurrency: from its playbook, its Crawl-delay and its rate limits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from occam_crawler import clock
from occam_crawler.config.layers import Plans
from occam_crawler.fetch.hosts.pacing import retry_after_of
from occam_crawler.fetch.hosts.registry import HostRegistry
from occam_crawler.fetch.internals.engine import DownloadSlots
from occam_crawler.fetch.ladder.climb import climb_of
from occam_crawler.fetch.ladder.signals import host_evicted
from occam_crawler.fetch.mode import Mode
from occam_crawler.fetch.services import services_of
from occam_crawler.policy.backoff import backoff
from occam_crawler.urls.parsing import host_of, is_web
from occam_crawler.verdict.reasons import Move
from occam_crawler.verdict.statuses import GATEWAY_STATUSES, is_rate_limit


@dataclass(slots=True)
class _SlotSettings:
    from_project: Mapping[str, Any]
    """Its entry in DOWNLOAD_SLOTS."""
    configured: Mapping[str, Any]
    """That, laid over its playbook's."""
    least_delay: float | None = None


class PacingMiddleware:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        services = services_of(crawler)
        return cls(crawler, services.mode, services.plans, services.hosts, services.min_delay)

    def __init__(
        self, crawler: Crawler, mode: Mode, plans: Plans, hosts: HostRegistry, min_delay: float
    ) -> None:
        self._min_delay = min_delay
        self.crawler = crawler
        self._tells_outages = mode.makes_checks
        self._plans = plans
        self._hosts = hosts
        self._slots = DownloadSlots(crawler)
        self._settings: dict[str, _SlotSettings] = {}
        # This signal comes before the slot sends its next request; a middleware's turn comes after.
        crawler.signals.connect(self._on_response, signals.response_downloaded)
        crawler.signals.connect(self._drop_slot, host_evicted)

    def process_request(self, request: Request) -> None:
        if is_web(request.url):
            self._apply(host_of(request.url))

    def _on_response(self, response: Response, request: Request) -> None:
        if not is_web(request.url):
            return
        host, now = host_of(response.url), clock.steady()
        pace, climb, wait = self._hosts.pace(host), climb_of(request), retry_after_of(response)
        if climb is None:
            if wait is not None:
                pace.pause(wait, now, fresh_url=False)
        elif is_rate_limit(response.status, "Retry-After" in response.headers):
            attempts = (*climb.earlier, *climb.attempts)
            earlier = sum(attempt.outcome.row.move is Move.WAIT for attempt in attempts)
            base = climb.plan.delay_seconds * climb.plan.patience(climb.strategy)
            wait = backoff(base, earlier + 1) if wait is None else wait
            is_check = climb.target.check is not None
            pace.pause(wait, now, fresh_url=not (earlier or is_check))
            pace.is_down = self._tells_outages and response.status == 503
            if not is_check:
                pace.slow_down(climb.current.started_at or now, now)
        elif response.status not in GATEWAY_STATUSES:
            pace.answered()
            pace.is_down &= pace.is_holding(now)
        self._apply(host)

    def _apply(self, host: str) -> None:
        asked = max(self._hosts.pace(host).delay, self._min_delay)
        if host not in self._settings:
            own = self._slots.configured(host)
            self._settings[host] = _SlotSettings(own, self._from_playbook(host) | dict(own))
        slot = self._settings[host]
        least = max(asked, slot.configured.get("delay", 0.0))
        if least == slot.least_delay:
            self._slots.lengthen_delay(host, least)  # AutoThrottle knows only the crawl-wide least.
            return
        slot.least_delay = least
        usual = slot.configured.get("delay", self.crawler.settings.getfloat("DOWNLOAD_DELAY"))
        slower = {"delay": max(asked, usual), "jitter": 0.0} if asked else {}
        self._slots.configure(host, {**slot.configured, **slower})

    def _drop_slot(self, host: str) -> None:
        if slot := self._settings.pop(host, None):
            self._slots.drop(host, slot.from_project)

    def _from_playbook(self, host: str) -> dict[str, Any]:
        own = self._plans.for_host(host).settings
        jitter = own.download_delay_jitter
        if jitter is None and own.download_delay:
            jitter = 0.0  # A delay that is set for one site is a promise to it.
        keys = {
            "delay": own.download_delay,
            "jitter": jitter,
            "concurrency": own.concurrent_requests_per_domain,
        }
        return {key: value for key, value in keys.items() if value is not None}
