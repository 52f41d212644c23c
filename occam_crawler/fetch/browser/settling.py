"""Deciding when a page in the browser has finished loading."""

from dataclasses import dataclass

from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

QUIET = 0.1
"""Seconds without a change to the DOM after which a page is worth a look."""
MAX_WAIT = 20.0
"""The most seconds that any page is waited for, before a patient plan multiplies it."""

_SHORT_PAGE_WORDS = 60


@dataclass(frozen=True)
class Activity:
    """What a page is doing. All times are in seconds."""

    next_timer: float | None
    has_interval: bool
    requests: int
    """Scripts and data that it is waiting for, and workers that it has running."""
    idle_for: float
    """Since its DOM changed or a request of its ended."""


@dataclass(frozen=True)
class _Wait:
    timers: float
    """A timer is waited for if it is due within this."""
    requests: float
    """How long its requests are waited for."""
    churn: float
    """How long timers and a changing DOM are: a ticker never comes to rest."""
    idle: float = 0.0
    """How long it may do nothing visible, as while it computes or listens on a socket."""


_CONTENT = _Wait(timers=0.3, requests=5, churn=1.5)
_MAY_CHANGE = _Wait(timers=3, requests=8, churn=4)
_SHELL = _Wait(timers=10, requests=MAX_WAIT, churn=12, idle=1.5)
_CHECK = _Wait(timers=MAX_WAIT, requests=MAX_WAIT, churn=MAX_WAIT, idle=4)


def is_settled(
    verdict: AccessOutcome,
    activity: Activity,
    waited: float,
    patience: int,
    *,
    is_loading: bool = False,
) -> bool:
    """Say whether to stop waiting, `waited` seconds after the page first had this verdict."""
    wait = _MAY_CHANGE if is_loading else _wait_for(verdict)
    if wait is None:
        return True
    if activity.requests and waited < wait.requests * patience:
        return False
    if waited >= wait.churn * patience:
        return True
    timer_is_near = (
        activity.next_timer is not None and activity.next_timer <= wait.timers * patience
    )
    # An interval may be a countdown or may be a clock, so it only stretches the idle time.
    idle = wait.idle * patience * (3 if activity.has_interval else 1)
    return not timer_is_near and activity.idle_for >= max(QUIET, idle)


def is_at_rest(activity: Activity) -> bool:
    """Say whether a page has done what a click or a scroll set off."""
    timer_is_near = activity.next_timer is not None and activity.next_timer <= 1
    return not (activity.requests or timer_is_near) and activity.idle_for >= QUIET


def _wait_for(verdict: AccessOutcome) -> _Wait | None:
    if verdict.ok:
        return _CONTENT if verdict.word_count_estimate > _SHORT_PAGE_WORDS else _MAY_CHANGE
    if verdict.reason == Reason.JS_CHALLENGE:
        return _CHECK
    if verdict.outcome is Outcome.THIN_CONTENT:
        return _SHELL
    if verdict.reason in (
        Reason.CAPTCHA,
        Reason.RATE_LIMITED,
        Reason.LEGAL,
        Reason.PAYMENT_REQUIRED,
    ):
        return None
    # A script can still put content in the place of a refusal, or of an app's "not found".
    return _MAY_CHANGE if verdict.http_status in (200, 403) else None
