"""A slow job or host keeps no other waiting: spare workers, and the browser's places."""

import asyncio
from contextlib import closing

import pytest

from occam_crawler.analysis.options import AnalysisOptions
from occam_crawler.analysis.result import PageAnalysis
from occam_crawler.fetch.browser.places import Places
from occam_crawler.fetch.workers import pool
from occam_crawler.fetch.workers.workers import Workers
from occam_crawler.page.response import RawResponse
from occam_crawler.verdict.markers import Markers
from occam_crawler.verdict.outcomes import AccessOutcome, Outcome
from tests.support.jobs import TimedJob
from tests.support.system import analysis_workers, run

FOREVER = 600


async def until(condition):
    async with asyncio.timeout(90):
        while not condition():
            await asyncio.sleep(0.02)


def submit(workers, log, name, seconds=0, host="a.test"):
    job = TimedJob(RawResponse(f"http://{host}/", b"<html>"), AnalysisOptions(), name, log, seconds)
    return asyncio.ensure_future(workers.run(job))


@pytest.fixture
def log(tmp_path):
    (path := tmp_path / "started").touch()
    return path


@pytest.mark.slow
def test_cancelling_a_job_stops_it_and_costs_the_jobs_behind_it_nothing(log):
    async def trial():
        with closing(pool.AnalysisWorkers(1, Markers(), FOREVER)) as workers:
            slow, behind = submit(workers, log, "slow", FOREVER), submit(workers, log, "behind")
            await until(log.read_text)
            slow.cancel()
            await until(behind.done)
            assert behind.result().title == "behind"
            name, pid, other, _ = log.read_text().split()
            assert (name, other) == ("slow", "behind") and int(pid) not in analysis_workers()

    run(trial())


@pytest.mark.slow
def test_slow_jobs_of_one_kind_leave_spare_workers_to_others_which_end_when_idle(log, monkeypatch):
    monkeypatch.setattr(pool, "_SPARE_IDLE_SECONDS", 0.2)
    others = len(analysis_workers())

    async def trial():
        with closing(pool.AnalysisWorkers(1, Markers(), FOREVER, spares=2)) as workers:
            slow = [submit(workers, log, "slow", FOREVER) for _ in range(12)]
            quick = submit(workers, log, "quick", host="b.test")
            await until(quick.done)
            assert quick.result().title == "quick" and log.read_text().count("slow") == 2
            assert len(analysis_workers()) - others <= 3
            for each in slow:
                each.cancel()
            await until(lambda: len(analysis_workers()) - others == 1)
            assert (await submit(workers, log, "last")).title == "last"

    run(trial())


@pytest.mark.parametrize(("spares", "at_once"), [(0, 1), (4, 3)])
def test_long_scans_get_a_bounded_number_of_spare_workers(monkeypatch, spares, at_once):
    monkeypatch.setattr("occam_crawler.fetch.workers.workers._SECONDS_FOR_A_SCANNER", 0)
    analysis, raw = PageAnalysis(AccessOutcome(Outcome.SUCCESS)), RawResponse("http://a.test/", b"")

    async def trial():
        scanners, released = [], asyncio.Event()

        async def scan(scanner, job):
            scanners.append(scanner)
            await released.wait()
            return analysis

        monkeypatch.setattr(pool.AnalysisWorkers, "run", scan)
        with closing(Workers(2, Markers(), FOREVER, None, spares)) as workers:
            scans = [workers.with_ocr(raw, AnalysisOptions(), analysis) for _ in range(6)]
            ended = asyncio.gather(*scans)
            await until(lambda: len(scanners) == at_once)
            released.set()
            assert await ended == [analysis] * 6
        assert len(set(scanners)) == at_once

    run(trial())


def admitted(places, hosts):
    """Return those of some visits that get a place while none ends."""
    inside = []

    async def visit(host):
        async with places.one_for(host):
            inside.append(host)
            await asyncio.Event().wait()

    async def trial():
        visits = [asyncio.create_task(visit(host)) for host in hosts]
        await asyncio.sleep(0)
        seen = "".join(inside)
        for each in visits:
            each.cancel()
        await asyncio.wait(visits)
        return seen

    return run(trial())


@pytest.mark.parametrize(
    ("most", "hosts", "expected"),
    [
        (8, "aaaaaa", "aaaa"),
        (8, "abcdef", "abcd"),
        (8, "aaaaabbcde", "aaaabcd"),
        (4, "aaaab", "aaaa"),
    ],
)
def test_a_host_with_no_place_gets_one_beside_a_host_that_has_several(most, hosts, expected):
    places = Places(4, most)
    assert admitted(places, hosts) == expected
    assert admitted(places, hosts) == expected, "a cancelled visit kept its place"


@pytest.mark.parametrize(
    ("spare", "hosts", "expected"),
    [
        (0, "abcde", "abcd"),
        (2, "abcdefgh", "abcdef"),
        (2, "aaaaaab", "aaaab"),
        (4, "aaaabcdefgh", "aaaabcde"),
    ],
)
def test_slow_visits_make_room_for_other_hosts_within_a_bound(spare, hosts, expected):
    async def trial():
        places, inside = Places(4, 8, spare, slow_seconds=0), []

        async def visit(host):
            async with places.one_for(host):
                inside.append(host)
                await asyncio.Event().wait()

        visits = [asyncio.create_task(visit(host)) for host in hosts]
        for _ in range(5 * len(hosts)):  # Enough turns of the loop for each to come in and be slow.
            await asyncio.sleep(0)
        seen = "".join(inside)
        for each in visits:
            each.cancel()
        await asyncio.wait(visits)
        return seen

    assert run(trial()) == expected


def test_a_place_that_is_freed_goes_to_the_first_that_waits():
    async def trial():
        places, order = Places(1, 2), []

        async def visit(host):
            async with places.one_for(host):
                order.append(host)

        async with places.one_for("a"):
            visits = [asyncio.create_task(visit(host)) for host in "bac"]
            await asyncio.sleep(0)
            assert order == []
        await asyncio.gather(*visits)
        return order

    assert run(trial()) == list("bac")
