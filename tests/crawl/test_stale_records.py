"""A value from an earlier pass is said to be stale, and no listed item is merged away."""

import json
import sqlite3

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.corpus.distinct_records import PageRecords, distinct
from occam_crawler.corpus.stale_records import KEPT, marked
from occam_crawler.crawl.records.kept_values import with_kept_values
from tests.support import pages
from tests.support.store import described, first_design, page, routes, second_design
from tests.support.system import run
from tests.support.web import tagged

RULES = {"name": "h1.title", "price": {"type": "price", "css": "p.price"}, "maker": ".maker"}
ENDLESS = "a" * 60 + "!"


def stale(records):
    """Return the fields of each record that has any stale ones, by the end of its URL."""
    found = {
        record["url"].rpartition("/")[2]: [
            name for name, evidence in record["evidence"].items() if evidence.startswith("stale: ")
        ]
        for record in records
    }
    return {name: fields for name, fields in found.items() if fields}


def cut_counts(out):
    return json.loads((out.path / "report.json").read_text())["cut_counts"]


def record(evidence="css", **values):
    return values | {"evidence": {name: evidence for name in values if values[name] is not None}}


@pytest.mark.slow
def test_a_pattern_that_runs_out_of_time_leaves_a_price_that_is_said_to_be_stale(web, place):
    site = web(routes())
    maker = {"css": ".maker", "pattern": "^(?:(?:a+)+$|[A-Z].*)"}
    schema = place.write("schema.yaml", {"fields": RULES | {"maker": maker}})
    command, out = place.crawl_command(site.url(), {"OCCAM_FETCH_TIMEOUT": 5}, extract=schema)
    place.scrapy(*command)
    site.routes |= routes(changes={2: {"price": "19.99", "maker": ENDLESS}})
    site.routes["/p/9"] = page("Keel", first_design("Keel", "9.50", "HB-9", ENDLESS))
    site.routes["/about"] = pages.article("About", ["/p/9"])
    summary = " ".join(place.scrapy("refresh", out.path).stdout.split())

    assert stale(out.jsonl("records.jsonl")) == {"2": sorted(RULES)}
    assert cut_counts(out) == {"records_stale": 1, "records_unread": 2}
    for text in (summary, (out.path / "report.html").read_text()):
        assert "1 page have stale values" in text and "took over 5 s" in text
    assert not any(line.get("fields") for line in out.jsonl("changes.jsonl"))
    extract = "extract", out.path, "--schema", schema, "--to", "a.csv", "-sOCCAM_FETCH_TIMEOUT=5"
    assert "2 pages could not be read" in place.scrapy(*extract, status=1).stderr

    site.routes |= routes(changes={2: {"price": "19.99"}}) | {"/p/9": None}
    place.scrapy("refresh", out.path)
    assert stale(out.jsonl("records.jsonl")) == cut_counts(out) == {}
    assert {"price": ["26.50", "19.99"]} in [x.get("fields") for x in out.jsonl("changes.jsonl")]


@ensureDeferred
async def test_the_record_of_a_page_behind_a_wall_is_stale_until_it_is_back(web, place):
    site, feed = web(routes()), place.path / "feed.jsonl"
    settings = {"FEEDS": {str(feed): {"format": "jsonlines", "overwrite": True}}}
    out = await place.crawl(site.url(), extract="product", backend_policy="http")
    site.routes["/p/3"] = pages.CAPTCHA
    await place.refresh(out, settings)
    records = out.jsonl("records.jsonl")
    assert len(records) == 8 and list(stale(records)) == ["3"]
    assert stale(map(json.loads, feed.read_text().splitlines())) == stale(records)
    assert cut_counts(out) == {"records_stale": 1}

    site.routes |= routes()
    await place.refresh(out)
    assert stale(out.jsonl("records.jsonl")) == cut_counts(out) == {}


@pytest.mark.slow
def test_pages_that_are_held_back_are_stale_also_for_extract(web, place):
    site = web(routes())
    command, out = place.crawl_command(site.url(), extract="product")
    place.scrapy(*command)
    site.routes |= {f"/p/{n}": None for n in range(8)}
    place.scrapy("refresh", out.path)
    said = place.scrapy("extract", out.path, "--schema", "product", "--to", out.path / "all.jsonl")
    assert len(stale(out.jsonl("records.jsonl"))) == len(stale(out.jsonl("all.jsonl"))) == 8
    assert "missed 8 pages, whose records are stale" in said.stderr


@pytest.mark.slow
def test_a_broken_field_is_stale_also_after_an_upgrade_and_a_rebuild(web, place):
    site, schema = web(routes()), place.write("schema.yaml", {"fields": RULES})
    command, out = place.crawl_command(site.url(), extract=schema)
    place.scrapy(*command)
    site.routes |= routes(lambda **fields: second_design(**fields | {"maker": ""}))
    place.scrapy("refresh", out.path)
    records = out.jsonl("records.jsonl")
    assert stale(records) == {str(n): ["maker"] for n in range(8)}
    assert cut_counts(out) == {"records_stale": 8}

    as_other_code_left_them(out)
    assert "stale values" in place.scrapy("rebuild", out.path).stderr
    assert out.jsonl("records.jsonl") == records


