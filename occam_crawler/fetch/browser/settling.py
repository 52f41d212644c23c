"""Deciding when a page in the browser has finished loading."""

from dataclasses import dataclass, replace

from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

QUIET = 0.1
"""Seconds without a change to the DOM after which a page is worth a look."""
MAX_WAIT = 20.0
"""The most seconds that any page is waited for, before a patient plan multiplies it."""
MAX_STREAMING = 10.0
"""Likewise for a stream that goes on adding text, as a live feed does for ever."""
LEAST_STREAM_GAP = 1.5
"""Seconds without new text after which a long page's stream has delivered."""

_SHORT_PAGE_WORDS = 60


@dataclass(frozen=True)
class Activity:
    """What a page is doing. All times are in seconds."""

    next_timer: float | None
    has_interval: bool
    requests: int
    """Scripts and data that it is waiting for."""
    idle_for: float
    """Since its DOM changed or a request of its ended."""
    stream_quiet_for: float | None = None
    """Since a WebSocket or event stream opened or added text. None if there is none to wait for."""
    workers: int = 0
    has_frames: bool = False


@dataclass(frozen=True)
class _Wait:
    timers: float
    """A timer is waited for if it is due within this."""
    requests: float
    """How long its requests are waited for."""
    churn: float
    """How long timers and a changing DOM are: a ticker never comes to rest."""
    idle: float = 0.0
    """How long it may do nothing visible, as while it computes."""
    stream_gap: float = 3
    """How long an open stream may add no text."""
    awaits_workers: bool = True


_CONTENT = _Wait(timers=0.3, requests=5, churn=1.5, stream_gap=LEAST_STREAM_GAP)
_MAY_CHANGE = _Wait(timers=3, requests=8, churn=4)
_UNFILLED = replace(_MAY_CHANGE, idle=1)
"""A framework such as React starts up in silence, and only then asks for the page's data."""
_SHELL = _Wait(timers=10, requests=MAX_WAIT, churn=12, idle=1.5, stream_gap=6)
_CHALLENGE = _Wait(timers=MAX_WAIT, requests=MAX_WAIT, churn=MAX_WAIT, idle=4)
# Time for a widget to start by itself, or to hand in its result. One that awaits a click may keep
# idle workers.
_WIDGET = _Wait(timers=4, requests=5, churn=5, idle=0.5, stream_gap=0, awaits_workers=False)
_FRAMED_WIDGET = replace(_WIDGET, idle=3)
"""What a widget does inside a frame cannot be seen."""
_BY_REASON: dict[str | None, _Wait | None] = {
    Reason.JS_CHALLENGE: _CHALLENGE,
    Reason.RATE_LIMITED: None,
    Reason.LEGAL: None,
    Reason.PAYMENT_REQUIRED: None,
}


def is_settled(
    verdict: AccessOutcome,
    activity: Activity,
    waited: float,
    patience: int,
    *,
    is_loading: bool = False,
) -> bool:
    """Say whether to stop waiting, `waited` seconds after the page first had this verdict."""
    wait = _UNFILLED if is_loading else _wait_for(verdict, activity)
    if wait is None:
        return True
    is_busy = activity.requests or (activity.workers and wait.awaits_workers)
    if is_busy and waited < wait.requests * patience:
        return False
    is_streaming = _is_within(activity.stream_quiet_for, wait.stream_gap * patience)
    if is_streaming and waited < MAX_STREAMING * patience:
        return False
    if waited >= wait.churn * patience:
        return True
    timer_is_near = _is_within(activity.next_timer, wait.timers * patience)
    # An interval may be a countdown or may be a clock, so it only stretches the idle time.
    idle = wait.idle * patience * (3 if activity.has_interval else 1)
    return not timer_is_near and activity.idle_for >= max(QUIET, idle)


def is_at_rest(activity: Activity) -> bool:
    """Say whether a page has done what a click or a scroll set off."""
    is_busy = activity.requests or activity.workers or _is_within(activity.next_timer, 1)
    return not is_busy and activity.idle_for >= QUIET


def is_long(verdict: AccessOutcome) -> bool:
    """Say whether a page has enough content that more is unlikely to come."""
    return verdict.ok and verdict.word_count_estimate > _SHORT_PAGE_WORDS


def _is_within(seconds: float | None, limit: float) -> bool:
    return seconds is not None and seconds <= limit


def _wait_for(verdict: AccessOutcome, activity: Activity) -> _Wait | None:
    if verdict.ok:
        return _CONTENT if is_long(verdict) else _MAY_CHANGE
    if verdict.outcome is Outcome.THIN_CONTENT:
        return _SHELL
    if verdict.reason == Reason.CAPTCHA:
        return _FRAMED_WIDGET if activity.has_frames else _WIDGET
    if verdict.reason in _BY_REASON:
        return _BY_REASON[verdict.reason]
    # A script can still put content in the place of a refusal, or of an app's "not found".
    return _MAY_CHANGE if verdict.http_status in (200, 403) else None
