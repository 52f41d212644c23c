"""The format changeTracking, and the copies that it compares."""

import os
import sqlite3
from contextlib import closing

import pytest

from occam_crawler.servers.firecrawl.change_tracking import ChangeTracker
from occam_crawler.servers.firecrawl.git_diffs import git_diff
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.page_changes import is_same_text
from occam_crawler.servers.page_copies import PageCopies, PageCopy
from tests.support import pages
from tests.support.crawling import Workplace
from tests.support.serving import KETTLE, serving

URL = "https://shop.test/kettle"
PRICE = {"type": "object", "properties": {"price": {"type": "number"}, "sku": {"type": "string"}}}
FORMATS = ["markdown", {"type": "changeTracking", "modes": ["git-diff", "json"], "schema": PRICE}]
DEARER = KETTLE.replace("24.50", "26.00")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(Workplace(tmp_path_factory.mktemp("serve"))) as server:
        yield server


@pytest.fixture
def track(tmp_path):
    """Each call opens the store anew, as a server that was restarted would."""

    def track(markdown, html=None, tag=None, session=None, at="2026-01-01", **options):
        formats = [{"type": "changeTracking", "tag": tag}]
        asked = PageOptions.parse({"formats": formats, **options})
        tracker = ChangeTracker(PageCopies(tmp_path / "changes.db"), session)
        tracked = tracker.track(asked, URL, PageCopy(URL, at, markdown, html))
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
    assert changes(DEARER) == first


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


def test_other_markdown_of_the_same_page_is_no_change(track):
    track("# Kettle\n\nAs an earlier release wrote it", KETTLE + "<!-- 1 -->")
    assert track("# Kettle\n\nAs it is written now", KETTLE + "<!-- 2 -->") == "same"


def test_an_older_copy_does_not_replace_a_newer(track):
    track("Newer", at="2026-02-01")
    track("Older", at="2026-01-01")
    assert track("Newer", at="2026-03-01") == "same"


@pytest.mark.parametrize(
    ("before", "after", "is_same"),
    [
        ("By Ann 3 hours ago", "By Ann 4 hours ago", True),
        ("1,204 views", "1,311 views", True),
        ("Current time: 10:15:02", "Current time: 10:16:40", True),
        ("[Cart](/c?PHPSESSID=1a2b)", "[Cart](/c?PHPSESSID=9f8e)", True),
        ("By Ann 3 hours ago", "By Bob 4 hours ago", False),
        ("3 left in stock", "2 left in stock", False),
        ("Opens at 10:15", "Opens at 10:45", False),
        ("- 10:15:00", "- 10:45:00", False),
        ("| Video | 12 views |", "| Video | 13 views |", False),
        ("```\n10:15:00\n```", "```\n10:45:00\n```", False),
        ("9f86d081884c7d659a2feaa0c55ad015", "60303ae22b998861bce3b28f33eec1be", False),
    ],
)
def test_clocks_and_counters_are_no_change_but_data_is(before, after, is_same):
    assert is_same_text(f"# Title\n\n{before}\n", f"# Title\n\n{after}\n") == is_same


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
