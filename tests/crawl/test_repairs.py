"""A repair changes the rules that broke, and nothing else."""

import json
import sqlite3

import pytest
import yaml
from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.redesigns import Redesign
from tests.support.store import (
    NAMES,
    cards,
    described,
    first_design,
    page,
    product,
    routes,
    second_design,
)
from tests.support.web import text

SCHEMA = {"each": "tr.r", "fields": {"name": ".n", "price": {"type": "price", "css": ".p"}}}


def price_lists(price_class, *, has_unpriced_row=False):
    """Three lists of four rows. With no class, the rows have no prices."""

    def row(name, price=None):
        cell = f"<td class={price_class}>£{price}.00" if price and price_class else "<td>Ask us"
        return f"<tr class=r><td class=n>{name}{cell}"

    lists = {}
    for number, name in enumerate(NAMES[:3]):
        rows = [row(f"{name} {size}", 10 * number + size) for size in range(1, 5)]
        rows += [row(f"{name} to order")] * has_unpriced_row
        lists[f"/{number}"] = page(name, f"<h1>{name}</h1>{described(name)}<table>{''.join(rows)}")
    return lists | {"/": pages.distinct("Home", links=list(lists))}


def counts(records):
    """Return how many records there are, and how many of them have a price."""
    return len(records), sum(record["price"] is not None for record in records)


@pytest.mark.slow
@pytest.mark.parametrize(("first", "then"), [("cost", "cost"), (None, "p")])
@ensureDeferred
async def test_a_row_without_a_price_is_a_record_after_a_repair(web, place, first, then):
    site = web(price_lists("p"))
    out = await place.crawl(site.url(), extract=place.write("schema.yaml", SCHEMA))
    site.routes |= price_lists(first)
    await place.refresh(out)
    site.routes |= price_lists(then, has_unpriced_row=True)
    await place.refresh(out)
    assert counts(out.jsonl("records.jsonl")) == (15, 12)


@pytest.mark.slow
@ensureDeferred
async def test_a_site_that_drops_its_prices_keeps_its_names(web, place, capsys):
    site = web(price_lists("p"))
    out = await place.crawl(site.url(), extract=place.write("schema.yaml", SCHEMA))
    site.routes |= price_lists(None, has_unpriced_row=True)
    await place.refresh(out)
    summary = " ".join(capsys.readouterr().out.split())
    assert "keep their old values: price." in summary and "repaired" not in summary
    assert "no new rule for price, as none gives back half of its stored values." in summary
    assert counts(out.jsonl("records.jsonl")) == (15, 12)
    assert not (out.path / "schemas").exists()

    await place.refresh(out, accept_loss=site.host)
    assert counts(out.jsonl("records.jsonl")) == (15, 0)


@pytest.mark.slow
def test_a_stored_repair_gives_only_its_rules(web, place):
    site, schema = web(price_lists("p")), place.write("schema.yaml", SCHEMA)
    command, out = place.crawl_command(site.url(), extract=schema)
    place.scrapy(*command)
    site.routes |= price_lists("cost", has_unpriced_row=True)
    place.scrapy("refresh", out.path)
    [copy] = (out.path / "schemas").iterdir()
    repaired = yaml.safe_load(copy.read_text())
    assert repaired["min_fields"] == 1
    assert repaired["fields"]["name"] == {"type": "text", "css": ".n"}

    with sqlite3.connect(out.path / "crawl.db") as database:  # As an earlier release stored it.
        sql = "UPDATE notes SET value = ? WHERE kind = 'repair'"
        stricter = yaml.safe_dump(repaired | {"min_fields": 2}, sort_keys=False)
        assert database.execute(sql, [json.dumps(stricter)]).rowcount == 1
    database.close()
    place.scrapy("extract", out.path, "--schema", schema, "--to", out.path / "all.jsonl")
    place.scrapy("refresh", out.path)
    assert counts(out.jsonl("all.jsonl")) == counts(out.jsonl("records.jsonl")) == (15, 12)


