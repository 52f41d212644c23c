"""Whole crawls: what is asked for, and what never is."""

import time
from itertools import pairwise

import pytest
from pytest_twisted import ensureDeferred
from scrapy.core.downloader import Downloader

from tests.support import pages
from tests.support.crawling import OK
from tests.support.web import Reply, redirect, slow, text


def anything(hit):
    return pages.article(hit.headers["Host"] + hit.path)


@ensureDeferred
async def test_no_spelling_gets_a_url_past_a_filter(web, place):
    disguises = [
        "/docs/../private",
        "/docs/%2e%2e/private",
        "/docs/..%2fprivate",
        "/docs/..%5Cprivate",
        "/docs/..;/private",
        "/docs/%252e%252e/private",
        "/docs/v1/%6fld/page",
        "/docs//v1/old",
        "/docs/v1%2Fold/page",
        "/about/team",
        "http://elsewhere.test/docs/",
    ]
    wanted = ["/docs", "/docs/a?utm_source=x#top", "/docs/a", "/about", "/docs/hop"]
    site = web(
        {
            "/": pages.article(links=disguises + wanted),
            "/docs/hop": redirect("/docs/%2e%2e/private"),
            "*": anything,
        }
    )
    rules = {"allow_paths": ["/docs/**", "/about"], "deny_paths": ["/docs/*/old/**"]}
    out = await place.crawl(site.url(), config={"allowed_domains": {"127.0.0.1": rules}})

    assert sorted(site.paths) == ["/", "/about", "/docs", "/docs/a", "/docs/hop"]
    assert out.verdict(site.url("/docs/hop")) == "unknown_failure/redirect_out_of_scope"
    assert out.site("127.0.0.1")["filtered_counts"] == {
        "allow_paths": 6,
        "deny_paths": 3,
        "offsite": 1,
    }


@pytest.mark.slow
@ensureDeferred
async def test_a_browser_keeps_to_the_filters_and_to_robots(web, place, browser):
    def going(script):
        return pages.document("App", f"<div id=root></div><script>{script}</script>")

    side_doors = (
        "<iframe src=/no/frame></iframe><link rel=prefetch href=/no/prefetch>"
        '<script type=speculationrules>{"prefetch": [{"urls": ["/no/speculation"]}],'
        ' "prerender": [{"urls": ["/no/prerender"]}]}</script><img src=/picture.png>'
        "<script>fetch('/no/data'); fetch('/denied/data'); open('/no/popup')</script></body>"
    )
    site = web(
        {
            "/robots.txt": text("User-agent: occam_crawler\nDisallow: /no/"),
            "/a": going("location = '/no/script'"),
            "/b": going("location = '/hop'"),
            "/hop": redirect("/denied/page"),
            "/c": Reply(
                pages.shell(delay_ms=700).replace("</body>", side_doors),
                headers={"Speculation-Rules": '"/rules.json"'},
            ),
            "/rules.json": text(
                '{"prefetch": [{"urls": ["/no/header"]}]}', "application/speculationrules+json"
            ),
        }
    )
    for rung in ("playwright", "stealth"):
        out = await place.crawl(
            [site.url(path) for path in ("/a", "/b", "/c")],
            deny_paths="/denied/**",
            access={"preferred_start_strategy": rung},
        )
        assert out.verdict(site.url("/a")) == "robots_denied/disallowed"
        assert out.verdict(site.url("/b")) == "unknown_failure/redirect_out_of_scope"
        assert out.verdict(site.url("/c")) == OK
        # A page that is not yet content gets its pictures on stealth.
        pictures = {"/picture.png"} if rung == "stealth" else set()
        assert set(site.paths) == {"/a", "/b", "/hop", "/c", "/rules.json"} | pictures


