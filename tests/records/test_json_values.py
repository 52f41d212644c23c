"""Values from JSON, the joining of records, and built-in fields under `each`."""

import json

import pytest

from occam_crawler import extract
from occam_crawler.corpus.record_files import as_cell
from occam_crawler.records.joining import filled
from tests.support.store import linked_data, page

URL = "http://shop.test/gear"


def from_json(text, schema):
    schema = {"each": {"path": "$"}} | schema
    return extract(text, URL, schema, headers={"content-type": "application/json"})


def value(text, kind="text", path="a"):
    fields = {"id": "id", "a": {"type": kind, "path": path}}
    return from_json(f'[{{"id": 1, "a": {text}}}]', {"fields": fields})[0]["a"]


@pytest.mark.parametrize(
    ("text", "price"),
    [
        ("-5.5", "-5.50"),
        ("-1", "-1.00"),
        ('"-$3.00"', "-3.00"),
        ("-1e-2", "-0.01"),
        ("-0.0", "0.00"),
        ('"- $5"', "5.00"),
        ("0.30000000000000004", "0.30"),
        ("19.989999999999998", "19.99"),
        ("1234567890123456", "1234567890123456.00"),
        ('{"value": 0}', "0.00"),
    ],
)
def test_a_price_from_json(text, price):
    assert value(text, "price") == price


@pytest.mark.parametrize(("text", "price"), [("- $5", "5.00"), ("-$5", "5.00"), ("-5.5", "-5.50")])
def test_on_a_page_only_a_bare_number_has_a_sign(text, price):
    schema = {"fields": {"sum": {"type": "price", "css": "#sum"}}}
    assert extract(page("Oar", f"<p id=sum>{text}</p>"), URL, schema)[0]["sum"] == price


def test_a_negative_price_is_no_formula():
    assert list(map(as_cell, ["-5.50", "-5.50+A1"])) == ["-5.50", "'-5.50+A1"]


@pytest.mark.parametrize(("place", "member"), [(-5, None), (-3, "1"), (-1, "3"), (3, None)])
def test_a_place_outside_a_list_has_no_member(place, member):
    assert value("[1, 2, 3]", path=f"a.{place}") == member


@pytest.mark.parametrize(
    "text",
    [
        "Use the <a> tag",
        "a <b> c",
        "Use <br> or <p> here",
        "x<b and y>c",
        "Vec<u8> and Props<P>",
        "Ann <ann@example.org>",
        "<name>Oar</name>",
        "cp <from> <to/>",
    ],
)
def test_a_text_keeps_its_angle_brackets(text):
    assert value(json.dumps(text)) == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>Use the &lt;a&gt; tag</p>", "Use the <a> tag"),
        ("&lt;p&gt;Oak &amp; ash&lt;/p&gt;", "Oak & ash"),
        ("Oak<br>ash <br /> elm", "Oak ash elm"),
        ("Oak. <br> Ash", "Oak. Ash"),
        ("<p>Cut short", "Cut short"),
        ("<B>Vec<u8></B>", "Vec<u8>"),
    ],
)
def test_plain_markup_is_taken_out(html, text):
    assert value(json.dumps(html)) == text


def test_a_built_in_field_of_an_item_is_read_as_a_declared_one():
    said = ["in_stock", "In stock", True, "https://schema.org/SoldOut", False, "Not InStock", "?"]
    items = [{"name": "Oar", "availability": each, "price": -1} for each in said]
    records = from_json(json.dumps(items), {"extends": "product"})
    assert [r["availability"] for r in records] == [*["InStock"] * 3, *["OutOfStock"] * 3, None]
    assert {record["price"] for record in records} == {None}


@pytest.mark.parametrize("fields", [{"fields": {"note": "i"}}, {}])
def test_the_elements_of_each_are_read_as_cards(fields):
    cards = "".join(
        f"<li class={'c' if n else 'ad'}><a href=/p/{n}><img src=a.jpg><h3>Lamp no {n}</h3></a>"
        f"<span class=price><del>£30</del> £1{n}</span><i>x{n}</i></li>"
        for n in range(4)
    )
    declared = [{"@type": "Product", "url": f"/p/{n}", "sku": f"L{n}"} for n in range(4)]
    html = page("Gear", f"<h1>Gear</h1><ul>{cards}</ul>", linked_data(declared))
    records = extract(html, URL, {"extends": "product", "each": "li.c"} | fields)
    names = "url", "name", "price", "regularPrice", "sku", "note"
    assert [[record.get(name) for name in names] for record in records] == [
        [f"http://shop.test/p/{n}", f"Lamp no {n}", f"1{n}.00", "30.00", f"L{n}", note]
        for n in (1, 2, 3)
        for note in [f"x{n}" if fields else None]
    ]


def test_the_elements_of_each_are_read_as_listed_jobs():
    titles = ["Senior Engineer", "Sales Manager", "Product Designer"]
    cards = "".join(f"<li><a href=/jobs/{n}>{t}</a><i>x{n}</i></li>" for n, t in enumerate(titles))
    html = page("Open jobs", f"<h1>Open jobs</h1><ul class=j>{cards}</ul>")
    records = extract(html, URL, {"extends": "job", "each": ".j li", "fields": {"note": "i"}})
    assert [record["jobTitle"] for record in records] == titles


def record(**values):
    return values | {"evidence": {name: "seen" for name, each in values.items() if each}}


SALE = {"price": "20.00", "regularPrice": "25.00", "currency": "GBP"}
NO_PRICE = dict.fromkeys(SALE)
YEARLY = {"baseSalary": "30000.00", "baseSalaryMax": "35000.00", "salaryPeriod": "year"}
HOURLY = dict.fromkeys(YEARLY) | {"baseSalary": "15.50"}


@pytest.mark.parametrize(
    ("own", "other", "joined"),
    [
        (NO_PRICE | {"price": "25.00"}, SALE, NO_PRICE | {"price": "25.00"}),
        (NO_PRICE | {"price": "20.00"}, SALE, SALE),
        (NO_PRICE | {"currency": "EUR"}, SALE, SALE),
        (SALE | {"currency": None}, NO_PRICE | {"currency": "GBP"}, SALE),
        (HOURLY, YEARLY, HOURLY),
    ],
)
def test_two_statements_of_a_price_are_not_mixed(own, other, joined):
    assert filled(record(**own), record(**other)) == record(**joined)
