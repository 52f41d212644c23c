"""Schemas that are learnt from examples."""

import json

import pytest

from occam_crawler.config.schemas import load_schema, schema_data
from occam_crawler.records.learning.rule_choice import of_one_template
from occam_crawler.records.learning.schemas import Lesson, learn_schema
from occam_crawler.records.rules.fetched_json import with_fetched
from occam_crawler.records.rules.scopes import by_rules
from occam_crawler.records.schema import FieldType
from tests.support.store import NAMES, cards, described, page, scraped

STARS = "<div class=review><b class=reviewed>{name}</b><i class=stars>5</i></div>"
WIDGETS = {
    "microdata": "<div id=reviews><span itemprop=name>{name}</span>"
    '<meta itemprop=price content="{price}"><span data-testid=brand>{maker}</span></div>',
    "many reviews": f"<div id=reviews>{STARS * 12}<p class=paid>£{{price}}</p></div>",
    "most of the page's names": "<div id=reviews><b class=of>{name}</b><b class=paid>£{price}</b>"
    + "".join(f"<i class=rv-{letter}>Good</i>" for letter in "abcdefghijklmnop")
    + "</div>",
}


def lamp(number):
    name = f"{NAMES[number % 8]} {'ABCDE'[number // 8]}"
    return {"name": name, "price": f"{number + 11}.50", "maker": f"Works {'XYZ'[number % 3]}"}


def reviewed(number, widget):
    """Every tenth page has no reviews."""
    body = (
        "<div class=item><div><div><h2>Buy {name} (boxed)</h2></div><div><div>£{price}</div>"
        f"<div>{{maker}}</div></div></div>{described('Lamp')}<button class=buy>Buy</button></div>"
    )
    body = widget + body if number % 10 != 9 else body
    return scraped(page("Lamps", body.format(**lamp(number))))


@pytest.mark.parametrize("widget", WIDGETS.values(), ids=WIDGETS)
def test_a_rule_holds_on_the_pages_that_lack_the_examples_widget(widget):
    site = [reviewed(number, widget) for number in range(40)]
    lessons = [Lesson(site[number], [lamp(number)]) for number in (0, 1)]
    schema, misses = learn_schema(lessons, list(of_one_template(site[:2], site)))
    found = [{name: by_rules(each, schema)[0][name] for name in lamp(0)} for each in site]
    assert misses == [] and found == list(map(lamp, range(40)))


def test_pages_of_other_kinds_are_not_of_the_template():
    about = scraped(page("About", f"<h1>About us</h1>{described('Shop')}"))
    listing = scraped(page("All", f"<h1>All</h1><ul class=grid>{cards(range(8))}</ul>"))
    widget = WIDGETS["most of the page's names"]
    assert not list(of_one_template([reviewed(0, widget)], [about, listing]))


def test_a_field_that_some_pages_lack_stays_empty_there():
    def book(number):
        series = f"<p class=series>Tales {'ABC'[number % 3]}</p>" * (number % 5 != 4)
        return scraped(page("Books", f"<div class=book>{series}<p>Hard cover</p></div>"))

    site = list(map(book, range(20)))
    schema, _ = learn_schema([Lesson(site[0], [{"series": "Tales A"}])], site)
    assert [by_rules(each, schema)[0]["series"] for each in site[3:5]] == ["Tales A", None]


@pytest.mark.parametrize("names", [["name", "brand"], ["brand"]])
@pytest.mark.parametrize(
    "card",
    [
        '<li class=c><a href="/p/{n}">{name}</a> <a href="/b/{n}">Maker</a></li>',
        '<article><h3><a href="/p/{n}">{name}</a></h3><p><a href="/b/{n}">Maker</a></p></article>',
        '<div><a href="/p/{n}">{name}</a> {offer}<a href="/b/{n}"><img src=/logo.png></a></div>',
    ],
)
def test_a_card_s_second_link_is_learnt(card, names):
    offers = ["", "", "", "", '<a href="/sale">Sale</a>'] * 2
    body = "".join(card.format(n=n, name=name, offer=offers[n]) for n, name in enumerate(NAMES))
    listing = scraped(page("All", f"<h1>All</h1><section>{body}</section>"))
    wanted = [{"name": name, "brand": f"http://shop.test/b/{n}"} for n, name in enumerate(NAMES)]
    wanted = [{name: row[name] for name in names} for row in wanted]
    schema, misses = learn_schema([Lesson(listing, [wanted[1], wanted[3]])], [listing])
    records = filter(schema.is_enough, by_rules(listing, schema))
    assert misses == [] and [{name: each[name] for name in names} for each in records] == wanted


def test_a_value_in_a_card_s_attribute_is_learnt():
    body = "".join(f"<li data-sku=HB-{n}><b>{name}</b></li>" for n, name in enumerate(NAMES))
    listing = scraped(page("All", f"<ul>{body}</ul>"))
    rows = [{"name": NAMES[n], "sku": f"HB-{n}"} for n in (1, 2)]
    schema, misses = learn_schema([Lesson(listing, rows)], [listing])
    assert misses == [] and by_rules(listing, schema)[7]["sku"] == "HB-7"


@pytest.mark.parametrize("shown", ["１，９８０円", "￥1,980"])
@pytest.mark.parametrize(
    ("name", "typed"), [("値段", "１，９８０円"), ("値段", "￥１，９８０"), ("価格", "１９８０")]
)
def test_full_width_digits_are_a_price(shown, name, typed):
    item = scraped(page("ランプ", f"<h1>ランプ</h1><p class=p>{shown}</p>"))
    schema, misses = learn_schema([Lesson(item, [{name: typed}])], [item])
    assert misses == [] and schema.columns[name] is FieldType.PRICE
    assert by_rules(item, schema)[0][name] == "1980.00"


