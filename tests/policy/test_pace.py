"""The pace that a host has asked for."""

from occam_crawler.policy.sites.pace import Pace


def test_a_burst_of_limits_slows_a_host_once_and_good_answers_ease_it():
    pace = Pace(max_wait=300)
    for _ in range(8):
        pace.slow_down(sent_at=1, now=2)
    assert pace.delay == 0.2
    pace.slow_down(sent_at=3, now=4)
    assert pace.delay == 0.4
    for _ in range(100):
        pace.answered()
    assert pace.delay == 0


def test_a_host_that_stays_limited_is_closed():
    by_time, by_urls = Pace(max_wait=300), Pace(max_wait=300)
    for now in (0, 120):
        by_time.pause(120, now, fresh_url=False)
        by_urls.gave_up()
    assert not by_time.is_closed(240) and not by_urls.is_closed(0)
    by_time.pause(120, 240, fresh_url=False)
    by_urls.pause(1, 0, fresh_url=True)
    assert by_time.is_closed(241) and by_urls.is_closed(299) and not by_urls.is_closed(301)


def test_a_pause_is_never_shortened_and_holds_the_host():
    pace = Pace(max_wait=300)
    pace.pause(60, 0, fresh_url=True)
    pace.pause(5, 1, fresh_url=True)
    assert pace.paused_until == 60 and pace.is_holding(59) and not pace.is_holding(60)


def test_a_good_answer_starts_the_count_of_waits_anew():
    pace = Pace(max_wait=300)
    pace.pause(200, 0, fresh_url=False)
    pace.answered()
    pace.pause(200, 200, fresh_url=False)
    assert not pace.is_closed(201)


def test_crawl_delay_is_the_least_delay_unless_it_is_past_the_cap():
    slow, absurd = Pace(300, crawl_delay=10), Pace(300, crawl_delay=301)
    for now in range(20):
        slow.slow_down(now, now)
    assert (slow.slowdown, slow.delay, slow.is_closed(0)) == (8, 10, False)
    assert absurd.is_closed(0)


def test_a_503_slows_a_host_much_only_if_retries_fail_too():
    pace = Pace(max_wait=300)
    for now in range(10):
        pace.failed(now, now, is_retry=False)
    assert pace.delay == 0.4
    for now in range(10, 20):
        pace.failed(now, now, is_retry=now == 10)
    assert pace.delay == 8
    delays = [(pace.answered(), pace.delay)[1] for _ in range(50)]
    assert delays == sorted(delays, reverse=True) and delays[9] < 3 and delays[-1] == 0
