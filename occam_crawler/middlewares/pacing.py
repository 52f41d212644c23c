"""Each host's delay and concurrency: from its playbook, its Crawl-delay and its rate limits."""

import time
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from occam_crawler.access.classifier import is_rate_limit
from occam_crawler.access.outcomes import Reason
from occam_crawler.access.policy.backoff import backoff, parse_retry_after
from occam_crawler.ladder.climb import climb_of
from occam_crawler.middlewares.base import Component
from occam_crawler.scope.urls import host_of, is_web


class PacingMiddleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._configured: dict[str, dict[str, Any]] = {}
        self._floors: dict[str, float] = {}
        # This signal comes before the slot sends its next request; a middleware's turn comes after.
        crawler.signals.connect(self._on_response, signals.response_downloaded)

    def process_request(self, request: Request) -> None:
        if is_web(request.url):
            self._apply(host_of(request.url))

    def _on_response(self, response: Response, request: Request) -> None:
        if not is_web(request.url):
            return
        host, now = host_of(response.url), time.time()
        pace, climb = self.runtime.pace(host), climb_of(request)
        if response.status in (429, 503):
            header, date = (_header(response, name) for name in ("Retry-After", "Date"))
            retry_after = parse_retry_after(header, now, date)
            if climb:
                climb.current.retry_after = retry_after
            elif retry_after is not None and is_rate_limit(response.status, True):
                pace.pause(retry_after, now, fresh_url=False)
            if climb and is_rate_limit(response.status, header is not None):
                earlier = sum(a.outcome.reason == Reason.RATE_LIMITED for a in climb.attempts)
                base = climb.plan.delay_seconds * climb.plan.patience(climb.strategy)
                wait = backoff(base, earlier + 1) if retry_after is None else retry_after
                pace.pause(wait, now, fresh_url=not earlier)
                pace.slow_down(climb.current.started_at or now, now)
        elif climb:
            pace.answered()
        self._apply(host)

    def _apply(self, host: str) -> None:
        """Set the host's slot, in the settings that outlive an idle slot and in the live one."""
        downloader = self.crawler.engine.downloader
        if host not in self._configured:
            self._configured[host] = self._from_playbook(host) | downloader.per_slot_settings.get(
                host, {}
            )
        configured, asked = self._configured[host], self.runtime.pace(host).delay
        floor = max(asked, configured.get("delay", 0.0))
        slot = downloader.slots.get(host)
        if floor == self._floors.get(host):
            if slot and slot.delay < floor:  # AutoThrottle knows only the crawl-wide floor.
                slot.delay = floor
            return
        self._floors[host] = floor
        settings = self.crawler.settings
        wanted = dict(configured)
        if asked:
            usual = configured.get("delay", settings.getfloat("DOWNLOAD_DELAY"))
            wanted |= {"delay": max(asked, usual), "jitter": 0.0}
        downloader.per_slot_settings[host] = wanted
        if slot:
            slot.delay = wanted.get("delay", settings.getfloat("DOWNLOAD_DELAY"))
            slot.jitter = wanted.get("jitter", slot.jitter)

    def _from_playbook(self, host: str) -> dict[str, Any]:
        own = self.runtime.plans.for_host(host).settings
        jitter = own.download_delay_jitter
        if jitter is None and own.download_delay:
            jitter = 0.0  # A delay that is set for one site is a promise to it.
        keys = {
            "delay": own.download_delay,
            "jitter": jitter,
            "concurrency": own.concurrent_requests_per_domain,
        }
        return {key: value for key, value in keys.items() if value is not None}


def _header(response: Response, name: str) -> str | None:
    value = response.headers.get(name)
    return None if value is None else value.decode("latin-1")
