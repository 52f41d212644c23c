"""Whole crawls: robots.txt, rate limits, sitemaps, login traps and site budgets."""

import gzip
import time
from email.utils import formatdate
from itertools import pairwise

import pytest
from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.crawling import OK, label
from tests.support.web import RESET, Reply, free_port, in_turn, redirect, slow, text


def anything(hit):
    return pages.article(hit.path)


def hub(*paths):
    return pages.article("Home", paths)


def sitemap(kind, urls):
    root, entry = ("sitemapindex", "sitemap") if kind == "index" else ("urlset", "url")
    entries = "".join(f"<{entry}><loc> {url} </loc></{entry}>" for url in urls)
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


@ensureDeferred
async def test_nothing_slips_past_a_robots_txt_that_is_still_loading(web, place):
    rules = (
        "\ufeffUser-agent: *\nAllow: /\n\nUser-agent: occam_crawler\nDisallow: /no/\nAllow: /no/but"
    )
    site = web({"/robots.txt": slow(0.4, text(rules)), "/hop": redirect("/no/hop"), "*": anything})
    paths = [f"/no/{n}" for n in range(8)] + ["/no/but", "/hop"]
    playbooks = {"127.0.0.1": {"settings": {"USER_AGENT": "someone else"}}}
    out = await place.crawl([site.url(path) for path in paths], playbooks=playbooks)

    assert sorted(hit.path for hit in site.log) == [
        "/hop",
        "/no/but",
        "/robots.txt",
        "/sitemap.xml",
    ]
    assert out.site("127.0.0.1")["outcome_counts"] == {"robots_denied": 9, OK: 1}
    assert out.monkey == []


@pytest.mark.parametrize(
    ("answers", "verdict"),
    [
        ([text("User-agent: *\nDisallow: /", status=404)], OK),
        ([Reply(pages.CAPTCHA, 403)], OK),
        ([redirect("/robots.txt")], OK),
        ([Reply("", 503), text("")], OK),
        ([Reply("", 500)], "robots_denied/robots_unavailable"),
        ([RESET], "network_error/connection_reset"),
        ([slow(2, text(""))], "timeout/deadline"),
    ],
)
@ensureDeferred
async def test_what_a_failing_robots_txt_means(web, place, answers, verdict):
    site = web({"/robots.txt": in_turn(*answers), "*": anything})
    out = await place.crawl([site.url("/a"), site.url("/b")], {"OCCAM_FETCH_TIMEOUT": 1})
    assert [label(line) for line in out.lines] == [verdict] * 2
    assert len(site.hits()) == (2 if verdict == OK else 0)
    assert {line["backend"] for line in out.lines} == {"http"}


@ensureDeferred
async def test_a_dead_server_is_a_network_error(place):
    url = f"http://127.0.0.1:{free_port()}/"
    out = await place.crawl(url)
    assert (out.verdict(url), out.rungs(url)) == (
        "network_error/connection_refused",
        ["http", "http"],
    )


@ensureDeferred
async def test_crawl_delay_paces_its_own_host_and_one_past_the_cap_ends_it(web, place):
    def serve(address, delay):
        robots = text(f"User-agent: *\nCrawl-delay: {delay}")
        return web({"/robots.txt": robots, "/": hub("/1", "/2", "/3"), "*": anything}, address)

    paced, free, absurd = serve("127.0.0.1", 0.5), serve("127.0.0.2", 0), serve("127.0.0.3", 86400)
    out = await place.crawl([paced.url(), free.url(), absurd.url()])

    assert min(b.at - a.at for a, b in pairwise(paced.log)) > 0.4
    assert free.log[-1].at < paced.log[-1].at
    assert len(out.captured()) == 8
    assert out.verdict(absurd.url()) == "hard_block/rate_limited"


@pytest.mark.slow
@pytest.mark.parametrize("status", [403, 429, 503])
@ensureDeferred
async def test_retry_after_pauses_only_its_host(web, place, status):
    opens_at = []

    def limit(as_date):
        def answer(hit):
            opens_at.append(int(time.time()) + 2 if as_date else time.time() + 1)
            wait = formatdate(opens_at[-1], usegmt=True) if as_date else "1"
            return Reply(pages.article(), status, {"Retry-After": wait})

        return answer

    links = [f"/{n}" for n in range(4)]
    limited = web(
        {"/": hub(*links), "/0": in_turn(limit(False), limit(True), anything), "*": anything}
    )
    other = web({"/": slow(0.3, hub(*links)), "*": anything}, "127.0.0.2")
    settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1}
    out = await place.crawl([limited.url(), other.url()], settings, access_max_attempts=1)

    for refused, opened in zip(limited.hits("/0")[:2], opens_at, strict=True):
        assert not [hit for hit in limited.log if refused.at < hit.at < opened]
    assert other.log[-1].at < opens_at[-1]
    assert len(out.captured()) == 10
    assert out.line(limited.url("/0"))["attempts"][0]["retry_after"] == 1


@pytest.mark.slow
@ensureDeferred
async def test_a_rate_limit_with_a_full_page_is_no_success_and_never_climbs(web, place):
    site = web({"/": Reply(pages.article(), 429)})
    out = await place.crawl(site.url())
    assert (out.verdict(site.url()), out.rungs(site.url())) == (
        "hard_block/rate_limited",
        ["http"] * 4,
    )
    assert out.files("pages") == []
    assert len(out.monkey) == 1


