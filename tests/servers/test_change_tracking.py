"""The format changeTracking, and the copies that it compares."""

import asyncio
import os
import sqlite3
from concurrent.futures import Future
from contextlib import closing

import pytest

from occam_crawler.reading.engine import Engine
from occam_crawler.servers.firecrawl.change_tracking import ChangeTracker
from occam_crawler.servers.firecrawl.git_diffs import git_diff
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.page_copies import PageCopies, PageCopy
from tests.support import pages
from tests.support.crawling import Workplace
from tests.support.serving import KETTLE, serving
from tests.support.system import run
from tests.support.web import redirect

URL = "https://shop.test/kettle"
PRICE = {"type": "object", "properties": {"price": {"type": "number"}, "sku": {"type": "string"}}}
FORMATS = ["markdown", {"type": "changeTracking", "modes": ["git-diff", "json"], "schema": PRICE}]
DEARER = KETTLE.replace("24.50", "26.00")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(Workplace(tmp_path_factory.mktemp("serve"))) as server:
        yield server


class StalledEngine:
    """Its workers never answer."""

    def __init__(self):
        self.results = []

    def submit(self, job):
        self.results.append(Future())
        return self.results[-1]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with closing(Engine({"OCCAM_STATE_DIR": str(tmp_path_factory.mktemp("state"))})) as engine:
        yield engine


def statuses(status):
    return [page.get("changeTracking", {}).get("changeStatus") for page in status["data"]]


@pytest.fixture
def track(tmp_path, engine):
    """Each call opens the store anew, as a server that was restarted would."""

    def track(markdown, html=None, tag=None, session=None, at="2026-01-01", **options):
        formats = [{"type": "changeTracking", "tag": tag}]
        asked = PageOptions.parse({"formats": formats, **options})
        tracker = ChangeTracker(PageCopies(tmp_path / "changes.db"), engine, session)
        tracked = run(tracker.track(asked, URL, PageCopy(URL, at, markdown, html), None))
        return tracked.get("warning") or tracked["changeTracking"]["changeStatus"]

    return track


@pytest.mark.slow
def test_a_scrape_tells_new_same_changed_and_removed_and_a_wall_is_none_of_them(web, server):
    site = web({})

    def changes(page):
        site.routes["/kettle"] = page
        document = server.good("scrape", url=site.url("/kettle"), formats=FORMATS)["data"]
        assert ("markdown" in document) == (page is not None) and "warning" not in document
        return document["changeTracking"]

    first = {"previousScrapeAt": None, "changeStatus": "new", "visibility": "visible"}
    assert changes(KETTLE) == first
    site.routes["/kettle"] = pages.LOGIN
    server.refusal(403, "scrape", url=site.url("/kettle"), formats=FORMATS)
    same = changes(KETTLE.replace("</main>", "</main><p>Page generated at 10:15:02</p>"))
    assert same["changeStatus"] == "same" and same["previousScrapeAt"] and "diff" not in same
    changed = changes(DEARER)
    assert changed["changeStatus"] == "changed" and "-€24.50\n+€26.00\n" in changed["diff"]["text"]
    assert changed["json"] == {"price": {"previous": 24.5, "current": 26.0}}
    assert changes(None)["changeStatus"] == "removed"
    server.refusal(422, "scrape", url=site.url("/kettle"), formats=FORMATS)
    returned = changes(KETTLE)
    assert returned["json"] == {"price": {"previous": 26.0, "current": 24.5}}
    beside = changes(KETTLE.replace("</main>", "</main><p>We no longer deliver abroad.</p>"))
    assert beside["changeStatus"] == "changed" and "+We no longer" in beside["diff"]["text"]
    assert changes(None)["changeStatus"] == "removed"


@pytest.mark.slow
def test_an_outage_is_held_back_and_a_few_deleted_pages_are_not(web, server):
    before = {f"/{number}": pages.distinct(f"Page {number}") for number in range(8)}
    site = web(before | {"/other": pages.distinct("Other")})

    def batch():
        urls = list(map(site.url, before))
        return server.ended(server.good("batch/scrape", urls=urls, formats=FORMATS))

    assert statuses(batch()) == ["new"] * 8
    for in_their_place in (None, redirect("/other"), pages.distinct("Other")):
        site.routes |= dict.fromkeys(before, in_their_place)
        down = batch()
        assert not any(statuses(down)) and "held back for 8 pages" in down["warning"]
    site.routes |= before | {"/0": None, "/1": None, "/2": pages.distinct("Rewritten")}
    up = batch()
    assert sorted(statuses(up)) == ["changed", *["removed"] * 2, *["same"] * 5]
    assert "held back" not in up["warning"]


@pytest.mark.slow
def test_a_job_is_compared_once_however_often_it_is_polled(web, server):
    before = {f"/{name}": pages.distinct(name) for name in ("same", "gone", "walled")}
    site = web(before | {"/kettle": KETTLE})
    for path in site.routes:
        server.good("scrape", url=site.url(path), formats=FORMATS)
    site.routes |= {"/kettle": DEARER, "/gone": None, "/walled": pages.LOGIN}
    site.routes["/"] = pages.distinct("Home", links=[*site.routes, "/never"])
    job = server.good("crawl", url=site.url(), scrapeOptions={"formats": FORMATS})
    status = server.ended(job)
    assert {
        page["metadata"]["sourceURL"].removeprefix(site.origin): page["changeTracking"][
            "changeStatus"
        ]
        for page in status["data"]
    } == {"/": "new", "/same": "same", "/kettle": "changed", "/gone": "removed"}
    batch = server.ended(server.good("batch/scrape", urls=[site.url("/kettle")], formats=FORMATS))
    assert batch["data"][0]["changeTracking"]["changeStatus"] == "same"
    assert server.ended(job) == status