@pytest.mark.slow
@ensureDeferred
async def test_a_script_check_gets_past_robots_txt_and_not_past_deny_paths(web, place, browser):
    check = pages.document(
        "Just a moment...",
        "<p>Checking your browser.</p><script src=/denied/a.js></script>"
        "<script src=/no/check.js></script>",
    )
    site = web(
        {
            "/robots.txt": text("User-agent: *\nDisallow: /no/"),
            "/": lambda hit: pages.article() if "ok=1" in hit.cookie else check,
            "/no/check.js": text("document.cookie = 'ok=1'; location.reload()", "text/javascript"),
        }
    )
    out = await place.crawl(site.url(), backend_policy="browser", deny_paths="/denied/**")
    assert out.verdict(site.url()) == OK
    assert set(site.paths) == {"/", "/no/check.js"}


@ensureDeferred
async def test_subdomains_are_kept_as_typed_and_get_their_own_files(web, place):
    site = web({"*": anything})
    urls = [f"http://{name}.localhost:{site.port}/same" for name in ("docs", "blog")]
    site.routes["/same"] = lambda hit: pages.article(
        hit.headers["Host"], [f"http://localhost:{site.port}/"]
    )
    out = await place.crawl(urls)

    assert {line["url"] for line in out.lines} == set(urls)
    assert len(out.files("pages")) == 4
    assert "docs.localhost" in out.markdown(urls[0]) and "blog.localhost" in out.markdown(urls[1])


@ensureDeferred
async def test_the_longest_allowed_domain_gives_the_rules(web, place):
    site = web({"*": anything})
    urls = [
        f"http://{host}:{site.port}{path}"
        for host in ("a.localhost", "x.b.localhost")
        for path in ("/1", "/2")
    ]
    site.routes["/"] = pages.article(links=urls)
    domains = {"localhost": {"deny_paths": ["/1"]}, "b.localhost": {"deny_paths": ["/2"]}}
    out = await place.crawl(f"http://localhost:{site.port}/", config={"allowed_domains": domains})
    assert {line["url"]: line["site"] for line in out.lines if line["depth"]} == {
        urls[1]: "localhost",
        urls[2]: "b.localhost",
    }


@ensureDeferred
async def test_the_host_that_a_seed_redirects_to_joins_the_scope(web, place):
    third = web({"*": anything}, "127.0.0.3")
    new = web(
        {"/": pages.article(links=["/a", "/away"]), "/away": redirect(third.url()), "*": anything},
        "127.0.0.2",
    )
    old = web({"/": redirect(new.url())})
    out = await place.crawl(old.url(), {"OCCAM_ALLOW_PRIVATE": "127.0.0.0/8"})
    assert out.captured() == {old.url(), new.url("/a")}
    assert third.log == []


@ensureDeferred
async def test_a_bare_domain_tries_www_and_then_http(web, place, names, tls):
    names.update({"www.secure.test": "127.0.0.1", "plain.test": "127.0.0.1"})
    routes = {"/": pages.article(links=["/a"]), "/a": anything}
    secure = web(routes, tls=tls("www.secure.test"), name="www.secure.test")
    plain = web(routes, name="plain.test")
    seeds = [f"secure.test:{secure.port}", f"plain.test:{plain.port}", "dead.test"]
    out = await place.crawl(seeds, {"OCCAM_ALLOW_PRIVATE": "127.0.0.1"})

    assert out.line(f"https://{seeds[0]}/")["final_url"] == secure.url()
    assert out.line(f"https://{seeds[1]}/")["final_url"] == plain.url()
    assert {secure.url("/a"), plain.url("/a")} < out.captured()
    assert out.verdict("https://dead.test/") == "network_error/dns_failure"


@pytest.mark.slow
@ensureDeferred
async def test_pages_are_admitted_breadth_first_and_a_higher_limit_goes_on(web, place, capsys):
    def tree(hit):
        page = pages.article(hit.path, [f"{hit.path.rstrip('/')}/{n}" for n in range(2)])
        return slow(0.4, page) if hit.path == "/0" else page

    site = web({"*": tree})
    out = await place.crawl(site.url(), max_pages=7)
    assert sorted(line["depth"] for line in out.lines) == [0, 1, 1, 2, 2, 2, 2]
    assert "max_pages limit" in capsys.readouterr().out

    out = await place.crawl(site.url(), max_pages=100, max_depth=3, out=out.path)
    assert len(out.lines) == len(site.paths) == 15
    assert out.site("127.0.0.1")["limit_reached"] == "max_depth"
    assert len((await place.crawl(site.url(), max_depth=0)).lines) == 1


