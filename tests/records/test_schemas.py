"""The schema language on one response: JSON, types, `extends`, `key` and its errors."""

import json

import pytest
import yaml

from occam_crawler import BadInput, extract
from occam_crawler.config.schemas import dump_schema, load_schema
from occam_crawler.page.metadata import no_metadata
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.records.extracting import extracted
from occam_crawler.records.rules.fetched_json import with_fetched
from occam_crawler.store.keys import digest, schema_key
from tests.support import pages
from tests.support.store import described, linked_data, page

URL = "http://shop.test/api/items?limit=2"
AS_JSON = {"Content-Type": "application/json"}
WHOLE = """
extends: product
key: sku
required: [price]
each: {path: results}
next: {path: next}
fields:
  price: {type: price, path: cost.amount}
  cooking_time: {type: duration, css: .time}
"""


def from_json(data, schema, **options):
    return extract(json.dumps(data), URL, schema, **{"headers": AS_JSON} | options)


def column(records, name):
    return [record[name] for record in records]


def shop_page(body, head=""):
    return page("Deck lamp", f"<h1>Deck lamp</h1>{body}{described('Deck lamp')}", head)


def shown(html, kind, **rule):
    schema = {"fields": {"name": "h1", "value": {"type": kind, **(rule or {"css": ".v"})}}}
    return extract(shop_page(html), URL, schema)[0]["value"]


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        ("date", "July 31, 1989", "1989-07-31"),
        ("date", "Born on Jul. 4th, 1776", "1776-07-04"),
        ("date", "Mon, 31 Jul 1989 10:00:00 GMT", "1989-07-31"),
        ("date", "1er août 1969", "1969-08-01"),
        ("date", "31 de julio de 1989", "1989-07-31"),
        ("date", "31. März 2150", "2150-03-31"),
        ("date", "１９８９年７月３１日", "1989-07-31"),
        ("date", "July 1989", None),
        ("date", "February 30, 1989", None),
        ("date", "01/02/1989", "1989-02-01"),
        ("number", "PT4H50M", None),
        ("number", "PT45M", None),
        ("number", "4 h 50 min", None),
        ("number", "2024-05-06", None),
        ("number", "45 minutes", 45),
        ("number", "4.5 out of 5", 4.5),
        ("number", "72 m²", 72),
        ("number", "１２．５", 12.5),
        ("price", "￥１，９８０", "1980.00"),
        ("integer", "1,204 reviews", 1204),
        ("integer", "٤٢", 42),
        ("integer", "0", 0),
        ("integer", "4.5", None),
        ("boolean", "Yes", True),
        ("boolean", "Nein", False),
        ("boolean", "Not in stock", False),
        ("boolean", "No idea", None),
        ("duration", "PT4H50M", 17_400),
        ("duration", "P0Y0M1DT0H0M1.5S", 86_401.5),
        ("duration", "Cook time: 1 hr 30 mins", 5400),
        ("duration", "1h30", 5400),
        ("duration", "1½ hours", 5400),
        ("duration", "1/2 hour", 1800),
        ("duration", "1,5 Std.", 5400),
        ("duration", "1,200 minutes", 72_000),
        ("duration", "１時間３０分", 5400),
        ("duration", "1:02:03", 3723),
        ("duration", "4:50 min", 290),
        ("duration", "4:50", None),
        ("duration", "45", None),
        ("duration", "10-15 minutes", None),
        ("duration", "1 hour to 2 hours", None),
        ("duration", "P1M", None),
    ],
)
def test_a_text_gives_a_value_of_its_type_or_none(kind, text, value):
    found = shown(f"<p class=v>{text}</p>", kind)
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("kind", "written", "value"),
    [
        ("boolean", "false", False),
        ("integer", "1234567890123456789", 1234567890123456789),
        ("number", "-0.12345678901234567891", -0.12345678901234568),
        ("number", "1.5e3", 1500),
        ("price", "1.250", "1.25"),
        ("date", "1700000000000", "2023-11-14T22:13:20Z"),
        ("url", '"/p?id=1&region=2&copy=3"', "http://shop.test/p?id=1&region=2&copy=3"),
        ("text", '"Vec<u8> &amp; more"', "Vec<u8> & more"),
        ("text", '"<p>Bright <b>lamp</b></p>"', "Bright lamp"),
        ("list", '["a", "b"]', ["a", "b"]),
    ],
)
def test_a_value_in_json_is_read_as_it_is_written(kind, written, value):
    schema = {"fields": {"value": {"type": kind, "path": "v"}}}
    assert column(extract(f'{{"v": {written}}}', URL, schema), "value") == [value]


