"""A clock that is wrong for one run, or is set during one, costs no request and no change."""

import time
from contextlib import closing
from email.utils import formatdate, parsedate_to_datetime

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.config.options import Options
from occam_crawler.store.crawls import open_crawl_database
from occam_crawler.store.fleet import Fleet
from tests.support import pages
from tests.support.clocks import DAY, off_by, set_clock
from tests.support.crawling import OK, finish
from tests.support.system import run, wait_until
from tests.support.web import Reply, in_turn, slow

PATHS = ["/", "/a", "/b", "/c"]


@pytest.fixture
def site(web):
    return web({path: pages.distinct(path, "First.", links=PATHS) for path in PATHS})


def crawl(place, site, settings=None, **arguments):
    command, out = place.crawl_command(site.url(), settings, backend_policy="http", **arguments)
    place.scrapy(*command)
    return out


def requested(place, site, *command, **options):
    site.log.clear()
    place.scrapy(*command, **options)
    return sorted(site.paths)


@pytest.mark.slow
@pytest.mark.parametrize("days", [30, -30])
def test_changes_keep_their_order_and_every_url_is_requested(site, place, days):
    out, url = crawl(place, site, {"OCCAM_WARC": 1}), site.url("/a")
    site.routes["/a"] = pages.distinct("/a", "Second.", links=PATHS)
    assert requested(place, site, "refresh", out.path, **off_by(place, days)) == PATHS

    site.routes["/a"] = pages.distinct("/a", "Third.", links=PATHS)
    assert requested(place, site, "refresh", out.path, "--older-than=7d") == PATHS
    assert "-Second.\n+Third." in out.diff(url)
    copies = [body for kind, uri, body in out.warc() if (kind, uri) == ("response", url)]
    assert [b"Third." in body for body in copies] == [False, False, True]
    assert requested(place, site, "refresh", out.path, "--older-than=7d") == []


@pytest.mark.slow
def test_an_edit_by_hand_is_kept_after_a_fast_clock(site, place):
    command, out = place.crawl_command(site.url(), backend_policy="http")
    place.scrapy(*command, **off_by(place, 30))
    file = out.path / out.line(site.url("/a"))["markdown_path"]
    file.write_text(file.read_text().replace("First.", "Mine!!"))
    assert sum("Mine!!" in row["markdown"] for row in place.export(out)) == 1
    assert requested(place, site, "refresh", out.path) == PATHS


@pytest.mark.slow
@pytest.mark.parametrize(("days", "wait"), [(30, 600), (-2, 365 * DAY)])
def test_a_host_that_was_closed_is_asked_again(site, place, days, wait):
    out, routes = crawl(place, site), site.routes
    site.routes = {"*": Reply("", 429, {"Retry-After": wait})}
    place.scrapy("refresh", out.path, **off_by(place, days))
    site.routes = routes
    assert requested(place, site, "refresh", out.path, **off_by(place, days)) == []
    assert requested(place, site, "refresh", out.path) == PATHS


@pytest.mark.slow
def test_a_wait_that_a_fast_clock_stored_holds_no_run_up(site, place):
    site.routes["/a"] = in_turn(Reply("", 429, {"Retry-After": 200}), site.routes["/a"])
    command, out = place.crawl_command(site.url(), backend_policy="http")
    place.scrapy(*command, "-sCLOSESPIDER_TIMEOUT=3", **off_by(place, 30))
    assert len(site.hits("/a")) == 1
    place.scrapy(*command)
    assert out.captured() == set(map(site.url, PATHS))


@pytest.mark.slow
@pytest.mark.parametrize("days", [30, -30])
def test_a_clock_that_is_set_during_a_crawl_changes_no_wait_or_lease(site, place, days):
    site.routes["/a"] = in_turn(Reply("", 429, {"Retry-After": 2}), site.routes["/a"])
    site.routes["/b"] = slow(1, site.routes["/b"])
    command, out = place.crawl_command(site.url(), backend_policy="http")
    process = place.start(*command, **off_by(place, 0))
    wait_until(lambda: site.hits("/a"), 60)
    time.sleep(0.3)
    set_clock(place, days)
    finish(process)
    assert {path: len(out.rungs(site.url(path))) for path in PATHS} == dict.fromkeys(PATHS, 1) | {
        "/a": 2
    }
    assert {out.verdict(site.url(path)) for path in PATHS} == {OK}
    limited, again = site.hits("/a")
    assert again.at - limited.at >= 2


