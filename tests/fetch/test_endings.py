"""Whole crawls: whatever a page or a browser does, the attempt ends and the crawl goes on."""

import gzip
import itertools
import os
import signal
import time

import pytest
from pytest_twisted import ensureDeferred
from scrapy.exceptions import DropItem

from occam_crawler.fetch.browser.pool import BrowserPool
from tests.support import pages
from tests.support.crawling import OK, label
from tests.support.system import descendants, wait_until
from tests.support.web import RESET, Reply, in_turn, redirect, slow, text


def drip(hit):
    def chunks():
        yield pages.article().removesuffix("</body></html>").encode()
        for _ in range(300):
            time.sleep(0.1)
            yield b"<p>more</p>"

    return Reply(chunks())


@pytest.fixture
def stray_pages(monkeypatch):
    """Collects the pages that are open, and not kept for reuse, when the crawl ends."""
    found, close = [], BrowserPool.close

    async def closing(self):
        kept = {tab._page for tab in self._idle}
        for chromium in self._running.values():
            found.extend(
                p for context in chromium.browser.contexts for p in context.pages if p not in kept
            )
        await close(self)

    monkeypatch.setattr(BrowserPool, "close", closing)
    return found


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["http", "browser"])
@ensureDeferred
async def test_the_deadline_ends_a_drip_a_silence_and_a_spin(
    web, place, browser, stray_pages, policy
):
    routes = {
        "/a/drip": drip,
        "/b/silent": slow(30, ""),
        "/c/spin": pages.SPIN,
        "/d/good": pages.article(),
    }
    site = web(routes)
    settings = {"OCCAM_FETCH_TIMEOUT": 4 if policy == "browser" else 1}
    out = await place.crawl(
        list(map(site.url, routes)), settings, backend_policy=policy, access_max_attempts=1
    )
    spin = "timeout/deadline" if policy == "browser" else "thin_content/js_shell"
    assert [out.verdict(site.url(path)) for path in routes] == ["timeout/deadline"] * 2 + [spin, OK]
    assert stray_pages == []


@pytest.mark.slow
@ensureDeferred
async def test_resets_use_up_no_browser_page(web, place, browser, stray_pages):
    broken, good = [f"/reset{n}" for n in range(5)], [f"/good{n}" for n in range(3)]
    site = web(dict.fromkeys(broken, RESET) | {"*": lambda hit: pages.article(hit.path)})
    settings = {"PLAYWRIGHT_MAX_PAGES_PER_CONTEXT": 2}
    out = await place.crawl(
        list(map(site.url, broken + good)),
        settings,
        backend_policy="browser",
        access_max_attempts=1,
    )
    assert {out.verdict(site.url(path)) for path in broken} == {"network_error/connection_reset"}
    assert out.captured() == set(map(site.url, good))
    assert out.crawler.stats.get_value("playwright/page_count/max_concurrent") <= 2
    assert stray_pages == []


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["--type=renderer", "--remote-debugging-pipe", "run-driver"])
@ensureDeferred
async def test_a_dead_renderer_browser_or_driver_is_replaced(web, place, browser, victim):
    def kill(hit):
        for pid, command in descendants(os.getpid()).items():
            if victim in command:
                os.kill(pid, signal.SIGKILL)
        return slow(0.5, "")

    waits = pages.document("App", "<div id=root></div><script>fetch('/kill')</script>")
    site = web(
        {
            "/": in_turn(waits, pages.shell(links=["/next"])),
            "/kill": kill,
            "/next": pages.shell("Next"),
        }
    )
    out = await place.crawl(site.url(), backend_policy="browser")
    assert out.line(site.url())["attempts"][0]["outcome"]["reason"] == "browser_crashed"
    assert len(out.captured()) == 2
    assert not [command for command in descendants().values() if "chrom" in command]