@pytest.mark.parametrize("rule", [{"css": ".v::text"}, {"xpath": "//p[@class='v']/text()"}])
@pytest.mark.parametrize(
    ("html", "price"),
    [
        ("$19<sup>99</sup>", "19.99"),
        ("$19<span class=cents>.99</span>", "19.99"),
        ("1.299,<sup>95</sup> €", "1299.95"),
        ("<del>$190.00</del> $19", "19.00"),
        ("$19.50<sup>1</sup>", "19.50"),
        ("$19 <small>12 left</small>", "19.00"),
    ],
)
def test_a_text_node_gets_its_cents_and_nothing_else(rule, html, price):
    assert shown(f"<p class=v>{html}</p>", "price", **rule) == price


@pytest.mark.parametrize(
    ("data", "each", "path"),
    [
        ([{"n": "a"}, None, {"n": "b"}], "$", "n"),
        ({"d": {"edges": [{"node": {"n": "a"}}, {"node": {"n": "b"}}]}}, "d.edges.node", "n"),
        ({"by_id": {"1": {"n": "a"}, "2": {"n": "b"}}}, "$.by_id.*", "n"),
        ({"rows": [[1, "a"], [2, "b"]]}, "rows[*]", "1"),
        ({"rows": [[1, "a"], [2, "b"]]}, "rows", "1"),
        ({"names": ["a", "b"]}, "names", "@"),
        ({"hits": [{"dc.title": "a"}, {"dc.title": "b"}]}, "hits", "dc.title"),
        ({"n": "top", "hits": [{"n": "a"}, {}, {"n": "b"}]}, ["items", "hits", "$"], "n"),
    ],
)
def test_each_item_at_a_path_is_a_record(data, each, path):
    records = from_json(data, {"each": {"path": each}, "fields": {"name": path}})
    assert column(records, "name") == ["a", "b"]


@pytest.mark.parametrize("start", ["", "\n  ", "\ufeff"])
@pytest.mark.parametrize("label", ["text/html", "text/plain", "application/vnd.api+json"])
def test_json_is_read_whatever_its_label(label, start):
    body, schema = f'{start}{{"n": "Café"}}'.encode(), {"fields": {"name": {"path": "n"}}}
    assert column(extract(body, URL, schema, headers={"Content-Type": label}), "name") == ["Café"]


def test_an_empty_list_is_not_passed_over_for_the_next_path():
    schema = {"each": {"path": ["hits", "$"]}, "fields": {"name": "n"}}
    assert from_json({"n": "top", "hits": []}, schema) == []
    assert column(from_json({"n": "top"}, schema), "name") == ["top"]


def test_a_path_with_a_dollar_starts_at_the_top():
    schema = {"each": {"path": "hits"}, "fields": {"own": "unit", "shared": "$.unit"}}
    records = from_json({"unit": "EUR", "hits": [{"unit": "kg"}, {}]}, schema)
    assert [(r["own"], r["shared"]) for r in records] == [("kg", "EUR"), (None, "EUR")]


@pytest.mark.parametrize(("status", "data"), [(500, {"n": "a"}), (200, {"error": "x", "n": "a"})])
def test_an_error_in_json_has_no_records(status, data):
    assert from_json(data, {"fields": {"name": {"path": "n"}}}, status=status) == []


def test_embedded_and_fetched_items_are_each_given_once():
    state = json.dumps({"props": {"hits": [{"n": "a"}, {"n": "a"}]}})
    html = shop_page("", f"<script id=__NEXT_DATA__ type=application/json>{state}</script>")
    fetched = [
        ("http://shop.test/search", '{"hits": [{"n": "a"}, {"n": "b </script>"}]}'),
        ("http://shop.test/advice", '{"hits": [{"n": "c"}]}'),
    ]
    body = with_fetched(html.encode(), fetched)
    schema = {"each": {"path": ["props.hits", "hits"]}, "fields": {"name": "n"}}
    assert column(extract(body, URL, schema), "name") == ["a", "a", "b </script>", "c"]
    schema["each"]["from"] = "/advice"
    assert column(extract(body, URL, schema), "name") == ["c"]


def test_one_schema_reads_an_api_and_a_products_page():
    schema = yaml.safe_load(WHOLE)
    schema["fields"]["price"]["or"] = {"css": ".ours"}
    items = [{"sku": "A", "name": "Oar", "availability": "soon", "cost": {"amount": 5}}]
    (item,) = from_json({"results": [*items, {"sku": "A", "brand": "Keel"}]}, schema)
    assert [item[name] for name in ("name", "price", "brand", "availability")] == [
        *("Oar", "5.00", "Keel", None)
    ]
    offer = {"@type": "Offer", "price": "39.00", "priceCurrency": "GBP"}
    head = linked_data({"@type": "Product", "name": "Deck lamp", "sku": "DL-7", "offers": offer})
    body = "<p>£39.00</p><p>Trade: <b class=ours>31.00</b></p><p class=time>20 min</p>"
    (record,) = extract(shop_page(body, head), URL, schema)
    assert [record[name] for name in ("sku", "price", "cooking_time")] == ["DL-7", "31.00", 1200]
    assert column(extract(shop_page(body, head), URL, yaml.safe_load(WHOLE)), "price") == ["39.00"]
    assert list(record) == [*load_schema("product").columns, "cooking_time", "evidence"]


