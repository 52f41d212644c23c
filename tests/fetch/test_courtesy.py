"""Whole crawls: what sites ask of a visitor, beyond plain robots.txt and rate limits."""

import gzip
import json
import os
import time
from itertools import chain, repeat

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.fetch.browser import sandbox
from tests.support import pages
from tests.support.crawling import OK
from tests.support.system import descendants
from tests.support.walls import checked
from tests.support.web import Reply, in_turn, text

RULES = "User-agent: *\nDisallow: /private\n"


@pytest.mark.slow
@pytest.mark.parametrize("status", [200, 403, 503])
@ensureDeferred
async def test_a_robots_txt_behind_a_check_is_read_before_any_page(web, place, browser, status):
    home = pages.article(links=["/private/linked", "/open"])
    site = web({"/robots.txt": checked(status, text(RULES)), "*": checked(status, home)})
    out = await place.crawl([site.url(), site.url("/private/seed")])
    assert out.captured() == {site.url(), site.url("/open")}
    assert set(site.paths) == {"/", "/open"}
    assert [hit.path for hit in site.log[:3]] == ["/robots.txt"] * 3


@pytest.mark.slow
@ensureDeferred
async def test_a_check_that_leads_home_leaves_robots_txt_to_its_clearance(web, place, browser):
    check = Reply(pages.script_check().replace("location.reload()", "location.href = '/'"), 403)
    site = web(
        {
            "/robots.txt": lambda hit: text(RULES) if "cleared" in hit.cookie else check,
            "*": checked(403, pages.article(links=["/private", "/open"])),
        }
    )
    out = await place.crawl(site.url())
    assert out.captured() == {site.url(), site.url("/open")} and "/private" not in site.paths


@pytest.mark.slow
@ensureDeferred
async def test_a_robots_txt_that_is_refused_is_read_on_the_rung_that_passes(web, place, browser):
    def desktops_only(page):
        return lambda hit: page if hit.from_desktop else Reply(pages.FORBIDDEN, 403)

    home = pages.article(links=["/private"])
    site = web({"/robots.txt": desktops_only(text(RULES)), "*": desktops_only(home)})
    only_robots = web({"/robots.txt": Reply(pages.FORBIDDEN, 403), "*": home}, "127.0.0.2")
    out = await place.crawl([site.url(), only_robots.url()])
    assert out.verdict(site.url("/private")) == "robots_denied/disallowed"
    assert out.captured() == {site.url(), only_robots.url(), only_robots.url("/private")}
    assert not [hit for hit in only_robots.log if hit.from_browser]


@pytest.mark.parametrize("kind", ["sized", "endless", "gzip"])
@ensureDeferred
async def test_the_start_of_a_huge_robots_txt_is_obeyed(web, place, kind):
    filler = b"# a line that says nothing\n" * 40_000
    whole = RULES.encode() + filler * 40 + b"Disallow: /late\n"
    plain = {"Content-Type": "text/plain"}
    robots = {
        "sized": lambda hit: Reply(whole, 200, plain),
        "endless": lambda hit: Reply(chain([RULES.encode()], repeat(filler)), 200, plain),
        "gzip": lambda hit: Reply(
            gzip.compress(whole, 1), 200, plain | {"Content-Encoding": "gzip"}
        ),
    }
    site = web({"/robots.txt": robots[kind], "*": pages.article(links=["/private", "/late"])})
    out = await place.crawl(site.url())
    assert out.captured() == {site.url(), site.url("/late")}


@ensureDeferred
async def test_links_that_are_set_as_traps_are_never_requested(web, place):
    links = """
        <a href="/cdn-cgi/content?id=1" rel="nofollow noopener" class="x">More</a>
        <a href="/trap/1" rel="nofollow" aria-hidden="true" style="display: none !important"></a>
        <div style="position:absolute;left:-9999px"><a href="/trap/2" rel="NOFOLLOW">x</a></div>
        <a href="/seen" rel="nofollow" style="line-height:0">Seen</a>
        <ul hidden><a href="/menu">Folded</a><a href="/seen" rel="nofollow">Also here</a></ul>"""
    site = web({"*": pages.article().replace("</body>", f"{links}</body>")})
    await place.crawl(site.url(), avoid_traps="0")
    assert sorted(site.paths) == ["/", "/menu", "/seen"]


