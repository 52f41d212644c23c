"""Records from one page: the built-in schemas, and schemas that are written or learnt."""

import json

import pytest

from occam_crawler import BadInput, extract
from occam_crawler.config.examples import read_examples
from occam_crawler.config.schemas import dump_schema, load_schema
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.records.learning.schemas import Lesson, learn_schema
from occam_crawler.records.rules.scopes import by_rules
from occam_crawler.records.scraped_page import ScrapedPage
from tests.support import pages
from tests.support.store import NAMES, cards, described, linked_data, page

URL = "http://shop.test/p/lamp"
RELATED = f"<section><h2>You may like</h2><ul>{cards(range(3))}</ul></section>"


def lamp(offer, head=""):
    body = f"<h1>Deck lamp</h1>{offer}{described('Deck lamp')}{RELATED}"
    (record,) = extract(page("Deck lamp", body, head), URL, "product")
    return record


def declared(price, **more):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "GBP", **more}
    return linked_data({"@type": "Product", "name": "Deck lamp", "sku": "DL-7", "offers": offer})


@pytest.mark.parametrize(
    ("offer", "price", "regular"),
    [
        ("<p><del>£45.00</del> <ins>£39.00</ins></p>", "39.00", "45.00"),
        ("<p>Was £45</p><p>Now £39</p><p>You save £6</p>", "39.00", "45.00"),
        ("<p class=price><s>£45</s></p><p class=price>£39</p>", "39.00", "45.00"),
        ("<p>4 payments of $9.75</p><p>$39</p><p>+ $4.99 shipping</p>", "39.00", None),
        ("<p>From £3.25/month</p><p>Delivery: £4</p><b>£39</b>", "39.00", None),
        ("<div class=price>$19<sup>99</sup></div>", "19.99", None),
        (
            "<div class=price><span>€</span><span>1.299</span>,<span>50</span></div>",
            "1299.50",
            None,
        ),
        ("<p>1\xa0299,00\xa0zł</p>", "1299.00", None),
        ("<p>CHF 1'299.–</p>", "1299.00", None),
        ("<p>₹1,29,999</p>", "129999.00", None),
        ("<p>¥1,299</p>", "1299.00", None),
        ("<p>2,50 € / kg</p><p>5,00 €</p>", "5.00", None),
        ("<p hidden>£1</p><p>£39 – £59</p>", "39.00", None),
    ],
)
def test_the_price_that_is_shown(offer, price, regular):
    record = lamp(f"{offer}<button>Add to cart</button>")
    assert (record["name"], record["price"], record["regularPrice"]) == (
        "Deck lamp",
        price,
        regular,
    )
    assert record["availability"] == "InStock" and "shown" in record["evidence"]["price"]


def test_what_is_declared_is_checked_against_what_is_shown():
    stale = lamp("<p class=price>£39.00</p><p>Sold out</p>", declared("45", availability="InStock"))
    assert (stale["price"], stale["availability"], stale["sku"]) == ("39.00", "OutOfStock", "DL-7")
    unshown = lamp("", declared(45.5))
    assert (unshown["price"], unshown["currency"]) == ("45.50", "GBP")
    assert unshown["evidence"]["price"] == "JSON-LD offers.price, not shown"
    assert unshown["availability"] is unshown["gtin"] is None and "gtin" not in unshown["evidence"]


def test_microdata_open_graph_an_apps_state_and_labels():
    item = "<p itemscope itemtype=https://schema.org/Offer><meta itemprop=price content=8.5></p>"
    tags = '<meta property=og:type content=product><meta property="og:price:amount" content="8,50">'
    state = json.dumps({"page": {"item": {"title": "Deck lamp", "price": "8.5", "sku": "DL-7"}}})
    ways = ((item, ""), ("", tags), ("", f"<script>window.__STATE__ = {state};</script>"))
    labels = (
        "<dl><dt>EAN</dt><dd>7610186303159</dd><dt>Brand</dt><dd>Lumen</dd></dl><p>Item #4182</p>"
    )
    for body, head in ways:
        record = lamp(f"{body}{labels}<button>Buy now</button>", head)
        assert [record[name] for name in ("price", "gtin", "brand")] == [
            "8.50",
            "7610186303159",
            "Lumen",
        ]


def test_a_product_without_a_price_does_not_take_another_products():
    record = lamp("<p>Currently unavailable</p><p>SKU: DL-7</p>")
    assert (record["price"], record["availability"], record["sku"]) == (None, "OutOfStock", "DL-7")