def test_an_added_field_is_each_cards_own_on_a_listing():
    cards = "".join(
        f"<li class=card><a href=/p/{n}><img src=/{n}.png><h2>Chair {n}</h2></a>"
        f"<span class=price>£{n}9.00</span>{f'<i class=wood>{wood}</i>' if wood else ''}"
        for n, wood in enumerate(["Oak", "", "Ash", "Elm"], 1)
    )
    html = page("Chairs", f"<h1>Chairs</h1><ul>{cards}</ul>")
    records = extract(html, URL, {"extends": "product", "fields": {"wood": ".wood"}})
    assert column(records, "wood") == ["Oak", None, "Ash", "Elm"]
    assert column(records, "price") == ["19.00", "29.00", "39.00", "49.00"]


def test_an_added_field_makes_no_product_of_another_page():
    assert extract(pages.article(), URL, {"extends": "product", "fields": {"title": "h1"}}) == []


def test_records_without_their_key_are_all_kept():
    items = [{"id": 1, "size": "S"}, {"id": 1, "size": "M"}, {"id": 1}, {"id": 1}]
    schema = {"each": {"path": "$"}, "key": ["id", "size"], "fields": {"id": "id", "size": "size"}}
    assert column(from_json([*items, items[0]], schema), "size") == ["S", "M", None, None]


@pytest.mark.parametrize(
    ("paging", "data", "url"),
    [
        ("next", {"next": "?page=2"}, "http://shop.test/api/items?page=2"),
        ("@odata.nextLink", {"@odata.nextLink": "/b"}, "http://shop.test/b"),
        ({"path": "c", "parameter": "after"}, {"c": "a+b="}, f"{URL}&after=a%2Bb%3D"),
        ({"path": "c", "parameter": "limit"}, {"c": 4}, "http://shop.test/api/items?limit=4"),
        ({"path": "c", "parameter": "after"}, {"c": "x", "hits": []}, None),
        ({"path": "ids.-1", "parameter": "after"}, {"ids": [7, 8]}, f"{URL}&after=8"),
        ("next", {"next": None}, None),
        ("next", {"next": False}, None),
        ("next", {"next": "javascript:more()"}, None),
        (None, {}, "http://shop.test/3"),
    ],
)
def test_the_next_page(paging, data, url):
    schema = load_schema({"each": {"path": "hits"}, "next": paging, "fields": {"name": "n"}})
    headers = {"link": '</1>; rel="prev", </3>; rel="next"'}
    response = RawResponse(URL, json.dumps({"hits": [{"n": "a"}]} | data).encode(), 200, headers)
    assert extracted(Page(response), schema, no_metadata(), None).list_page.get("next") == url


@pytest.mark.parametrize(
    "text",
    [
        WHOLE,
        "{extends: product, required: []}",
        "{each: {css: li, path: [a, $], from: /api}, next: {css: a, parameter: p}, fields: {n: b}}",
    ],
)
def test_a_schema_is_read_back_as_it_was_written(text):
    schema = load_schema(yaml.safe_load(text))
    assert load_schema(yaml.safe_load(dump_schema(schema))) == schema


def test_a_schema_that_uses_nothing_new_has_the_key_that_crawls_have_stored():
    data = {"version": 1, "each": "li", "fields": {"name": "h2"}}
    stored = (
        "Schema(fields=(Field(name='name', type=<FieldType.TEXT: 'text'>, rules=(Rule(kind='css',"
        " query='h2', pattern=None),)),), built_in=None, each='li', min_fields=1)"
    )
    assert schema_key(load_schema(data)) == digest(stored)
    assert schema_key(load_schema(data | {"key": "name"})) != digest(stored)


@pytest.mark.parametrize(
    ("right", "wrong", "error"),
    [
        ("product", "recipe", "line 2: extends: 'recipe' is not one of product, article, job"),
        ("key: sku", "key: skus", "line 3: key: there is no field 'skus'; did you mean 'sku'"),
        ("[price]", "[prise]", "line 4: required: there is no field 'prise'"),
        ("{path: results}", "{pth: results}", "line 5: each: pth: unknown key"),
        ("{path: results}", "{}", "line 5: each: expected a selector, or a path"),
        ("{path: next}", "{parameter: p}", "line 6: next: expected one of"),
        ("duration", "objects", "line 9: cooking_time: type: 'objects' is not one of"),
    ],
)
def test_an_error_names_its_line_and_field(tmp_path, right, wrong, error):
    (tmp_path / "s.yaml").write_text(WHOLE.replace(right, wrong))
    with pytest.raises(BadInput, match=error):
        load_schema(tmp_path / "s.yaml")
