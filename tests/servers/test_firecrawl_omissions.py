"""What a client asked for is given, or else named in an error or a warning."""

from threading import Event

import pytest

from occam_crawler.servers.firecrawl.crawl_options import MapRequest
from occam_crawler.servers.firecrawl.page_options import PageOptions
from occam_crawler.servers.firecrawl.search_options import SearchRequest
from tests.support import pages
from tests.support.crawling import Workplace
from tests.support.serving import serving
from tests.support.system import wait_until
from tests.support.web import text

pytestmark = pytest.mark.server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(Workplace(tmp_path_factory.mktemp("serve"))) as server:
        yield server


def sources(documents):
    return [each["metadata"]["sourceURL"] for each in documents]


@pytest.mark.slow
def test_a_batch_answers_for_each_url_in_the_order_asked(web, server):
    distinct = ["/a?utm_source=x", "/a", "/a?fbclid=1", "/a?sid=1", "/a?sid=2"]
    site = web({path: pages.distinct(f"Page{n}") for n, path in enumerate(distinct)})
    site.routes |= dict.fromkeys(["/b", "/b?x=1&y=2", "/b?y=2&x=1"], pages.distinct("Same"))
    site.routes["/sitemap.xml"] = text("<urlset></urlset>", "application/xml")
    good = list(map(site.url, ["/b#x", *distinct, "/b?x=1&y=2", "/b", "/b?y=2&x=1"]))
    bad = list(map(site.url, ["/gone", "/gone#x", "/sitemap.xml"]))
    job = server.good("batch/scrape", urls=[*good, *bad, good[0]])
    status = server.ended(job)
    assert sources(status["data"]) == good and "3 URLs could not" in status["warning"]
    assert all(f"Page{n}" in status["data"][n + 1]["markdown"] for n in range(len(distinct)))
    errors = server.get(job["url"] + "/errors").json()["errors"]
    assert sorted(each["url"] for each in errors) == bad
    deleted = server.delete(job["url"], params={"delete": "true"}).json()
    assert (deleted["status"], deleted["deleted"]) == ("cancelled", True)


@pytest.mark.slow
def test_paging_loses_nothing_when_a_batch_ends_between_answers(web, server):
    released = Event()
    slow = web({"/": lambda hit: released.wait(60) and pages.distinct("Slow")})
    quick = web({"/": pages.distinct("Quick")})
    urls = [slow.url(), quick.url(), quick.url("/#x")]
    job = server.good("batch/scrape", urls=urls, includeTags=[".nope"])
    try:
        wait_until(lambda: server.get(job["url"]).json()["completed"] == 2)
        first = server.get(job["url"], params={"limit": 1}).json()
    finally:
        released.set()
    assert sources(server.ended(job)["data"]) == urls
    rest = server.get(first["next"].replace("limit=1", "limit=9")).json()
    assert sorted(sources(first["data"] + rest["data"])) == sorted(urls)
    assert all("includeTags matches nothing" in each["warning"] for each in rest["data"])


@pytest.mark.slow
def test_a_map_without_a_sitemap_reads_on_and_counts_what_it_did_not_read(web, server):
    chain = {"/": ["/a"], "/a": ["/b", "/file.zip"], "/b": ["/capsule"], "/capsule": []}
    site = web({path: pages.distinct(path, links=links) for path, links in chain.items()})
    found = server.good("map", url=site.url(), search="capsule")
    assert [link["url"] for link in found["links"]] == [site.url("/capsule")]
    assert "warning" not in found and not site.hits("/file.zip")

    site.routes["/"] = pages.distinct("Home", links=[f"/page/{n}" for n in range(150)])
    assert "Crawl the site" in server.good("map", url=site.url(), timeout=10_000)["warning"]
    assert not site.hits("/page/149")

    listing = f"<urlset><url><loc>{site.url('/page/0')}</loc></url></urlset>"
    site.routes["/sitemap.xml"] = text(listing, "application/xml")
    assert "warning" not in server.good("map", url=site.url())


@pytest.mark.slow
def test_a_crawl_counts_what_its_paths_left_out(web, server):
    site = web({"/": pages.distinct("Home", links=["/a", "/b", "/post/old"])})
    options = {"includePaths": ["/post/"], "excludePaths": ["old"]}
    options["scrapeOptions"] = {"includeTags": ["h1", ".nope"]}
    status = server.ended(server.good("crawl", url=site.url(), **options))
    assert "includePaths left out 2 URLs" in status["warning"]
    assert "maxDepth, left out 1 URL" in status["warning"]
    assert "warning" not in status["data"][0]


@pytest.mark.slow
def test_a_scrape_says_when_its_tags_match_nothing(web, server):
    url = web({"/": pages.distinct("Home")}).url()
    page = server.good("scrape", url=url, includeTags=[".nope"])["data"]
    assert "includeTags matches nothing" in page["warning"] and "Home" in page["markdown"]
    for tags in (["h1"], [""]):
        assert "warning" not in server.good("scrape", url=url, includeTags=tags)["data"]


@pytest.mark.parametrize(
    ("model", "needed"),
    [(PageOptions, {}), (MapRequest, {"url": "a.test"}), (SearchRequest, {"query": "tides"})],
)
def test_a_timeout_of_zero_is_unset_and_a_long_one_is_cut(model, needed):
    unset, long = (model.parse(needed | {"timeout": each}) for each in (0, 600_000))
    assert (unset.timeout, unset.warnings) == (model.parse(needed).timeout, [])
    assert long.timeout == 300_000 and "timeout was cut" in long.warnings[0]
