"""`scrapy crawl site` as a process: what it prints, how it exits, and how it survives."""

import json
import os
import random
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing
from pkgutil import iter_modules

import psutil
import pytest
from scrapy.cmdline import execute
from scrapy.settings import Settings

from occam_crawler.cli import commands
from tests.support import pages
from tests.support.crawling import finish, label
from tests.support.system import wait_until
from tests.support.web import Reply, redirect, slow, text


def binary_tree(size, pause=0.0):
    def page(hit):
        n = int(hit.path.strip("/") or 0)
        links = [f"/{child}" for child in (2 * n + 1, 2 * n + 2) if child < size]
        return slow(pause, pages.article(f"Page {n}", links))

    return page


def assert_pages_are_whole(out):
    saved = {line[key] for line in out.lines for key in ("html_path", "markdown_path") if line[key]}
    assert {path.relative_to(out.path).as_posix() for path in out.files("pages")} == saved
    assert all(path.read_text().endswith("</html>") for path in out.path.glob("pages/*/*.html"))


@pytest.mark.slow
def test_the_terminal_is_quiet_and_no_port_listens(web, place):
    listening = []

    def home(hit):
        connections = psutil.Process(process.pid).net_connections()
        listening.extend(c for c in connections if c.status == psutil.CONN_LISTEN)
        return pages.article(links=["/gone"])

    site = web({"/": home})
    process = place.start("crawl", "site", "-a", f"seeds={site.url()}")
    done = finish(process)

    (folder,) = (place.path / "crawls").iterdir()
    lines = [line.split() for line in done.stdout.splitlines()]
    assert lines[2] == ["127.0.0.1", "1", "1", "unknown_failure/not_found", "2", "http"]
    assert lines[-1] == ["Output:", str(folder)]
    assert [line for line in done.stderr.splitlines() if " done | " not in line] == []
    assert listening == []

    site.routes["/"] = pages.article()
    debug = place.scrapy(
        "crawl", "site", "-a", f"seeds={site.url()}", "-L", "DEBUG", "-o", "-:jsonl"
    )
    assert "attempt 1 on http: success_real_content -> accept" in debug.stderr
    assert json.loads(debug.stdout)["url"] == site.url()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("site", "no seeds"),
        ("stie", "name one spider (site)"),
        ("site -a seeds=missing.csv", "missing.csv: no such file"),
        ("site -a seeds=localhost -a backend_policy=managed", "http_then_browser, http, browser"),
        ("site -a seeds=localhost -a out=file", "it is a file"),
        ("site -a seeds=localhost -a session=nobody", "no session is named 'nobody'"),
        ("site -a seeds=localhost -s OCCAM_PLAYBOOKS=file", "did you mean 'max_attempts'?"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(place, arguments, cause):
    place.write("file", "example.org: {max_atempts: 1}")
    done = place.scrapy("crawl", *arguments.split(), status=2)
    assert cause in done.stderr and len(done.stderr.splitlines()) == 1
    assert not (place.path / "crawls").exists()


@pytest.mark.slow
def test_a_crawl_that_is_killed_again_and_again_ends_as_an_unbroken_one(web, place):
    odd = {
        "/70": Reply("", 404),
        "/110": pages.SOFT_BLOCK,
        "/130": redirect("/3"),
        "/150": text("x"),
    }
    site = web(odd | {"*": binary_tree(200, 0.02)})
    options = {
        "backend_policy": "http",
        "access_max_attempts": 5,
        "settings": {"OCCAM_MAX_IN_FLIGHT": 6},
    }
    command, unbroken = place.crawl_command(site.url(), **options)
    place.scrapy(*command)
    requests = len(site.hits())
    site.log.clear()

    command, out = place.crawl_command(site.url(), **options)
    kills = sorted([50, *random.Random(7).sample(range(2, 190), 3)])
    for point in kills:
        process = place.start(*command)
        wait_until(lambda point=point: len(site.hits()) >= point)
        process.kill()
        process.communicate()
    place.scrapy(*command)

    assert len(out.lines) == len(unbroken.lines)
    assert {x["url"]: label(x) for x in out.lines} == {x["url"]: label(x) for x in unbroken.lines}
    assert any(a["outcome"]["reason"] == "lease_expired" for x in out.lines for a in x["attempts"])
    assert len(site.hits()) <= requests + 6 * len(kills)
    assert_pages_are_whole(out)


@pytest.mark.slow
def test_ctrl_c_costs_no_attempt_and_a_second_process_is_refused(web, place):
    site = web({"*": binary_tree(60, 0.02)})
    site.routes["/3"] = lambda hit: wait_until(lambda: released) and binary_tree(60)
    released = []
    command, out = place.crawl_command(site.url())
    process = place.start(*command, start_new_session=True)
    wait_until(lambda: site.hits("/3"))
    assert "in use by another crawl" in place.scrapy(*command, status=2).stderr
    os.killpg(process.pid, signal.SIGINT)
    wait_until(lambda: released.append(1) or len(released) > 15)
    assert "resume with" in finish(process, 130).stdout

    place.scrapy("crawl", "site", "-a", f"out={out.path}")
    assert len(out.captured()) == len(site.hits()) == 60
    assert {len(line["attempts"]) for line in out.lines} == {1}


@pytest.mark.slow
@pytest.mark.parametrize("newer", ["crawl.json", "crawl.db"])
def test_a_folder_that_a_newer_release_wrote_is_refused_untouched(web, place, newer):
    command, out = place.crawl_command(web({"/": pages.article()}).url())
    place.scrapy(*command)
    if newer == "crawl.json":
        (out.path / newer).write_text('{"version": 99}')
    else:
        with closing(sqlite3.connect(out.path / newer, isolation_level=None)) as database:
            database.execute("UPDATE formats SET version = 99")
    before = {path: path.read_bytes() for path in out.files("")}
    for refused in (command, ["report", out.path]):
        (line,) = place.scrapy(*refused, status=2).stderr.splitlines()
        assert f"{newer} has format version 99, from a newer release" in line
    assert {path: path.read_bytes() for path in out.files("")} == before


@pytest.mark.slow
def test_child_sitemaps_that_were_pending_are_fetched_by_the_next_run(web, place):
    def child(hit):
        return slow(0.1, text(site.url(hit.path.replace(".xml", "/page"))))

    site = web(
        {f"/map{n}.xml": child for n in range(12)} | {"*": lambda hit: pages.article(hit.path)}
    )
    entries = "".join(
        f"<sitemap><loc>{site.url(f'/map{n}.xml')}</loc></sitemap>" for n in range(12)
    )
    site.routes["/sitemap.xml"] = text(f"<sitemapindex>{entries}</sitemapindex>", "text/xml")
    command, out = place.crawl_command(site.url("/sitemap.xml"))
    process = place.start(*command)
    wait_until(lambda: site.hits("/map5.xml"))
    process.kill()
    process.communicate()
    place.scrapy(*command)
    assert out.captured() == {site.url(f"/map{n}/page") for n in range(12)}


@pytest.mark.slow
@pytest.mark.parametrize("padding", [0, 900_000], ids=["the database", "a page"])
def test_a_write_that_fails_stops_the_crawl_and_it_resumes(web, place, padding):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (800_000, 800_000))

    site = web({"*": binary_tree(120), "/1": pages.article("x" * padding, ["/3", "/4"])})
    command, out = place.crawl_command(site.url())
    stopped = place.scrapy(*command, status=1, preexec_fn=small_disk)
    assert "run the same command again" in stopped.stderr
    assert len(out.lines) < 120

    place.scrapy(*command)
    assert len(out.lines) == len(out.captured()) == 120
    assert_pages_are_whole(out)


