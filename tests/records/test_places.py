"""What a page takes from the place where its site's other pages have a value, and what not."""

from contextlib import closing
from itertools import permutations

import pytest

from occam_crawler.corpus.site_places import SitePlaces
from occam_crawler.records.places import PLACES, placed
from occam_crawler.records.products.places import with_places
from occam_crawler.records.products.prices.tags import PriceTags
from occam_crawler.records.schema import BUILT_IN, Found
from tests.support.store import NAMES, cards, described, page, scraped


def box(price, extra=""):
    return f"<div class=buy><p class=k>{price}</p>{extra}</div>"


def read(body, heading="Lamp", **fields):
    """Return the records and the places of a page, on which the extractor chose `fields`."""
    own = scraped(page("Shop", f"<h1>{heading}</h1>{body}{described('Lamp')}"))
    places = with_places(fields, own, PriceTags(own), None)[PLACES].value
    return [BUILT_IN["product"].record(own.url, fields)], places


def declared(amount):
    return Found(f"{amount}.00", f"JSON-LD offers.price, shown as '£{amount}'")


def sure(amounts=(20, 30, 40), extra=""):
    return [read(box(f"£{each}", extra), price=declared(each)) for each in amounts]


def settled(own, others, site="a"):
    with closing(SitePlaces()) as sites:
        for _, places in others:
            sites.add(site, places)
        (record,) = placed(*own, sites.of("a"))
    return record


def test_a_page_without_a_price_takes_the_one_at_the_place_with_its_old_price():
    record = settled(read(box("£25", "<del>£35</del>")), sure())
    assert (record["price"], record["regularPrice"], record["currency"]) == (
        "25.00",
        "35.00",
        "GBP",
    )
    said = "shown as '£25', where the site's other pages have their price"
    assert record["evidence"]["price"] == said


def test_a_weak_choice_yields_and_comes_back_when_the_votes_are_gone():
    far = "".join(map(described, NAMES)) + "<p>A spare shade is £9</p>"
    own = read(box("£25") + far, price=Found("9.00", "shown as '£9'"))
    record = settled(own, sure())
    assert record["price"] == "25.00"
    assert settled(([record], own[1]), []) == own[0][0]


@pytest.mark.parametrize(
    "body",
    [
        box("<del>£25</del>"),
        "<div class=buy><p class=k style='text-decoration: line-through'>£25</p></div>",
        box("Was £25"),
        box("£25 delivery"),
        box("Deposit: £25"),
        box("£25", "<p class=j>£19</p>"),
        box("£25") + box("£27"),
        f"<div class=related>{box('£25')}</div>",
        f"<div class=buy><ul>{cards(range(4))}</ul></div>",
        "<div class=other><p class=k>£25</p></div>",
    ],
)
def test_what_may_not_be_the_products_price_is_not_taken(body):
    assert settled(read(body), sure())["price"] is None


def test_a_lower_price_beside_it_does_no_harm_if_the_sure_pages_have_one_too():
    lower = "<p class=j>£19</p>"
    assert settled(read(box("£25", lower)), sure(extra=lower))["price"] == "25.00"


@pytest.mark.parametrize(
    "fields",
    [
        {"price": declared(60)},
        {"price": Found("70.00", "JSON-LD offers.price, not shown")},
        {"variants": Found([{"sku": "S"}, {"sku": "M"}], "JSON-LD")},
    ],
)
def test_a_declared_price_and_a_product_with_variants_are_left_alone(fields):
    own = read(box("£25", "<b>£60</b>"), **fields)
    assert settled(own, sure()) == own[0][0]


def test_a_place_needs_three_pages_of_its_own_site_with_different_values():
    own = read(box("£25"))
    assert settled(own, sure([20, 30]))["price"] is None
    assert settled(own, sure([20, 20, 20]))["price"] is None
    assert settled(own, sure(), site="b")["price"] is None


def test_a_page_that_disagrees_counts_in_any_order():
    own, against = read(box("£25")), read(box("£5", "<b>£60</b>"), price=declared(60))
    assert {settled(own, order)["price"] for order in permutations([*sure(), against])} == {None}
    assert settled(own, [against, *sure(range(20, 30))])["price"] == "25.00"


@pytest.mark.parametrize(
    ("count", "chance", "name"), [(3, 1, "Lamp"), (3, 0.5, "Shop"), (12, 0.5, "Lamp")]
)
def test_a_name_is_the_part_of_the_heading_that_other_pages_chose(count, chance, name):
    others = [
        read("", f"Oar {n} <small>(Oak)</small>", name=Found(f"Oar {n}", "the heading", chance))
        for n in range(count)
    ]
    heading = "Lamp <small>(Brass)</small>"
    assert settled(read("", heading, name=Found("Shop", "the title", 0.4)), others)["name"] == name
    assert settled(read("", heading, name=Found("Light", "JSON-LD")), others)["name"] == "Light"
