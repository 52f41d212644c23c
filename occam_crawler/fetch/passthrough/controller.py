"""The add-on's controller, which never takes away what Scrapy alone would give.

It climbs for walls and shells. Anything else, and the first response if no rung does better, goes
on through the project's middlewares as it would without the add-on.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from scrapy import Request
from scrapy.http import Response, TextResponse
from scrapy.utils.response import response_from_dict

from occam_crawler import clock
from occam_crawler.fetch.hosts.pacing import retry_after_of
from occam_crawler.fetch.ladder.announcements import announce_attempt
from occam_crawler.fetch.ladder.climb import OUTCOME, STRATEGY, Climb
from occam_crawler.fetch.ladder.controller import LadderController
from occam_crawler.fetch.ladder.exceptions import Fault, GivenUp, NotYet
from occam_crawler.fetch.ladder.faults import budget_exhausted, is_attempts_error
from occam_crawler.fetch.ladder.judging import CLIMBED, WITHHELD
from occam_crawler.fetch.ladder.requests import OF_ONE_ATTEMPT, is_for_own_browser
from occam_crawler.fetch.passthrough.rules import (
    FIRST_RESPONSE,
    LEFT_TO_SCRAPY,
    is_for_a_file,
    is_for_the_ladder,
    reads_refusals,
)
from occam_crawler.fetch.passthrough.sites import PassthroughSiteAccounts
from occam_crawler.page.embedded_data import with_embedded_data
from occam_crawler.policy.attempts import Action, Decision
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.policy.strategies import Strategy
from occam_crawler.verdict.outcomes import Reason

_WAITS_SINCE = "access_waits_since"
_LEAST_PAUSE, _MOST_PAUSE = 0.1, 5.0


class PassthroughController(LadderController):
    _sites: PassthroughSiteAccounts

    def _is_for_a_component(self, request: Request) -> bool:
        """Say whether to skip a request. Media and inline requests are judged too."""
        return super()._is_for_a_component(request) and request.url.endswith("/robots.txt")

    def _seconds_left(self, climb: Climb, download_timeout: float | None) -> float:
        if download_timeout and not (climb.strategy.uses_browser or self._config.has_set_timeout):
            return download_timeout
        return super()._seconds_left(climb, download_timeout)

    def deadline_if_unjudged(self, plan: AccessPlan) -> None:
        """Set no deadline, since the project's DOWNLOAD_TIMEOUT applies by itself."""

    def _choose_rung(self, request: Request, climb: Climb) -> Strategy:
        """Choose the rung. Waiting URLs poll, since Scrapy's scheduler cannot hold them."""
        now = clock.steady()
        if self._sites.waits_for_climber(climb):
            waited = now - request.meta.setdefault(_WAITS_SINCE, now)
            if waited < climb.plan.max_wait_seconds:
                pause = min(max(waited / 4, _LEAST_PAUSE), _MOST_PAUSE)
                raise NotYet(now + pause, "a sibling is climbing")
            self._sites.end_climbers_turn(climb)  # Another component has dropped its request.
        request.meta.pop(_WAITS_SINCE, None)
        return super()._choose_rung(request, climb)

    def _is_spent(self, request: Request, climb: Climb) -> bool:
        return self._sites.is_spent(climb) and not reads_refusals(self._crawler, request)

    @contextmanager
    def downloading(self, request: Request, climb: Climb) -> Iterator[float]:
        # The budget may have run out while the request was in its slot's queue.
        if not (climb.attempts or climb.current.redirected) and self._is_spent(request, climb):
            raise budget_exhausted()
        with super().downloading(request, climb) as seconds:
            yield seconds

    def completed(self, request: Request, rendered: Response) -> Response:
        """Return the rendered page with its shell's JSON, which the spider may want."""
        first = request.meta.get(FIRST_RESPONSE)
        if not (first and first["meta"][OUTCOME].has_links_to_follow):
            return rendered
        shell = response_from_dict(first["response"])
        if not (isinstance(shell, TextResponse) and isinstance(rendered, TextResponse)):
            return rendered
        return rendered.replace(body=with_embedded_data(rendered.text, shell.text))

    async def finish_with_response(
        self, request: Request, climb: Climb, response: Response
    ) -> Request | Response:
        if climb.target.is_robots:
            return response
        is_ours, verdict = is_for_the_ladder(request, climb, response), request.meta[OUTCOME]
        self._add_attempt(request, climb, len(response.body), retry_after_of(response))
        if not is_ours and (verdict.has_content or verdict.is_wall or _is_as_asked(request, climb)):
            self._leave_to_scrapy(request, climb)
            return (
                _flagged(response, WITHHELD) if verdict.reason == Reason.REDIRECT_LOOP else response
            )
        first = request.meta.setdefault(FIRST_RESPONSE, _hold(request, response))
        if instead := await self._follow_policy(request, climb):
            return instead
        is_answer = climb.current.raw and not (is_ours or verdict.has_links_to_follow)
        is_past_wall = is_answer and first["meta"][OUTCOME].is_wall
        return response if is_past_wall else self._first_again(request, climb, first)

    async def finish_with_error(
        self, request: Request, climb: Climb, error: Exception
    ) -> Request | Response | None:
        if isinstance(error, NotYet) or climb.target.is_robots:
            return await super().finish_with_error(request, climb, error)
        first = request.meta.get(FIRST_RESPONSE)
        if not is_attempts_error(error):
            if not (first or isinstance(error, GivenUp)):
                self._sites.release(climb)
                return None
            self._end(request, climb)
        else:
            self._add_attempt(request, climb)
            if _is_as_asked(request, climb):
                self._leave_to_scrapy(request, climb)
                return None
            if instead := await self._follow_policy(request, climb):
                return instead
        is_forbidden = isinstance(error, Fault) and error.reason == Reason.DISALLOWED
        if is_forbidden and first and first["meta"][OUTCOME].is_wall:
            return None
        return self._first_again(request, climb, first) if first else None

    def _leave_to_scrapy(self, request: Request, climb: Climb) -> None:
        attempt = climb.attempts[-1]
        has_passed = attempt.outcome.has_content or climb.current.browser.clearance
        if has_passed and not is_for_own_browser(request):
            self._sites.charge(climb)
        if 200 <= (attempt.outcome.http_status or 0) < 300:  # To a project, JSON is content too.
            self._sites.replenish(climb)
        attempt.decision = (
            self._sites.decide(climb)
            if attempt.outcome.ok
            else Decision(Action.STOP, LEFT_TO_SCRAPY)
        )
        announce_attempt(self._crawler, request, climb)
        self._end(request, climb)

    def _end(self, request: Request, climb: Climb) -> None:
        request.meta.pop(FIRST_RESPONSE, None)
        super()._end(request, climb)

    def _first_again(self, request: Request, climb: Climb, first: dict[str, Any]) -> Response:
        """Return the first response, flagged to be dropped if it is a wall with status 2xx."""
        response = _flagged(response_from_dict(first["response"]), CLIMBED)
        for key in OF_ONE_ATTEMPT:
            request.meta.pop(key, None)
        request.meta.update(first["meta"])
        is_no_page = is_for_a_file(request, climb) or any(
            (seen.is_wall and (seen.http_status or 0) < 300)
            or seen.reason == Reason.EXPECTED_MISSING
            for seen in (attempt.outcome for attempt in climb.attempts)
        )
        return _flagged(response, WITHHELD) if is_no_page and response.status < 300 else response


def _is_as_asked(request: Request, climb: Climb) -> bool:
    """Say whether an attempt is one that the project would have made without the add-on."""
    return climb.strategy is Strategy.HTTP or is_for_own_browser(request)


def _hold(request: Request, response: Response) -> dict[str, Any]:
    keys = {STRATEGY, *OF_ONE_ATTEMPT} & request.meta.keys()
    return {"response": response.to_dict(), "meta": {key: request.meta[key] for key in keys}}


def _flagged(response: Response, flag: str) -> Response:
    return response.replace(flags=[*response.flags, flag])
