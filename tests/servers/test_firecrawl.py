"""`occam serve`, over plain HTTP."""

import json
import re
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import partial
from threading import Event

import psutil
import pytest
import requests

from occam_crawler.servers.firecrawl.crawl_options import CrawlRequest
from occam_crawler.servers.firecrawl.reads import MAX_READS
from tests.support import documents, pages, templated
from tests.support.crawling import Workplace
from tests.support.serving import ROUTES, serving
from tests.support.system import descendants, wait_until
from tests.support.web import redirect, slow

pytestmark = pytest.mark.server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(Workplace(tmp_path_factory.mktemp("serve"))) as server:
        yield server


def paths(site, status):
    return sorted(d["metadata"]["sourceURL"].removeprefix(site.url("")) for d in status["data"])


def chain(count, seconds=0.0):
    links = [f"/{n}" for n in range(count)]
    return {
        "/": pages.distinct("Home", links=links),
        **{link: slow(seconds, pages.distinct(link)) for link in links},
    }


def test_a_scrape_gives_each_format_and_obeys_the_options(web, server):
    url = web(ROUTES).url("/shop/kettle")
    page = server.good("scrape", url=url, formats=["markdown", "html", "rawHtml", "links"])["data"]
    assert page["markdown"].startswith("# Kettle") and page["rawHtml"] == ROUTES["/shop/kettle"]
    assert "<h1>Kettle</h1>" in page["html"] and "Shop front" not in page["html"] + page["markdown"]
    assert url.replace("kettle", "a") in page["links"]
    assert {"sourceURL": url, "statusCode": 200}.items() <= page["metadata"].items()

    def markdown(**options):
        return server.good("scrape", url=url, **options)["data"]["markdown"]

    assert "Shop front" in markdown(onlyMainContent=False)
    assert "Terms apply" in markdown(mobile=False, waitFor=0, maxAge=1, blockAds=True, headers={})
    assert "Terms apply" not in markdown(excludeTags=[".legal"])
    assert markdown(includeTags=["h1", ".legal"]).split() == ["#", "Kettle", "Terms", "apply."]

    types = {"productName": "string", "price": "number", "in_stock": "boolean"}
    types |= {"cordLength": "string", "colour": "string"}
    schema = {"type": "object", "properties": {n: {"type": t} for n, t in types.items()}}
    page = server.good("scrape", url=url, formats=[{"type": "json", "schema": schema}])["data"]
    assert list(page["json"].values()) == ["Kettle", 24.5, True, "1.5 m", None]
    assert "colour" in page["warning"] and "markdown" not in page
    many = {"properties": {"items": {"type": "array", "items": {"$ref": "#/$defs/One"}}}}
    formats = [{"type": "json", "schema": many | {"$defs": {"One": schema}}}]
    assert server.good("scrape", url=url, formats=formats)["data"]["json"]["items"][0]["price"]


def test_an_option_that_is_not_honoured_is_named_in_every_answer(web, server):
    url, abroad = web(ROUTES).url("/docs/a"), {"location": {"country": "DE"}}
    job = server.good("crawl", url=url, scrapeOptions=abroad)
    upload = {"files": {"file": ("a.html", ROUTES["/docs/a"])}}
    for answer in (
        server.good("scrape", url=url, **abroad)["data"],
        server.good("map", url=url, **abroad),
        server.post("/v2/parse", data={"options": json.dumps(abroad)}, **upload).json()["data"],
        job,
        server.ended(job),
    ):
        assert "The option location is not supported" in answer["warning"]