@pytest.mark.slow
def test_a_page_seen_with_a_clients_headers_is_neither_kept_nor_compared(web, server):
    url = web({"/": lambda hit: DEARER if hit.headers["X-Member"] else KETTLE}).url()
    private = {"formats": FORMATS, "headers": {"X-Member": "ann"}}
    server.good("scrape", url=url, formats=FORMATS)
    scraped = server.good("scrape", url=url, **private)["data"]
    batch = server.ended(server.good("batch/scrape", urls=[url], **private))
    for document in (scraped, *batch["data"]):
        assert "26.00" in document["markdown"] and "changeTracking" not in document
    assert "not tracked" in scraped["warning"] and "not tracked" in batch["warning"]
    public = server.good("scrape", url=url, formats=FORMATS)["data"]
    assert public["changeTracking"]["changeStatus"] == "same"


@pytest.mark.parametrize(
    "other",
    [{"tag": "daily"}, {"session": "ann"}, {"onlyMainContent": False}, {"excludeTags": ["p"]}],
)
def test_a_copy_made_in_another_way_is_not_compared(track, other):
    assert [track("One"), track("Two", **other), track("One")] == ["new", "new", "same"]


def test_a_notice_in_a_pages_place_is_no_change(track):
    text = " ".join(map(pages.prose, range(4)))
    track(text)
    assert "short notice" in track("Down for maintenance. We will be back soon.")
    assert track(text) == "same"


@pytest.mark.slow
def test_other_markdown_of_the_same_page_is_no_change(track):
    track("# Kettle\n\nAs an earlier release wrote it", KETTLE + "<!-- 1 -->")
    assert track("# Kettle\n\nAs it is written now", KETTLE + "<!-- 2 -->") == "same"


def test_an_older_copy_does_not_replace_a_newer(track):
    track("Newer", at="2026-02-01")
    track("Older", at="2026-01-01")
    assert track("Newer", at="2026-03-01") == "same"


@pytest.mark.parametrize("is_web_page", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "Your plan includes 10,000 page views a month",
            "Your plan includes 500 page views a month",
        ),
        ("Backups are kept from 30 days ago", "Backups are kept from 7 days ago"),
        ("© 2024 Acme. Licensed under MIT.", "© 2024 Acme. All use is forbidden."),
        ("18:00:00", "20:30:00"),
        ("3 left in stock", "2 left in stock"),
        ("9f86d081884c7d659a2feaa0c55ad015", "60303ae22b998861bce3b28f33eec1be"),
    ],
)
def test_content_that_looks_like_a_clock_or_a_counter_is_content(track, before, after, is_web_page):
    def copy(line):
        texts = [pages.prose(1), line, pages.prose(2)]
        body = "".join(f"<p>{text}</p>" for text in texts)
        html = pages.document("Terms", f"<main><h1>Terms</h1>{body}</main>")
        return "\n\n".join(texts), html if is_web_page else None

    assert [track(*copy(before)), track(*copy(after))] == ["new", "changed"]


def test_a_session_id_is_no_change(track):
    track("[Cart](/c?PHPSESSID=1a2b)")
    assert track("[Cart](/c?PHPSESSID=9f8e)") == "same"


def test_a_page_that_returns_is_compared_with_its_last_text(track):
    assert [track("One"), track(None), track("One")] == ["new", "removed", "same"]
    assert [track(None), track("Two")] == ["removed", "changed"]


def test_a_timeout_or_a_cancel_stops_the_analysis_and_keeps_the_last_copy(tmp_path):
    engine, asked = StalledEngine(), PageOptions.parse({"formats": FORMATS})
    tracker = ChangeTracker(PageCopies(tmp_path / "changes.db"), engine, None)
    first, second = PageCopy(URL, "1", "One", KETTLE), PageCopy(URL, "2", "Two", DEARER)

    async def time_out_and_cancel():
        await tracker.track(asked, URL, first, None)
        assert "before the timeout" in (await tracker.track(asked, URL, second, 0))["warning"]
        task = asyncio.create_task(tracker.track(asked, URL, second, None))
        while len(engine.results) < 2 and not task.done():
            await asyncio.sleep(0.01)
        task.cancel()
        await asyncio.wait([task])

    run(time_out_and_cancel())
    assert [result.cancelled() for result in engine.results] == [True, True]
    assert tracker.last_copy(asked, URL) == first


def test_a_diff_numbers_its_lines():
    [file] = git_diff("a\n-- b\nc\n", "a\n++ x\ny\nc\n", URL)["json"]["files"]
    assert file["chunks"][0]["changes"] == [
        {"type": "normal", "normal": True, "ln1": 1, "ln2": 1, "content": " a"},
        {"type": "del", "del": True, "ln": 2, "content": "--- b"},
        {"type": "add", "add": True, "ln": 2, "content": "+++ x"},
        {"type": "add", "add": True, "ln": 3, "content": "+y"},
        {"type": "normal", "normal": True, "ln1": 3, "ln2": 4, "content": " c"},
    ]


def test_the_store_drops_the_copies_unused_for_longest(tmp_path):
    copies = PageCopies(tmp_path / "changes.db", max_bytes=200_000)
    for key in "abcadefagh":
        copies.put(key, PageCopy(URL, "", os.urandom(40_000).hex()))
    assert [key for key in "abcdegh" if copies.get(key)] == list("agh")
    assert (tmp_path / "changes.db").stat().st_size < 300_000


def test_a_store_of_a_newer_release_is_left_alone(track, tmp_path):
    track("One")
    with closing(sqlite3.connect(tmp_path / "changes.db")) as database:
        database.execute("PRAGMA user_version = 2")
    assert "newer release" in track("Two")
