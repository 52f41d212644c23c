"""Paged APIs whose items come and go, whose keys repeat, or that have pages for people too."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest
from pytest_twisted import ensureDeferred

from tests.crawl.test_json_apis import SCHEMA, as_json, crawl, cuts, item, skus
from tests.support import pages
from tests.support.web import Reply

BY_CURSOR = SCHEMA | {"next": {"path": "next", "parameter": "after"}}


def by_cursor(numbers, size=2, *, is_endless=False):
    """An API over a list that the test may change. Its cursor is a page's last number."""

    def answer(hit):
        after = int(dict(parse_qsl(urlsplit(hit.path).query)).get("after", -99))
        rest = [number for number in sorted(numbers) if number > after]
        has_more = rest and (is_endless or len(rest) > size)
        cursor = str(rest[:size][-1]) if has_more else None
        return as_json({"results": [item(n, n % 7 + 1) for n in rest[:size]], "next": cursor})

    return {"*": answer}


@ensureDeferred
async def test_a_cursor_may_be_the_string_zero(web, place):
    out = await crawl(place, web(by_cursor(range(-1, 3), size=1)), BY_CURSOR, "/api")
    assert (skus(out), cuts(out)) == ([-1, 0, 1, 2], {})


@pytest.mark.slow
@ensureDeferred
async def test_pages_under_old_cursors_give_no_records(web, place):
    numbers, feed = list(range(10, 19)), place.path / "feed.jsonl"
    out = await crawl(place, web(by_cursor(numbers, 3)), BY_CURSOR, "/api")
    for new in 9, 8, 7:
        numbers.append(new)
        await place.refresh(out, {"FEEDS": {str(feed): {"format": "jsonlines", "overwrite": True}}})
        assert (skus(out), cuts(out)) == (sorted(numbers), {})
        assert len(feed.read_text().splitlines()) == len(numbers)
    place.scrapy("extract", out.path, "--schema", "s.yaml", "--to", "again.jsonl")
    assert len((place.path / "again.jsonl").read_text().splitlines()) == len(numbers)


@ensureDeferred
async def test_a_new_page_that_copies_an_old_one_keeps_its_records(web, place):
    last = as_json({"results": [item(2)], "next": None})
    site = web({"/api": as_json({"results": [item(1)], "next": "/a"}), "*": last})
    out = await crawl(place, site, path="/api")
    site.routes["/api"] = as_json({"results": [item(1)], "next": "/b"})
    await place.refresh(out)
    assert skus(out) == [1, 2]


@pytest.mark.parametrize("first", [{"next": "/missing"}, {"then": "/a"}])
@ensureDeferred
async def test_a_list_that_breaks_off_keeps_its_old_pages(web, place, first):
    last = as_json({"results": [item(2)]})
    site = web({"/api": as_json({"results": [item(1)], "next": "/a"}), "/a": last})
    out = await crawl(place, site, path="/api")
    site.routes["/api"] = as_json({"results": [item(1)]} | first)
    await place.refresh(out)
    assert skus(out) == [1, 2]
    assert cuts(out).keys() & {"list_ended", "next_unmatched"}


@pytest.mark.parametrize("is_endless", [False, True])
@ensureDeferred
async def test_items_deleted_from_the_end_are_no_outage(web, place, is_endless):
    numbers = list(range(1, 13))
    out = await crawl(place, web(by_cursor(numbers, is_endless=is_endless)), BY_CURSOR, "/api")
    del numbers[2:]
    await place.refresh(out)
    assert (skus(out), cuts(out)) == ([1, 2], {})
    assert not any(line["held_back"] for line in out.jsonl("manifest.jsonl"))


@ensureDeferred
async def test_an_api_that_is_empty_or_down_has_stale_records_that_fill_nothing(web, place):
    numbers = list(range(1, 9))
    site = web(by_cursor(numbers))
    out = await crawl(place, site, BY_CURSOR, "/api")
    numbers.clear()
    for routes in {}, {"*": Reply("", 410)}:
        site.routes |= routes
        await place.refresh(out)
        assert skus(out) == list(range(1, 9))
        assert out.site(site.host)["fill_rates"] == {"sku": 0, "price": 0}


@pytest.mark.parametrize("size", [1, 20])
@ensureDeferred
async def test_a_key_that_is_not_unique_loses_no_record(web, place, size):
    site = web(by_cursor(range(1, 10), size))
    out = await crawl(place, site, BY_CURSOR | {"key": "price"}, "/api")
    assert (skus(out), cuts(out)) == (list(range(1, 10)), {"key_not_unique": 4})


@pytest.mark.parametrize("accept", [None, "text/html"])
@ensureDeferred
async def test_an_api_is_asked_for_json_unless_the_user_says_otherwise(web, place, accept):
    def answer(hit):
        wants_json = hit.headers["Accept"].startswith("application/json")
        return as_json({"results": [item(1)], "next": None}) if wants_json else pages.article()

    settings = {"DEFAULT_REQUEST_HEADERS": {"accept": accept}} if accept else {}
    schema = place.write("s.yaml", SCHEMA)
    out = await place.crawl(web({"/": answer}).url(), settings, extract=schema)
    assert skus(out) == ([] if accept else [1])


@ensureDeferred
async def test_items_in_a_web_page_are_still_served(web, place):
    data = json.dumps({"results": [item(1)]})
    script = f"<script id=state type=application/json>{data}</script></body>"
    html = pages.article().replace("</body>", script)
    site = web({"/": lambda hit: html if "text/html" in hit.headers["Accept"] else Reply("", 406)})
    assert skus(await crawl(place, site, path="/")) == [1]