@pytest.mark.slow
def test_a_short_selection_has_the_whole_pages_verdict_and_metadata(web, server):
    head = "<meta property=og:image content=/pier.png><meta name=keywords content='tides, piers'>"
    routes = {f"/{name}": pages.distinct(name, "<img src=a.png>", head=head) for name in "ABCDEF"}
    site = web(routes | {"/wall": pages.LOGIN})
    options = {"includeTags": ["h1"], "formats": ["markdown", "images"]}
    urls = list(map(site.url, site.routes))
    saved = server.ended(server.good("batch/scrape", urls=urls, **options))["data"]
    found = [server.good("scrape", url=urls[0], **options)["data"], *saved]
    assert sorted(page["markdown"].strip() for page in found) == [f"# {n}" for n in "AABCDEF"]
    for page in found:
        assert page["metadata"]["ogImage"] == site.url("/pier.png")
        assert page["metadata"]["keywords"] == "tides, piers"
        assert page["images"] == [site.url("/a.png")]
    assert "login_required" in server.refusal(403, "scrape", url=site.url("/wall"), **options)


@pytest.mark.slow
def test_version_1_pages_through_a_job_and_gives_its_own_shapes(web, server):
    site = web(ROUTES)
    asked = {"url": site.url("/docs/"), "allowBackwardLinks": True, "ignoreSitemap": True}
    job = server.post("/v1/crawl", json=asked).json()
    server.ended(job)
    first = server.get(job["url"], params={"limit": 3}).json()
    last = server.get(first["next"]).json()
    assert "/v1/crawl/" in first["next"] and "next" not in last
    assert "/shop/kettle" in paths(site, {"data": first["data"] + last["data"]})
    for ask in (server.get, server.delete):
        assert ask(f"{job['url']}/errors").json()["robotsBlocked"] == [site.url("/docs/private")]
    extract = {"formats": ["extract"], "extract": {"schema": {"properties": {"price": {}}}}}
    page = server.post("/v1/scrape", json={"url": site.url("/shop/kettle"), **extract}).json()
    assert page["data"]["extract"] == {"price": "24.50"}
    assert server.post("/v1/scrape", json={"url": site.url("/docs/wall")}).status_code == 403
    for body in ([], {"maxDepth": 1}, asked | {"maxDepth": "x"}, asked | {"scrapeOptions": 1}):
        assert server.post("/v1/crawl", json=body).status_code == 400


FILLED_IN = {"skipTlsVerification": True, "blockAds": True, "maxAge": 10**7, "mobile": False}
LEFT_BLANK = {"includeTags": [], "headers": {}, "waitFor": 0, "proxy": "auto"}
SWITCHED_OFF = dict.fromkeys(["allowExternalLinks", "ignoreRobotsTxt", "zeroDataRetention"], False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("route", "options"),
    [
        ("/v2/scrape", FILLED_IN | LEFT_BLANK | {"origin": "a library"}),
        ("/v1/scrape", {"formats": ["markdown"], "integration": "a workflow", "timeout": 30_000}),
        ("/v2/map", {"includeSubdomains": False, "ignoreQueryParameters": False, "limit": 5000}),
        ("/v2/crawl", SWITCHED_OFF | {"scrapeOptions": FILLED_IN, "maxDiscoveryDepth": 2}),
        ("/v2/crawl", {"prompt": "", "maxConcurrency": 100, "limit": 500}),
    ],
)
def test_what_a_tool_sends_by_default_is_served_with_no_warning(web, server, route, options):
    url = web({"/": pages.article()}).url()
    answer = server.post(route, json={"url": url, **options}).json()
    if "id" in answer:
        answer = server.ended(answer)
    assert answer["success"] and url in json.dumps(answer.get("data") or answer["links"])
    assert '"warning"' not in json.dumps(answer)


def test_a_key_can_be_tested_and_a_route_that_needs_a_model_says_so(server):
    assert server.get("/v2/team/credit-usage").json()["data"]["remainingCredits"] > 10**6
    assert server.get("/v1/team/credit-usage").json()["data"]["remaining_credits"] > 10**6
    assert "language model" in server.refusal(404, "extract", prompt="The prices")


