"""`scrapy search`, and crawls that a query guides."""

import json

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.corpus.search import search
from tests.support import pages

NOTES = {
    "/ferry": "<h2 id=bikes>Bicycles</h2><p>They travel free on the car deck.",
    "/hire": "Bicycles and scooters can be had by the day from the shed behind the fish market.",
    "/zh": "渡轮每天早上六点从港口出发。",
    "/ja": "フェリーは毎朝六時に出港します。",
    "/ar": "تُغَادِرُ السَّفِينَةُ كُلَّ صَبَاحٍ",
    "/km": "សាឡាងចេញពីកំពង់ផែរាល់ព្រឹក",
    "/ko": "여객선은 매일 아침 항구에서 출발합니다.",
}


@pytest.mark.slow
@ensureDeferred
async def test_a_question_finds_passages_and_the_index_follows_a_refresh(web, place):
    site = web({path: pages.distinct(path, note) for path, note in NOTES.items()})
    site.routes["/"] = pages.distinct("Home", links=NOTES)
    out = await place.crawl(site.url())

    def found(query):
        return [each["url"].removeprefix(site.url("")) for each in search(out.path, query, 5)]

    assert found("Can I bring my bicycle?") == ["/ferry", "/hire"]
    assert found("渡轮几点出发") == ["/zh"]
    assert found("フェリーの時間") == ["/ja"]
    assert found("항구") == ["/ko"]
    assert found("سفينة") == found("صَبَاح") == ["/ar"]
    assert found("កំពង់ផែ") == ["/km"]
    assert found('"fish market"') == ["/hire"]
    for query in ('"', "*", "NEAR(x y)", "words: -x", "'; DROP TABLE pages", "\x00", "^x OR"):
        assert found(query) == []
    best = json.loads(place.scrapy("search", out.path, "bicycles", "--limit=1", "--json").stdout)
    assert (best["headings"][-1], best["anchor"]) == ("Bicycles", "bikes")

    site.routes["/ferry"] = pages.distinct("/ferry", "Zeppelins moor at the mast.")
    del site.routes["/hire"]
    await place.refresh(out)
    assert (found("bicycles"), found("zeppelin")) == ([], ["/ferry"])


@ensureDeferred
async def test_an_index_that_another_release_made_is_made_again(web, place, monkeypatch):
    out = await place.crawl(web({"/": pages.distinct("Home", NOTES["/ar"])}).url())
    with monkeypatch.context() as earlier:
        earlier.setattr("occam_crawler.corpus.passages.searchable", str)
        earlier.setattr("occam_crawler.corpus.search.fingerprint_of", lambda *_: "earlier")
        assert search(out.path, "سفينة", 5) == []
    assert len(search(out.path, "سفينة", 5)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [("nowhere", "tides"), ("nowhere",)])
def test_a_search_needs_a_crawl_and_words(place, arguments):
    assert "error:" in place.scrapy("search", *arguments, status=2).stderr


@ensureDeferred
async def test_a_query_spends_the_page_limit_on_the_likeliest_pages(web, place):
    links = [*(f"/news/{n}" for n in range(80)), "/ferries/"]
    site = web({"*": lambda hit: pages.distinct(hit.path), "/": pages.distinct("Home", "", links)})
    site.routes["/ferries/"] = pages.distinct("Ferries", links=["crew", "bicycles"])
    out = await place.crawl(site.url(), query="bicycles on the ferries", max_pages=12)
    assert len(out.lines) == 12 and "/ferries/bicycles" in site.paths