@pytest.mark.slow
def test_progress_is_live_on_a_terminal_and_plain_in_a_pipe(web, place):
    site = web({"/": pages.article(links=["/slow"]), "/slow": slow(5.5, pages.article("Slow"))})
    piped = place.start(*place.crawl_command(site.url())[0])
    controller, terminal = os.openpty()
    live = place.start(*place.crawl_command(site.url())[0], stderr=terminal, env={"TERM": "xterm"})
    os.close(terminal)
    shown = subprocess.run(["cat"], stdin=controller, capture_output=True, text=True).stdout
    live.communicate()

    status = "1 done | 1 queued | "
    assert shown.count(status) > 3 and "\x1b[" in shown
    lines = finish(piped).stderr
    assert status in lines and "rungs: 1 http | 0 walls" in lines and "\x1b" not in lines


@pytest.mark.slow
def test_classify_judges_saved_pages(place):
    files = [
        place.write(name, page)
        for name, page in (("a.html", pages.article()), ("b", pages.CAPTCHA))
    ]
    done = place.scrapy("classify", *files, "gone.html", "--json", status=2)
    lines = list(map(json.loads, done.stdout.splitlines()))
    assert [(line["file"], line["outcome"]) for line in lines] == [
        (str(files[0]), "success_real_content"),
        (str(files[1]), "challenge_not_cleared"),
    ]
    assert "gone.html" in done.stderr
    assert "hard_block/forbidden" in place.scrapy("classify", files[0], "--status", "403").stdout
    wall = place.write("c.html", "<p>We only serve home connections, and yours is not one.</p>")
    explained = place.scrapy("classify", wall, "--explain").stdout
    assert "soft_block/refusal" in explained and "meaning:block +" in explained


@pytest.mark.parametrize("command", [found.name for found in iter_modules(commands.__path__)])
def test_every_command_has_help_with_an_example(capsys, command):
    settings = Settings()
    settings.setmodule("occam_crawler.settings")
    with pytest.raises(SystemExit, match="0"):
        execute(["scrapy", command, "--help"], settings)
    assert "Example" in capsys.readouterr().out
