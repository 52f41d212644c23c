"""A shop's other pages settle a price that one page leaves open, and cause no false change."""

import json

import pytest
from pytest_twisted import ensureDeferred

from occam_crawler import extract
from tests.crawl.test_records import field_changes
from tests.crawl.test_upgraded_records import with_the_last_release
from tests.support.store import NAMES, described, linked_data, page
from tests.support.web import tagged

PRICES = {number: f"{12 + 7 * number}.50" for number in range(len(NAMES))}
DECLARING = (3, 4, 5, 6)


def product_page(number, price, *, is_declared, night=1):
    """Nothing in the page tells its price, the fourth, from the five other amounts."""
    amounts = ["81.00", "92.00", "73.00", price, "84.00", "95.00"]
    shown = "".join(f"<p class={x}>£{each}</p>" for x, each in zip("uvwxyz", amounts, strict=True))
    name, offer = NAMES[number], {"@type": "Offer", "price": price, "priceCurrency": "GBP"}
    data = {"@type": "Product", "name": name, "sku": f"HB-{number}"}
    body = f"<h1>{name}</h1>{described(name)}<div>{shown}</div><button>Add to basket</button>"
    head = linked_data(data | {"offers": offer} if is_declared else data)
    return page(name, f"{body}<!-- {night} -->", head)


def shop(prices=PRICES, declaring=DECLARING, night=1):
    return {
        f"/p/{n}": tagged(product_page(n, price, is_declared=n in declaring, night=night))
        for n, price in prices.items()
    }


def prices_in(records):
    return {int(record["url"].rpartition("/")[2]): record["price"] for record in records}


def lines_of(path):
    return list(map(json.loads, path.read_text().splitlines()))


def test_the_page_alone_does_not_give_its_price():
    (record,) = extract(product_page(0, "12.50", is_declared=False), "http://a.test/p/0", "product")
    assert record["price"] != "12.50"


@pytest.mark.parametrize("order", [sorted, reversed])
@ensureDeferred
async def test_the_records_and_the_feed_have_it_whichever_page_comes_first(web, place, order):
    site, feed = web(shop()), place.path / "feed.jsonl"
    settings = {"FEEDS": {str(feed): {"format": "jsonlines"}}, "CONCURRENT_REQUESTS": 1}
    out = await place.crawl(
        [site.url(f"/p/{n}") for n in order(PRICES)], settings, extract="product"
    )
    records = out.jsonl("records.jsonl")
    assert prices_in(records) == prices_in(lines_of(feed)) == PRICES
    assert len(lines_of(feed)) == len(PRICES)
    by_the_site = [each for each in records if "other pages" in each["evidence"]["price"]]
    assert prices_in(by_the_site).keys() == PRICES.keys() - DECLARING


@pytest.mark.slow
@ensureDeferred
async def test_only_a_pages_own_change_is_listed_as_the_votes_come_and_go(web, place):
    site = web(shop(declaring=()))
    out = await place.crawl(list(map(site.url, shop())), extract="product")
    open_pages = {str(number) for number in PRICES.keys() - DECLARING}

    site.routes |= shop(night=2)
    await place.refresh(out)
    assert prices_in(out.jsonl("records.jsonl")) == PRICES
    assert open_pages.isdisjoint(field_changes(out))

    site.routes |= shop(PRICES | {1: "17.00"}, night=3)
    await place.refresh(out)
    assert field_changes(out) == {"1": {"price": ["19.50", "17.00"]}}

    site.routes |= shop(PRICES | {1: "17.00"}, declaring=(), night=4)
    await place.refresh(out)
    assert open_pages.isdisjoint(field_changes(out))


@pytest.mark.slow
@ensureDeferred
async def test_extract_and_rebuild_give_it_and_a_rule_of_the_users_stands(web, place):
    site = web(shop())
    out = await place.crawl(list(map(site.url, shop())), extract="product")
    place.scrapy("extract", out.path, "--schema", "product", "--to", "all.jsonl")
    assert lines_of(place.path / "all.jsonl") == out.jsonl("records.jsonl")
    place.scrapy("rebuild", out.path)
    assert prices_in(out.jsonl("records.jsonl")) == PRICES

    own = place.write("own.yaml", {"extends": "product", "fields": {"price": "p.u"}})
    place.scrapy("extract", out.path, "--schema", own, "--to", "own.jsonl")
    assert set(prices_in(lines_of(place.path / "own.jsonl")).values()) == {"81.00"}


@pytest.mark.slow
@with_the_last_release
def test_a_price_that_the_site_now_settles_is_no_change_after_an_upgrade(web, place, release):
    site = web(shop())
    command, out = place.crawl_command(",".join(map(site.url, shop())), extract="product")
    place.scrapy(*command, env=release)
    site.routes |= shop(PRICES | {1: "17.00"}, night=2) | {"/p/0": site.routes["/p/0"]}
    place.scrapy("refresh", out.path)
    assert prices_in(out.jsonl("records.jsonl")) == PRICES | {1: "17.00"}
    assert field_changes(out) == {"1": {"price": ["19.50", "17.00"]}}
    assert out.changes == {"/p/1": "changed"}