@ensureDeferred
async def test_what_is_past_a_limit_is_refused_by_name_and_what_is_real_is_not(web, place):
    sent = []

    def endless(content_type):
        def chunks():
            for _ in range(2000):
                sent.append(content_type)
                yield b"x" * 2**16

        return lambda hit: text(chunks(), content_type)

    def linking(count):
        return pages.article(links=[f"http://elsewhere.test/{n}" for n in range(count)])

    routes = {
        "/huge": (endless("text/html"), "unknown_failure/too_large"),
        "/bomb": (
            Reply(gzip.compress(b" " * 2**26, 1), headers={"Content-Encoding": "gzip"}),
            "unknown_failure/too_large",
        ),
        "/broken": (
            Reply(b"not gzip", headers={"Content-Encoding": "gzip"}),
            "network_error/bad_response",
        ),
        "/film": (endless("video/mp4"), "non_html/video/mp4"),
        "/abyss": ("<div>" * 50_000 + "Deep", "unknown_failure/too_deep"),
        "/deep": ("<div>" * 5000 + pages.article_body("Deep"), OK),
        "/farm": ("<a href=/x>x</a>" * 100_001, "unknown_failure/too_many_links"),
        "/index": (linking(15_000), OK),
        "/far": (redirect("/" + "x" * 9000), "unknown_failure/url_too_long"),
        "/long": (pages.article("Long", ["/" + "y" * 9000]), OK),
    }
    site = web({path: reply for path, (reply, _) in routes.items()})
    out = await place.crawl(list(map(site.url, routes)), access_max_attempts=1)

    assert {line["url"]: label(line) for line in out.lines} == {
        site.url(p): v for p, (_, v) in routes.items()
    }
    assert "harbour keeps" in out.markdown(site.url("/deep"))
    assert sent.count("video/mp4") < 500
    assert out.site("127.0.0.1")["filtered_counts"] == {"offsite": 15_000, "url_too_long": 1}


@ensureDeferred
async def test_a_calendar_that_always_has_something_new_ends_at_max_pages(web, place):
    months = itertools.count()
    site = web({"*": lambda hit: pages.distinct(hit.path, "", [f"/days?month={next(months)}"])})
    out = await place.crawl(site.url(), max_pages=40)
    assert len(out.lines) == len(site.hits()) == 40


@ensureDeferred
async def test_a_download_that_outlasts_its_lease_is_ignored_and_attempts_run_out(web, place):
    site = web(
        {
            "/late": slow(1.5, pages.article()),
            "/once": in_turn(slow(1.5, pages.article("Stale")), pages.article("Fresh")),
        }
    )
    out = await place.crawl([site.url("/late"), site.url("/once")], {"OCCAM_LEASE_SECONDS": 0.5})

    assert out.verdict(site.url("/late")) == "unknown_failure/lease_expired"
    assert len(site.hits("/late")) == 3
    lost, found = out.line(site.url("/once"))["attempts"]
    assert lost["outcome"]["reason"] == "lease_expired" and lost["decision"]["delay_seconds"] > 0
    assert found["outcome"]["outcome"] == OK
    assert "Fresh" in out.markdown(site.url("/once"))
    assert len(out.files("pages")) == 2


class DropsOnce:
    dropped = False

    def process_item(self, item):
        if not self.dropped:
            self.dropped = True
            raise DropItem("not this time")
        return item


@ensureDeferred
async def test_an_item_that_never_reaches_the_store_does_not_hold_the_crawl(web, place):
    site = web({"/": pages.article()})
    out = await place.crawl(site.url(), {"ITEM_PIPELINES": {DropsOnce: 1}})
    reasons = [attempt["outcome"]["reason"] for attempt in out.line(site.url())["attempts"]]
    assert reasons == ["lease_expired", None]


@pytest.mark.slow
@pytest.mark.parametrize(("failures", "lost"), [(2, []), (3, ["/a/"])])
@ensureDeferred
async def test_a_browser_that_fails_to_start_is_tried_again(web, place, browser, failures, lost):
    tries = place.write("tries", "")
    script = (
        f'#!/bin/sh\necho >>{tries}\n[ $(wc -l <{tries}) -gt {failures} ] && exec {browser} "$@"'
    )
    (wrapper := place.write("chromium", script)).chmod(0o755)

    def a_while_after_the_first_tries(hit):
        wait_until(lambda: len(tries.read_text()) >= 3)
        return slow(3, pages.shell("Later"))

    site = web({"/a/": pages.shell(), "/b/": a_while_after_the_first_tries})
    out = await place.crawl([site.url("/a/"), site.url("/b/")], {"OCCAM_BROWSER_PATH": wrapper})
    unavailable = [x["url"] for x in out.lines if label(x) == "unknown_failure/browser_unavailable"]
    assert unavailable == list(map(site.url, lost)) and len(out.captured()) == 2 - len(lost)
