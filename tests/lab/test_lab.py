"""Crawls of real programs give the right verdicts, miss no open page and keep their manners."""

import pytest

from tests.lab.cases import CASES
from tests.lab.trial import crawl

pytestmark = [pytest.mark.slow, pytest.mark.server]


# The first case to need the packages installs them, and others wait for it.
@pytest.mark.timeout(900)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_crawl_makes_no_mistake(case, place, browser):
    trial = crawl(case, place)
    trial.out.assert_sound()
    assert trial.mistakes() == []
