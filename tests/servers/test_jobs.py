"""The jobs that both servers run."""

import json
import time
import uuid
from contextlib import closing
from queue import SimpleQueue

import pytest

from occam_crawler.errors import BadInput
from occam_crawler.servers.jobs import CrawlJobs, JobLimits
from tests.support import pages
from tests.support.crawling import Output


def jobs_in(place):
    settings = place.settings({"OCCAM_ALLOW_PRIVATE": "127.0.0.1"})
    return closing(CrawlJobs(place.path / "jobs", settings, None, JobLimits(100, 1, 100)))


@pytest.mark.slow
def test_a_job_is_refreshed_and_a_listener_hears_of_each_end(web, place):
    site = web({"/": pages.distinct("Home", links=["/a"]), "/a": pages.distinct("A")})
    ends, late = SimpleQueue(), []
    with jobs_in(place) as jobs:
        jobs.on_end(lambda job: ends.put((job.info.state, job.is_refresh)))
        job = jobs.start([site.url()], 10, {})
        with pytest.raises(BadInput, match="still running"):
            jobs.refresh(job.id)
        assert ends.get(timeout=90) == ("finished", False)
        jobs.on_end(late.append)
        assert late == [job]

        site.routes["/a"] = pages.distinct("A", "The ferry now leaves at noon.")
        assert jobs.refresh(job.id).is_running
        assert ends.get(timeout=90) == ("finished", True)
        assert "noon" in Output(job.out).markdown(site.url("/a"))

        jobs.delete(jobs.refresh(job.id))
        assert ends.get(timeout=90) == ("cancelled", True)
        assert not job.folder.exists() and ends.empty()


_WHOLE = {"arguments": {"seeds": []}, "state": "finished", "ended_at": 1e300, "version": 1}
_DAMAGED = [b"", b'{"arguments": {', b"\xff\xfe\x00", b"[]", b"null", b"[" * 10**5]
_WRONG = [{"version": 99}, {"state": "x"}, {"ended_at": "x"}, {"request": 1}, {"arguments": None}]


@pytest.mark.parametrize(
    "stored",
    [None, *_DAMAGED, *(json.dumps(_WHOLE | each).encode() for each in _WRONG)],
    ids=lambda stored: repr(stored)[-40:],
)
def test_a_job_whose_file_cannot_be_read_says_so_and_others_open(place, stored):
    lost, whole = str(uuid.uuid4()), str(uuid.uuid4())
    for name, data in ((lost, stored), ("not-ours", stored), (whole, json.dumps(_WHOLE).encode())):
        folder = place.path / "jobs" / name
        folder.mkdir(parents=True)
        (folder / "run.yaml").write_text("{}")
        if data is not None:
            (folder / "job.json").write_bytes(data)
    with jobs_in(place) as jobs:
        assert {job.id: job.info.state for job in jobs.all()} == {lost: "failed", whole: "finished"}
        assert "job.json" in jobs.get(lost).info.error
        assert all(job.info.ended_at <= time.time() for job in jobs.all())
        with pytest.raises(BadInput, match="lost"):
            jobs.refresh(lost)
