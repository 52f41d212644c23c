"""Records in a crawl, from a stored one, and through a refresh and a redesign."""

import csv
import json
from decimal import Decimal

import pytest
from pyarrow import parquet
from pytest_twisted import ensureDeferred

from occam_crawler import read
from tests.support import pages
from tests.support.store import NAMES, product, routes, second_design

FIELDS = ("name", "price", "sku", "maker")
RULES = {
    "name": "h1.title",
    "price": {"type": "price", "css": "p.price"},
    "sku": ".sku",
    "maker": ".maker",
}
WANTED = [product(number) for number in range(len(NAMES))]


def values(records, names=FIELDS):
    return sorted(({name: r[name] for name in names} for r in records), key=lambda r: r["name"])


def field_changes(out):
    lines = out.jsonl("changes.jsonl")
    return {line["url"].rpartition("/")[2]: line["fields"] for line in lines if line.get("fields")}


@ensureDeferred
async def test_a_crawl_gives_each_product_once_and_a_refresh_the_fields_that_changed(web, place):
    site, feed = web(routes() | {"/p/7": pages.CAPTCHA}), place.path / "feed.jsonl"
    settings = {"FEEDS": {str(feed): {"format": "jsonlines", "overwrite": True}}}
    out = await place.crawl(site.url(), settings, extract="product", backend_policy="http")
    records, names = out.jsonl("records.jsonl"), ("name", "price", "sku")
    assert values(records, names) == [
        *values(WANTED[:7], names),
        {**values(WANTED, names)[7], "sku": None},
    ]
    assert values(map(json.loads, feed.read_text().splitlines()), names) == values(records, names)

    site.routes |= routes(changes={2: {"price": "19.99"}})
    await place.refresh(out, settings)
    assert field_changes(out) == {"2": {"price": ["26.50", "19.99"]}}
    assert len(feed.read_text().splitlines()) == len(out.jsonl("records.jsonl")) == 8


@pytest.mark.slow
@ensureDeferred
async def test_a_page_that_is_back_lists_the_fields_that_changed_while_it_was_gone(web, place):
    site = web(routes())
    out = await place.crawl(site.url(), extract="product")
    site.routes |= {"/p/2": None, "/p/3": None}
    await place.refresh(out)
    site.routes |= routes(changes={2: {"price": "19.99"}})
    await place.refresh(out)
    assert out.changes == {"/p/2": "new", "/p/3": "new"}
    assert [line["change"] for line in out.jsonl("passes/0002.jsonl")] == ["gone", "gone"]
    assert field_changes(out) == {"2": {"price": ["26.50", "19.99"]}}


@ensureDeferred
async def test_a_redesign_is_repaired_in_one_refresh(web, place, capsys):
    site, schema = web(routes()), place.write("schema.yaml", {"fields": RULES, "min_fields": 3})
    out = await place.crawl(site.url(), extract=schema)
    site.routes |= routes(second_design, {2: {"price": "19.99"}})
    await place.refresh(out)
    assert out.changes == {"/p/2": "changed"}
    assert field_changes(out) == {"2": {"price": ["26.50", "19.99"]}}
    assert values(out.jsonl("records.jsonl")) == [
        w | {"price": "19.99"} if n == 2 else w for n, w in enumerate(WANTED)
    ]
    assert "repaired from their stored values" in " ".join(capsys.readouterr().out.split())

    site.routes |= routes(second_design)
    await place.refresh(out)
    assert field_changes(out) == {"2": {"price": ["19.99", "26.50"]}}


@pytest.mark.slow
@ensureDeferred
async def test_a_field_that_cannot_be_repaired_keeps_its_values(web, place, capsys):
    site, schema = web(routes()), place.write("schema.yaml", {"fields": RULES})
    out = await place.crawl(site.url(), playbooks={site.host: {"extract": schema.name}})
    for price in ("19.99", "18.00"):
        site.routes |= routes(lambda **f: second_design(**f | {"maker": ""}), {2: {"price": price}})
        await place.refresh(out)
        assert [record["maker"] for record in values(out.jsonl("records.jsonl"))] == [
            w["maker"] for w in WANTED
        ]
        assert list(field_changes(out)) == ["2"] and list(field_changes(out)["2"]) == ["price"]
        assert "broken, and keep their old values: maker" in " ".join(
            capsys.readouterr().out.split()
        )
    await place.refresh(out, accept_loss=site.host)
    assert {record["maker"] for record in out.jsonl("records.jsonl")} == {None}


@pytest.mark.slow
def test_learning_and_extracting_from_a_stored_crawl(web, place):
    site = web(routes(changes={5: {"maker": "=1+2"}}))
    command, out = place.crawl_command(site.url())
    place.scrapy(*command)
    requests, row = len(site.log), f"{site.url('/p/1')};Buoy;19,5;HB-411"
    place.write("wrong.csv", f"url;name;price;sku;maker\n{row};Nobody\n")
    learn = "learn", out.path, "--to", "schema.yaml", "--examples"
    assert "line 2: maker: 'Nobody' is not on" in place.scrapy(*learn, "wrong.csv", status=2).stderr
    place.write("examples.csv", f"url;name;price;sku;maker\n{row};Marlow\n")
    assert place.json(*learn, "examples.csv")["fields"] == dict.fromkeys(FIELDS, 8)

    for name in ("a.csv", "a.parquet"):
        assert (
            place.json("extract", out.path, "--schema", "schema.yaml", "--to", name)["records"] == 8
        )
    with (place.path / "a.csv").open(newline="") as file:
        assert values(csv.DictReader(file)) == [
            w | {"maker": "'=1+2"} if n == 5 else w for n, w in enumerate(WANTED)
        ]
    assert values(parquet.read_table(place.path / "a.parquet").to_pylist())[0]["price"] == Decimal(
        "12.5"
    )
    assert len(site.log) == requests


@pytest.mark.slow
def test_records_from_a_read(web, place):
    site = web(routes() | {"/wall": pages.CAPTCHA})
    settings = {"OCCAM_ALLOW_PRIVATE": site.host}
    options = {"settings": place.settings(settings), "backend_policy": "http"}
    assert (
        values(read(site.url("/p/0"), extract={"fields": RULES}, **options).records) == WANTED[:1]
    )
    assert read(site.url("/wall"), extract="product", **options).records == []
    printed = place.scrapy("read", site.url("/p/0"), "--extract", "product", *place.flags(settings))
    assert json.loads(printed.stdout)["price"] == "12.50"
