"""The first middleware: it opens a request's climb, and chooses the rung for each attempt."""

import logging
import time
from dataclasses import replace

from scrapy import Request

from occam_crawler.access.outcomes import Reason
from occam_crawler.access.policy.plan import BackendPolicy
from occam_crawler.access.strategies import Strategy
from occam_crawler.ladder.climb import CLIMB, STRATEGY, Climb, climb_of, is_exempt
from occam_crawler.ladder.controller import decide_now, end_climb, failure, is_trial
from occam_crawler.ladder.exceptions import Fault, NotYet
from occam_crawler.ladder.pacing import check_pace
from occam_crawler.middlewares.base import Component
from occam_crawler.scope.urls import host_of, is_web

logger = logging.getLogger(__name__)


class StartMiddleware(Component):
    async def process_request(self, request: Request) -> None:
        if request.meta.get("is_start_request") and self.runtime.is_guest:
            self._trust(request)
        if is_exempt(request):
            request.meta.pop(CLIMB, None)
            return
        climb = climb_of(request) or self._open(request)
        # Being rescheduled needs dont_filter, which would also turn the offsite filter off.
        request.dont_filter = climb.dont_filter
        if not self.runtime.knowledge.knows(climb.url):
            await self.runtime.knowledge.recall(climb.url)
        if not climb.current.begun:
            climb.current.begun = True
            self._begin(request, climb)
        check_pace(self.runtime, request.url)

    def _trust(self, request: Request) -> None:
        climb = climb_of(request)
        url = climb.url if climb else request.meta.get("redirect_urls", [request.url])[0]
        if is_web(url):
            self.runtime.addresses.trust_seed(host_of(url))

    def _open(self, request: Request) -> Climb:
        plan = self.runtime.plans.for_url(request.url)
        if wanted := request.meta.get(STRATEGY):
            plan = replace(plan, preferred_start_strategy=Strategy.parse(wanted))
        if request.method != "GET":
            # Sending it again could order twice, and a browser would not send it at all.
            plan = replace(
                plan,
                backend_policy=BackendPolicy.HTTP,
                preferred_start_strategy=None,
                max_attempts=1,
                max_rate_limit_waits=0,
            )
        climb = request.meta[CLIMB] = Climb(
            url=request.url,
            fetch_url=request.url,
            plan=plan,
            site=host_of(request.url),
            wants_file=self.runtime.is_guest,
            headers=request.headers.copy(),
            cookies=request.cookies,
            priority=request.priority,
            dont_filter=request.dont_filter,
            method=request.method,
        )
        return climb

    def _begin(self, request: Request, climb: Climb) -> None:
        climb.strategy = self._rung(request, climb)
        request.meta[STRATEGY] = climb.strategy.value
        if climb.current.error:
            raise climb.current.error
        if not climb.attempts:
            self._admit(climb)
        if climb.strategy is not Strategy.HTTP and not self.runtime.serves_browser:
            message = "the project's own DOWNLOAD_HANDLERS keep the ladder from its browser"
            raise Fault(Reason.BROWSER_UNAVAILABLE, message)

    def _rung(self, request: Request, climb: Climb) -> Strategy:
        if not climb.attempts:
            return (
                Strategy.HTTP
                if climb.is_sitemap or (climb.is_seed and climb.wants_file)
                else self.runtime.knowledge.first_rung(climb)
            )
        last = climb.attempts[-1]
        if climb.current.error:
            return (last.decision and last.decision.next_strategy) or last.strategy
        # While the URL waited, a sibling may have got through or been given up.
        decision, earlier = decide_now(self.runtime, climb), last.decision
        if earlier is None or decision.next_strategy is not earlier.next_strategy:
            last.decision = replace(decision, delay_seconds=earlier.delay_seconds if earlier else 0)
            logger.debug("%s: %s (%s)", climb.url, decision.action, decision.cause)
        if decision.next_strategy is None:
            last.decision = decision
            end_climb(self.crawler, request, climb)
            raise failure(request, climb)
        site = self.runtime.budgets.get(climb.site)
        if site and not is_trial(self.runtime, climb) and not site.take_turn(climb.url, last):
            raise NotYet(time.time(), "a sibling is climbing")
        return decision.next_strategy

    def _admit(self, climb: Climb) -> None:
        if climb.strategy is Strategy.VISIBLE and not climb.in_window:
            raise Fault(Reason.MANUAL, "not requested: left to a person")
        site = self.runtime.budgets.get(climb.site)
        if site and site.is_spent(climb.url):
            message = "not requested: this part of the site has refused too often"
            raise Fault(Reason.SITE_BUDGET_EXHAUSTED, message)