@pytest.mark.parametrize("has_fast_date", [False, True])
@ensureDeferred
async def test_a_page_dated_in_the_future_is_not_taken_for_unchanged(web, place, has_fast_date):
    def dated(note, days):
        modified = time.time() + days * DAY - 60

        def answer(hit):
            since = hit.headers["If-Modified-Since"]
            if since and parsedate_to_datetime(since).timestamp() >= int(modified):
                return Reply("", 304)
            headers = {"Last-Modified": formatdate(modified, usegmt=True)}
            if has_fast_date:
                headers["Date"] = formatdate(modified + 60, usegmt=True)
            return Reply(pages.distinct("Tides", note), 200, headers)

        return answer

    site = web({"/": dated("Before.", 30)})
    out = await place.crawl(site.url(), backend_policy="http")
    site.routes["/"] = dated("After.", 0)
    await place.refresh(out)
    assert out.changes == {"/": "changed"}


@pytest.mark.slow
def test_a_retry_that_a_fast_clock_left_in_a_jobdir_is_made(site, place):
    site.routes["/"] = in_turn(Reply("", 429, {"Retry-After": 200}), site.routes["/"])
    spider = place.write(
        "spider.py",
        f"""
import scrapy
class Own(scrapy.Spider):
    name, start_urls = "own", [{site.url()!r}]
    custom_settings = {{"ADDONS": {{"occam_crawler.Addon": 500}}, "JOBDIR": "job"}}
    async def start(self):
        for url in self.start_urls if self.settings["IS_FIRST"] else []:
            yield scrapy.Request(url)
    def parse(self, response):
        yield {{"status": response.status}}
""",
    )
    command, fast = ["runspider", spider, "-o", "-:jsonl"], off_by(place, 30)
    env = {"SCRAPY_SETTINGS_MODULE": None}
    fast["env"] |= env
    assert not place.scrapy(*command, "-sIS_FIRST=1", "-sCLOSESPIDER_TIMEOUT=2", **fast).stdout
    assert place.scrapy(*command, env=env).stdout == '{"status": 200}\n'


@pytest.mark.slow
def test_a_dead_workers_site_is_free_although_the_databases_clock_was_set_back(postgres, tmp_path):
    options = Options.read({"OCCAM_FRONTIER_URL": postgres.url}, {})
    with closing(open_crawl_database(tmp_path, options, "clocks")) as database:
        for sql in (
            "INSERT INTO sites (site) VALUES ('a.test')",
            f"INSERT INTO site_leases VALUES ('a.test', 'dead', {time.time() + 30 * DAY})",
        ):
            run(database.transact(lambda transaction, sql=sql: transaction.run(sql)))
        fleet = Fleet(database, "alive", lease_seconds=0.2)
        wait_until(lambda: run(fleet.check_in(1, {})).sites == {"a.test"})


@pytest.mark.slow
def test_a_fleet_keeps_the_order_too(site, place, postgres):
    env = {"OCCAM_FRONTIER_URL": postgres.url, "OCCAM_WARC": "1"}
    command, out = place.crawl_command(site.url(), backend_policy="http", crawl_id="fast")
    fast = off_by(place, 30)
    place.scrapy(*command, program=fast["program"], env=fast["env"] | env)
    site.routes["/a"] = pages.distinct("/a", "Second.", links=PATHS)
    assert requested(place, site, "refresh", out.path, "--older-than=7d", env=env) == PATHS
    copies = [body for kind, uri, body in out.warc() if (kind, uri) == ("response", site.url("/a"))]
    assert [b"Second." in body for body in copies] == [False, True]