def as_other_code_left_them(out, records="json_extract(extraction, '$.records')"):
    with sqlite3.connect(out.path / "crawl.db") as database:
        changed = f"json_set(extraction, '$.made_with', 'other', '$.records', {records})"
        database.execute(f"UPDATE extracted SET extraction = {changed}")
    database.close()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["refresh", "rebuild"])
def test_records_that_other_code_cut_are_restored_from_an_unchanged_page(web, place, name):
    site = web(routes())
    schema = place.write("schema.yaml", {"each": "li.card", "fields": {"name": "h3"}})
    command, out = place.crawl_command(site.url(), extract=schema)
    place.scrapy(*command)
    records = out.jsonl("records.jsonl")
    as_other_code_left_them(out, "json_remove(json_extract(extraction, '$.records'), '$[7]')")
    (out.path / "records.jsonl").write_text("")
    place.scrapy(name, out.path)
    fetched = {"fetched_at": out.line(site.url())["fetched_at"]}
    assert len(records) == 8 and out.jsonl("records.jsonl") == [r | fetched for r in records]


@ensureDeferred
async def test_a_repair_keeps_a_record_that_has_few_values(web, place):
    def shop(design, heading):
        sparse = page("Gift", f"<h1 class={heading}>Gift card</h1>{described('Gift card')}")
        return routes(design) | {"/p/7": tagged(sparse)}

    site = web(shop(first_design, "title"))
    out = await place.crawl(site.url(), extract=place.write("schema.yaml", {"fields": RULES}))
    site.routes |= shop(second_design, "hd")
    await place.refresh(out)
    assert "Gift card" in [each["name"] for each in out.jsonl("records.jsonl")]


@pytest.mark.slow
def test_extract_says_what_parquet_rounded(web, place):
    rows = "".join(
        f"<li><b>{price}</b> <time datetime={day}>Then</time></li>"
        for price, day in [("$0.0000004", "2026-01-02"), ("$2", "2026-01-02T10:30"), ("$3", "")]
    )
    site = web({"/": page("Rates", f"<h1>Rates</h1>{described('Rate')}<ul>{rows}</ul>")})
    fields = {"price": {"type": "price", "css": "b"}, "day": {"type": "date", "css": "time"}}
    schema = place.write("schema.yaml", {"each": "li", "fields": fields})
    command, out = place.crawl_command(site.url())
    place.scrapy(*command)
    for name, rounded in (("a.parquet", 2), ("a.csv", 0)):
        result = place.json("extract", out.path, "--schema", schema, "--to", name)
        assert (result["records"], result["rounded"]) == (3, rounded)


def test_each_item_of_a_reordered_list_keeps_its_own_old_value():
    earlier = [record(name=f"Rope {n}", maker="Holt", price=n) for n in range(3000)]
    found = [record(name=f"Rope {n}", maker="Holt", price=None) for n in range(3001, 1, -1)]
    prices = [each["price"] for each in with_kept_values(found, earlier, ["price"])]
    assert prices == [None, None, *range(2999, 1, -1)]


def test_a_new_item_does_not_take_the_value_of_one_that_it_resembles():
    earlier = [record(name="Oar", maker="Holt", price=1), record(name="Jib", maker="Sea", price=2)]
    found = [record(name=name, maker="Holt", price=None) for name in ("Keel", "Oar", "Mast")]
    keel, oar, mast = with_kept_values(found, earlier, ["price"])
    assert (keel["price"], oar["price"], mast["price"]) == (None, 1, None)
    assert oar["evidence"]["price"] == KEPT


def listed(name, url="http://a.test/p", **values):
    return record("listed on http://a.test/", url=url, name=name, **values)


OWN = record(url="http://a.test/p", name="Deck lamp")
LAMP, SMALL, LARGE = listed("Lamp"), listed("Lamp", price="1.00"), listed("Lamp", price="2.00")


@pytest.mark.parametrize(
    ("of_each_page", "kept"),
    [
        ([[OWN, OWN], [OWN]], [OWN] * 3),
        ([[LAMP], [OWN]], [OWN]),
        ([marked([LAMP], "it failed"), [OWN]], [OWN]),
        ([[LAMP, LAMP], [SMALL]], [LAMP]),
        ([[listed("La…")], [listed(None)], [LAMP]], [LAMP]),
        ([marked([SMALL], "it failed"), [LARGE]], [LARGE]),
        ([[SMALL, LARGE], [SMALL, LARGE], [OWN]], [OWN, SMALL, LARGE]),
        ([[LAMP], [listed("Lamp oil")]], [LAMP, listed("Lamp oil")]),
    ],
)
def test_only_records_of_one_thing_are_merged(of_each_page, kept):
    async def each():
        for records in of_each_page:
            yield PageRecords("http://a.test/", records)

    async def merged():
        return [one async for one in distinct(each())]

    assert run(merged()) == kept


def test_a_listed_record_gives_way_to_a_page_that_has_its_url_as_canonical():
    own = OWN | {"url": "http://a.test/sale/p"}

    async def each():
        yield PageRecords("http://a.test/", [LAMP])
        yield PageRecords(own["url"], [own], canonical=LAMP["url"])

    async def merged():
        return [one async for one in distinct(each())]

    assert run(merged()) == [own]
