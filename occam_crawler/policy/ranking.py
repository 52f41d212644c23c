"""Choosing the attempt that gives a URL its final outcome."""

from collections.abc import Sequence

from occam_crawler.policy.attempts import AccessAttempt, Action
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason


def final_attempt(attempts: Sequence[AccessAttempt]) -> AccessAttempt:
    """Return the attempt that was final in itself, or else the most informative, later on a tie."""
    last = attempts[-1]
    if last.decision is None or last.decision.action is not Action.GIVE_UP:
        return last
    return min(reversed(attempts), key=lambda attempt: _rank(attempt.outcome))


def _rank(verdict: AccessOutcome) -> int:
    status = verdict.http_status or 0
    most_informative_first = (
        verdict.reason in (Reason.LOGIN_REQUIRED, Reason.FORBIDDEN),
        verdict.outcome in (Outcome.CHALLENGE, Outcome.SOFT_BLOCK),
        verdict.reason in (Reason.BAD_CERTIFICATE, Reason.TLS_ERROR),
        400 <= status < 500 or verdict.reason in (Reason.RATE_LIMITED, Reason.OUTAGE),
        status >= 500 or verdict.reason == Reason.ERROR_PAGE,
        verdict.outcome is Outcome.THIN_CONTENT,
        verdict.outcome in (Outcome.TIMEOUT, Outcome.NETWORK_ERROR),
        True,
    )
    return most_informative_first.index(True)
