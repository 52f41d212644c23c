"""Which checks a crawl was free to make, so that its report can say why it has none."""

from enum import StrEnum

from occam_crawler.policy.plan import AccessPlan


class AllowedChecks(StrEnum):
    ALL = "all"
    WITHOUT_BROWSER = "without_browser"
    NONE = "none"


def checks_allowed_by(plan: AccessPlan) -> AllowedChecks:
    if not plan.allows_checks:
        return AllowedChecks.NONE
    has_browser = any(rung.uses_browser for rung in plan.rungs)
    return AllowedChecks.ALL if has_browser else AllowedChecks.WITHOUT_BROWSER
