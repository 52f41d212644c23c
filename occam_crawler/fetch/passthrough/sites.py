"""Site accounts in someone else's project: each host is a site, opened by its first request."""

from occam_crawler.fetch.hosts.sites import SiteAccounts, SiteState
from occam_crawler.fetch.ladder.climb import Climb
from occam_crawler.fetch.passthrough.rules import LEFT_TO_SCRAPY
from occam_crawler.policy.plan import EscalationMode
from occam_crawler.policy.sites.budget import SiteBudget
from occam_crawler.policy.strategies import Strategy
from occam_crawler.verdict.outcomes import Reason


class PassthroughSiteAccounts(SiteAccounts):
    def first_rung(self, climb: Climb) -> Strategy:
        """Return the first rung, ignoring learnt ones, which would change a plain page's bytes."""
        return climb.plan.initial_strategy

    def take_turn(self, climb: Climb) -> bool:
        return not climb.attempts[-1].outcome.is_wall or super().take_turn(climb)

    def waits_for_climber(self, climb: Climb) -> bool:
        site = self._budget(climb)
        return bool(site and site.climber_before(climb.url))

    def end_climbers_turn(self, climb: Climb) -> None:
        if (site := self._budget(climb)) and (climber := site.climber_before(climb.url)):
            site.release(climber)

    def release(self, climb: Climb) -> None:
        """Release the other URLs in a directory, without learning anything."""
        if site := self._budget(climb):
            site.release(climb.url)

    def replenish(self, climb: Climb) -> None:
        if site := self._budget(climb):
            site.replenish(climb.url)

    def charge(self, climb: Climb) -> None:
        if not _needs_sign_in(climb):
            super().charge(climb)
        elif climb.current.browser.clearance:  # The form's POST is to pass the same check.
            self._hosts.learn(climb, climb.attempts[-1])

    def settle(self, climb: Climb) -> None:
        decision = climb.attempts[-1].decision
        if _needs_sign_in(climb) or (decision and decision.cause == LEFT_TO_SCRAPY):
            self.release(climb)
        else:
            super().settle(climb)

    def forget_host(self, host: str) -> None:
        self.open.pop(host, None)

    def _budget(self, climb: Climb) -> SiteBudget | None:
        """Return the budget for a request, or None if it cannot climb, as a form's cannot."""
        if climb.plan.escalation_mode is EscalationMode.STATIC:
            return None
        if climb.site not in self.open:
            self.open[climb.site] = SiteState(SiteBudget(climb.plan))
        return self.open[climb.site].budget


def _needs_sign_in(climb: Climb) -> bool:
    """Say whether it is a sign-in, which spends no budget, as the spider may sign in next."""
    return climb.attempts[-1].outcome.reason == Reason.LOGIN_REQUIRED