def test_a_jobs_html_loses_the_sites_furniture_as_its_markdown_does(web, server):
    site, options = web(templated.stories(4)), {"formats": ["markdown", "html"]}
    status = server.ended(server.good("crawl", url=site.url(), scrapeOptions=options))
    assert len(status["data"]) == 5
    for page in status["data"]:
        assert templated.PROMO not in page["markdown"] + page["html"]
        assert page["markdown"].splitlines()[-1] in page["html"]


def test_a_jobs_json_is_that_of_a_scrape(web, server):
    names = ["price", "cordLength", "no", "1", *(f"part {n}" for n in range(9))]
    formats = [{"type": "json", "schema": {"properties": {name: {} for name in names}}}]
    url = web(ROUTES).url("/shop/kettle")
    (page,) = server.ended(server.good("batch/scrape", urls=[url], formats=formats))["data"]
    assert (page["json"]["price"], page["json"]["cordLength"]) == ("24.50", "1.5 m")
    scraped = server.good("scrape", url=url, formats=formats)["data"]
    assert page["json"] == scraped["json"]
    assert page["metadata"]["jsonEvidence"] == scraped["metadata"]["jsonEvidence"]


def test_a_wall_and_an_unsupported_option_are_errors_that_name_the_cause(web, server):
    private = web({"*": pages.article()}, "127.0.0.2")
    site = web(ROUTES | {"/away": redirect(private.url()), "/slow": slow(3, pages.article())})
    for status, path, cause in (
        (403, "/docs/wall", "hard_block/login_required"),
        (403, "/docs/private", "robots_denied"),
        (403, "/away", "address_refused"),
        (422, "/none", "not_found"),
    ):
        assert cause in server.refusal(status, "scrape", url=site.url(path))
    assert "address_refused" in server.refusal(403, "map", url=private.url())
    assert server.ended(server.good("crawl", url=private.url()))["data"] == []
    assert private.connections == 0
    assert "timeout" in server.refusal(408, "scrape", url=site.url("/slow"), timeout=300)

    site.log.clear()
    for name, route, options in (
        ("summary", "scrape", {"formats": ["summary"]}),
        ("prompt", "scrape", {"formats": [{"type": "json", "prompt": "The price"}]}),
        ("schema", "scrape", {"formats": ["json"]}),
        ("includeTags", "scrape", {"includeTags": ["p:::"]}),
        ("includePaths", "crawl", {"includePaths": ["("]}),
        ("zeroDataRetention", "crawl", {"zeroDataRetention": True}),
        ("screenshot", "crawl", {"scrapeOptions": {"formats": ["screenshot"]}}),
    ):
        assert name in server.refusal(400, route, url=site.url(), **options)
    assert "not an http" in server.refusal(400, "scrape", url="file:///etc/hostname")
    assert "/v2/monitor is not supported" in server.refusal(404, "monitor")
    for body in (b"{", b"[]", b"[" * 10**5, rb'{"url": "\ud800"}'):
        assert server.post("/v2/scrape", content=body).status_code == 400
    assert server.post("/v2/scrape", content=iter([b" " * 10**6] * 3)).status_code == 413
    for headers, status in (("Host", 421), ("Origin", 403), ("X-Forwarded-For", 403)):
        assert server.get("/v2/crawl/x", headers={headers: "evil.test"}).status_code == status
    assert server.get("/v2/crawl/x").status_code == 404 and not site.log


@pytest.mark.slow
def test_a_batch_gives_a_document_for_each_url_and_keeps_its_tokens_private(web, place):
    values = ["BTC", "ETH", "ethereum", "solana"]
    site = web({"*": lambda hit: pages.distinct(hit.path.partition("?token=")[2] or "Members")})
    urls = [site.url(f"/coin?token={value}") for value in values]
    urls += [site.url(f"/members?access_token=s3cret-{n}") for n in range(2)]
    with serving(place) as server:
        status = server.ended(server.good("batch/scrape", urls=urls))
    found = {each["metadata"]["sourceURL"]: each["markdown"] for each in status["data"]}
    assert len(found) == 6 and "s3cret" not in json.dumps(status)
    assert all(value in found[url] for value, url in zip(values, urls, strict=False))
    (job,) = place.path.rglob("job.json")
    assert (job.stat().st_mode | job.parent.stat().st_mode) & 0o077 == 0