@ensureDeferred
async def test_a_wait_past_the_cap_ends_the_hosts_urls(web, place):
    site = web(
        {"/": hub(*(f"/{n}" for n in range(20))), "*": Reply("", 429, {"Retry-After": "86400"})}
    )
    out = await place.crawl(site.url(), {"CONCURRENT_REQUESTS_PER_DOMAIN": 1})
    assert [label(line) for line in out.lines] == [OK] + ["hard_block/rate_limited"] * 20
    assert [(cut["kind"], cut["count"]) for cut in out.site(site.host)["cuts"]] == [
        ("rate_limit", 20)
    ]
    assert len(site.hits()) == 2


@ensureDeferred
async def test_sitemaps_feed_discovery_after_links_and_through_the_filters(web, place):
    site = web({"/": hub("/docs/linked"), "/docs/linked": hub("/docs/deep"), "*": anything})
    listed = [site.url("/docs/1"), site.url("/docs/../secret"), "http://elsewhere.test/docs/"]
    children = [site.url(name) for name in ("/a.xml.gz", "/b.txt", "/index.xml", "/missing.xml")]
    site.routes |= {
        "/robots.txt": text(f"Sitemap: {site.url('/index.xml')}"),
        "/index.xml": text(sitemap("index", children), "application/xml"),
        "/a.xml.gz": text(gzip.compress(sitemap("urls", listed).encode()), "application/gzip"),
        "/b.txt": text(site.url("/docs/2") + "\r\n"),
        "/missing.xml": Reply("", 404),
    }
    out = await place.crawl(site.url(), allow_paths="/docs/**", max_pages=3)
    assert site.paths == ["/", "/docs/linked", "/docs/deep"]

    out = await place.crawl(site.url(), allow_paths="/docs/**", out=out.path)
    assert [line["url"] for line in out.lines[3:]] in (
        [listed[0], site.url("/docs/2")],
        [site.url("/docs/2"), listed[0]],
    )
    assert "/secret" not in site.paths

    del site.routes["/robots.txt"]
    site.routes["/unnamed"] = site.routes["/index.xml"]
    for seed in ("/index.xml", "/unnamed"):
        out = await place.crawl(site.url(seed), allow_paths="/docs/**")
        assert out.captured() == {listed[0], site.url("/docs/2")}


@pytest.mark.slow
@pytest.mark.parametrize("sign_in", ["/login", "/gate"])
@ensureDeferred
async def test_a_login_flow_is_entered_once_even_across_a_resume(web, place, sign_in):
    locked = [f"/area{n}/" for n in range(6)]
    site = web(
        {
            "/": hub(*locked[:3], f"{sign_in}?from=home", "/tips", *locked[3:], "/later"),
            "/later": hub(f"{sign_in}?from=later"),
            sign_in: pages.LOGIN.replace("</form>", "</form><a href=/forgot>Help</a>"),
            "/tips": redirect("/login-tips"),
            "/login-tips": pages.article("Login tips"),
            "*": lambda hit: redirect(f"{sign_in}?next={hit.path}"),
        }
    )
    settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1, "OCCAM_MAX_IN_FLIGHT": 1}
    out = await place.crawl(site.url(), settings, max_pages=6)
    out = await place.crawl(site.url(), settings, out=out.path)

    assert [path for path in site.paths if path.startswith(f"{sign_in}?")] == [
        f"{sign_in}?next=/area0/"
    ]
    for path in (*locked, f"{sign_in}?from=home"):
        assert out.verdict(site.url(path)) == "hard_block/login_required"
    assert out.captured() == set(map(site.url, ("/", "/tips", "/later")))
    summary = out.site("127.0.0.1")
    assert summary["login_deny_rules"] == [f"127.0.0.1{sign_in}"]
    assert summary["filtered_counts"] == {"login_trap": 1}


@ensureDeferred
async def test_a_redirect_to_a_sign_in_provider_is_a_login_wall(web, place):
    site = web({"/": hub("/a"), "/a": redirect("https://id.example.test/oauth/authorize?x=1")})
    out = await place.crawl(site.url())
    assert out.verdict(site.url("/a")) == "hard_block/login_required"


@pytest.mark.slow
@ensureDeferred
async def test_a_walled_part_costs_a_dozen_requests_and_the_rest_is_crawled(web, place, browser):
    def links(part, count):
        return [f"/{part}/{n}" for n in range(count)]

    walled, dead, open_ = (
        links("walled", 30),
        links("mixed", 20),
        [*links("open", 10), "/mixed/alive"],
    )
    site = web(
        {"/": hub(*walled, *dead, *open_)}
        | dict.fromkeys(walled, pages.CAPTCHA)
        | dict.fromkeys(open_, anything)
    )
    out = await place.crawl(site.url(), {"CONCURRENT_REQUESTS_PER_DOMAIN": 16})

    asked = [hit for hit in site.hits() if hit.path.startswith("/walled/")]
    assert len(asked) <= 12
    assert len({hit.path for hit in asked if hit.from_browser}) == 1
    verdicts = [out.verdict(site.url(path)) for path in walled]
    assert verdicts.count("unknown_failure/site_budget_exhausted") == 30 - len(
        {hit.path for hit in asked}
    )
    assert {item["url"] for item in out.monkey} == set(map(site.url, walled))
    assert out.captured() == set(map(site.url, ["/", *open_]))


@ensureDeferred
async def test_a_site_that_refuses_in_every_part_is_left_alone_too(web, place):
    site = web({"/": hub(*(f"/post-{n}/" for n in range(100))), "*": pages.CAPTCHA})
    playbooks = {"127.0.0.1": {"site_budget": 15, "backend_policy": "http"}}
    out = await place.crawl(site.url(), playbooks=playbooks)
    checks = out.crawler.stats.get_value("access/checks/control")
    assert len(site.hits()) - checks <= 1 + 15 + 4 and checks <= 3 + 15 + 4
    assert len(out.monkey) == 100
