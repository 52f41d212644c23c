"""The commands and the schemas of docs/json-api.md, as they are written."""

import csv
import json
import os
import re
import subprocess

import pytest
from pytest_twisted import ensureDeferred

from tests.support.crawling import BIN, ROOT
from tests.support.store import product, routes
from tests.support.web import text

GUIDE = (ROOT / "docs/json-api.md").read_text()
SCHEMA, JOINING = re.findall(r"(?s)```yaml\n(.*?)```", GUIDE)
FIRST_PAGE = json.loads(re.search(r"(?s)```json\n(.*?)```", GUIDE)[1])
(LAMP,) = FIRST_PAGE["results"]


def as_json(data):
    return text(json.dumps(data), "application/json")


def item(sku, amount):
    return LAMP | {"sku": sku, "cost": {"amount": amount}}


@pytest.mark.slow
def test_the_guide_leads_to_a_table_that_follows_the_api(web, place):
    second = {"results": [LAMP, item("B", 2)], "next": None}
    site = web({"/products": as_json(FIRST_PAGE), "/products?page=2": as_json(second)})
    guide = GUIDE.replace("https://api.example.org/", site.url())
    first, nightly = re.findall(r"(?s)```sh\n(.*?)```", guide)
    place.write("products.yaml", SCHEMA)
    own = {"PATH": f"{BIN}:{os.environ['PATH']}", "OCCAM_STATE_DIR": str(place.state)}

    def table_after(commands):
        subprocess.run(["bash", "-ec", commands], cwd=place.path, env=os.environ | own, check=True)
        rows = list(csv.DictReader((place.path / "products.csv").read_text().splitlines()))
        assert len(rows) == len((place.path / "api/records.jsonl").read_text().splitlines())
        return sorted(rows, key=lambda row: row["sku"])

    other, lamp = table_after(first)
    values = [lamp[name] for name in ("name", "price", "left", "on_sale", "tags")]
    assert (values, other["price"]) == (["Deck lamp", "39.50", "3", "false", '["brass"]'], "2.00")

    site.routes["/products?page=2"] = as_json({"results": [item("C", 3)], "next": "?page=3"})
    site.routes["/products?page=3"] = as_json({"results": [item("B", 1.5)], "next": None})
    prices = [(row["sku"], row["price"]) for row in table_after(nightly)]
    assert prices == [("B", "1.50"), ("C", "3.00"), ("DL-7", "39.50")]

    table = (place.path / "products.csv").read_text()
    for path, reply in list(site.routes.items()):
        site.routes[path] = text(
            reply.body.replace("amount", "sum").replace(".5", ".7"), "application/json"
        )
    site.routes["/products?page=2"] = as_json({"results": [item("C", None)], "next": "?page=3"})
    with pytest.raises(subprocess.CalledProcessError):
        table_after(nightly)
    assert (place.path / "products.csv").read_text() == table


@pytest.mark.slow
@ensureDeferred
async def test_the_second_schema_joins_an_items_own_response(web, place):
    own = {"sku": "A", "href": "/products/a", "description": "Bright."}
    listed = {"results": [{"sku": "A", "href": "/products/a"}]}
    site = web({"/products": as_json(listed), "/products/a": as_json(own)})
    out = await place.crawl(site.url("/products"), extract=place.write("s.yaml", JOINING))
    (record,) = out.jsonl("records.jsonl")
    assert (record["url"], record["description"]) == (site.url("/products/a"), "Bright.")


@pytest.mark.slow
@ensureDeferred
async def test_with_extends_it_joins_an_items_web_page(web, place):
    wanted = product(0)
    listed = {"results": [{"sku": wanted["sku"], "href": "/p/0", "brand": "Keel"}]}
    site = web(routes() | {"/products": as_json(listed)})
    schema = "extends: product\n" + JOINING.replace("[results, $]", "results")
    out = await place.crawl(
        site.url("/products"), extract=place.write("s.yaml", schema), max_depth=1
    )
    (record,) = out.jsonl("records.jsonl")
    assert (record["url"], record["price"]) == (site.url("/p/0"), wanted["price"])
    assert record["brand"] == "Keel"