@ensureDeferred
async def test_a_408_is_retried_and_an_apis_403_gets_no_browser(web, place):
    refusal = text('{"error": "forbidden"}', "application/problem+json", 403)
    site = web({"/slow": in_turn(Reply("", 408), pages.article()), "/api/": refusal})
    out = await place.crawl([site.url("/slow"), site.url("/api/")])
    assert (out.verdict(site.url("/slow")), out.rungs(site.url("/slow"))) == (OK, ["http"] * 2)
    assert out.rungs(site.url("/api/")) == ["http"]


@pytest.mark.slow
@ensureDeferred
async def test_a_clearance_keeps_to_its_host_and_lasts_until_it_expires(web, place, browser):
    site = web({"/": checked(403, pages.article(links=["/next"])), "/next": checked(403)})
    host, sub = (f"http://{name}:{site.port}" for name in ("a.localhost", "sub.a.localhost"))
    site.routes["/next"] = checked(403, pages.article(links=[f"{sub}/open"]))
    site.routes["/open"] = pages.article()
    options = {"config": {"allowed_domains": {"a.localhost": {}}}}

    async def rungs():
        out = await place.crawl(f"{host}/", **options)
        assert len(out.captured()) == 3
        return out.rungs(f"{host}/")

    assert await rungs() == ["http", "playwright"]
    assert await rungs() == ["http"]
    assert [hit.cookie for hit in site.hits("/open")] == ["", ""]

    (file,) = (place.state / "clearances").iterdir()
    assert file.stat().st_mode & 0o077 == 0
    stored = json.loads(file.read_text())
    stored["cookies"][0]["value"] = "revoked"
    file.write_text(json.dumps(stored))
    assert await rungs() == ["http", "playwright"]
    assert await rungs() == ["http"]
    stored["cookies"][0].update(value="yes", expires=time.time() - 1)
    file.write_text(json.dumps(stored))
    assert (await rungs())[-1] == "playwright"


@pytest.mark.slow
@ensureDeferred
async def test_rendered_pages_are_cached(web, place, browser):
    site = web({"/": pages.shell()})
    cache = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(place.path / "cache")}
    first, second = await place.crawl(site.url(), cache), await place.crawl(site.url(), cache)
    assert first.markdown(site.url()) == second.markdown(site.url())
    assert site.paths == ["/", "/"]


@pytest.mark.slow
def test_chromium_has_its_sandbox_or_says_once_that_it_has_not(web, place, browser):
    commands = []

    def shell(hit):
        commands.extend(c for c in descendants().values() if "--remote-debugging-pipe" in c)
        return pages.shell() if hit.from_desktop else Reply(pages.SOFT_BLOCK)

    site = web({"/": shell})
    done = place.scrapy(*place.crawl_command(site.url())[0])
    (is_without,) = {"--no-sandbox" in command for command in commands}
    assert done.stderr.count("without its sandbox") == is_without
    assert is_without or os.geteuid() != 0


@pytest.mark.slow
def test_the_progress_line_says_what_a_quiet_crawl_waits_for(web, place):
    limit = Reply("", 429, {"Retry-After": "9"})
    limited = web({"/": in_turn(limit, pages.article())})
    flaky = web({"/": in_turn(Reply("", 500), pages.article())}, "127.0.0.2")
    commands = [
        place.crawl_command(site.url(), access={"delay_seconds": 9})[0] for site in (limited, flaky)
    ]
    first, second = (p.communicate()[1] for p in [place.start(*command) for command in commands])
    assert "waiting for the rate limit of 127.0.0.1" in first
    assert "waiting for the delay or backoff of 127.0.0.2" in second


@pytest.mark.slow
@pytest.mark.parametrize("is_allowed", [True, False])
@ensureDeferred
async def test_only_a_system_that_refuses_the_sandbox_goes_without(
    web, place, browser, monkeypatch, caplog, is_allowed
):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(sandbox, "_without_sandbox", set())
    refusal = "true" if is_allowed else "echo 'No usable sandbox!' >&2; exit 1"
    launcher = place.write(
        "chromium",
        f"""#!/bin/sh
        case "$*" in *--no-sandbox*) echo off >> "$0.log";; *) echo on >> "$0.log"; {refusal};; esac
        exec {browser} --no-sandbox "$@"
        """,
    )
    launcher.chmod(0o755)
    site = web({"/": pages.shell()})
    out = await place.crawl(site.url(), {"OCCAM_BROWSER_PATH": str(launcher)})
    assert out.captured() == {site.url()}
    assert launcher.with_suffix(".log").read_text().split() == ["on", "off"][: 2 - is_allowed]
    assert ("without its sandbox" in caplog.text) != is_allowed