@pytest.mark.slow
@ensureDeferred
async def test_each_host_keeps_its_own_playbook_also_after_a_pause(
    web, place, browser, monkeypatch
):
    # Idle slots are collected at once here, as they are after a minute in a real crawl.
    collect = Downloader._slot_gc
    monkeypatch.setattr(Downloader, "_SLOT_GC_INTERVAL", 0.05)
    monkeypatch.setattr(Downloader, "_slot_gc", lambda self: collect(self, age=0))

    def serve(address):
        opens_at = []

        def home(hit):
            opens_at.append(hit.at)
            if len(opens_at) == 1:
                return Reply("", 500)
            return pages.article(links=[f"/{n}" for n in range(6)] + ["/app/", "/away"])

        page = lambda hit: slow(0.15, anything(hit))  # noqa: E731
        return web({"/": home, "/app/": pages.shell(), "*": page}, address)

    gentle, brisk = serve("127.0.0.1"), serve("127.0.0.2")
    gentle.routes["/away"] = redirect(brisk.url("/landing"))
    playbooks = {
        "127.0.0.1": {
            "settings": {
                "DOWNLOAD_DELAY": 0.3,
                "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
                "USER_AGENT": "gentle/1",
                "DEFAULT_REQUEST_HEADERS": {"X-Key": "one"},
            }
        },
        "127.0.0.2": {"settings": {"CONCURRENT_REQUESTS_PER_DOMAIN": 3, "USER_AGENT": "brisk/2"}},
    }
    settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 8}
    await place.crawl([gentle.url(), brisk.url()], settings, playbooks, access={"delay_seconds": 1})

    assert {(hit.agent, hit.headers["X-Key"]) for hit in gentle.log} == {("gentle/1", "one")}
    assert {(hit.agent, hit.headers["X-Key"]) for hit in brisk.log} == {("brisk/2", None)}
    assert any(hit.from_browser for hit in gentle.log) and "/landing" in brisk.paths
    assert min(b.at - a.at for a, b in pairwise(gentle.log)) > 0.2
    assert max(hit.concurrent for hit in gentle.log) == 1
    assert max(hit.concurrent for hit in brisk.log) == 3


@ensureDeferred
async def test_a_waiting_url_and_a_slow_site_hold_up_nobody(web, place):
    def hub(count):
        return pages.article(links=[f"/{n}" for n in range(count)])

    def stalls(hit):
        deadline = time.time() + 20
        while len(quick.hits()) < 31 and time.time() < deadline:
            time.sleep(0.02)
        return anything(hit)

    stalled = web({"/": hub(8), "*": stalls})
    quick = web({"/": slow(0.3, hub(30)), "*": anything}, "127.0.0.2")
    settings = {"CONCURRENT_REQUESTS": 4, "CONCURRENT_REQUESTS_PER_DOMAIN": 4}
    out = await place.crawl([stalled.url(), quick.url()], settings)
    assert len(out.captured()) == 40
    assert sum(hit.at < quick.hits()[-1].at for hit in stalled.hits()) <= 3


@ensureDeferred
async def test_max_in_flight_bounds_what_is_claimed(web, place):
    site = web(
        {
            "/": pages.article(links=[f"/{n}" for n in range(12)]),
            "*": lambda hit: slow(0.05, anything(hit)),
        }
    )
    out = await place.crawl(
        site.url(), {"OCCAM_MAX_IN_FLIGHT": 2, "CONCURRENT_REQUESTS_PER_DOMAIN": 8}
    )
    assert len(out.captured()) == 13
    assert max(hit.concurrent for hit in site.log) == 2
