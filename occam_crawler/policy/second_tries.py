"""Whether a page that has content, but whose data failed, is loaded again before it is saved."""

from collections.abc import Sequence

from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.policy.plan import AccessPlan, EscalationMode
from occam_crawler.verdict.browser_evidence import Ruling, ruling_by
from occam_crawler.verdict.exchanges import REQUEST
from occam_crawler.verdict.reasons import Move
from occam_crawler.verdict.shortfalls import Shortfall


def second_try_for(
    shortfall: Shortfall, earlier: Sequence[AccessAttempt], plan: AccessPlan
) -> Ruling | None:
    """Return the failure that leads to another attempt, or None to save the page as it is.

    An error gets one more try, and a 429 as many as the plan has waits. The last never fails.
    """
    request = shortfall.request
    if not (request and shortfall.is_transient) or plan.escalation_mode is EscalationMode.STATIC:
        return None
    waits = sum(attempt.outcome.row.move is Move.WAIT for attempt in earlier)
    if request.status == 429:
        return ruling_by(request) if waits < plan.max_rate_limit_waits else None
    is_repeat = any(signal.startswith(REQUEST) for x in earlier for signal in x.outcome.signals)
    is_last = len(earlier) - waits + 1 >= plan.max_attempts
    return None if is_repeat or is_last else ruling_by(request)