@pytest.mark.parametrize(
    ("name", "typed", "is_price"),
    [
        ("total_time", "45 min", False),
        ("total_pages", "312", False),
        ("length_feet", "12.50", False),
        ("coffee_weight", "250 g", False),
        ("amount", "250 ml", False),
        ("total", "312", False),
        ("orderTotal", "45.00", True),
        ("shipping_fee", "5", True),
        ("salary_min", "40000", True),
        ("total_due", "£45", True),
    ],
)
def test_a_field_is_a_price_by_its_name_s_words_and_its_unit(name, typed, is_price):
    source = scraped(page("Lamp", f"<h1>Lamp</h1><p class=v>{typed}</p>"))
    schema, misses = learn_schema([Lesson(source, [{name: typed}])], [source])
    assert misses == [] and (schema.columns[name] is FieldType.PRICE) == is_price


def offer(number, old="<span class=k7>£99.00</span>"):
    """Every third product is on sale."""
    prices = f"{old * (number % 3 == 1)} <span class=price>£{number + 20}.00</span>"
    return scraped(page("Shop", f"<h1>{NAMES[number]}</h1><p class=buy>{prices}</p>"))


@pytest.mark.parametrize("old", ["<span class=k7>£99.00</span>", "<del>£99.00</del>"])
def test_a_rule_finds_nothing_where_an_example_is_blank(old):
    site = [offer(number, old) for number in range(8)]
    rows = {"price": "20.00"}, {"price": "21.00", "regularPrice": "99.00"}
    schema, misses = learn_schema([Lesson(site[n], [rows[n]]) for n in (0, 1)], site)
    found = [by_rules(each, schema)[0]["regularPrice"] for each in site[:5]]
    assert misses == [] and found == [None, "99.00", None, None, "99.00"]


def test_a_blank_that_no_rule_respects_is_a_miss():
    lessons = [
        Lesson(offer(0), [{"name": NAMES[0], "price": "20.00"}]),
        Lesson(offer(2), [{"name": NAMES[2]}]),
    ]
    _, (miss,) = learn_schema(lessons, [])
    assert (miss.field, miss.value, miss.found.value) == ("price", None, "22.00")


def test_an_old_price_that_is_given_as_the_price_is_a_miss():
    source = offer(1, "<del>£99.00</del>")
    _, (miss,) = learn_schema([Lesson(source, [{"price": "99.00"}])], [source])
    assert (miss.value, miss.found.value) == ("99.00", "21.00")


def test_a_rule_for_the_price_does_not_match_a_category_s_cards():
    site = list(map(offer, (0, 2, 3, 5)))
    listing = scraped(page("All", f"<h1>All</h1><ul>{cards(range(8))}</ul>"))
    schema, _ = learn_schema([Lesson(site[0], [{"price": "20.00"}])], [*site, listing])
    assert [by_rules(each, schema)[0]["price"] for each in (site[1], listing)] == ["22.00", None]


def item(n):
    return {
        "id": 70 + n,
        "is_new": n < 6,
        "title": NAMES[n],
        "cost": {"list_price": 20.5 + n, "amount": 20.5 + n - (n > 5)},
        "in_stock": n != 7,
        "fitting": f"PT{n + 1}H",
        "tags": [{"name": "sea"}, {"name": f"tag {n}"}],
    }


def row(n):
    values = {"name": NAMES[n], "price": f"{20.5 + n}", "in_stock": True, "fitting": f"PT{n + 1}H"}
    return values | {"tags": ["sea", f"tag {n}"]}


LAST = {"name": NAMES[7], "price": "26.50", "in_stock": False, "fitting": 28800}
LAST |= {"tags": ["sea", "tag 7"]}
ITEMS = list(map(item, range(8)))


def as_json(data):
    return scraped(json.dumps(data), "application/json")


def embedded(data):
    script = f"<script id=__NEXT_DATA__ type=application/json>{json.dumps(data)}</script>"
    return scraped(page("Shop", f"<div id=app></div>{script}"))


def fetched(data):
    html = page("Shop", "<div id=app></div>").encode()
    responses = [("http://shop.test/api/me", '{"id": 3}'), ("/api/items/7?x=1", json.dumps(data))]
    return scraped(with_fetched(html, responses).decode())


@pytest.mark.parametrize("source_of", [as_json, embedded, fetched])
@pytest.mark.parametrize(
    "data",
    [
        {"count": 8, "results": ITEMS},
        ITEMS,
        {"data": {"edges": [{"node": each} for each in ITEMS]}},
        {"by_id": {f"Item:{each['id']}": each for each in ITEMS}},
    ],
)
def test_the_items_of_json_are_learnt(source_of, data):
    source = source_of(data)
    schema, misses = learn_schema([Lesson(source, [row(1), row(2)])], [source])
    records = by_rules(source, load_schema(schema_data(schema)))
    assert misses == [] and len(records) == 8
    assert {name: records[7][name] for name in LAST} == LAST


def test_one_row_is_enough_for_a_list_in_a_json_response():
    source = as_json({"currency": "GBP", "results": ITEMS})
    schema, misses = learn_schema([Lesson(source, [row(1)])], [source])
    assert misses == [] and [record["name"] for record in by_rules(source, schema)] == NAMES


@pytest.mark.parametrize("source_of", [as_json, embedded, fetched])
def test_json_with_one_record_is_learnt(source_of):
    sources = [source_of({"item": each, "similar": ITEMS[:3]}) for each in ITEMS]
    schema, misses = learn_schema([Lesson(sources[1], [row(1)])], sources)
    (record,) = by_rules(sources[7], schema)
    assert misses == [] and {name: record[name] for name in LAST} == LAST
