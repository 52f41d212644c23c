"""The records and repairs that a release stored, at the first refresh after the upgrade."""

import json
import sqlite3
from contextlib import closing

import pytest

from occam_crawler.config.schemas import load_schema
from occam_crawler.store.keys import schema_key
from tests.crawl.test_records import RULES, field_changes
from tests.support.store import (
    described,
    first_design,
    linked_data,
    page,
    routes,
    second_design,
    smock,
)
from tests.support.web import tagged

with_the_last_release = pytest.mark.parametrize("release", ["6675c72"], indirect=True)


def stamped(design, night):
    """Give a design other bytes each night, as a token in a page's markup does."""
    return lambda **fields: f"{design(**fields)}<!-- {night} -->"


def read_otherwise(out, field):
    """Make the stored records what an extractor that reads a field otherwise would have left."""
    with closing(sqlite3.connect(out.path / "crawl.db")) as database, database:
        for key, text in database.execute("SELECT * FROM extracted").fetchall():
            extraction = json.loads(text)
            for record in (*extraction["records"], *(extraction["before"] or ())):
                record[field] = f"Misread {record[field]}"
            database.execute("REPLACE INTO extracted VALUES (?, ?)", [key, json.dumps(extraction)])


@pytest.mark.slow
@with_the_last_release
def test_only_what_the_site_changed_is_a_change(web, place, release):
    site = web(routes(stamped(first_design, 1)))
    command, out = place.crawl_command(site.url(), extract="product")
    place.scrapy(*command, env=release)
    assert place.json("report", out.path)["fill_rates"]["price"] == 1
    read_otherwise(out, "name")

    unchanged = {"/p/5": site.routes["/p/5"]}
    site.routes |= routes(stamped(first_design, 2), {2: {"price": "19.99"}}) | unchanged
    place.scrapy("refresh", out.path)
    assert out.changes == {"/p/2": "changed"}
    assert field_changes(out) == {"2": {"price": ["26.50", "19.99"]}}
    records = out.jsonl("records.jsonl")
    assert len(records) == 8 and not any("Misread" in record["name"] for record in records)
    assert all("variants" in record and record["fetched_at"] for record in records)


@pytest.mark.slow
@with_the_last_release
def test_a_pass_that_the_release_made_keeps_its_changes(web, place, release):
    site = web(routes(stamped(first_design, 1)))
    command, out = place.crawl_command(site.url(), extract="product")
    place.scrapy(*command, env=release)
    site.routes |= routes(stamped(first_design, 2), {2: {"price": "19.99"}})
    place.scrapy("refresh", out.path, env=release)
    read_otherwise(out, "name")
    place.scrapy("crawl", "site", f"-aout={out.path}")
    assert out.changes == {"/p/2": "changed"}
    assert field_changes(out) == {"2": {"price": ["26.50", "19.99"]}}


@pytest.mark.slow
@with_the_last_release
def test_a_repair_and_a_broken_fields_values_outlast_the_upgrade(web, place, release):
    def without_maker(**fields):
        return second_design(**fields | {"maker": ""})

    site, schema = web(routes()), place.write("schema.yaml", {"fields": RULES})
    command, out = place.crawl_command(site.url(), extract=schema)
    place.scrapy(*command, env=release)
    site.routes |= routes(without_maker)
    assert "repaired" in place.scrapy("refresh", out.path, env=release).stdout
    makers = {record["url"]: record["maker"] for record in out.jsonl("records.jsonl")}

    site.routes |= routes(stamped(without_maker, 3), {2: {"price": "19.99"}})
    assert "repaired" not in place.scrapy("refresh", out.path).stdout
    assert field_changes(out) == {"2": {"price": ["26.50", "19.99"]}}
    assert {record["url"]: record["maker"] for record in out.jsonl("records.jsonl")} == makers
    assert len(makers) == 8 and all(makers.values())


def test_a_schema_has_the_key_under_which_the_last_release_stored_its_repairs():
    price = {"type": "price", "css": "b", "pattern": r"\d+", "or": [{"path": "Offer.price"}]}
    schema = load_schema({"each": "li", "min_fields": 2, "fields": {"name": "h2", "price": price}})
    assert schema_key(schema) == "c23ce3ec0115001fb45eb128"


def posting(yard, night, places):
    data = {
        "@type": "JobPosting",
        "title": "Rigger",
        "hiringOrganization": {"@type": "Organization", "name": "Chandlery"},
        "employmentType": ["FULL_TIME", "PART_TIME"],
        "jobLocation": [{"address": {"addressLocality": place}} for place in places],
    }
    body = f"<h1>Rigger</h1>{described('Job')}{described(yard)}<!-- {night} -->"
    return tagged(page("Rigger", body, linked_data(data)))


@pytest.mark.slow
@with_the_last_release
def test_a_jobs_places_and_types_that_are_now_joined_are_no_change(web, place, release):
    site = web(
        {
            "/same": posting("Slip", 1, ["Oban", "Leith"]),
            "/token": posting("Quay", 1, ["Oban", "Ayr"]),
        }
    )
    site.routes["/moved"] = posting("Loft", 1, ["Oban", "Wick"])
    seeds = ",".join(map(site.url, ("/same", "/token", "/moved")))
    command, out = place.crawl_command(seeds, extract="job")
    place.scrapy(*command, env=release)
    assert {r["employmentType"] for r in out.jsonl("records.jsonl")} == {"FULL_TIME"}

    site.routes |= {
        "/token": posting("Quay", 2, ["Oban", "Ayr"]),
        "/moved": posting("Loft", 2, ["Oban", "Troon"]),
    }
    place.scrapy("refresh", out.path)
    assert out.changes == {"/moved": "changed"}
    assert field_changes(out) == {"moved": {"jobLocation": ["Oban; Wick", "Oban; Troon"]}}
    records = out.jsonl("records.jsonl")
    assert [r["employmentType"] for r in records] == ["FULL_TIME, PART_TIME"] * 3


@pytest.mark.slow
@with_the_last_release
def test_variants_that_a_product_gains_are_no_change(web, place, release):
    def smocks(night, last_price):
        sizes = {"/same": "25", "/token": "26", "/cheaper": last_price}
        return {
            path: smock({"M": "21.00", "XL": price}, f"<p>Sewn for {path[1:]}.<!-- {night} -->")
            for path, price in sizes.items()
        }

    site = web(smocks(1, "27"))
    command, out = place.crawl_command(",".join(map(site.url, smocks(1, ""))), extract="product")
    place.scrapy(*command, env=release)
    assert ["variants" in record for record in out.jsonl("records.jsonl")] == [False] * 3

    site.routes |= smocks(2, "15") | {"/same": site.routes["/same"]}
    place.scrapy("refresh", out.path)
    assert out.changes == {"/cheaper": "changed"}
    assert list(field_changes(out)["cheaper"]) == ["variants"]
    assert [len(record["variants"]) for record in out.jsonl("records.jsonl")] == [2] * 3
