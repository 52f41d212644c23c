"""Workers that share a crawl through a real PostgreSQL."""

from collections import Counter
from pathlib import Path

import pytest

from tests.support import pages
from tests.support.crawling import finish
from tests.support.postgres import PASSWORD, postgres_server
from tests.support.system import wait_until
from tests.support.web import slow

PAGES = 30


def serve(web, count, gate=lambda: True):
    def page(hit):
        if hit.path == f"/{PAGES - 2}":
            wait_until(gate)
        return slow(
            0.1, pages.article(hit.headers["Host"] + hit.path, [f"/{n}" for n in range(1, PAGES)])
        )

    return [web({"*": page}, f"127.0.0.{n + 1}") for n in range(count)]


def worker(place, server, sites, crawl_id, name, **settings):
    settings = {
        "OCCAM_FRONTIER_URL": server.url,
        "OCCAM_LEASE_SECONDS": 4,
        "CONCURRENT_REQUESTS": 2,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
        "USER_AGENT": name,
        "LOG_LEVEL": "DEBUG",
        "LOG_FILE": place.path / f"{name}.log",
    } | settings
    command, out = place.crawl_command([site.url() for site in sites], settings, crawl_id=crawl_id)
    return place.start(*command), out


def agents(sites):
    return Counter(hit.agent for site in sites for hit in site.hits())


def assert_whole(out, sites):
    assert len(out.lines) == len(out.captured()) == len(sites) * PAGES
    for line in out.lines:
        assert (
            (Path(line["worker"].partition(":")[2]) / line["html_path"])
            .read_text()
            .endswith("</html>")
        )


@pytest.mark.slow
def test_three_workers_share_a_crawl_and_one_is_killed(web, place, postgres):
    killed = []
    sites = serve(web, 6, lambda: killed)
    workers = {name: worker(place, postgres, sites, "three", name) for name in "abc"}
    wait_until(lambda: all(agents(sites)[name] >= 5 for name in workers))
    workers["a"][0].kill()
    killed.append(workers["a"][0].communicate())
    printed = [finish(workers[name][0]) for name in "bc"]

    for name in "bc":
        assert_whole(workers[name][1], sites)
    assert len({line["worker"] for line in workers["b"][1].lines}) == 3
    assert agents(sites).total() <= 6 * PAGES + 3
    report = place.json("report", workers["a"][1].path, env={"OCCAM_FRONTIER_URL": postgres.url})
    assert report == place.json("report", *(out.path for _, out in workers.values()))
    assert report["captured"] == sum(report["pages_by_worker"].values()) == 6 * PAGES
    stored = [path.read_bytes() for path in place.path.rglob("*") if path.is_file()]
    assert not [
        data
        for data in (*stored, str(printed[0].stdout + printed[0].stderr).encode())
        if PASSWORD.encode() in data
    ]


@pytest.mark.slow
def test_a_late_worker_gets_its_share_and_each_site_keeps_one_pace(web, place, postgres):
    sites = serve(web, 4)
    options = {"CONCURRENT_REQUESTS": 8, "DOWNLOAD_DELAY": 0.3, "DOWNLOAD_DELAY_JITTER": 0}
    first, out = worker(place, postgres, sites, "late", "first", **options)
    wait_until(lambda: all(site.hits() for site in sites))
    second, _ = worker(place, postgres, sites, "late", "second", **options)
    finish(first), finish(second)

    assert_whole(out, sites)
    assert agents(sites).total() == 4 * PAGES
    assert sum("second" in agents([site]) for site in sites) >= 2
    assert max(hit.concurrent for site in sites for hit in site.log) == 1


@pytest.mark.slow
def test_a_restart_of_the_database_loses_nothing(web, place):
    sites = serve(web, 2)
    with postgres_server() as server:
        process, out = worker(place, server, sites, "restart", "only")
        wait_until(lambda: agents(sites).total() >= 10)
        server.control("restart")
        finish(process)
    assert_whole(out, sites)
    assert "Waiting for the database" in (place.path / "only.log").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    "password", ["wrong-s3cret", "un@escaped-s3cret", "un/escaped@s3cret", "100%s3cret"]
)
def test_a_database_that_refuses_gets_one_line_without_the_password(place, postgres, password):
    url = postgres.url.replace(PASSWORD, password)
    done = place.scrapy(
        "crawl",
        "site",
        "-aseeds=localhost",
        "-acrawl_id=x",
        f"-sOCCAM_FRONTIER_URL={url}",
        status=2,
    )
    assert len(done.stderr.splitlines()) == 1 and "s3cret" not in done.stderr