def test_a_product_that_is_declared_in_two_syntaxes_has_the_fields_of_both():
    microdata = """<div itemscope itemtype=https://schema.org/Product><meta itemprop=sku content={}>
        <meta itemprop=name content='Deck lamp'>
        <meta itemprop=gtin13 content=4006381333931></div>"""
    for sku, gtin in (("DL-7", "4006381333931"), ("DL-8", None)):
        record = lamp(f"<p>£39</p>{microdata.format(sku)}", declared("39.00"))
        assert (record["sku"], record["gtin"]) == ("DL-7", gtin)


@pytest.mark.parametrize(("label", "name"), [("Quick view", None), ("<h3>Oar</h3>", "Oar")])
def test_a_buttons_label_is_not_the_name_of_every_card(label, name):
    card = "<li><img src=/p.png><b class=price>£{0}</b><a href=/p/{0}>{1}</a></li>"
    items = "".join(card.format(price, label) for price in (7, 8, 9, 10))
    records = extract(
        page("Sale", f"<h1>Sale</h1>{described('Sale')}<ul>{items}</ul>"), URL, "product"
    )
    assert [each["name"] for each in records] == [name] * 4


def test_a_listing_gives_each_item_and_a_wall_or_an_article_none():
    listing = page("All", f"<h1>All products</h1><ul>{cards(range(8))}</ul>")
    records = extract(listing, "http://shop.test/", "product")
    assert [record["name"] for record in records] == NAMES
    assert [records[1][n] for n in ("url", "price", "currency")] == [
        "http://shop.test/p/1",
        "19.50",
        "GBP",
    ]
    assert extract(pages.CAPTCHA + declared(5), URL, "product") == []
    assert extract(pages.article("Tides"), URL, "product") == extract(listing, URL, "job") == []


def test_an_article():
    data = {"@type": "NewsArticle", "headline": "Tides", "datePublished": "2024-04-05T09:00:00Z"}
    head = linked_data(data | {"author": [{"name": "Ana Ruiz"}, {"name": "Li Wei"}]})
    (record,) = extract(
        page("Tides", f"<h1>Tides</h1>{described('Tide') * 4}", head), URL, "article"
    )
    assert (record["headline"], record["authors"]) == ("Tides", ["Ana Ruiz", "Li Wei"])
    assert (
        record["datePublished"] == data["datePublished"] and "small boats" in record["articleBody"]
    )


def test_a_job_that_is_declared_and_one_that_is_only_shown():
    pay = {"currency": "GBP", "value": {"minValue": 30000, "maxValue": 35000, "unitText": "YEAR"}}
    place = {"address": {"addressLocality": "Oban"}}
    data = {"@type": "JobPosting", "title": "Pilot", "baseSalary": pay, "jobLocation": place}
    facts = (
        "<p><b>Location:</b> Oban</p><p>Salary: £30k - £35k per year</p><a href=/a>Apply now</a>"
    )
    for body, head in (("", linked_data(data)), (facts, "")):
        (record,) = extract(
            page("Pilot", f"<h1>Pilot</h1>{body}{described('Job')}", head), URL, "job"
        )
        names = "jobTitle", "jobLocation", "baseSalary", "baseSalaryMax", "currency", "salaryPeriod"
        assert list(map(record.get, names)) == [
            "Pilot",
            "Oban",
            "30000.00",
            "35000.00",
            "GBP",
            "yearly",
        ]


def test_each_kind_of_rule_and_of_field():
    body = (
        "<h1>Deck <b>lamp</b></h1><table><tr><th>Weight</th><td>1,250.5"
        " g</td></tr><tr><th>Since</th>"
        "<td>5 April 2024</td></tr></table><ul><li>red<li>white</ul><a"
        " class=m href=../m.pdf>Manual</a>"
    )
    fields = {
        "name": "h1",
        "own": "h1::text",
        "weight": {"type": "number", "label": "Weight"},
        "since": {"type": "date", "label": "since:"},
        "colours": {"type": "list", "xpath": "//main//li"},
        "manual": {"type": "url", "css": ".none", "or": [{"css": "a.m"}]},
        "price": {"type": "price", "path": "offers.price"},
        "series": {"path": "Product.sku", "pattern": "^[A-Z]+"},
        "absent": ".none",
    }
    html = page("Deck lamp", body + described("Lamp"), declared("1.250"))
    (record,) = extract(html, URL, {"fields": fields})
    assert list(map(record.get, fields)) == [
        *("Deck lamp", "Deck", 1250.5, "2024-04-05", ["red", "white"]),
        *("http://shop.test/m.pdf", "1.25", "DL", None),
    ]
    assert record["evidence"]["manual"] == "css a.m"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fields:\n  a: h1\n  b:\n    css: 'p['\n", "line 4: b: css: 'p[' is not a CSS"),
        ("fields:\n  a: {css: p, type: money}\n", "line 2: a: type: 'money' is not one of"),
        ("fields:\n  a:\n    xpth: //p\n", "line 3: a: xpth: unknown key; did you mean 'xpath'"),
        ("fields:\n  a: #price\n", "line 2: a: expected one of css"),
        ("fields:\n  a:\n    css: p\n    pattern: '('\n", "line 4: a: pattern:"),
        ("version: 2\nfields: {a: p}\n", "line 1: version: this release reads version 1"),
    ],
)
def test_a_fault_in_a_schema_file_is_named(tmp_path, text, message):
    (path := tmp_path / "schema.yaml").write_text(text)
    with pytest.raises(BadInput) as caught:
        load_schema(path)
    assert f"schema.yaml, {message}" in str(caught.value)


