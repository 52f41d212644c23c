"""A record's `fetched_at`: when its values were last seen."""

import csv
import json
from datetime import datetime

import pytest
from pyarrow import parquet
from pytest_twisted import ensureDeferred

from occam_crawler import read
from tests.crawl.test_records import RULES
from tests.support import pages
from tests.support.store import routes, second_design


def times(records):
    return {record["url"].rpartition("/")[2]: record["fetched_at"] for record in records}


def fetch_times(out):
    return times(line for line in out.lines if "/p/" in line["url"])


@pytest.mark.slow
@ensureDeferred
async def test_a_304_confirms_a_record_and_a_wall_does_not(web, place):
    site, feed = web(routes()), place.write("feed.jsonl", "")
    settings = {"FEEDS": {str(feed): {"format": "jsonlines", "overwrite": True}}}
    out = await place.crawl(site.url(), settings, extract="product", backend_policy="http")
    first = fetch_times(out)
    assert times(out.jsonl("records.jsonl")) == times(out.jsonl(feed)) == first

    await place.refresh(out, settings)
    second = fetch_times(out)
    assert out.line(site.url("/p/3"))["final_access_outcome"]["http_status"] == 304
    assert out.changes == {} and all(second[name] > first[name] for name in first)
    assert times(out.jsonl("records.jsonl")) == times(out.jsonl(feed)) == second

    site.routes["/p/3"] = pages.CAPTCHA
    await place.refresh(out, settings)
    wanted = fetch_times(out) | {"3": second["3"]}
    assert times(out.jsonl("records.jsonl")) == times(out.jsonl(feed)) == wanted


@pytest.mark.slow
@ensureDeferred
async def test_a_record_with_a_broken_field_keeps_the_time_at_which_that_was_seen(web, place):
    site = web(routes())
    out = await place.crawl(site.url(), extract=place.write("schema.yaml", {"fields": RULES}))
    await place.refresh(out)
    last_whole = fetch_times(out)
    site.routes |= routes(lambda **fields: second_design(**fields | {"maker": ""}))
    for _ in range(2):
        await place.refresh(out)
        assert times(out.jsonl("records.jsonl")) == last_whole
    assert out.site(site.host)["fill_rates"] == {"name": 1, "price": 1, "sku": 1, "maker": 0}
    await place.refresh(out, accept_loss=site.host)
    assert times(out.jsonl("records.jsonl")) == fetch_times(out)


@pytest.mark.slow
def test_extract_gives_it_in_every_format_and_leaves_a_field_of_that_name_alone(web, place):
    site = web(routes())
    command, out = place.crawl_command(site.url())
    place.scrapy(*command)

    def extracted(name, schema="product"):
        place.scrapy("extract", out.path, "--schema", schema, "--to", name)
        return place.path / name

    wanted = fetch_times(out)
    assert times(map(json.loads, extracted("a.jsonl").read_text().splitlines())) == wanted
    assert times(csv.DictReader(extracted("a.csv").read_text().splitlines())) == wanted
    assert times(parquet.read_table(extracted("a.parquet")).to_pylist()) == {
        name: datetime.fromisoformat(time) for name, time in wanted.items()
    }
    own = place.write("own.yaml", {"fields": {"fetched_at": ".sku"}})
    assert times(parquet.read_table(extracted("b.parquet", own)).to_pylist())["0"] == "HB-410"


@pytest.mark.slow
def test_a_read_gives_it_with_the_playbooks_currency(web, place):
    site = web(routes())
    settings = place.settings({"OCCAM_ALLOW_PRIVATE": site.host}, {site.host: {"currency": "GIP"}})
    schema = {"fields": RULES | {"currency": ".currency"}}
    result = read(site.url("/p/0"), extract=schema, settings=settings, backend_policy="http")
    (record,) = result.records
    assert (record["fetched_at"], record["currency"]) == (result.attempts[-1].started_at, "GIP")
