"""What the options of crawls, batches and maps do, and what a job's status says."""

from threading import Event

import pytest

from tests.support import pages
from tests.support.crawling import Workplace
from tests.support.serving import serving
from tests.support.system import wait_until
from tests.support.web import redirect, text

pytestmark = [pytest.mark.server, pytest.mark.slow]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(Workplace(tmp_path_factory.mktemp("serve"))) as server:
        yield server


def paths(site, documents):
    return sorted(d["metadata"]["sourceURL"].removeprefix(site.url("")) for d in documents)


def mapped(server, url, **options):
    return sorted(link["url"] for link in server.good("map", url=url, **options)["links"])


def each_its_own(*links):
    return {link: pages.distinct(link) for link in links}


def test_a_crawl_and_a_map_are_rooted_where_their_url_lands(web, server):
    private = web({"*": pages.article()}, "127.0.0.2")
    site = web(
        each_its_own("/new/a", "/shop", "/docs/b")
        | {"/old/": redirect("/new/"), "/new/": pages.distinct("New", links=["a", "/shop"])}
        | {"/docs": redirect("/docs/intro"), "/docs/intro": pages.distinct("Intro", links=["b"])}
        | {"/away/": redirect(private.url("/new/"))}
    )
    status = server.ended(server.good("crawl", url=site.url("/old/"), allowSubdomains=True))
    assert paths(site, status["data"]) == ["/new/a", "/old/"]
    assert mapped(server, site.url("/old/")) == [site.url("/new/"), site.url("/new/a")]
    assert mapped(server, site.url("/docs")) == [site.url("/docs/b"), site.url("/docs/intro")]
    assert "outside" in server.good("map", url=site.url("/docs/intro"))["warning"]
    assert "address_refused" in server.refusal(403, "map", url=site.url("/away/"))
    assert private.connections == 0


def test_the_limit_counts_documents(web, server):
    links = ["/a", "/copy", "/gone", "/moved", "/wall", "/b", "/c", "/d"]
    site = web(
        each_its_own("/a", "/b", "/c", "/d")
        | {"/": pages.distinct("Home", links=links), "/copy": pages.distinct("/a")}
        | {"/moved": redirect("/a"), "/wall": pages.LOGIN}
    )
    options = {"limit": 3, "excludePaths": [""], "maxConcurrency": 1}
    status = server.ended(server.good("crawl", url=site.url(), **options))
    assert paths(site, status["data"]) == ["/", "/a", "/b"]
    assert (status["completed"], status["total"]) == (3, 3) and not site.hits("/c")


def test_a_seed_that_is_a_copy_of_another_page_gives_one_document(web, server):
    home = pages.distinct("Home", links=["/", "/a"], head='<link rel="canonical" href="/">')
    site = web({"/": home, "/index.html": home} | each_its_own("/a"))
    status = server.ended(server.good("crawl", url=site.url("/index.html")))
    assert paths(site, status["data"]) == ["/a", "/index.html"] and site.hits("/")


def test_ignoring_queries_only_deduplicates(web, server):
    links = ["/item?id=1", "/item?id=2", "/list?sort=up", "/list"]
    site = web({"/": pages.distinct("Home", links=links), **each_its_own(*links)})
    status = server.ended(server.good("crawl", url=site.url(), ignoreQueryParameters=True))
    kept = ["/", "/item?id=1", "/list"]
    assert paths(site, status["data"]) == kept
    assert mapped(server, site.url()) == list(map(site.url, kept))
    assert "left out 2 URLs" in server.good("map", url=site.url())["warning"]
    assert len(mapped(server, site.url(), ignoreQueryParameters=False)) == 5
    assert not {"/item", "/item?id=2", "/list?sort=up"} & {hit.path for hit in site.log}


