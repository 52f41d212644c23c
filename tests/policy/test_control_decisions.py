"""The control check's decisions, without a server."""

import pytest

from occam_crawler.policy.checks import control
from occam_crawler.policy.checks.findings import Finding
from occam_crawler.policy.checks.server_health import Failure, ServerHealth
from occam_crawler.policy.checks.witnesses import Witness, may_repeat
from occam_crawler.policy.strategies import Strategy
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

SITE = "http://a.test"


def verdict(reason, status=None, *signals):
    return AccessOutcome(reason.outcome, reason, status, signals=signals)


PAGE = AccessOutcome(Outcome.SUCCESS, None, 200)
DENIED = verdict(Reason.FORBIDDEN, 403)
CAPTCHA = verdict(Reason.CAPTCHA, 403)
TOO_MANY = verdict(Reason.RATE_LIMITED, 429)
GONE = verdict(Reason.NOT_FOUND, 404)
DOWN = AccessOutcome(Outcome.NETWORK_ERROR, "http_503", 503)
SLOW = verdict(Reason.DEADLINE)


@pytest.mark.parametrize(
    ("answer", "failure", "had_clearance", "finding"),
    [
        (PAGE, DENIED, False, Finding.OWN_REFUSAL),
        (GONE, DENIED, False, Finding.OWN_REFUSAL),
        (DENIED, DENIED, False, Finding.RATE_LIMIT),
        (TOO_MANY, DOWN, False, Finding.RATE_LIMIT),
        (CAPTCHA, DENIED, False, Finding.RATE_LIMIT),
        (CAPTCHA, DENIED, True, Finding.INCONCLUSIVE),
        (DOWN, DENIED, False, Finding.OUTAGE),
        (SLOW, DOWN, False, Finding.OUTAGE),
        (SLOW, DENIED, False, Finding.INCONCLUSIVE),
        (verdict(Reason.PROXY_ERROR, 403), DENIED, False, Finding.INCONCLUSIVE),
    ],
)
def test_what_a_control_shows(answer, failure, had_clearance, finding):
    assert control.read_control(answer, failure, had_clearance=had_clearance) is finding


@pytest.mark.parametrize(
    ("answer", "failure", "finding"),
    [
        (DENIED, DENIED, Finding.OWN_REFUSAL),
        (SLOW, DENIED, Finding.OWN_REFUSAL),
        (PAGE, DENIED, Finding.LAPSED),
        (PAGE, DOWN, Finding.OUTAGE),
        (TOO_MANY, DENIED, Finding.RATE_LIMIT),
    ],
)
def test_what_asking_again_shows(answer, failure, finding):
    assert control.read_repeat(answer, failure) is finding


@pytest.mark.parametrize(
    ("answer", "failure", "finding"),
    [
        (DENIED, DENIED, Finding.RATE_LIMIT),
        (DOWN, DENIED, Finding.OUTAGE),
        (DENIED, DOWN, Finding.OWN_REFUSAL),
        (AccessOutcome(Outcome.NETWORK_ERROR, "http_500", 500), DENIED, Finding.OWN_REFUSAL),
        (verdict(Reason.CONNECTION_RESET), DENIED, Finding.OWN_REFUSAL),
    ],
)
def test_a_server_that_only_breaks_on_the_parameter_is_not_down(answer, failure, finding):
    assert control.read_past_cache(answer, failure, had_clearance=False) is finding


def having_served(*paths, rung=Strategy.HTTP):
    health = ServerHealth()
    for path in paths:
        health.serve(Witness(SITE + path, rung, None, 1.0), was_down=False)
    return health


def is_checked(health, path):
    """Refuse a path, find that the refusal is its own, and say whether that took a request."""
    failure = Failure(SITE + path, Strategy.HTTP, None, DENIED, 2.0)
    health.count(failure.symptom, 2.0, 2.0)
    is_due = not health.is_walled(failure) and health.may_spend(failure)
    if is_due:
        witness = health.witness_for(failure)
        health.spend(len(health.steps_for(failure, witness, [])))
        health.conclude(failure, witness, Finding.OWN_REFUSAL, 2.0)
    health.count_own(failure)
    return is_due


def test_a_closed_directory_gets_a_control_whenever_its_refusals_double():
    health = having_served("/")
    assert [n for n in range(1, 30) if is_checked(health, f"/in/{n}")] == [1, 2, 3, 6, 12, 24]


def test_a_directory_with_an_open_page_is_checked_until_the_allowance_ends_and_then_seldom():
    health = having_served("/", "/in/open")
    checked = [n for n in range(1, 200) if is_checked(health, f"/in/{n}")]
    assert checked == [*range(1, 23), 44, 88, 176]


def test_a_refused_data_request_is_only_explained_by_a_page_from_a_browser():
    refused = verdict(Reason.FORBIDDEN, 403, "request:403 /api/items/7")
    failure = Failure(f"{SITE}/items/7", Strategy.PLAYWRIGHT, None, refused, 2.0)
    health = having_served("/items/6")
    assert health.witness_for(failure) is None
    health.serve(Witness(f"{SITE}/items/5", Strategy.PLAYWRIGHT, None, 1.0), was_down=False)
    assert health.witness_for(failure).url.endswith("/5")


@pytest.mark.parametrize(
    "url", ["http://ann:pw@a.test/", f"{SITE}/?password=hunter2x9", f"{SITE}/logout"]
)
def test_a_url_with_a_credential_or_an_effect_is_never_repeated(url):
    assert not may_repeat(url) and may_repeat(f"{SITE}/?page=2")
