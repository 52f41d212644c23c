"""Recon and its lifetime."""

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.config.options import Options
from occam_crawler.policy.checks.findings import Check, CheckKind, Finding
from occam_crawler.policy.sites.recon import DAY, recon
from occam_crawler.policy.strategies import Strategy
from occam_crawler.store.state.folder import open_state
from occam_crawler.store.state.memory import SiteMemory
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome, Reason

OPEN = AccessOutcome(Outcome.SUCCESS, http_status=200)
DOWN = AccessOutcome(Outcome.NETWORK_ERROR, Reason.CONNECTION_REFUSED)


@pytest.mark.parametrize(("first", "tier", "days"), [(OPEN, 2, 7), (OPEN, 1, 1), (DOWN, 2, 1)])
@ensureDeferred
async def test_recon_is_kept_for_a_week_or_a_day(tmp_path, first, tier, days):
    database = open_state(Options.read({"OCCAM_STATE_DIR": tmp_path}, {}))
    memory, found = SiteMemory(database), recon(first, tier, now=0)
    await memory.remember({}, {"a.test": found}, now=0)
    assert await memory.recall("a.test", days * DAY - 1) == ({}, found)
    assert await memory.recall("a.test", days * DAY + 1) == ({}, None)
    database.close()


@ensureDeferred
async def test_what_a_fast_clock_stored_has_expired(tmp_path):
    database = open_state(Options.read({"OCCAM_STATE_DIR": tmp_path}, {}))
    memory, then = SiteMemory(database), 30 * DAY
    rungs = {"a.test": {"/": Strategy.STEALTH}}
    await memory.remember(rungs, {"a.test": recon(OPEN, 2, then)}, then)
    check = Check(CheckKind.RENDER, "http://a.test/", Finding.ADDS_NOTHING, "list", then)
    await memory.remember_checks([("a.test", check)])
    assert await memory.checks("a.test", then, 9) == [check]
    assert await memory.checks("a.test", 0, 9) == []
    assert await memory.recall("a.test", 0) == ({}, None)
    database.close()


@ensureDeferred
async def test_the_latest_check_of_a_subject_is_kept_for_a_week(tmp_path):
    database = open_state(Options.read({"OCCAM_STATE_DIR": tmp_path}, {}))
    memory = SiteMemory(database)
    first, other, later = (
        Check(CheckKind.RENDER, "http://a.test/", Finding.INCONCLUSIVE, subject, at, {"words": at})
        for subject, at in (("list", 0), ("article", 1), ("list", 2))
    )
    await memory.remember_checks([("a.test", first), ("a.test", other), ("a.test", later)])
    assert await memory.checks("a.test", 7 * DAY, 9) == [other, later]
    assert await memory.checks("b.test", 7 * DAY, 9) == []
    assert await memory.checks("a.test", 8 * DAY, 9) == []
    database.close()