def test_map_crawl_batch_and_parse(web, server):
    site = web(ROUTES)
    mapped = server.good("map", url=site.url("/docs/"))
    links = mapped["links"]
    assert "limit of 2" in server.good("map", url=site.url("/docs/"), limit=2)["warning"]
    names = "", "a", "b?x=1", "t.pdf", "wall"
    assert [each["url"] for each in links] == [site.url(f"/docs/{name}") for name in names]

    options = {"formats": ["markdown", "html", "links"]}
    crawl = server.good("crawl", url=site.url("/docs/"), scrapeOptions=options)
    urls = [site.url("/docs/a?utm_source=x"), site.url("/docs/wall"), "ftp://x"]
    site.routes["/docs/a?utm_source=x"] = site.routes["/docs/a"]
    batch = server.good("batch/scrape", urls=urls)
    some = {"includePaths": ["^/shop/", "a$"], "crawlEntireDomain": True}
    others = server.good("crawl", url=site.url("/docs/"), excludePaths=["shop/a"], **some)

    status = server.ended(crawl)
    assert (status["status"], status["completed"], status["total"]) == ("completed", 4, 4)
    assert paths(site, status) == ["/docs/", "/docs/a", "/docs/b?x=1", "/docs/t.pdf"]
    assert sum("Café 港口" in page.get("html", "") for page in status["data"]) == 1
    first = server.get(crawl["url"], params={"limit": 3}).json()
    assert first["data"] + server.get(first["next"]).json()["data"] == status["data"]
    errors = server.get(f"{crawl['url']}/errors").json()
    assert [each["code"] for each in errors["errors"]] == ["hard_block/login_required"]
    assert errors["robotsBlocked"] == [site.url("/docs/private")]
    assert server.delete(crawl["url"]).status_code == 409

    assert batch["invalidURLs"] == ["ftp://x"]
    assert paths(site, server.ended(batch)) == ["/docs/a?utm_source=x"]
    assert paths(site, server.ended(others)) == ["/docs/", "/docs/a", "/shop/kettle"]

    def parse(name, body, **options):
        form = {"options": json.dumps(options)}
        return server.post("/v2/parse", files={"file": (name, body)}, data=form).json()

    assert "Tide table" in parse("t.docx", documents.word("Tide table"))["data"]["markdown"]
    assert "<h1>A</h1>" in parse("a.html", ROUTES["/docs/a"], formats=["html"])["data"]["html"]
    assert parse("t.pdf", b"%PDF-1.4 cut")["code"] == "non_html/broken"
    assert "file" in server.refusal(400, "parse")


@pytest.mark.parametrize(
    "pattern", ["^/blog/.*$", "blog/.*", "^/blog$", "/\\d+$", "^/(a|blog)/[^/$]+$", "^/a|g/1$", "x"]
)
def test_a_path_expression_sees_only_the_path(pattern):
    asked = CrawlRequest.parse({"url": "x.test", "includePaths": [pattern]})
    (whole,) = asked.config()["allow"]
    for path in ("/", "/blog", "/blog/1", "/a/blog/1", "/a/b", "/blog/1/c"):
        for query in ("", "?x=/blog/1"):
            found = re.search(whole, f"http://blog.x.test:80{path}{query}")
            assert bool(found) == bool(re.search(pattern, path)), path + query


@pytest.mark.slow
def test_a_screenshot(web, browser, server):
    page = server.good("scrape", url=web({"/": pages.shell()}).url(), formats=["screenshot"])
    assert page["data"]["screenshot"].startswith("data:image/png;base64,iVBORw0KGgo")


