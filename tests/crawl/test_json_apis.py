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
async def test_a_mistyped_next_is_said_with_the_keys_that_are_there(web, place, capsys):
    first = {"results": [item(1)], "links": {"next": "?page=2"}, "count": 2}
    site = web({"/api?page=1": as_json(first), "/api?page=2": as_json({"results": [item(2)]})})
    out = await crawl(place, site)
    assert (skus(out), cuts(out)) == ([1], {"next_unmatched": 1})
    assert "its keys are: results, count, links.next" in " ".join(capsys.readouterr().out.split())
    place.write("s.yaml", SCHEMA | {"next": {"path": "links.next"}})
    await place.refresh(out)
    assert (skus(out), cuts(out)) == ([1, 2], {})


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (None, "could not be fetched: not_found"),
        (Reply("<h1>Sorry</h1>", 410), "could not be fetched"),
        (as_json({"total": 9, "took": 1}), "its keys are: total, took"),
        (as_json({"results": [item(3)], "next": "/api?page=2"}), "was read before"),
        (as_json({"results": [item(3)], "next": "/api?page=1"}), "was read before"),
    ],
)
@ensureDeferred
async def test_a_list_that_breaks_off_is_a_cut(web, place, second, cause):
    out = await crawl(place, web(api(3) | {"/api?page=2": second}))
    (cut,) = out.site("127.0.0.1")["cuts"]
    assert cut["kind"] == "list_ended"
    assert "/api?page=2 (" in cut["message"] and cause in cut["message"]


@ensureDeferred
async def test_a_parameter_that_the_api_ignores_is_a_cut(web, place):
    same = as_json({"results": [item(1)], "next": "abc"})
    site = web({"/api?page=1": same, "/api?page=1&curser=abc": same})
    out = await crawl(place, site, SCHEMA | {"next": {"path": "next", "parameter": "curser"}})
    assert cuts(out) == {"list_ended": 1}


@pytest.mark.parametrize("last", [{"results": [item(3)]}, {"results": [], "next": "/api?page=2"}])
@ensureDeferred
async def test_a_last_page_without_next_or_without_items_is_no_cut(web, place, last):
    assert cuts(await crawl(place, web(api(2) | {"/api?page=2": as_json(last)}))) == {}


@ensureDeferred
async def test_paging_obeys_robots_txt(web, place):
    site = web(api(3) | {"/robots.txt": text("User-agent: *\nDisallow: /api?page=2")})
    out = await crawl(place, site)
    assert site.paths == ["/api?page=1"]
    assert "robots" in out.verdict(site.url("/api?page=2"))
    assert cuts(out) == {"list_ended": 1}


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


@ensureDeferred
async def test_a_list_and_its_items_pages_join_by_their_key(web, place):
    listed = [item(number) | {"href": f"/items/{number}", "stars": 4} for number in (1, 2, 3)]
    site = web(
        {
            "/api?page=1": as_json({"results": listed[:2], "next": "?page=2"}),
            "/api?page=2": as_json({"results": listed[1:]}),
            "/items/1": as_json(item(1, 6) | {"wood": "Oak"}),
            "/items/2": as_json(item(2, 7) | {"wood": "Ash"}),
        }
    )
    other_shop = web({"/api": as_json({"results": [item(1, 99)]})}, "127.0.0.2")
    fields = SCHEMA["fields"] | {"url": "href", "wood": "wood", "stars": "stars"}
    schema = SCHEMA | {"each": {"path": ["results", "$"]}, "key": "sku", "fields": fields}
    feed = place.path / "feed.jsonl"
    settings = {"FEEDS": {str(feed): {"format": "jsonlines", "overwrite": True}}}
    seeds = [site.url("/api?page=1"), other_shop.url("/api")]
    out = await place.crawl(seeds, settings, extract=place.write("s.yaml", schema))

    def joined():
        records = sorted(out.jsonl("records.jsonl"), key=lambda r: (r["sku"], r["price"]))
        items = list(map(json.loads, feed.read_text().splitlines()))
        assert sorted(items, key=lambda r: (r["sku"], r["price"])) == records
        return records

    assert [(r["sku"], r["price"], r["wood"], r["stars"]) for r in joined()] == [
        ("S1", "6.00", "Oak", "4"),
        ("S1", "99.00", None, None),
        ("S2", "7.00", "Ash", "4"),
        ("S3", "5.00", None, "4"),
    ]
    assert joined()[0]["evidence"]["stars"] == f"path stars, on {seeds[0]}"

    site.routes["/items/1"] = Reply(pages.CAPTCHA)
    await place.refresh(out, settings, backend_policy="http")
    first = joined()[0]
    assert (first["price"], first["wood"]) == ("5.00", "Oak")
    assert [name for name, why in first["evidence"].items() if "stale" in why] == ["wood"]
    assert first["fetched_at"] < out.line(seeds[0])["fetched_at"]


@ensureDeferred
async def test_a_list_that_has_shrunk_loses_its_last_records(web, place):
    site = web(api(3))
    out = await crawl(place, site)
    site.routes |= api(1) | {"/api?page=2": as_json({"results": []}), "/api?page=3": None}
    await place.refresh(out)
    assert skus(out) == [1, 2]


@pytest.mark.slow
def test_a_page_without_a_required_field_gets_a_render_check(web, place, browser):
    late = "<b></b><script>document.querySelector('b').dataset.stock = 3</script></body>"
    site = web({"/": pages.article().replace("</body>", late)})
    fields = {"title": "h1", "stock": {"type": "integer", "css": "b::attr(data-stock)"}}
    settings = place.settings({"OCCAM_ALLOW_PRIVATE": site.host})
    for required, stock in ([], None), (["stock"], 3):
        result = read(
            site.url(), extract={"required": required, "fields": fields}, settings=settings
        )
        assert result.records[0]["stock"] == stock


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
    (out.path / "records.jsonl").unlink()
    place.write("s.yaml", SCHEMA | {"key": "sku"})
    place.scrapy("rebuild", out.path)
    assert skus(out) == [1, 3, 4]
    place.scrapy("extract", out.path, "--schema", "s.yaml", "--to", "again.jsonl")
    again = map(json.loads, (place.path / "again.jsonl").read_text().splitlines())
    assert ({r["sku"]: r["price"] for r in again}["S1"], site.log) == ("8.00", [])
