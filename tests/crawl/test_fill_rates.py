"""Fill rates, and a site with several schemas."""

import json

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler.config.schemas import load_schema
from tests.crawl.test_records import RULES
from tests.support.store import first_design, linked_data, page, routes, second_design
from tests.support.web import redirect


def report_of(out):
    return json.loads((out.path / "report.json").read_text())


@pytest.mark.slow
def test_fill_rates_are_in_every_summary_and_can_fail_a_report(web, place):
    site = web(routes(changes={1: {"maker": ""}, 2: {"maker": ""}}))
    fields = RULES | {"colour": ".colour"}
    schema = place.write("schema.yaml", {"fields": fields, "min_fields": 3})
    command, out = place.crawl_command(site.url(), extract=schema)
    summary = place.scrapy(*command).stdout
    rates = {"name": 1, "price": 1, "sku": 1, "maker": 0.75, "colour": 0}
    assert out.site(site.host)["fill_rates"] == report_of(out)["fill_rates"] == rates
    assert "Fill rates: maker 75%, name 100%," in summary and "no record (0%): colour." in summary
    assert '<span class="soft">75%</span>' in (out.path / "report.html").read_text()

    def check(*floors, status):
        options = (f"--fail-under={floor}" for floor in floors)
        return place.scrapy("report", out.path, "--json", *options, status=status)

    passed = check("0.95", "maker=75%,price=1", status=0)
    assert json.loads(passed.stdout)["fill_rates"] == rates
    assert check("maker=0.95", "price=0.95", "prize=0.5", status=1).stderr.splitlines() == [
        "The fill rate of maker, 75%, is under 95%.",
        "No record has a field 'prize'. They have colour, maker, name, price, sku.",
    ]
    assert "as in price=0.95, not 'price=95'" in check("price=95", status=2).stderr


@pytest.mark.slow
def test_a_schema_that_matched_nothing_says_so(web, place):
    site = web(routes())
    schema = place.write("schema.yaml", {"fields": {"price": ".cost"}})
    command, out = place.crawl_command(site.url(), extract=schema)
    assert "matched nothing, and gave no records from 10 pages" in place.scrapy(*command).stdout
    assert report_of(out)["cut_counts"] == {"records_unmatched": 10}
    failed = place.scrapy("report", out.path, "--fail-under", "price=0.1", status=1)
    assert "matched nothing" in failed.stdout and "There are no records" in failed.stderr
    extract = "extract", out.path, "--schema", schema, "--to", "a.csv"
    assert "matched nothing" in place.scrapy(*extract).stderr


@ensureDeferred
async def test_each_schema_of_a_site_reads_its_own_paths_and_has_its_own_rates(web, place):
    shop = routes()
    site = web(shop | {"/p/7": redirect("/new/7"), "/new/7": shop["/p/7"]})
    paths = {
        "/p/*": {"extract": {"fields": {"name": "h1", "sku": ".sku"}}},
        "/p/7": {"extract": "none"},
        "/new/*": {"extract": {"fields": {"name": "h1", "maker": ".maker"}}},
        "/about": {"extract": {"fields": {"phone": ".phone"}}},
    }
    out = await place.crawl(site.url(), playbooks={site.host: {"paths": paths}})
    records = out.jsonl("records.jsonl")
    assert (len(records), [r["name"] for r in records if "maker" in r]) == (8, ["Jib sheet"])
    summary = out.site(site.host)
    assert (summary["records"], summary["fill_rates"]) == (8, {"name": 1, "sku": 1, "maker": 1})
    (cut,) = summary["cuts"]
    assert cut["kind"] == "records_unmatched" and site.url("/about") in cut["message"]

    await place.refresh(out, playbooks={site.host: {"paths": paths | {"/new/*": {}}}})
    assert len(out.jsonl("records.jsonl")) == 7


@ensureDeferred
async def test_each_schema_of_a_site_is_repaired_into_a_file_of_its_own(web, place):
    site = web(routes())
    named, made = (
        {"fields": {name: RULES[name] for name in ("name", x)}} for x in ("sku", "maker")
    )
    paths = {f"/p/{number}": {"extract": made} for number in range(4)}
    out = await place.crawl(site.url(), playbooks={site.host: {"extract": named, "paths": paths}})
    site.routes |= routes(second_design)
    await place.refresh(out)
    fields = {path.name: set(load_schema(path).columns) for path in out.files("schemas")}
    assert fields.pop(f"{site.host}.yaml") == {"url", "name", "sku"}
    assert list(fields.values()) == [{"url", "name", "maker"}]


@pytest.mark.slow
def test_a_playbooks_currency_is_for_prices_that_do_not_say(web, place):
    def priced(name, sign, language="en", head=""):
        body = first_design(name, "12.50", "HB-1", "Holt").replace("£", sign)
        return page(name, body, head).replace("en-GB", language)

    offer = {"@type": "Offer", "price": "12.50", "priceCurrency": "NZD"}
    declared = linked_data({"@type": "Product", "name": "Keel", "offers": offer})
    shop = {
        "/1": priced("Oar", "$"),
        "/2": priced("Jib", "$", "en-US"),
        "/3": priced("Mast", "€"),
        "/4": priced("Keel", "$", head=declared),
    }
    site = web(shop)
    command, out = place.crawl_command(list(map(site.url, shop)), extract="product", max_depth=0)
    place.scrapy(*command)
    place.scrapy("refresh", out.path, *place.flags(playbooks={site.host: {"currency": "CAD"}}))
    place.scrapy("extract", out.path, "--schema=product", "--to", out.path / "all.jsonl")
    assert out.changes == {}
    for name in ("records.jsonl", "all.jsonl"):
        found = {record["name"]: record["currency"] for record in out.jsonl(name)}
        assert found == {"Oar": "CAD", "Jib": "CAD", "Mast": "EUR", "Keel": "NZD"}

    (place.path / "playbooks.yaml").unlink()
    said = place.scrapy("extract", out.path, "--schema=product", "--to=a.csv").stderr
    assert "without the crawl's playbooks" in said