@pytest.mark.slow
@pytest.mark.parametrize("with_its_crawl", [False, True])
def test_a_crawl_is_finished_after_the_server_is_killed(web, place, with_its_crawl):
    site = web(chain(150, 0.2))
    with serving(place) as server:
        job = server.good("crawl", url=site.url())
        wait_until(lambda: server.get(job["url"]).json()["completed"] > 20)
        children = descendants(server.process.pid) if with_its_crawl else ()
        for pid in (server.process.pid, *children):
            psutil.Process(pid).kill() if psutil.pid_exists(pid) else None
    assert len(site.log) < 140
    with serving(place) as server:
        status = server.ended(job)
        assert status["status"] == "completed" and paths(site, status) == sorted(site.routes)
        assert all(len(page["markdown"]) > 1000 for page in status["data"])
    with serving(place) as server:
        assert server.ended(job)["data"] == status["data"]
    assert len(site.log) < 190


@pytest.mark.slow
def test_the_token_and_the_limits_on_jobs_and_disk(web, place):
    assert "OCCAM_MCP_TOKEN" in place.scrapy("serve", "--host=0.0.0.0", status=2).stderr
    site = web(chain(2000, 0.05))
    with serving(place, "--max-crawls=1", "--max-disk=2", OCCAM_MCP_TOKEN="a-secret") as server:
        assert "token" in server.refusal(401, "scrape", url=site.url())
        server.headers["Authorization"] = "Bearer a-secret"
        assert "--jobs" in place.scrapy("serve", "--port=0", status=2).stderr
        job = server.good("crawl", url=site.url("/1"))
        assert job["id"] not in server.refusal(429, "crawl", url=site.url())
        assert server.delete(job["url"]).json()["status"] == "cancelled"
        status = server.ended(server.good("crawl", url=site.url()))
        assert status["status"] == "failed" and "--max-disk" in status["error"]
        assert "--max-disk" in server.refusal(429, "crawl", url=site.url())
    stored = place.state / "jobs" / job["id"] / "job.json"
    stored.write_text(json.dumps(json.loads(stored.read_text()) | {"ended_at": 1}))
    with serving(place) as server:
        wait_until(lambda: not stored.exists())
        assert server.get(f"/v2/crawl/{job['id']}").status_code == 404


@pytest.mark.slow
def test_a_scrape_past_the_limit_is_refused_until_others_end(web, place):
    released = Event()
    site = web({"*": lambda hit: released.wait(60) and pages.distinct(hit.path)})
    with serving(place) as server, ThreadPoolExecutor(MAX_READS + 1) as threads:
        # One client has only a hundred connections.
        post = partial(requests.post, str(server.base_url.join("/v2/scrape")), timeout=90)
        urls = (site.url(f"/{n}") for n in range(MAX_READS + 1))
        scrapes = [threads.submit(post, json={"url": url}) for url in urls]
        refused = next(as_completed(scrapes)).result()
        released.set()
        assert refused.status_code == 429 and "under way" in refused.json()["error"]
        assert [each.result().status_code for each in scrapes].count(200) == MAX_READS
        server.good("scrape", url=site.url("/later"))


@pytest.mark.slow
def test_fifty_scrapes_at_once_leave_memory_level(web, place):
    sites = [web({"*": lambda hit: slow(0.05, pages.distinct(hit.path))}) for _ in range(5)]
    with serving(place, "-sCONCURRENT_REQUESTS_PER_DOMAIN=25") as server:

        def scrape(n):
            page = server.good("scrape", url=sites[n % 5].url(f"/{n}"), formats=["html"])["data"]
            assert f"<h1>/{n}</h1>" in page["html"]

        def megabytes_after(numbers):
            with ThreadPoolExecutor(50) as threads:
                list(threads.map(scrape, numbers))
            own = [server.process.pid, *descendants(server.process.pid)]
            return max(psutil.Process(pid).memory_info().rss for pid in own) / 10**6

        assert -megabytes_after(range(500)) + megabytes_after(range(500, 2500)) < 15