@pytest.mark.slow
@ensureDeferred
async def test_a_new_rule_makes_no_record_of_a_page_that_had_none(web, place):
    def plain_design(name, price, **_):
        return f"<div><div><h1>{name}</h1></div><b class=sum>£{price}</b>{described(name)}</div>"

    fields = {"name": "h1.title", "price": {"type": "price", "css": "p.price"}}
    site = web(routes())
    out = await place.crawl(site.url(), extract=place.write("schema.yaml", {"fields": fields}))
    site.routes |= routes(plain_design)
    site.routes["/about"] = pages.article("About", ["/gift"])
    site.routes["/gift"] = page("Gift card", plain_design("Gift card", ""))
    await place.refresh(out)
    assert {record["name"] for record in out.jsonl("records.jsonl")} == {*NAMES, "Gift card"}


def sources_of(pages_of_shop):
    own = {f"/{number}": html for number, (html, _) in enumerate(pages_of_shop)}
    return own | {"/": pages.distinct("Home", links=list(own))}


def summary(capsys):
    return " ".join(capsys.readouterr().out.split())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
@ensureDeferred
async def test_a_stored_price_is_the_one_charged_or_is_marked_as_kept(web, place, seed):
    shop = Redesign(seed)
    site = web(sources_of(shop.first_pages()))
    out = await place.crawl(site.url(), extract=place.write("schema.yaml", shop.schema))
    site.routes |= sources_of(shop.pages(shop.after))
    await place.refresh(out)
    records = {record["name"]: record for record in out.jsonl("records.jsonl")}
    for name, usual, price in shop.after:
        is_kept = records[name]["evidence"]["price"].startswith("stale")
        assert records[name]["price"] == f"{usual if is_kept else price}.00"


@pytest.mark.slow
@ensureDeferred
async def test_a_few_pages_that_lose_their_price_keep_their_records(web, place):
    def design(night):
        def shown(name, price, **_):
            offer = f"<p class=price>£{price}</p>"
            if night and name in NAMES[:2]:
                offer = f"<p>Back in {night} days</p>"
            related = f"<ul>{cards([7])}</ul>" * (name == NAMES[0])
            return f"<h1 class=title>{name}</h1>{offer}{described(name)}{related}"

        return routes(shown)

    fields = {"name": "h1.title", "price": {"type": "price", "css": ".price"}}
    schema = place.write("schema.yaml", {"fields": fields, "min_fields": 2})
    site = web(design(0))
    out = await place.crawl(site.url(), extract=schema)
    wanted = {each["name"]: each["price"] for each in map(product, range(8))}
    for night, lost in ((2, NAMES[:2]), (3, NAMES[:2]), (0, [])):
        site.routes |= design(night)
        await place.refresh(out)
        prices = {record["name"]: record["price"] for record in out.jsonl("records.jsonl")}
        assert prices == wanted | dict.fromkeys(lost)


@pytest.mark.slow
@ensureDeferred
async def test_a_row_that_loses_its_price_keeps_its_record(web, place):
    site = web(price_lists("p", has_unpriced_row=True))
    schema = place.write("schema.yaml", SCHEMA | {"min_fields": 2})
    out = await place.crawl(site.url(), extract=schema)
    site.routes["/0"] = site.routes["/0"].replace("<td class=p>£2.00", "<td>Sold")
    await place.refresh(out)
    assert counts(out.jsonl("records.jsonl")) == (12, 11)


@ensureDeferred
async def test_a_failed_repair_breaks_only_its_own_field(web, place, capsys):
    fields = {"name": "h1", "price": {"type": "price", "css": "p.price"}, "maker": ".maker"}
    schema = place.write("schema.yaml", {"fields": fields, "min_fields": 3})
    site = web(routes())
    out = await place.crawl(site.url(), extract=schema)
    site.routes |= routes(lambda **f: first_design(**f | {"maker": ""}), {2: {"price": "19.99"}})
    await place.refresh(out)
    said = summary(capsys)
    assert "keep their old values: maker." in said and "repaired" not in said
    (cleat,) = (record for record in out.jsonl("records.jsonl") if record["name"] == "Cleat")
    assert (cleat["price"], cleat["maker"]) == ("19.99", "Seasure")


