"""How long a browser waits for a page, as docs/outcomes.md has it."""

import pytest

from occam_crawler.fetch.browser.settling import MAX_WAIT, Activity, is_settled
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

LONG = AccessOutcome(Outcome.SUCCESS, None, 200, word_count_estimate=500)
SHORT = AccessOutcome(Outcome.SUCCESS, None, 200, word_count_estimate=20)


def verdict(reason, status=200):
    return AccessOutcome(reason.outcome, reason, status)


def seconds_waited(seen, patience=1, timer=None, interval=False, requests=0, changing=False):
    """Return when a page that keeps doing the same is left, to a tenth of a second."""
    for waited in (tenths / 10 for tenths in range(1000)):
        activity = Activity(timer, interval, requests, 0 if changing else waited)
        if is_settled(seen, activity, waited, patience):
            return waited
    return None


@pytest.mark.parametrize(
    ("seen", "activity", "seconds"),
    [
        (LONG, {}, 0.1),
        (LONG, {"timer": 2}, 0.1),
        (LONG, {"timer": 0.2}, 1.5),
        (LONG, {"changing": True}, 1.5),
        (LONG, {"requests": 1}, 5),
        (SHORT, {"timer": 2}, 4),
        (SHORT, {"requests": 1}, 8),
        (verdict(Reason.FORBIDDEN, 403), {"timer": 2}, 4),
        (verdict(Reason.JS_SHELL), {}, 1.5),
        (verdict(Reason.JS_SHELL), {"interval": True}, 4.5),
        (verdict(Reason.JS_SHELL), {"patience": 3}, 4.5),
        (verdict(Reason.JS_SHELL), {"timer": 9}, 12),
        (verdict(Reason.JS_CHALLENGE), {}, 4),
        (verdict(Reason.JS_CHALLENGE), {"requests": 1}, MAX_WAIT),
        (verdict(Reason.JS_CHALLENGE), {"timer": 1, "patience": 3}, 3 * MAX_WAIT),
        (verdict(Reason.CAPTCHA), {"requests": 1}, 0),
        (verdict(Reason.RATE_LIMITED, 429), {"timer": 0.1}, 0),
        (verdict(Reason.NOT_FOUND, 404), {"changing": True}, 0),
    ],
)
def test_the_wait_goes_by_the_verdict_and_by_what_the_page_is_doing(seen, activity, seconds):
    assert seconds_waited(seen, **activity) == seconds
