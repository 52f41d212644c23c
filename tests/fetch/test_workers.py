"""Whole crawls: the processes that analyse pages."""

import os
import signal
import sys
from contextlib import suppress

import psutil
import pytest
from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.crawling import OK
from tests.support.system import analysis_workers, wait_until
from tests.support.web import in_turn, text

# A search for this marker in this page never ends.
ENDLESS_MARKER = {"languages": {"xx": {"block": {"says": ["(a+)+!"]}}}}
ENDLESS_PAGE = pages.document("Notes", f"<p>{'a' * 60} and then! No more.</p>")


def reasons(out, url):
    return [attempt["outcome"]["reason"] for attempt in out.line(url)["attempts"]]


def wait_for_a_spinning_worker(parent=None):
    def spinning():
        workers = map(psutil.Process, analysis_workers(parent))
        return next((worker for worker in workers if worker.cpu_times().user > 1), None)

    return wait_until(spinning)


@pytest.fixture
def endless(place):
    return {"OCCAM_MARKERS": str(place.write("markers.yaml", ENDLESS_MARKER))}


@pytest.mark.slow
@ensureDeferred
async def test_a_worker_that_dies_costs_one_attempt_and_other_hosts_go_on(web, place, endless):
    def while_the_other_page_is_judged(hit):
        wait_for_a_spinning_worker()
        return pages.article(links=["/kill"])

    def kill(hit):
        wait_for_a_spinning_worker().kill()
        return pages.article("Killed")

    stuck = web({"/": in_turn(ENDLESS_PAGE, pages.article())})
    other = web({"/": while_the_other_page_is_judged, "/kill": kill}, "127.0.0.2")
    out = await place.crawl([stuck.url(), other.url()], endless | {"OCCAM_WORKERS": 2})

    assert reasons(out, stuck.url()) == ["analysis_failed", None]
    assert "died" in out.line(stuck.url())["attempts"][0]["capture_error"]
    assert out.rungs(stuck.url()) == ["http", "http"]
    assert reasons(out, other.url()) == reasons(out, other.url("/kill")) == [None]
    assert analysis_workers() == []


@pytest.mark.slow
@ensureDeferred
async def test_a_worker_that_hangs_is_replaced_and_one_that_died_idle_costs_nothing(web, place):
    def after(sent):
        def answer(hit):
            (worker,) = analysis_workers()
            os.kill(worker, sent)
            if sent == signal.SIGKILL:
                with suppress(ChildProcessError):  # The crawl has seen its end already.
                    os.waitid(os.P_PID, worker, os.WEXITED | os.WNOWAIT)
            return pages.article(links=["/stop"])

        return answer

    stop = in_turn(after(signal.SIGSTOP), pages.article("At last"))
    site = web({"/": pages.article(links=["/kill"]), "/kill": after(signal.SIGKILL), "/stop": stop})
    out = await place.crawl(site.url(), {"OCCAM_WORKERS": 1, "OCCAM_FETCH_TIMEOUT": 5})

    assert reasons(out, site.url("/kill")) == [None]
    assert reasons(out, site.url("/stop")) == ["analysis_failed", None]
    assert "took over 5 s" in out.line(site.url("/stop"))["attempts"][0]["capture_error"]


@pytest.mark.slow
def test_not_even_a_busy_worker_outlives_a_killed_crawl(web, place, endless):
    process = place.start(*place.crawl_command(web({"/": ENDLESS_PAGE}).url(), endless)[0])
    worker = wait_for_a_spinning_worker(process.pid)
    process.kill()
    process.communicate(timeout=20)  # The worker has the same standard error.
    wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, 20)


@ensureDeferred
async def test_a_worker_is_replaced_after_a_very_large_page(web, place):
    seen = []

    def noting(page):
        return lambda hit: seen.append(analysis_workers()) or page

    large = pages.document("Large", pages.article_body("Large", ["/small"], 40_000))
    site = web(
        {
            "/": pages.article(links=["/large"]),
            "/large": noting(large),
            "/small": pages.article(links=["/last"]),
            "/last": noting(pages.article()),
        }
    )
    out = await place.crawl(site.url(), {"OCCAM_WORKERS": 1})
    assert out.markdown(site.url("/large")).count("The harbour keeps") == 40_000
    assert list(map(len, seen)) == [1, 1] and seen[0] != seen[1]


@pytest.mark.slow
@ensureDeferred
async def test_a_crawl_of_ten_large_documents_ends(web, place):
    rows = "".join(f"{n},Crate of herring,{n}.50,North quay\n" for n in range(75_000))
    files = {f"/{n}.csv": text(f"id,lot {n},price,place\n{rows}", "text/csv") for n in range(10)}
    site = web({"/": pages.article(links=files), **files})
    out = await place.crawl(site.url(), {"OCCAM_WORKERS": 2}, documents="all")

    for path in files:
        assert reasons(out, site.url(path)) == [None]
        assert out.markdown(site.url(path)).count("herring") == 75_000


@pytest.mark.parametrize("cause", ["asked for", "no Python to start"])
@ensureDeferred
async def test_with_no_workers_the_pages_are_the_same(web, place, caplog, monkeypatch, cause):
    seen = []
    page = pages.article(links=["/wall"])
    site = web({"/": page, "/wall": lambda hit: seen.append(analysis_workers()) or pages.LOGIN})
    usual = await place.crawl(site.url())
    if cause != "asked for":
        monkeypatch.setattr(sys, "executable", "false")
    out = await place.crawl(site.url(), {"OCCAM_WORKERS": 0} if cause == "asked for" else {})

    assert seen[0] and not seen[1]
    assert out.markdown(site.url()) == usual.markdown(site.url()) and out.verdict(site.url()) == OK
    assert out.verdict(site.url("/wall")) == "hard_block/login_required"
    assert caplog.text.count("No analysis worker") == (cause != "asked for")