def source(html):
    return ScrapedPage(
        Page(RawResponse(URL, html.encode(), headers={"content-type": "text/html; charset=utf-8"}))
    )


def book(n):
    """Some have a row that the example lacks, and one has no publisher."""
    rows = {"Series": "Sea tales"} if n % 2 else {}
    rows |= {"Publisher": f"Press {'ABC'[n % 3]}"} if n != 4 else {}
    facts = "".join(
        f"<tr><td>{k}</td><td>{v}</td></tr>" for k, v in (rows | {"Pages": 90 + n}).items()
    )
    by = (
        f"<p>by <a href=/a>Writer {'KLMNOPQR'[n]}</a>{', <a href=/b>Li Wei</a>' * (n % 3 == 1)}</p>"
    )
    head = f"<h2>{NAMES[n]} (Paperback)</h2>{by}<div>Ours: ${n + 9}.00 each</div>"
    return source(page("Books", f"{head}<table>{facts}</table>{RELATED}"))


def test_rules_from_one_example_hold_where_rows_move(tmp_path):
    example = {
        "title": "anchor",
        "author": "Writer K",
        "price": "9",
        "publisher": "Press A",
        "pages": "90",
    }
    schema, misses = learn_schema([Lesson(book(0), [example])], list(map(book, range(1, 8))))
    (path := tmp_path / "schema.yaml").write_text(dump_schema(schema))
    assert misses == [] and load_schema(path) == schema
    found = [list(map(by_rules(book(n), schema)[0].get, example)) for n in (1, 4)]
    assert found == [
        ["Buoy", "Writer L", "10.00", "Press B", 91],
        ["Fender", "Writer O", "13.00", None, 94],
    ]


def test_several_rows_for_one_page_teach_its_repeated_element():
    listing = source(page("All", f"<h1>All</h1><ul>{cards(range(8))}</ul>"))
    rows = [
        {"name": "Anchor", "price": "12,5", "link": "/p/0"},
        {"name": "Cleat", "price": "26,5", "link": "/p/2"},
    ]
    schema, misses = learn_schema([Lesson(listing, rows)], [listing])
    records = by_rules(listing, schema)
    assert misses == [] and [record["name"] for record in records] == NAMES
    assert (records[7]["price"], records[7]["link"]) == ("61.50", "http://shop.test/p/7")


@pytest.mark.parametrize(
    "text",
    [
        'url,name,isbn\nhttp://a.test/1,"Tides, vol. 1",0123\n',
        "\ufeffMy examples;;\r\n\r\nURL ;name;isbn;\r\n"
        " http://a.test/1;Tides,\xa0vol. 1;'0123;\r\n;;;\r\n",
        '{"url": "http://a.test/1", "name": "Tides, vol. 1", "isbn": "0123", "x": null}\n\n',
    ],
)
def test_examples_as_people_save_them(tmp_path, text):
    (path := tmp_path / "examples.csv").write_bytes(text.encode())
    (row,) = read_examples(path)
    assert row[1:] == ("http://a.test/1", {"name": "Tides, vol. 1", "isbn": "0123"})


def test_a_number_that_a_spreadsheet_has_shortened_is_refused(tmp_path):
    (path := tmp_path / "examples.csv").write_text("url,isbn\nhttp://a.test/1,9.78032E+12\n")
    with pytest.raises(BadInput, match="line 2: isbn: a spreadsheet has shortened"):
        read_examples(path)
