"""The control check's decisions: which failures need one, what is asked, and what that shows."""

from collections.abc import Sequence
from enum import Enum, auto
from math import ceil

from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.policy.backoff import backoff
from occam_crawler.policy.checks.findings import Finding
from occam_crawler.policy.checks.missing_page import is_stand_in
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.verdict.outcomes import AccessOutcome, Flag, Reason
from occam_crawler.verdict.statuses import FIREWALL_STATUSES, GATEWAY_STATUSES

_LEAST_WAIT = 0.25
"""The default DOWNLOAD_DELAY. A shorter wait would be no pause."""
_WAITS_FACTOR = {Finding.RATE_LIMIT: 2.0, Finding.OUTAGE: 1.5}
"""Times `max_rate_limit_waits`. By default that is 189 s for a rate limit, which outlasts one
that counts by the minute, and 93 s for an outage."""
_DROPS_IN_A_ROW = 3


class Symptom(Enum):
    """A failure that may be one path's or the whole server's."""

    REFUSAL = auto()
    CHALLENGE = auto()
    STAND_IN = auto()
    """The site's answer to a dead link, which a limiter may send too."""
    NAMED_WAIT = auto()
    """403 or 503 with Retry-After."""
    DROPPED = auto()
    UNAVAILABLE = auto()
    ERROR = auto()
    TIMEOUT = auto()


class Step(Enum):
    CONTROL = auto()
    """Ask for a URL that worked."""
    REFUSED = auto()
    """After a rest, ask for the URL that was refused."""


class Buster(Enum):
    """What a server makes of the parameter that takes a control past its caches."""

    UNTRIED = auto()
    SERVED = auto()
    IN_DOUBT = auto()
    """It has been refused where the plain URL was not, and no header showed a cache."""
    REFUSED = auto()
    """That outlasted every wait, so it is the parameter that the server refuses."""


_SYMPTOMS: dict[str | None, Symptom] = {
    Reason.FORBIDDEN: Symptom.REFUSAL,
    Reason.REFUSAL: Symptom.REFUSAL,
    Reason.REPEATED_TEXT: Symptom.REFUSAL,
    Reason.CAPTCHA: Symptom.CHALLENGE,
    Reason.JS_CHALLENGE: Symptom.CHALLENGE,
    Reason.RATE_LIMITED: Symptom.NAMED_WAIT,
    Reason.OUTAGE: Symptom.NAMED_WAIT,
    Reason.CONNECTION_RESET: Symptom.DROPPED,
    Reason.CONNECTION_REFUSED: Symptom.UNAVAILABLE,
    Reason.HOST_UNREACHABLE: Symptom.UNAVAILABLE,
    Reason.ERROR_PAGE: Symptom.ERROR,
    Reason.DEADLINE: Symptom.TIMEOUT,
    **{f"http_{status}": Symptom.ERROR for status in (408, *range(500, 600))},
    **{f"http_{status}": Symptom.REFUSAL for status in FIREWALL_STATUSES},
    "http_503": Symptom.UNAVAILABLE,
}
WALLS = (Symptom.REFUSAL, Symptom.CHALLENGE, Symptom.STAND_IN)
_OF_AN_OUTAGE = (Symptom.UNAVAILABLE, Symptom.ERROR, Symptom.TIMEOUT)

# A ban can lapse just before a control, so one answer shows little. A limiter that refuses a
# request after a rest does not let in the next, which had none. After a Retry-After nothing may
# follow, so there both controls come first.
_AROUND = (Step.CONTROL, Step.REFUSED, Step.CONTROL)
_BEFORE = (Step.CONTROL, Step.CONTROL, Step.REFUSED)
AFTER_A_LIMIT = (Step.CONTROL, *_AROUND)
"""Near a limiter's pace it refuses every second request, which may always be the same URL."""
ONE_CONTROL, ONE_REPEAT = (Step.CONTROL,), (Step.REFUSED,)
STEPS = {
    Symptom.REFUSAL: _AROUND,
    Symptom.CHALLENGE: _AROUND,
    Symptom.STAND_IN: _AROUND,
    Symptom.NAMED_WAIT: _BEFORE,
    Symptom.DROPPED: _AROUND,
    Symptom.UNAVAILABLE: _AROUND,
    Symptom.ERROR: ONE_CONTROL,
    Symptom.TIMEOUT: ONE_CONTROL,
}

REASONS = {
    Finding.RATE_LIMIT: Reason.RATE_LIMITED,
    Finding.LAPSED: Reason.RATE_LIMITED,
    Finding.OUTAGE: Reason.OUTAGE,
}
"""The reason that each finding gives a failure. The others leave it as it is."""


def symptom_of(verdict: AccessOutcome) -> Symptom | None:
    """Return how a request failed, if it was sent and a control could explain the failure."""
    if {Flag.ROBOTS_TXT, Flag.HOST_CLOSED} & set(verdict.detected_markers):
        return None
    return Symptom.STAND_IN if is_stand_in(verdict) else _SYMPTOMS.get(verdict.reason)


def is_transient(verdict: AccessOutcome) -> bool:
    """Say whether a failure is an error or a named wait, which the next request may not meet."""
    return symptom_of(verdict) not in (None, *WALLS)


