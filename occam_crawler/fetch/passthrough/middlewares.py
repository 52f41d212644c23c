"""The ladder's middlewares as they are in someone else's project, where Scrapy's ways are kept."""

import re
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import httpcompression, redirect
from scrapy.http import Response
from scrapy.spidermiddlewares import httperror

from occam_crawler import clock
from occam_crawler.config.layers import Plans
from occam_crawler.fetch.internals.engine import is_interactive
from occam_crawler.fetch.ladder.climb import ATTEMPTS, NOT_BEFORE, Climb, climb_of
from occam_crawler.fetch.ladder.config import LadderConfig
from occam_crawler.fetch.ladder.controller import LadderController
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.ladder.faults import as_fault
from occam_crawler.fetch.ladder.judging import RENDERED
from occam_crawler.fetch.ladder.requests import is_for_own_browser
from occam_crawler.fetch.middlewares import cache, compression, redirects, retry, robots, start
from occam_crawler.fetch.passthrough.jobdir import revive
from occam_crawler.fetch.passthrough.rules import LEFT_TO_SCRAPY, failure_of
from occam_crawler.fetch.passthrough.seeds import TrustedSeeds, is_start_request
from occam_crawler.fetch.services import services_of
from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.policy.backoff import backoff
from occam_crawler.policy.strategies import Strategy
from occam_crawler.urls.addresses import AddressRules
from occam_crawler.urls.parsing import REDIRECT_STATUSES, resolve
from occam_crawler.verdict.outcomes import Reason

_HIDES_PATH = re.compile(r"/(\.|%2e)|\\|%5c", re.IGNORECASE)


class StartMiddleware(start.StartMiddleware):
    """Trusts start requests, and what `scrapy shell` fetches, as it would seeds."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        services = services_of(crawler)
        return cls(crawler, services.config, services.controller, services.addresses)

    def __init__(
        self,
        crawler: Crawler,
        config: LadderConfig,
        controller: LadderController,
        addresses: AddressRules,
    ) -> None:
        super().__init__(controller)
        self._crawler, self._config = crawler, config
        self._seeds = None
        if config.options.trust_seeds:
            self._seeds = TrustedSeeds(addresses, crawler.settings["JOBDIR"])
        crawler.signals.connect(self._dropped, signals.request_dropped)

    async def process_request(self, request: Request) -> None:
        if self._crawler.settings["JOBDIR"]:
            revive(request, self._config.plans)
        if self._seeds and (is_start_request(request) or is_interactive(self._crawler.engine)):
            self._seeds.add(request)
        await super().process_request(request)

    def _dropped(self, request: Request) -> None:
        """Trust a start request that an earlier release fetched, since that kept no seeds."""
        if self._seeds and is_start_request(request):
            revive(request, self._config.plans)
            self._seeds.add(request)


class RobotsMiddleware(robots.RobotsMiddleware):
    own_names = ()
    tells_outages = False

    def _after_error(self, origin: str, error: Exception, seconds: float) -> robots.Answer:
        if not (isinstance(error, Fault) or self._known(origin).rules):
            raise error  # The request fails with it, and Scrapy's retry asks for the file again.
        if as_fault(error).reason == Reason.PROXY_ERROR:
            return robots.Answer(0)  # The request gets the same status, for the project to handle.
        return super()._after_error(origin, error, seconds)


class RetryMiddleware(retry.RetryMiddleware):
    """Retries at once, as Scrapy does, unless a playbook asks for a backoff."""

    _plans: Plans

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._plans = services_of(crawler).plans
        return middleware

    def _is_ladders(self, request: Request) -> bool:
        return climb_of(request) is not None

    def _scheduled(self, again: Request) -> Request:
        if ATTEMPTS in again.meta and (plan := self._plans.for_url(again.url)).backoff_before_climb:
            wait = backoff(plan.delay_seconds, again.meta["retry_times"])
            again.meta[NOT_BEFORE] = clock.steady() + wait
        return again


class _KeepsSpelling(redirects.ReportingRedirects):
    def _spelling_of(self, url: str) -> str | None:
        return resolve(url) if _HIDES_PATH.search(url) else url


class RedirectMiddleware(_KeepsSpelling, redirects.RedirectMiddleware):
    leaves_bad_targets = True


class MetaRefreshMiddleware(_KeepsSpelling, redirects.MetaRefreshMiddleware):
    """Follows every refresh that Scrapy would, except a wall's."""

    def _hop_for(self, request: Request, climb: Climb, response: Response) -> Request | Response:
        is_wall = climb.current.analysis and climb.current.analysis.outcome.is_wall
        if is_wall or (climb.strategy.uses_browser and not is_for_own_browser(request)):
            return response
        return redirect.MetaRefreshMiddleware.process_response(self, request, response)


class CompressionMiddleware(compression.CompressionMiddleware):
    def _whole_body(self, request: Request, response: Response) -> Request | Response:
        return httpcompression.HttpCompressionMiddleware.process_response(self, request, response)


class _Storage(cache.JudgedStorage):
    def _skips_verdict(self, response: Response) -> bool:
        """Say whether a response is never judged, as a redirect to a filtered request is not."""
        return response.status in REDIRECT_STATUSES

    def _is_worth_keeping(self, attempt: AccessAttempt) -> bool:
        """Keep what the project would have cached. A shell stays only if no browser fills it."""
        is_shell = attempt.outcome.has_links_to_follow and attempt.strategy is Strategy.HTTP
        is_scrapys = attempt.decision and attempt.decision.cause == LEFT_TO_SCRAPY
        return bool(attempt.outcome.has_content or is_shell or is_scrapys)

    def _without_secrets(self, request: Request, response: Response) -> Response | None:
        is_ours = RENDERED in response.flags
        return super()._without_secrets(request, response) if is_ours else response


class CacheMiddleware(cache.CacheMiddleware):
    wrapper = _Storage


class HttpErrorMiddleware(httperror.HttpErrorMiddleware):
    """Makes an HttpError carry the attempts too."""

    def process_spider_input(self, response: Response) -> None:  # type: ignore[override]
        try:
            super().process_spider_input(response)
        except httperror.HttpError as error:
            failed = failure_of(response.request) if response.request else None
            raise failed.joined_with(error) if failed else error from None
