"""How long a browser waits for a page, as docs/outcomes.md has it."""

import pytest

from occam_crawler.fetch.browser.settling import MAX_WAIT, Activity, is_settled
from occam_crawler.fetch.browser.streams import StreamMemory, Streams
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

LONG = AccessOutcome(Outcome.SUCCESS, None, 200, word_count_estimate=500)
SHORT = AccessOutcome(Outcome.SUCCESS, None, 200, word_count_estimate=20)


def verdict(reason, status=200):
    return AccessOutcome(reason.outcome, reason, status)


def seconds_waited(
    seen, patience=1, timer=None, interval=False, requests=0, changing=False, stream=None, **more
):
    """Return when a page that keeps doing the same is left, to a tenth of a second."""
    for waited in (tenths / 10 for tenths in range(1000)):
        quiet_for = {"silent": waited, "delivering": 0}.get(stream)
        idle_for = 0 if changing else waited
        activity = Activity(timer, interval, requests, idle_for, quiet_for, **more)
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
        (verdict(Reason.JS_CHALLENGE), {"workers": 1}, MAX_WAIT),
        (verdict(Reason.CAPTCHA), {}, 0.5),
        (verdict(Reason.CAPTCHA), {"has_frames": True}, 3),
        (verdict(Reason.CAPTCHA), {"timer": 3}, 5),
        (verdict(Reason.CAPTCHA), {"workers": 4, "stream": "silent"}, 0.5),
        (verdict(Reason.CAPTCHA), {"requests": 1}, 5),
        (LONG, {"stream": "silent"}, 1.6),
        (SHORT, {"stream": "silent"}, 3.1),
        (verdict(Reason.JS_SHELL), {"stream": "silent"}, 6.1),
        (LONG, {"stream": "delivering"}, 10),
        (verdict(Reason.RATE_LIMITED, 429), {"timer": 0.1}, 0),
        (verdict(Reason.NOT_FOUND, 404), {"changing": True}, 0),
    ],
)
def test_the_wait_goes_by_the_verdict_and_by_what_the_page_is_doing(seen, activity, seconds):
    assert seconds_waited(seen, **activity) == seconds


SILENT, DELIVERING = Streams(["a.test/ws"]), Streams(["a.test/ws"], has_delivered=True)


@pytest.mark.parametrize(
    ("earlier", "now", "waits"),
    [
        ([], SILENT, True),
        ([(SILENT, False)] * 2, SILENT, False),
        ([(SILENT, False)] * 2, Streams(["a.test/other"]), True),
        ([(SILENT, False)] * 2, DELIVERING, True),
        ([(DELIVERING, False), *[(SILENT, False)] * 5], SILENT, True),
        ([(DELIVERING, True)] * 2, DELIVERING, False),
        ([(DELIVERING, True)] * 2, SILENT, False),
    ],
)
def test_a_heartbeat_or_an_endless_feed_delays_only_two_pages(earlier, now, waits):
    memory = StreamMemory()
    for streams, ran_out in earlier:
        memory.learn(streams, ran_out=ran_out)
    assert memory.are_worth_waiting_for(now) is waits
