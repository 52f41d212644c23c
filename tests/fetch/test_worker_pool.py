"""The pool alone, on real worker processes: every job ends, and none runs twice."""

import asyncio
import os
import random
import signal
from contextlib import closing, suppress

import psutil
import pytest

from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.fetch.ladder.exceptions import Fault
from occam_crawler.fetch.workers import pool
from occam_crawler.page.response import RawResponse
from occam_crawler.verdict.markers import Markers
from tests.support.jobs import TimedJob
from tests.support.system import analysis_workers, run, wait_until

PATIENCE = 90
"""The seconds after which a test takes it that its jobs will never end."""
HUGE = 9 * 2**20


class Trial:
    """A pool, and the log of the jobs that its workers started."""

    def __init__(self, folder, limit, deadline=PATIENCE):
        self.log = folder / "started"
        self.log.touch()
        self._others = set(analysis_workers())
        self.workers = pool.AnalysisWorkers(limit, Markers(), deadline)

    def close(self):
        self.workers.close()

    def submit(self, name, seconds=0, size=100, kills_its_worker=False, forks=False):
        raw = RawResponse("http://a.test/", b"<html>".ljust(size))
        job = TimedJob(
            raw, AnalysisOptions(), str(name), self.log, seconds, kills_its_worker, forks
        )
        return asyncio.ensure_future(self.workers.run(job))

    @property
    def started(self):
        return [line.split()[0] for line in self.log.read_text().splitlines()]

    @property
    def pids(self):
        return sorted(set(analysis_workers()) - self._others)


async def results(tasks):
    """Return each job's name, or its error."""
    ended = await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), PATIENCE)
    return [each if isinstance(each, BaseException) else each.title for each in ended]


@pytest.fixture
def hurried(monkeypatch):
    """Let jobs be taken back and workers be added 25 times as soon, for more of both."""
    monkeypatch.setattr(pool, "_WATCH_EVERY", 0.004)
    monkeypatch.setattr(pool, "_HELD_UP_SECONDS", 0.01)


@pytest.mark.slow
def test_four_jobs_of_a_second_on_two_workers_each_run_once(tmp_path):
    async def trial():
        with closing(Trial(tmp_path, 2)) as jobs:
            assert await results([jobs.submit(name, 1) for name in "abcd"]) == list("abcd")
            assert await results([jobs.submit(name, 1) for name in "efgh"]) == list("efgh")
            assert sorted(jobs.started) == list("abcdefgh")

    run(trial())


def test_small_jobs_do_not_wait_behind_a_long_one(tmp_path, hurried):
    async def trial():
        with closing(Trial(tmp_path, 2)) as jobs:
            long = jobs.submit("long", PATIENCE)
            assert await results([jobs.submit(name) for name in "abc"]) == list("abc")
            assert not long.done()
        assert "closed" in str((await results([long]))[0])
        assert jobs.started == ["long", "a", "b", "c"]

    run(trial())


def test_a_worker_goes_on_to_its_next_job_while_the_event_loop_is_busy(tmp_path):
    async def trial():
        with closing(Trial(tmp_path, 1)) as jobs:
            await jobs.submit("first")
            tasks = [jobs.submit(name) for name in "abcde"]
            await asyncio.sleep(0)
            wait_until(lambda: len(jobs.started) == 6)  # This blocks the loop.
            assert await results(tasks) == list("abcde")

    run(trial())


def test_closing_fails_the_jobs_that_are_left_and_runs_none_in_this_process(tmp_path):
    async def trial():
        with closing(Trial(tmp_path, 1)) as jobs:
            tasks = [jobs.submit(name) for name in range(3)]
            await asyncio.sleep(0)
        assert [type(each) for each in await results(tasks)] == [Fault] * 3
        assert jobs.started == []

    run(trial())


@pytest.mark.slow
def test_a_worker_that_has_stopped_while_idle_costs_one_job(tmp_path):
    async def trial():
        with closing(Trial(tmp_path, 2, deadline=5)) as jobs:
            await jobs.submit("first")
            os.kill(jobs.pids[0], signal.SIGSTOP)
            late, *others = await results([jobs.submit(name) for name in "abcd"])
            assert "took over 5 s" in str(late) and others == list("bcd")

    run(trial())


@pytest.mark.slow
def test_a_deadline_ends_a_worker_whose_own_child_holds_its_pipes(tmp_path):
    async def trial():
        with closing(Trial(tmp_path, 1, deadline=5)) as jobs:
            try:
                late, other = await results([jobs.submit("a", 60, forks=True), jobs.submit("b")])
            finally:
                jobs.log.unlink()
            assert "took over 5 s" in str(late) and other == "b"

    run(trial())


def test_a_job_that_cannot_be_sent_fails_alone(tmp_path):
    async def trial():
        with closing(Trial(tmp_path, 1)) as jobs:
            unsent, other = await results([jobs.submit("a", lambda: 0), jobs.submit("b")])
            assert "pickle" in str(unsent) and other == "b"

    run(trial())


async def submit_at_random(jobs, chance, count):
    """Submit jobs in bursts, cancel some and kill workers. Return the tasks and the deaths."""
    tasks, deaths = [], 0
    for name in range(count):
        seconds = chance.choice([0, 0, 0, chance.uniform(0, 0.03), chance.uniform(0, 0.1)])
        size = chance.choices([100, 300_000, 3_000_000, HUGE], [80, 15, 4, 1])[0]
        is_fatal = chance.random() < 0.01
        tasks.append(jobs.submit(name, seconds, size, is_fatal))
        deaths += is_fatal
        if chance.random() < 0.15:
            chance.choice(tasks[-12:]).cancel()
        if chance.random() < 0.01:
            deaths += kill_a_worker(jobs, chance.random())
        if chance.random() < 0.2:
            await asyncio.wait(tasks[-chance.randint(1, 20) :][:1], timeout=PATIENCE)
    return tasks, deaths


def kill_a_worker(jobs, where):
    """Return how many were killed, which is none if there is no worker just now."""
    pids = jobs.pids
    if pids:
        with suppress(ProcessLookupError):
            os.kill(pids[int(where * len(pids))], signal.SIGKILL)
    return min(len(pids), 1)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "limit"), [(1, 1), (2, 2), (3, 2), (4, 3)])
def test_every_job_ends_and_none_runs_twice(tmp_path, hurried, seed, limit):
    async def trial():
        descriptors = psutil.Process().num_fds()
        with closing(Trial(tmp_path, limit)) as jobs:
            tasks, deaths = await submit_at_random(jobs, random.Random(seed), 250)
            ended = await results(tasks)
            assert await results([jobs.submit("last")]) == ["last"]

        started = jobs.started
        assert len(started) == len(set(started))
        assert str(os.getpid()) not in jobs.log.read_text().split()[1::2]
        faults = [each for each in ended if isinstance(each, Fault)]
        assert len(faults) <= deaths and all("died" in str(each) for each in faults)
        for name, result in enumerate(ended):
            assert result == str(name) or isinstance(result, Fault | asyncio.CancelledError)
        await asyncio.sleep(0.1)  # The pipes of the workers that were killed are closed now.
        assert jobs.pids == [] and psutil.Process().num_fds() <= descriptors

    run(trial())
