"""`Reader`, and `read` as its one-call form."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import psutil
import pytest

import occam_crawler
from tests.support import documents, pages
from tests.support.system import descendants, run, wait_until
from tests.support.web import Reply, redirect, text

PRIVATE = {"OCCAM_ALLOW_PRIVATE": "127.0.0.0/8"}


@pytest.fixture
def reader(place):
    before = descendants().keys()
    reader = occam_crawler.Reader(place.settings(PRIVATE))
    yield reader
    reader.close()
    wait_until(lambda: descendants().keys() <= before, 5)


def engines():
    return [pid for pid, command in descendants().items() if "scrapy_process" in command]


def endless(gone):
    """A page that never ends, and says when its reader has gone."""

    def pieces():
        try:
            while True:
                yield time.sleep(0.05) or b"<p>More</p>"
        finally:
            gone.set()

    return lambda hit: Reply(pieces())


def test_pages_documents_and_screenshots(web, reader, browser):
    head = '<meta name=author content="The office">'
    site = web(
        {
            "/": pages.article("Café", ["/a"], head) + "<img src=/pic.png>",
            "/file": text(documents.pdf("High water is at six."), "application/pdf"),
            "/pic.png": text(b"\x89PNG", "image/png"),
        }
    )

    async def main():
        async with reader:
            urls = [site.url(path) for path in ("/", "/file", "/pic.png")]
            results = {r.requested_url: r async for r in reader.read_many([*urls, "ftp://x"])}
            with pytest.raises(occam_crawler.BadInput, match="no session is named"):
                await reader.read(site.url(), session="nobody")
            return [results[url] for url in (*urls, "ftp://x")], await reader.read(
                site.url(), screenshot=True
            )

    (page, pdf, picture, invalid), shown = run(main())
    assert (page.title, page.links, page.content_type) == ("Café", [site.url("/a")], "text/html")
    assert page.metadata["author"] == "The office" and "<h1>Café</h1>" in page.html
    assert (pdf.title, pdf.html, page.screenshot) == (
        "Tide tables",
        None,
        None,
    ) and "six" in pdf.markdown
    assert (picture.failure.code, invalid.failure.code) == ("image/png", "invalid_url")
    assert shown.screenshot.startswith(b"\x89PNG") and len(site.hits("/pic.png")) == 2
    assert engines() == []
    with pytest.raises(RuntimeError, match="closed"):
        run(reader.read(site.url()))


def test_reads_from_many_threads_share_robots_txt_the_pace_and_a_clearance(web, reader, browser):
    def checked(hit):
        return (
            pages.article(hit.path)
            if "cleared=yes" in hit.cookie
            else Reply(pages.script_check(), 403)
        )

    site = web({"/robots.txt": text("User-agent: *\nCrawl-delay: 0.2"), "*": checked})
    assert run(reader.read(site.url("/first"))).backend != "http"
    before = len(site.log)
    with ThreadPoolExecutor(5) as threads:
        results = list(threads.map(lambda n: asyncio.run(reader.read(site.url(f"/{n}"))), range(5)))

    assert [(result.title, result.backend) for result in results] == [
        (f"/{n}", "http") for n in range(5)
    ]
    assert len(site.hits("/robots.txt")) == 1 and len(engines()) == 1
    assert min(b.at - a.at for a, b in pairwise(site.log[before:])) > 0.15


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["http", "browser"])
def test_a_timeout_or_a_cancellation_stops_the_requests(web, reader, browser, policy):
    gone = threading.Event()
    site = web({"/": pages.article(), "/endless": endless(gone), "/down": Reply("", 500)})

    async def main():
        assert (await reader.read(site.url(), backend_policy=policy)).ok
        late = await reader.read(site.url("/endless"), timeout=1.5, backend_policy=policy)
        assert (late.failure.outcome, late.failure.code) == ("timeout", "deadline")
        assert await asyncio.to_thread(gone.wait, 5)
        gone.clear()
        task = asyncio.create_task(reader.read(site.url("/endless"), backend_policy=policy))
        await asyncio.to_thread(wait_until, lambda: len(site.hits("/endless")) == 2)
        task.cancel()
        assert await asyncio.to_thread(gone.wait, 5)
        waiting = await reader.read(site.url("/down"), timeout=1.5, backend_policy=policy)
        assert "http_500" in waiting.failure.message
        await asyncio.sleep(3)  # Its retry would have come by now.
        assert (await reader.read(site.url(), backend_policy=policy)).ok

    run(main())
    assert (len(site.hits("/endless")), len(site.hits("/down"))) == (2, 1)


@pytest.mark.slow
def test_a_dead_browser_or_engine_is_replaced(web, reader, browser):
    def fatal(hit):
        if len(site.hits("/fatal")) == 1:
            os.kill(engines()[0], signal.SIGKILL)
        return pages.article("Fatal")

    site = web({"/app": pages.shell(), "/fatal": fatal})
    assert run(reader.read(site.url("/app"))).ok
    for pid, command in descendants(engines()[0]).items():
        if "chromium" in command and "--type=" not in command:
            os.kill(pid, signal.SIGKILL)
    assert run(reader.read(site.url("/app"))).ok
    old = descendants(engines()[0])
    assert run(reader.read(site.url("/fatal"), backend_policy="http")).ok
    wait_until(lambda: not any(map(is_alive, old)), 15)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
def test_a_session_is_taken_as_it_is_now_and_signs_in_no_other_read(web, place, reader, browser):
    def members(hit):
        if "cleared=yes" not in hit.cookie:
            return Reply(pages.script_check(), 403)
        return pages.article("Members") if "member=8" in hit.cookie else redirect("/login")

    site = web({"/": members, "/login": pages.LOGIN})
    results = []
    for number in (7, 8, 9, 8):
        cookies = place.write("cookies.txt", f"127.0.0.1\tFALSE\t/\tFALSE\t0\tmember\t{number}\n")
        place.scrapy("session", "import", "mine", cookies)
        results.append(run(reader.read(site.url(), session="mine")).ok)
    assert results == [False, True, False, True]
    assert run(reader.read(site.url())).failure.code == "login_required"


def test_bad_settings_are_refused_at_the_start(place):
    async def enter(settings):
        async with occam_crawler.Reader(place.settings(settings)):
            pass

    with pytest.raises(occam_crawler.BadInput, match="OCCAM_PLAYBOOKS"):
        run(enter({"OCCAM_PLAYBOKS": "x"}))
    with pytest.raises(occam_crawler.BadInput, match="no such file"):
        occam_crawler.read("http://127.0.0.1:1/", settings=place.settings({"OCCAM_MARKERS": "x"}))


@pytest.mark.slow
def test_read_is_warm_until_its_playbooks_change(web, place):
    site = web({"/": pages.noted("Home", "<b>Aside</b>")})
    settings = place.settings(PRIVATE, {site.host: {"tier": 1}})
    assert all(
        "Aside" in occam_crawler.read(site.url(), settings=settings).markdown for _ in range(3)
    )
    assert len(site.hits("/robots.txt")) == 1
    place.settings(playbooks={site.host: {"skip_selectors": ["b"]}})
    assert "Aside" not in occam_crawler.read(site.url(), settings=settings).markdown


def test_a_program_with_a_reactor_of_its_own_and_one_that_is_killed(web, place):
    site = web({"/": pages.article()})
    program = f"""
import occam_crawler, sys
from twisted.internet import reactor
def read():
    print(occam_crawler.read({site.url()!r}, settings={place.settings(PRIVATE)!r}).ok, flush=True)
    assert "scrapy" not in sys.modules
reactor.callLater(0, read)
reactor.run()
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"True\n"
        started = descendants(process.pid)
        process.kill()
    assert started and wait_until(lambda: not any(map(is_alive, started)), 15)


@pytest.mark.slow
def test_the_command_reads_several_urls_in_order(web, place):
    site = web({"/a": pages.article("A"), "/b.md": text("# B\n\nHigh water is at six.")})
    urls, flags = [site.url(path) for path in ("/a", "/none", "/b.md")], place.flags(PRIVATE)
    done = place.scrapy("read", *urls, *flags, status=1)
    assert done.stdout.index("# A") < done.stdout.index(f"<!-- {urls[2]} -->\n\n# B")
    assert "not_found" in done.stderr and len(site.hits("/robots.txt")) == 1
    assert place.json("read", urls[2], "--full", *flags)["title"] == "B"
    site.log.clear()
    place.scrapy("read", urls[0], "ftp://x", *flags, status=2)
    assert site.log == []