@pytest.mark.slow
@ensureDeferred
async def test_values_that_collapse_to_one_are_kept_until_the_loss_is_accepted(web, place, capsys):
    def with_one_code(night):
        return routes(lambda **f: first_design(**f | {"sku": "SPRING"}) + f"<p>Day {night}</p>")

    def codes():
        return {record["sku"] for record in out.jsonl("records.jsonl")}

    site = web(routes())
    out = await place.crawl(site.url(), extract=place.write("s.yaml", {"fields": {"sku": ".sku"}}))
    before = codes()
    for night in (1, 1, 2):
        site.routes |= with_one_code(night)
        await place.refresh(out)
        assert codes() == before and "keep their old values: sku." in summary(capsys)
    await place.refresh(out, accept_loss=site.host)
    assert codes() == {"SPRING"}


@pytest.mark.slow
@ensureDeferred
async def test_only_the_added_fields_of_a_built_in_schema_are_repaired(web, place, capsys):
    schema = {"extends": "product", "key": "name", "fields": {"maker": ".maker"}}
    site = web(routes())
    out = await place.crawl(site.url(), extract=place.write("schema.yaml", schema))
    site.routes |= routes(second_design)
    await place.refresh(out)
    assert "repaired from their stored values: maker." in summary(capsys)
    [copy] = (out.path / "schemas").iterdir()
    repaired = yaml.safe_load(copy.read_text())
    assert (repaired["extends"], repaired["key"]) == ("product", ["name"])
    assert list(repaired["fields"]) == ["maker"]
    makers = {record["name"]: record["maker"] for record in out.jsonl("records.jsonl")}
    assert makers == {each["name"]: each["maker"] for each in map(product, range(8))}


@pytest.mark.slow
def test_a_schema_is_learnt_from_an_api_and_repaired_when_that_changes(web, place):
    def api(member):
        items = [{"title": each["name"], member: each["price"]} for each in map(product, range(8))]
        bodies = {f"/api/{n}": json.dumps({"results": items[4 * n :][:4]}) for n in (0, 1)}
        return {path: text(body, "application/json") for path, body in bodies.items()}

    site = web(api("cost"))
    seeds = f"{site.url('/api/0')},{site.url('/api/1')}"
    command, out = place.crawl_command(seeds, documents="all")
    place.scrapy(*command)
    place.write("examples.csv", f"url,name,price\n{site.url('/api/0')},Buoy,19.50\n")
    said = place.json("learn", out.path, "--examples", "examples.csv", "--to", "learnt.yaml")
    assert said["fields"] == {"name": 2, "price": 2}

    place.scrapy(*command, "-a", "extract=learnt.yaml")
    site.routes |= api("amount")
    place.scrapy("refresh", out.path)
    records = out.jsonl("records.jsonl")
    assert counts(records) == (8, 8)
    assert {record["evidence"]["price"] for record in records} == {"path amount"}


@pytest.mark.slow
def test_learning_reports_what_differs_from_the_examples(web, place):
    about = f"<div class=story><h1 class=title>About us</h1>{described('Counter')}</div>"
    site = web(routes(lambda **f: first_design(**f).replace("product>", "story>", 1)))
    site.routes["/about"] = page("About", f"{about}<table class=a></table><dl class=b></dl>")
    command, out = place.crawl_command(site.url())
    place.scrapy(*command)
    rows = f"{site.url('/p/0')},Anchor,12.50\n{site.url('/p/2')},Cleat,\n"
    place.write("examples.csv", f"url,name,price\n{rows}")
    said = place.scrapy("learn", out.path, "--examples", "examples.csv", "--to", "s.yaml").stderr
    said = " ".join(said.split())
    assert "line 3: price: it is blank, but the best rule gives '26.50'" in said
    assert "gave a record without being like the examples" in said
