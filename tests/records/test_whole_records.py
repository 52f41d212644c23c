"""No limit cuts a page's records, their values, or the data that it declares."""

import json

import pytest

from occam_crawler import extract
from tests.support.store import described, linked_data, page

URL = "http://shop.test/ropes"
CARD = (
    "<li class='{kind}'><h3><a href=/p/{n}>Rope {n}</a></h3><span class=price>£{n}.50</span></li>"
)


def listing(count, head="", kind=lambda n: "card"):
    items = "".join(CARD.format(n=n, kind=kind(n)) for n in range(1, count + 1))
    return page("Ropes", f"<h1>Ropes</h1>{described('rope')}<ul>{items}</ul>", head)


def value(rule, head):
    (record,) = extract(listing(1, head), URL, {"fields": {"value": rule}})
    return record["value"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("schema", "count"), [({"each": "li", "fields": {"name": "h3"}}, 50_000), ("product", 12_000)]
)
def test_a_long_list_gives_every_record(schema, count):
    names = [record["name"] for record in extract(listing(count), URL, schema)]
    assert names == [f"Rope {n + 1}" for n in range(count)]


def test_a_list_is_whole_though_its_items_have_other_classes():
    html = listing(9, kind=lambda n: "featured" if n == 4 else ("odd", "even")[n % 2])
    prices = [record["price"] for record in extract(html, URL, "product")]
    assert prices == [f"{n}.50" for n in range(1, 10)]


def test_a_list_is_whole_though_one_item_has_a_long_description():
    html = listing(30).replace("£2.50</span>", f"£2.50</span><p>{'Strong rope. ' * 95}</p>")
    html = html.replace("<h3>", "<img src=/rope.jpg><h3>")
    assert "Strong rope" in html
    assert len(extract(html, URL, "product")) == 30


def test_a_long_value_is_whole():
    text = "rope " * 30_000 + "end"
    assert value({"path": "Book.text"}, linked_data({"@type": "Book", "text": text})) == text


def test_data_is_found_however_late_or_deep_it_is_declared():
    deep = {"@type": "Book", "name": "Knots"}
    for _ in range(60):
        deep = {"part": deep}
    assert value({"path": "Book.name"}, linked_data([[0] * 110_000, deep])) == "Knots"


def test_every_variable_of_a_script_is_read():
    first = json.dumps({"a": "x={", "name": "First"})
    others = "".join(f'var v{n} = {{"name": "Rope {n}"}}; bad = {{"a": f()}};' for n in range(50))
    script = f"<script>var first = {first}; {others}</script>"
    assert value({"path": "v49.name"}, script) == "Rope 49"
    assert value({"path": "first.name"}, script) == "First"


def test_a_list_has_every_meta_tag_of_its_name_and_its_equal_values():
    head = "".join(f"<meta property=article:tag content={tag}>" for tag in "aba")
    assert value({"path": "meta.article:tag", "type": "list"}, head) == list("aba")
    assert value({"path": "meta.article:tag"}, head) == "a"


def test_broken_data_costs_only_itself():
    nested = f"<script type=application/ld+json>{'[' * 100_000}</script>"
    head = nested + linked_data({"@type": "Book", "name": "Knots"})
    assert value({"path": "Book.name"}, head) == "Knots"


def test_only_a_rule_for_the_whole_page_gives_each_item_the_same():
    fields = {
        "list": {"xpath": "//h1[1]/text()"},
        "either": {"xpath": "//h6 | .//h3"},
        "parsel": "ul h3:contains('Rope')",
    }
    records = extract(listing(2), URL, {"each": "li", "fields": fields})
    assert [[record[name] for name in fields] for record in records] == [
        ["Ropes", "Rope 1", "Rope 1"],
        ["Ropes", "Rope 2", "Rope 2"],
    ]
