"""The arguments that keep a crawl below its seeds, to so many pages, and to a pace."""

import pytest

from occam_crawler.fetch.internals.engine import DownloadSlots
from occam_crawler.urls.paths import PathRules
from occam_crawler.urls.scope import Filter, Scope
from tests.support import pages
from tests.support.web import redirect, slow, text


def each_its_own(*links):
    return {link: pages.distinct(link) for link in links}


@pytest.mark.slow
async def test_a_resumed_crawl_knows_where_its_seed_landed_and_which_paths_it_has(web, place):
    links = ["a?x=1", "b", "/shop"]
    new = web(
        each_its_own("/v2/a?x=1", "/v2/a?x=2", "/v2/c", "/shop")
        | {"/v2/": pages.distinct("Docs", links=links)}
        | {"/v2/b": pages.distinct("B", links=["a?x=2", "c", "/shop"])},
        "127.0.0.2",
    )
    old = web({"/docs/": redirect(new.url("/v2/"))})
    settings = {"OCCAM_ALLOW_PRIVATE": "127.0.0.1,127.0.0.2"}
    options = {"stay_below": "1", "ignore_queries": "1"}
    out = await place.crawl(old.url("/docs/"), settings, max_pages=2, **options)
    assert new.paths == ["/v2/", "/v2/a?x=1"]
    await place.crawl(old.url("/docs/"), settings, out=out.path, max_pages=10, **options)
    assert new.paths == ["/v2/", "/v2/a?x=1", "/v2/b", "/v2/c"]


@pytest.mark.parametrize(
    ("url", "why"),
    [
        ("http://a.test/docs", None),
        ("http://www.a.test/docs/b?x=1", None),
        ("http://de.a.test/docs/b", None),
        ("http://de.a.test/shop", Filter.NOT_BELOW),
        ("http://a.test/docs-old/b", Filter.NOT_BELOW),
        ("http://a.test/docs/%2e%2e/shop", Filter.NOT_BELOW),
        ("http://nota.test/docs/b", Filter.OFFSITE),
    ],
)
def test_what_lies_below_a_seed(url, why):
    scope = Scope({}, PathRules(), stays_below=True, has_subdomains=True)
    scope.add_seed("http://www.a.test/docs/index.html")
    assert scope.filter(url) == why


@pytest.mark.slow
async def test_spare_pages_are_bounded(web, place):
    site = web({"/": pages.distinct("Home", links=[f"/gone-{n}" for n in range(30)])})
    out = await place.crawl(site.url(), max_pages=3, spare_pages=5, sitemaps="0")
    assert len(out.lines) == 8


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setting", "playbook", "robots", "seconds"),
    [(0, 0.01, 0.02, 0.05), (0.1, None, 0, 0.1), (0, 0.1, 0, 0.1), (0, None, 0.1, 0.1)],
)
async def test_the_slowest_pace_holds(web, place, monkeypatch, setting, playbook, robots, seconds):
    given, configure = [], DownloadSlots.configure

    def noting(slots, host, settings):
        given.append(settings)
        configure(slots, host, settings)

    monkeypatch.setattr(DownloadSlots, "configure", noting)
    rules = text(f"User-agent: *\nCrawl-delay: {robots}")
    site = web({"/robots.txt": rules, "/": pages.distinct("Home")})
    playbooks = {site.host: {"settings": {"DOWNLOAD_DELAY": playbook}}}
    await place.crawl(site.url(), {"DOWNLOAD_DELAY": setting}, playbooks, min_delay="0.05")
    assert (given[-1]["delay"], given[-1]["jitter"]) == (seconds, 0)


@pytest.mark.slow
async def test_no_more_requests_at_once_than_were_asked_for(web, place):
    routes = {f"/{n}": slow(0.05, pages.distinct(f"Page {n}")) for n in range(6)}
    site = web({"/": pages.distinct("Home", links=list(routes)), **routes})
    playbooks = {site.host: {"settings": {"CONCURRENT_REQUESTS_PER_DOMAIN": 8}}}
    out = await place.crawl(site.url(), playbooks=playbooks, max_concurrency="2")
    assert len(out.lines) == 7 and max(hit.concurrent for hit in site.hits()) <= 2
