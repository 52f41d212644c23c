"""When the pool starts another analysis worker."""

import asyncio
import os
import signal
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from occam_crawler.analysis.options import AnalysisOptions, Detail
from occam_crawler.fetch.workers import pool
from occam_crawler.fetch.workers.worker_process import AnalysisJob
from occam_crawler.page.response import RawResponse
from occam_crawler.verdict.markers import Markers
from tests.support import pages
from tests.support.system import analysis_workers, run


async def workers_for_a_queue(paragraphs):
    """Hold the first worker still while pages queue for it, and count the workers afterwards."""
    body = pages.document("Notes", pages.article_body("Notes", [], paragraphs)).encode()
    job = AnalysisJob(RawResponse("http://a.test/", body), AnalysisOptions(Detail.VERDICT))
    others = set(analysis_workers())
    with closing(pool.AnalysisWorkers(2, Markers(), 60)) as workers:
        await workers.run(job)
        (first,) = set(analysis_workers()) - others
        os.kill(first, signal.SIGSTOP)
        queue = asyncio.gather(*(workers.run(job) for _ in range(12)))
        for _ in range(12):  # In step with the pool's looks at its queue, however busy the machine.
            await asyncio.sleep(0.1)
        count = len(set(analysis_workers()) - others)
        os.kill(first, signal.SIGCONT)
        assert all(each.outcome.ok for each in await queue)
    return count


@pytest.mark.parametrize(
    ("cores", "loop_share", "paragraphs", "expected"),
    [(2, 1, 3, 1), (3, 1, 3, 2), (2, 0.1, 3, 2), (2, 1, 400, 2)],
    ids=["no core for it", "a free core", "an idle event loop", "large pages"],
)
def test_a_second_worker_starts_if_it_helps(monkeypatch, cores, loop_share, paragraphs, expected):
    clock = SimpleNamespace(
        monotonic=time.monotonic, process_time=lambda: loop_share * time.monotonic()
    )
    monkeypatch.setattr(pool, "time", clock)
    monkeypatch.setattr(pool, "_cores", lambda: cores)
    assert run(workers_for_a_queue(paragraphs)) == expected
