"""Whole crawls: many hosts and many pages, of which only a few are held at a time."""

import resource
import time
from contextlib import closing
from itertools import pairwise

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.crawl.scheduling import site_assignment
from occam_crawler.fetch.hosts import registry as hosts
from occam_crawler.fetch.services import services_of
from occam_crawler.policy.sites import repeats
from occam_crawler.policy.sites.cheapest_rungs import HostHabits
from tests.benchmarks.sites import BroadSites
from tests.support import pages
from tests.support.crawling import OK, label
from tests.support.web import Reply, in_turn, text


@pytest.mark.slow
@pytest.mark.server
def test_more_hosts_than_descriptors_that_all_keep_their_connections_open(place):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

    with closing(BroadSites(700)) as sites:
        seeds = place.write("seeds.txt", "\n".join(sites.seeds))
        command, out = place.crawl_command(str(seeds), max_depth=0)
        done = place.scrapy(*command, preexec_fn=few_descriptors)
    assert out.captured() == set(sites.seeds)
    assert len(out.files("sites")) == 700
    assert "first 200 of 700 sites. In all, the crawl captured 700 pages" in done.stdout


@pytest.mark.slow
@ensureDeferred
async def test_an_evicted_host_comes_back_with_its_rules_its_pace_and_its_rung(
    web, place, browser, monkeypatch
):
    monkeypatch.setattr(hosts, "MAX_IDLE_HOSTS", 1)
    home = web(
        {
            "/robots.txt": text("User-agent: *\nDisallow: /no\nCrawl-delay: 0.3"),
            "*": lambda hit: pages.shell(hit.path),
        }
    )

    def chain(hit):
        time.sleep(0.2)
        number = int(hit.path[1:])
        back = [home.url(path) for path in ("/no", "/one", "/two")]
        onward = [f"http://{number + 1}.localhost:{others.port}/{number + 1}"]
        return pages.article(links=onward if number < 3 else back)

    others = web({"*": chain}, name="0.localhost")
    home.routes["/"] = pages.shell(links=[others.url("/0")])
    config = {"allowed_domains": {"127.0.0.1": {}, "localhost": {}}}
    recalled = []
    monkeypatch.setattr(
        hosts, "HostHabits", lambda rungs: recalled.append(rungs) or HostHabits(rungs)
    )
    out = await place.crawl(home.url(), {"OCCAM_ALLOW_PRIVATE": "localhost"}, config=config)

    assert any(recalled) and len(services_of(out.crawler).hosts) <= 3
    assert len(home.hits("/robots.txt")) == 1
    assert out.verdict(home.url("/no")) == "robots_denied/disallowed"
    assert out.rungs(home.url("/one")) == ["playwright"]
    assert min(b.at - a.at for a, b in pairwise(home.log[1:])) > 0.2


@pytest.mark.slow
@ensureDeferred
async def test_sites_that_wait_make_room_for_others_and_a_paused_host_is_not_evicted(
    web, place, monkeypatch
):
    monkeypatch.setattr(hosts, "MAX_IDLE_HOSTS", 1)
    monkeypatch.setattr(site_assignment, "_USUAL_SITES", 1)
    limit = Reply("", 429, {"Retry-After": "4"})
    paused = [web({"*": in_turn(limit, pages.article())}, f"127.0.0.{n}") for n in range(1, 5)]
    free = web({"*": pages.article()}, "127.0.0.9")
    seeds = [site.url(path) for site in (*paused, free) for path in ("/a", "/b")]
    out = await place.crawl(seeds, {"CONCURRENT_REQUESTS": 1})

    assert [label(line) for line in out.lines] == [OK] * 10
    assert all(site.hits()[1].at - site.hits()[0].at >= 4 for site in paused)
    assert free.log[-1].at < paused[-1].hits()[1].at


@ensureDeferred
async def test_a_repeated_text_is_found_among_more_short_pages_than_are_held(
    web, place, monkeypatch
):
    def page(hit):
        number = int(hit.path[1:])
        words = f"Item {number} is in stock." if number % 4 else "Ua pani ʻia kēia ʻaoʻao."
        return pages.document("Shop", f"<h1>Shop</h1><p>{words}</p>")

    monkeypatch.setattr(repeats, "MAX_TEXTS", 2)
    site = web({"/": pages.article(links=[f"/{n}" for n in range(24)]), "*": page})
    out = await place.crawl(site.url(), {"OCCAM_MAX_IN_FLIGHT": 1}, backend_policy="http")
    walls = {line["url"] for line in out.lines if label(line) == "soft_block/repeated_text"}
    assert walls == {site.url(f"/{n}") for n in range(0, 24, 4)}
