"""Records from JSON in crawls and reads: paging, joins, and what a page fetches in a browser."""

import json

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler import read
from tests.support import pages
from tests.support.web import Reply, tagged, text

SCHEMA = {
    "each": {"path": "results"},
    "next": {"path": "next"},
    "fields": {"sku": "sku", "price": {"type": "price", "path": "cost.amount"}},
}


def as_json(data):
    return text(json.dumps(data), "application/json")


def item(number, amount=5):
    return {"sku": f"S{number}", "cost": {"amount": amount}}


def api(count):
    """So many pages of two items, which like many APIs' ask not to be indexed or followed."""
    headers = {"Content-Type": "application/json", "X-Robots-Tag": "noindex, nofollow"}
    routes = {}
    for number in range(1, count + 1):
        following = f"/api?page={number + 1}" if number < count else None
        data = {"results": [item(2 * number - 1), item(2 * number)], "next": following}
        routes[f"/api?page={number}"] = Reply(json.dumps(data), 200, headers)
    return routes


def skus(out):
    return sorted(int(record["sku"][1:]) for record in out.jsonl("records.jsonl"))


def cuts(out):
    return {cut["kind"]: cut["count"] for cut in out.site("127.0.0.1")["cuts"]}


async def crawl(place, site, schema=SCHEMA, path="/api?page=1", **arguments):
    return await place.crawl(site.url(path), extract=place.write("s.yaml", schema), **arguments)


@ensureDeferred
async def test_paging_goes_past_max_depth_and_the_trap_rules(web, place):
    site = web(api(40))
    out = await crawl(place, site, max_depth=1)
    assert skus(out) == list(range(1, 81))
    assert (cuts(out), len(site.hits())) == ({}, 40)


@pytest.mark.parametrize(("limit", "value", "records"), [("max_pages", 3, 6), ("max_depth", 0, 2)])
@ensureDeferred
async def test_a_limit_that_ends_the_paging_is_a_cut(web, place, limit, value, records):
    out = await crawl(place, web(api(9)), **{limit: value})
    assert (len(skus(out)), cuts(out)) == (records, {limit: 1})


@ensureDeferred
async def test_a_next_page_outside_the_scope_is_a_cut(web, place):
    other = web(api(2), "127.0.0.2")
    site = web({"/api?page=1": as_json({"results": [item(1)], "next": other.url("/api?page=2")})})
    out = await crawl(place, site)
    assert (skus(out), cuts(out), other.log) == ([1], {"next_page": 1}, [])
    site.routes |= api(2)
    await place.refresh(out)
    assert (skus(out), cuts(out)) == ([1, 2, 3, 4], {})


@ensureDeferred
async def test_paging_obeys_robots_txt(web, place):
    site = web(api(3) | {"/robots.txt": text("User-agent: *\nDisallow: /api?page=2")})
    out = await crawl(place, site)
    assert site.paths == ["/api?page=1"]
    assert "robots" in out.verdict(site.url("/api?page=2"))


@ensureDeferred
async def test_a_large_json_seed_is_kept_without_a_schema(web, place):
    site = web({"/all": as_json({"results": [item(number) for number in range(5000)]})})
    out = await place.crawl(site.url("/all"))
    assert out.line(site.url("/all"))["document_path"].endswith(".json")


@ensureDeferred
async def test_a_refresh_follows_a_next_that_the_schema_has_gained(web, place):
    routes = {path: tagged(reply.body, "application/json") for path, reply in api(2).items()}
    out = await crawl(place, web(routes), SCHEMA | {"next": None})
    assert skus(out) == [1, 2]
    place.write("s.yaml", SCHEMA)
    await place.refresh(out)
    assert skus(out) == [1, 2, 3, 4]


@pytest.mark.slow
def test_a_read_gives_the_records_of_a_json_response(web, place):
    site = web(api(2))
    settings = place.settings({"OCCAM_ALLOW_PRIVATE": site.host})
    result = read(site.url("/api?page=2"), extract=SCHEMA, settings=settings)
    assert [record["sku"] for record in result.records] == ["S3", "S4"]


APP = """<ul id=list></ul><script>
fetch('/me');
fetch('/search', {method: 'POST', body: 'all'}).then(answer => answer.json()).then(data => {
  list.innerHTML = data.results.map(each => `<li>Item ${each.sku}</li>`).join('')})
</script>"""


@pytest.mark.slow
@ensureDeferred
async def test_what_a_page_fetched_is_saved_with_it_and_nothing_else_is(web, place, browser):
    site = web(api(2) | {"/": pages.article().replace("</body>", f"{APP}</body>")})
    site.routes["/me"] = as_json({"email": "ann@example.org"})
    site.routes["/search"] = as_json({"results": [item(1, 7)], "next": "/api?page=2"})
    out = await crawl(place, site, path="/")
    assert skus(out) == [1, 3, 4]
    assert "ann@example.org" not in (out.path / out.line(site.url())["html_path"]).read_text()

    site.routes["/search"] = as_json({"results": [item(1, 8)], "next": "/api?page=2"})
    await place.refresh(out)
    assert [line["fields"] for line in out.jsonl("changes.jsonl")] == [{"price": ["7.00", "8.00"]}]

    site.log.clear()
    place.scrapy("extract", out.path, "--schema", "s.yaml", "--to", "again.jsonl")
    again = map(json.loads, (place.path / "again.jsonl").read_text().splitlines())
    assert ({r["sku"]: r["price"] for r in again}["S1"], site.log) == ("8.00", [])
