"""Search, through Debian's searx and through stand-ins for an engine that is set up wrongly."""

import json
import threading
from base64 import b64encode
from urllib.parse import parse_qsl, urlsplit

import pytest
from pydantic import SecretStr

from occam_crawler.config.options import Options
from occam_crawler.errors import BadInput
from occam_crawler.servers.firecrawl.search_options import SearchRequest
from occam_crawler.servers.firecrawl.searches import Searches
from occam_crawler.servers.web_search import Query, SearchEngine, SearchFailed
from tests.support.crawling import Workplace
from tests.support.searching import searching
from tests.support.serving import ROUTES, serving
from tests.support.system import run
from tests.support.web import Reply, free_port, in_turn, redirect


@pytest.fixture(scope="module")
def searx(tmp_path_factory):
    with searching(Workplace(tmp_path_factory.mktemp("searx"))) as searx:
        yield searx


@pytest.fixture(scope="module")
def server(tmp_path_factory, searx):
    with serving(Workplace(tmp_path_factory.mktemp("serve")), OCCAM_SEARCH_URL=searx.url) as server:
        yield server


def search(url, query=None):
    return run(SearchEngine(url and SecretStr(url)).search(query or Query("tides"), 60))


def page_of(*urls, failed=()):
    results = [{"url": url, "title": None} for url in urls]
    return json.dumps({"results": results, "unresponsive_engines": failed})


@pytest.mark.slow
def test_a_search_turns_pages_up_to_its_limit_and_fetches_no_result(web, searx, server):
    site = web({})
    urls = searx.results["tides"] = [site.url(f"/{n}") for n in range(8)]
    found = server.good("search", query="tides", limit=7, ignoreInvalidURLs=True)
    assert [each["url"] for each in found["data"]["web"]] == urls[:7] and "warning" not in found
    first = {"url": urls[0], "title": "Result 1", "description": "About 1", "position": 1}
    assert found["data"]["web"][0] == first
    found = server.good("search", query="tides", limit=50, sources=["web", "news", "alexandria"])
    assert [len(results) for results in found["data"].values()] == [8, 8]
    assert found["data"]["news"][0]["snippet"] == "About 1" and "alexandria" in found["warning"]
    assert not site.log


@pytest.mark.slow
def test_no_result_is_said_and_a_failed_engine_is_an_error(server):
    found = server.good("search", query="unheard")
    assert found["data"] == {"web": []} and "found nothing" in found["warning"]
    assert "sources failed: local" in server.refusal(503, "search", query="broken")
    assert "query" in server.refusal(400, "search", query=" ")


@pytest.mark.slow
def test_results_are_scraped_but_no_wall_and_no_private_address(web, searx, server):
    site, private = web(ROUTES), web(ROUTES, address="127.0.0.2")
    urls = [site.url("/shop/kettle"), site.url("/docs/wall"), private.url("/docs/a")]
    searx.results["kettle"] = urls
    found = server.good("search", query="kettle", scrapeOptions={"formats": ["markdown"]})
    page, wall, refused = found["data"]["web"]
    assert page["markdown"] == server.good("scrape", url=urls[0])["data"]["markdown"]
    assert wall == {"url": urls[1], "title": "Result 2", "description": "About 2", "position": 2}
    assert f"{urls[1]} was not scraped (hard_block/login_required)" in found["warning"]
    assert "markdown" not in refused and "address_refused" in found["warning"]
    assert not private.connections


@pytest.mark.slow
def test_a_result_that_hangs_is_given_up_and_stays_listed(web, searx, server):
    answered = threading.Event()
    url = web({"/": lambda hit: answered.wait(90) and ""}).url()
    searx.results["hanging"] = [url]
    options = {"formats": ["markdown"], "timeout": 300}
    found = server.good("search", query="hanging", scrapeOptions=options)
    answered.set()
    assert found["data"]["web"][0]["url"] == url and "not scraped (timeout/" in found["warning"]


def test_without_an_engine_the_error_names_the_setting():
    with pytest.raises(SearchFailed, match="OCCAM_SEARCH_URL=http"):
        search(None)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (Reply("Forbidden", 403), "search.formats"),
        ("<html>Results</html>", "search.formats"),
        ('{"results": [1]}', "not SearXNG's JSON"),
        (Reply("", 502), "status 502"),
        (redirect("/elsewhere"), "final address"),
        (page_of(failed=[["one", "timeout"]]), r"one \(timeout\)"),
    ],
)
def test_an_unusable_answer_is_an_error_without_the_password(web, caplog, reply, said):
    caplog.set_level("DEBUG")
    site = web({"/searx/search": reply})
    with pytest.raises(SearchFailed, match=said) as raised:
        search(site.url("/searx/").replace("//", "//me:plan%40ted@"))
    assert "plan" not in str(raised.value) + caplog.text
    [hit] = site.log
    assert hit.headers["Authorization"] == f"Basic {b64encode(b'me:plan@ted').decode()}"


def test_an_engine_that_is_down_is_an_error():
    with pytest.raises(SearchFailed, match="cannot be reached"):
        search(f"http://127.0.0.1:{free_port()}")


@pytest.mark.parametrize("url", ["me:planted@host", "ftp://me:planted@host", "http://me:planted@"])
def test_a_bad_setting_is_refused_without_its_password(url):
    with pytest.raises(BadInput, match="OCCAM_SEARCH_URL") as raised:
        Options.read({}, {"OCCAM_SEARCH_URL": url})
    assert "planted" not in str(raised.value)


def test_a_later_failure_keeps_the_results_so_far(web):
    first = page_of("https://a.test/", "magnet:?xt=1", "https://a.test/", failed=[["b", "CAPTCHA"]])
    found = search(web({"/search": in_turn(first, Reply("", 429))}).url("/search"))
    assert [result.url for result in found.results] == ["https://a.test/"]
    assert "b (CAPTCHA)" in found.warnings[0] and "status 429" in found.warnings[1]


def test_a_source_that_fails_costs_no_other_its_results(web):
    def answer(hit):
        return Reply("", 500) if "categories=news" in hit.path else page_of("https://a.test/")

    searches = Searches(SearchEngine(SecretStr(web({"/search": answer}).url())), reads=None)
    asked = SearchRequest.parse({"query": "tides", "sources": ["news", "web"]})
    data, [warning] = run(searches.results(asked))
    assert not data["news"] and data["web"][0]["url"] == "https://a.test/"
    assert "The source news failed" in warning


def test_the_options_reach_the_engine_and_domains_are_enforced(web):
    site = web({"/search": page_of("https://www.a.test/", "https://x.a.test/", "https://ba.test/")})
    options = {"tbs": "qdr:w", "lang": "de", "country": "at", "categories": ["pdf"]}
    domains = {"includeDomains": ["a.test"], "excludeDomains": ["x.a.test"]}
    asked = SearchRequest.parse({"query": "tides", **options, **domains})
    found = search(site.url(), asked.queries()["web"])
    assert [result.url for result in found.results] == ["https://www.a.test/"]
    sent = dict(parse_qsl(urlsplit(site.log[0].path).query))
    assert sent["q"] == "tides filetype:pdf site:a.test"
    assert (sent["time_range"], sent["language"]) == ("week", "de-AT")
    assert len(site.log) == 2 and not asked.warnings


@pytest.mark.parametrize("option", [{"tbs": "qdr:h"}, {"lang": "German"}, {"country": "US"}])
def test_a_value_that_searxng_lacks_is_a_warning(option):
    asked = SearchRequest.parse({"query": "tides", **option})
    assert asked.queries() == {"web": Query("tides", 5)}
    assert next(iter(option)) in asked.warnings[0]
