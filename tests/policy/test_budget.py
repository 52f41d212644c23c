"""Site budgets: who climbs, who waits, and when a site is left alone."""

import pytest

from occam_crawler.policy.attempts import AccessAttempt
from occam_crawler.policy.plan import AccessPlan
from occam_crawler.policy.sites.budget import FIRST_WINDOW, SiteBudget
from occam_crawler.policy.strategies import Strategy
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

PART = "a.test/in/"


def attempt(reason=None):
    verdict = AccessOutcome(reason.outcome, reason) if reason else AccessOutcome(Outcome.SUCCESS)
    return AccessAttempt(1, Strategy.HTTP, "", 0, verdict)


def url(number, part=PART):
    return f"http://{part}{number}"


def end(budget, url, reason=None):
    budget.charge(url, attempt(reason))
    budget.settle(url, [attempt(reason)])


@pytest.fixture
def budget():
    return SiteBudget(AccessPlan(part_budget=3, site_budget=5))


def test_each_answer_that_is_no_wall_earns_a_request(budget):
    for reason in (None, Reason.NOT_FOUND, Reason.JS_SHELL):
        end(budget, url(1), reason)
    assert (budget.window(PART), budget.window("a.test/")) == (FIRST_WINDOW + 2, FIRST_WINDOW)


@pytest.mark.parametrize(("ending", "together"), [(None, True), (Reason.CAPTCHA, False)])
def test_one_url_climbs_and_its_siblings_follow_if_it_gets_through(budget, ending, together):
    wall = attempt(Reason.CAPTCHA)
    assert [budget.take_turn(url(n), wall) for n in (1, 2, 3, 1)] == [True, False, False, True]
    assert budget.window(PART) == 0
    end(budget, url(1), ending)
    assert [budget.take_turn(url(n), wall) for n in (2, 3)] == [True, together]
    assert budget.is_known_wall(url(3), wall) is not together


def test_walls_spend_a_part_and_a_real_page_restores_it(budget):
    for reason in (Reason.CAPTCHA, Reason.REPEATED_TEXT, Reason.NOT_FOUND, Reason.CAPTCHA):
        end(budget, url(1), reason)
    assert not budget.is_spent(url(9)) and budget.window(PART) == 1
    end(budget, url(2), Reason.CAPTCHA)
    assert budget.is_spent(url(9)) and not budget.is_spent(url(9, "a.test/"))
    end(budget, url(3))
    assert not budget.is_spent(url(9))


def test_a_site_that_refuses_everywhere_keeps_only_its_good_parts_also_after_a_resume(budget):
    end(budget, url(1))
    for n in range(5):
        end(budget, url(1, f"a.test/{n}/"), Reason.FORBIDDEN)
    resumed = SiteBudget(AccessPlan(part_budget=3, site_budget=5))
    resumed.restore(budget.to_json())
    assert not budget.is_spent(url(2))
    assert budget.is_spent(url(1, "a.test/new/")) and resumed.is_spent(url(1, "a.test/new/"))


def test_among_endless_parts_a_quiet_one_is_forgotten_and_a_walled_one_is_not(budget):
    end(budget, url(1, "a.test/quiet/"))
    end(budget, url(1), Reason.CAPTCHA)
    for n in range(5000):
        end(budget, url(1, f"a.test/{n}/"))
    assert budget.window("a.test/quiet/") == FIRST_WINDOW
    assert budget.is_known_wall(url(2), attempt(Reason.CAPTCHA))