def is_unavailable(verdict: AccessOutcome) -> bool:
    """Say whether a status, with no wall in its body, says that the site cannot answer now."""
    return verdict.http_status in GATEWAY_STATUSES and is_transient(verdict)


def has_failed_before(earlier: Sequence[AccessAttempt]) -> bool:
    """Say whether a URL's last attempt was an error, or has been waited out."""
    return bool(earlier) and is_transient(earlier[-1].outcome)


def is_due_now(
    verdict: AccessOutcome, earlier: Sequence[AccessAttempt], *, by_browser: bool, drops: int
) -> bool:
    """Say whether a failure is checked before the policy acts on it.

    A wall is, unless it is a script check that no browser has tried. An error gets its retry
    first, unless it is the third of the server's `drops` in a row.
    """
    symptom = symptom_of(verdict)
    if symptom in (None, Symptom.NAMED_WAIT):
        return False
    if symptom in WALLS:
        return by_browser or verdict.reason != Reason.JS_CHALLENGE
    return has_failed_before(earlier) or (symptom is Symptom.DROPPED and drops >= _DROPS_IN_A_ROW)


def is_due_after_wait(
    attempts: Sequence[AccessAttempt], plan: AccessPlan, *, is_doubted: bool
) -> bool:
    """Say whether a Retry-After has proved untrue, so that a check comes before the next attempt.

    That takes two in a row, or one where other URLs have shown the server's to be untrue.
    """
    needed = 1 if is_doubted else min(2, max(plan.max_rate_limit_waits, 1))
    return len(attempts) >= needed and all(map(named_a_wait, attempts[-needed:]))


def named_a_wait(attempt: AccessAttempt) -> bool:
    """Say whether an attempt got a 403 or 503 with Retry-After, which no check has explained."""
    verdict = attempt.outcome
    is_unexplained = Flag.WHOLE_HOST not in verdict.detected_markers
    is_named = symptom_of(verdict) is Symptom.NAMED_WAIT and attempt.retry_after is not None
    return is_named and is_unexplained and verdict.http_status != 429


def may_bust_cache(failed_url: str, failure: AccessOutcome) -> bool:
    """Say whether a control that answered is sent again with a parameter that no cache knows.

    It need not look cached, since nginx's cache gives no sign of itself.
    """
    if is_unavailable(failure):
        return True
    # Some sites refuse every URL with a query.
    return "?" not in failed_url and symptom_of(failure) is not Symptom.STAND_IN


def read_control(control: AccessOutcome, failure: AccessOutcome, *, had_clearance: bool) -> Finding:
    """Return what the answer for a URL that worked shows about another URL's failure."""
    symptom = symptom_of(control)
    if symptom is None:
        is_answer = control.http_status and control.reason != Reason.PROXY_ERROR
        return Finding.OWN_REFUSAL if is_answer else Finding.INCONCLUSIVE
    if symptom is Symptom.STAND_IN and symptom_of(failure) is not symptom:
        return Finding.OWN_REFUSAL  # The witness was a dead link, and the server still says so.
    if symptom is Symptom.CHALLENGE and had_clearance:
        return Finding.INCONCLUSIVE  # The clearance may only have expired.
    if symptom is Symptom.TIMEOUT and symptom_of(failure) in WALLS:
        return Finding.INCONCLUSIVE
    is_outage = symptom in _OF_AN_OUTAGE or is_unavailable(control)
    return Finding.OUTAGE if is_outage else Finding.RATE_LIMIT


def read_past_cache(
    control: AccessOutcome, failure: AccessOutcome, *, had_clearance: bool
) -> Finding:
    """Return what a control with a new parameter shows. A new failure may be of that parameter."""
    finding = read_control(control, failure, had_clearance=had_clearance)
    is_same = control.http_status in (failure.http_status, 429)
    is_proof = finding in (Finding.RATE_LIMIT, Finding.OUTAGE) and (
        is_same or is_unavailable(control)
    )
    return finding if is_proof else Finding.OWN_REFUSAL


def read_repeat(repeat: AccessOutcome, failure: AccessOutcome) -> Finding:
    """Return what it shows that a refused URL is asked for again, after a control has answered."""
    if repeat.http_status == 429:
        return Finding.RATE_LIMIT
    is_page = repeat.has_links_to_follow or repeat.has_content
    is_same = repeat.http_status == failure.http_status and not is_page
    if is_same or symptom_of(repeat) or not repeat.http_status:
        return Finding.OWN_REFUSAL
    is_outage = symptom_of(failure) in _OF_AN_OUTAGE or is_unavailable(failure)
    return Finding.OUTAGE if is_outage else Finding.LAPSED


def most_waits(finding: Finding, plan: AccessPlan) -> int:
    return ceil(plan.max_rate_limit_waits * _WAITS_FACTOR[finding])


def next_wait(finding: Finding, plan: AccessPlan, waits: int, waited: float) -> float | None:
    """Return how long to leave a server alone after some `waits`, or None to give it up.

    Each is twice the last, since some bans start anew with every request.
    """
    left = plan.max_wait_seconds - waited
    if waits >= most_waits(finding, plan) or left <= 0:
        return None
    return min(backoff(max(plan.delay_seconds, _LEAST_WAIT), waits + 1), left)
