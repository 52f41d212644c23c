"""A repair changes the rules that broke, and nothing else."""

import json
import sqlite3

import pytest
import yaml
from pytest_twisted import ensureDeferred

from tests.support import pages
from tests.support.store import NAMES, described, page, routes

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


@ensureDeferred
async def test_a_site_that_drops_its_prices_keeps_its_names(web, place, capsys):
    site = web(price_lists("p"))
    out = await place.crawl(site.url(), extract=place.write("schema.yaml", SCHEMA))
    site.routes |= price_lists(None, has_unpriced_row=True)
    await place.refresh(out)
    summary = " ".join(capsys.readouterr().out.split())
    assert "keep their old values: price." in summary and "repaired" not in summary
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
