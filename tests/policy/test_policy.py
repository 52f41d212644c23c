"""The policy's table, its ceilings, and what holds for any outcomes under any plan."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from occam_crawler.config.layers import Plans
from occam_crawler.config.playbooks import Playbook
from occam_crawler.policy.attempts import AccessAttempt, Action, escalations
from occam_crawler.policy.backoff import MAX_BACKOFF, backoff, parse_retry_after
from occam_crawler.policy.decisions import Budget, decide
from occam_crawler.policy.plan import AccessPlan, BackendPolicy, EscalationMode
from occam_crawler.policy.ranking import final_attempt
from occam_crawler.policy.strategies import Strategy
from occam_crawler.verdict.outcomes import AccessOutcome, Flag, Outcome, Reason
from occam_crawler.verdict.reasons import TABLE, next_step
from tests.support.crawling import ROOT

OK = AccessOutcome(Outcome.SUCCESS)
THIN = AccessOutcome(Outcome.THIN_CONTENT, Reason.JS_SHELL)
STARVED = AccessOutcome(Outcome.THIN_CONTENT, Reason.JS_SHELL, 200, (Flag.REQUEST_REFUSED,))
SOFT = AccessOutcome(Outcome.SOFT_BLOCK, Reason.REFUSAL)
CAPTCHA = AccessOutcome(Outcome.CHALLENGE, Reason.CAPTCHA)
FORBIDDEN = AccessOutcome(Outcome.HARD_BLOCK, Reason.FORBIDDEN, 403)
LIMITED = AccessOutcome(Outcome.HARD_BLOCK, Reason.RATE_LIMITED, 429)
ERROR = AccessOutcome(Outcome.NETWORK_ERROR, "http_500", 500)
NO_HOST = AccessOutcome(Outcome.NETWORK_ERROR, Reason.DNS_FAILURE)
BAD_TLS = AccessOutcome(Outcome.NETWORK_ERROR, Reason.BAD_CERTIFICATE)
TIMEOUT = AccessOutcome(Outcome.TIMEOUT, Reason.DEADLINE)
GONE = AccessOutcome(Outcome.UNKNOWN_FAILURE, Reason.NOT_FOUND, 404)
LOST = AccessOutcome(Outcome.UNKNOWN_FAILURE, Reason.LEASE_EXPIRED)


def climb(outcomes, plan, budgets=None):
    """Play the outcomes, keeping to the last, until the policy stops."""
    attempts, rung, budgets = [], plan.initial_strategy, budgets or [Budget()]
    while rung is not None:
        index = len(attempts)
        assert index < 50
        budget = budgets[min(index, len(budgets) - 1)]
        attempts.append(
            AccessAttempt(index + 1, rung, "", 0, outcomes[min(index, len(outcomes) - 1)])
        )
        attempts[-1].decision = decide(attempts, plan, budget)
        assert decide(attempts, plan, budget) == attempts[-1].decision
        rung = attempts[-1].decision.next_strategy
    return attempts


@pytest.mark.parametrize(
    ("outcomes", "plan", "rungs"),
    [
        ([THIN], {}, "http playwright"),
        ([STARVED], {}, "http playwright stealth"),
        ([SOFT], {"max_attempts": 9}, "http playwright stealth stealth_patient"),
        ([SOFT], {"max_escalations": 1}, "http playwright"),
        ([SOFT], {"max_strategy": Strategy.PLAYWRIGHT}, "http playwright"),
        ([CAPTCHA], {"patient_on_block": True}, "http playwright stealth_patient"),
        ([FORBIDDEN], {}, "http stealth stealth_patient"),
        ([FORBIDDEN], {"skip_playwright_on_block": False}, "http playwright stealth"),
        ([FORBIDDEN], {"allow_stealth": False}, "http playwright"),
        ([LIMITED], {}, "http http http http"),
        ([LIMITED, LIMITED, SOFT], {}, "http http http playwright stealth"),
        ([ERROR], {"max_attempts": 5}, "http http playwright playwright stealth"),
        ([TIMEOUT], {}, "http http playwright"),
        ([NO_HOST], {}, "http http"),
        ([ERROR], {"public_reference": True}, "http http"),
        ([LOST], {}, "http http http"),
        ([SOFT, LOST, SOFT], {}, "http playwright stealth"),
        ([LOST, SOFT], {}, "http http stealth"),
    ],
)
def test_the_rungs_that_outcomes_lead_through(outcomes, plan, rungs):
    assert [attempt.strategy for attempt in climb(outcomes, AccessPlan(**plan))] == rungs.split()


def test_the_window_comes_last_once_and_only_with_a_display():
    plan = AccessPlan(allow_visible=True, max_escalations=1)
    assert [a.strategy for a in climb([CAPTCHA], plan, [Budget(display=True)])] == [
        "http",
        "playwright",
        "visible",
    ]
    assert len(climb([CAPTCHA], plan)) == 2
    assert len(climb([GONE], plan, [Budget(display=True)])) == 1


@pytest.mark.parametrize(
    ("outcomes", "speaks"),
    [
        ([SOFT, FORBIDDEN, CAPTCHA], 2),
        ([SOFT, CAPTCHA, ERROR], 2),
        ([THIN, BAD_TLS, TIMEOUT], 2),
        ([THIN, ERROR, TIMEOUT], 2),
        ([THIN, TIMEOUT, TIMEOUT], 1),
        ([FORBIDDEN, GONE], 2),
        ([SOFT, THIN], 2),
        ([SOFT, SOFT, LOST], 3),
    ],
)
def test_which_attempt_speaks_for_the_url(outcomes, speaks):
    assert final_attempt(climb(outcomes, AccessPlan())).attempt_index == speaks


@pytest.mark.parametrize(
    ("keys", "outcome", "delays"),
    [
        ({}, SOFT, [0, 0]),
        ({}, ERROR, [3, 6]),
        ({}, LIMITED, [3, 6, 12]),
        ({"delay_seconds": 2}, SOFT, [2, 4]),
        ({"backoff_before_climb": True}, SOFT, [3, 6]),
        ({"delay_seconds": 2, "backoff_before_climb": False}, SOFT, [0, 0]),
        ({"patient_mode": True}, SOFT, [9, 18]),
    ],
)
def test_a_climb_past_a_wall_waits_only_where_the_user_asks(keys, outcome, delays):
    plan = Plans({"a.test": Playbook(**keys)}).for_host("a.test")
    assert [attempt.decision.delay_seconds for attempt in climb([outcome], plan)[:-1]] == delays


def test_every_failure_has_a_remedy_and_a_place_in_the_manual():
    manual = (ROOT / "docs/outcomes.md").read_text()
    assert all(next_step("http://a.test/", reason.outcome, reason) for reason in Reason)
    assert [name for name in (*Outcome, *Reason, *Strategy) if f"`{name}`" not in manual] == []


def test_backoff_doubles_is_longer_when_patient_and_is_capped():
    def delays(outcome, **plan):
        return [a.decision.delay_seconds for a in climb([outcome], AccessPlan(**plan))[:-1]]

    assert (delays(SOFT), delays(SOFT, patient_mode=True), delays(STARVED)) == (
        [3, 6],
        [9, 18],
        [0, 0],
    )
    assert (backoff(3, 1, jitter=1), backoff(3, 5000)) == (3.75, MAX_BACKOFF)


@pytest.mark.parametrize(
    ("value", "server_date", "seconds"),
    [
        (" 5 ", None, 5),
        ("Thu, 01 Jan 1970 00:02:00 GMT", None, 20),
        ("Thursday, 01-Jan-70 00:00:10 GMT", None, 0),
        ("Sun, 06 Nov 1994 08:49:37 GMT", "Sun, 06 Nov 1994 08:49:30 GMT", 7),
        ("-1", None, None),
        ("soon", None, None),
        ("9" * 400, None, 1e9),
    ],
)
def test_retry_after(value, server_date, seconds):
    assert parse_retry_after(value, 100, server_date) == seconds


def test_the_table_has_a_row_for_each_of_ten_classes():
    assert {outcome for outcome, reason in TABLE if reason is None} == set(Outcome)
    assert len(Outcome) == 10


any_outcome = st.builds(
    lambda row, flags: AccessOutcome(*row, detected_markers=tuple(flags)),
    st.sampled_from(list(TABLE)),
    st.lists(st.sampled_from(Flag), max_size=1),
)
any_plan = st.builds(
    AccessPlan,
    preferred_start_strategy=st.none() | st.sampled_from(list(Strategy)[:-1]),
    max_strategy=st.sampled_from(Strategy),
    max_attempts=st.integers(1, 8),
    max_escalations=st.integers(0, 4),
    max_rate_limit_waits=st.integers(0, 4),
    delay_seconds=st.floats(0, 500),
    backend_policy=st.sampled_from(BackendPolicy),
    escalation_mode=st.sampled_from([EscalationMode.ADAPTIVE] * 5 + [EscalationMode.STATIC]),
    **dict.fromkeys(
        (
            "patient_mode",
            "patient_on_block",
            "allow_stealth",
            "allow_visible",
            "skip_playwright_on_block",
            "public_reference",
        ),
        st.booleans(),
    ),
)
seldom = st.sampled_from([False] * 4 + [True])
any_budget = st.builds(
    Budget,
    spent=seldom,
    known_wall=seldom,
    known_rung=st.sampled_from(Strategy),
    clearance=seldom,
    display=st.booleans(),
    jitter=st.floats(0, 1),
)


@pytest.mark.slow
@settings(max_examples=1000, derandomize=True, deadline=None)
@given(
    st.lists(any_outcome, min_size=1, max_size=12),
    any_plan,
    st.lists(any_budget, min_size=1, max_size=4),
)
def test_any_climb_is_deterministic_never_steps_down_and_ends_within_its_budget(
    outcomes, plan, budgets
):
    attempts = climb(outcomes, plan, budgets)
    heights = [attempt.strategy.height for attempt in attempts]
    automatic = [attempt for attempt in attempts if attempt.strategy is not Strategy.VISIBLE]
    waited_out = (Reason.RATE_LIMITED, Reason.OUTAGE)
    waits = sum(attempt.outcome.reason in waited_out for attempt in automatic)
    was_hosts = any(Flag.WHOLE_HOST in attempt.outcome.detected_markers for attempt in attempts)

    assert heights == sorted(heights)
    assert len(attempts) - len(automatic) <= plan.allow_visible
    assert len(automatic) - waits <= plan.max_attempts
    assert len(automatic) <= plan.max_attempts + plan.max_rate_limit_waits * (2 if was_hosts else 1)
    assert escalations(automatic) <= plan.max_escalations
    assert max(heights) <= plan.max_strategy.height
    assert plan.allow_stealth or not any(attempt.strategy.is_stealth for attempt in attempts)
    assert plan.backend_policy is not BackendPolicy.HTTP or heights[-1] == 0
    assert plan.escalation_mode is EscalationMode.ADAPTIVE or len(attempts) == 1
    assert all(0 <= attempt.decision.delay_seconds <= MAX_BACKOFF for attempt in attempts)
    assert not any(attempt.outcome.ok for attempt in attempts[:-1])
    for attempt in attempts:
        assert (
            attempt.outcome.reason not in waited_out or attempt.decision.action is not Action.CLIMB
        )
    assert final_attempt(attempts).outcome.ok == attempts[-1].outcome.ok
    assert not (final_attempt(attempts).outcome.row.queues and attempts[-1].outcome.ok)