def test_a_sitemap_alone_and_options_that_get_a_warning(web, server):
    site = web(
        {"/": pages.distinct("Home", links=["/linked"])} | each_its_own("/linked", "/listed")
    )
    listing = f"<urlset><url><loc>{site.url('/listed')}</loc></url></urlset>"
    site.routes["/sitemap.xml"] = text(listing, "application/xml")
    options = {"allowExternalLinks": True, "scrapeOptions": {"formats": ["markdown", "screenshot"]}}
    status = server.ended(server.good("crawl", url=site.url(), sitemap="only", **options))
    assert paths(site, status["data"]) == ["/", "/listed"]
    assert "allowExternalLinks" in status["warning"] and "screenshot" in status["warning"]


def test_a_running_crawl_is_counted_listed_paged_cancelled_and_deleted(web, server):
    released, held = Event(), [f"/held/{n}" for n in range(20)]
    site = web(
        each_its_own("/a", "/b")
        | {"/": pages.distinct("Home", links=["/a", "/b", *held])}
        | dict.fromkeys(held, lambda hit: released.wait(60) and pages.distinct(hit.path))
    )
    job = server.good("crawl", url=site.url(), limit=10)
    try:
        wait_until(lambda: server.get(job["url"]).json()["completed"] == 3)
        first = server.get(job["url"], params={"limit": 2}).json()
        assert (first["status"], first["total"]) == ("scraping", 10)
        rest = server.get(first["next"]).json()
        assert paths(site, first["data"] + rest["data"]) == ["/", "/a", "/b"] and not rest["next"]
        # As if an earlier page had been dropped since the link was given.
        assert server.get(first["next"].replace("skip=2", "skip=3")).json()["data"] == rest["data"]
        (listed,) = server.get("/v2/crawl/active").json()["crawls"]
        assert (listed["id"], listed["url"]) == (job["id"], site.url()) and listed["teamId"]
        assert server.delete(job["url"]).json()["status"] == "cancelled"
    finally:
        released.set()
    status = server.ended(job)
    assert status["status"] == "cancelled" and len(status["data"]) == 3
    assert "cancelled" in status["warning"] and "limit" not in status["warning"]
    assert server.get("/v2/crawl/active").json()["crawls"] == []
    assert server.delete(job["url"]).status_code == 200
    assert len(server.get(job["url"]).json()["data"]) == 3
    assert server.delete(job["url"], params={"delete": "true"}).status_code == 200
    assert server.get(job["url"]).status_code == 404


def test_a_crawl_that_may_be_signed_in_is_not_listed(web, server):
    released = Event()
    site = web({"*": lambda hit: released.wait(60) and pages.distinct("Members")})
    jobs = [
        server.good("crawl", url=site.url(), scrapeOptions={"headers": {"Cookie": "id=1"}}),
        server.good("crawl", url=site.url("/?access_token=s3cret-value")),
    ]
    listed = server.get("/v2/crawl/active").json()["crawls"]
    states = [server.get(job["url"]).json()["status"] for job in jobs]
    released.set()
    for job in jobs:
        server.delete(job["url"], params={"delete": "true"})
    assert listed == [] and states == ["scraping", "scraping"]


def test_a_full_disk_is_emptied_by_deleting_jobs(web, place):
    site = web(each_its_own("/"))
    with serving(place, "--max-disk=5") as server:
        job = server.good("crawl", url=site.url())
        server.ended(job)
        assert server.delete(job["url"]).status_code == 409
    folder = place.state / "jobs" / job["id"]
    (folder / "crawl" / "large").write_bytes(bytes(5 * 10**6))
    with serving(place, "--max-disk=5") as server:
        assert "delete some" in server.refusal(429, "crawl", url=site.url())
        assert server.delete(f"/v2/crawl/{job['id']}").status_code == 200 and not folder.exists()
        again = server.good("crawl", url=site.url())
        assert server.delete(again["url"], params={"delete": "true"}).status_code == 200
        assert server.get(again["url"]).status_code == 404
