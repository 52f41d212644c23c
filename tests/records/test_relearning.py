"""A repair gives a field the right rule, or none."""

import json
from collections import Counter

import pytest

from occam_crawler.config.schemas import load_schema
from occam_crawler.records.learning.relearning import State, relearnt
from occam_crawler.records.learning.repeats import Lesson
from occam_crawler.records.rules.scopes import by_rules
from occam_crawler.records.schema import STRAY
from tests.support.redesigns import SCHEMA, Redesign
from tests.support.store import NAMES, cards, page, scraped

QUICK_SEEDS, SEEDS = 20, 80
BROKEN = (State.MISSING, State.MISREAD)
USUAL = [100 + 10 * n for n in range(8)]


def repair(schema, sources, rows):
    """`rows` are the stored records of each page."""
    schema = load_schema(schema)
    lessons = list(map(Lesson, sources, rows))
    return relearnt(schema, [field.name for field in schema.fields], lessons)


def values(name, sources, schema):
    return [record[name] for source in sources for record in by_rules(source, schema)]


@pytest.mark.parametrize(
    "seeds", [range(QUICK_SEEDS), pytest.param(range(QUICK_SEEDS, SEEDS), marks=pytest.mark.slow)]
)
def test_after_any_redesign_a_price_is_the_one_charged_or_is_broken(seeds):
    counts, wrong = Counter(), []
    for seed in seeds:
        shop = Redesign(seed)
        sources = [scraped(html) for html, _ in shop.pages(shop.after)]
        rows = [
            [{"name": each.name, "price": f"{each.price}.00"} for each in products]
            for _, products in shop.first_pages()
        ]
        schema, states, _ = repair(shop.schema, sources, rows)
        counts[states["price"]] += 1
        charged = [f"{each.price}.00" for each in shop.after]
        if states["price"] not in BROKEN and values("price", sources, schema) != charged:
            wrong.append(seed)
        later = shop.with_new_prices()
        found = values("price", [scraped(html) for html, _ in shop.pages(later)], schema)
        # A rule that finds nothing starts another repair, or leaves the price null.
        pairs = zip(found, later, strict=False)
        if states["price"] not in BROKEN and any(
            price not in (None, f"{each.price}.00") for price, each in pairs
        ):
            wrong.append((seed, "on a later night"))
        assert values("name", sources, schema) == NAMES, seed
    assert wrong == []
    assert counts[State.REPAIRED] > counts[State.MISSING] + counts[State.MISREAD]


def shop(offer, prices=USUAL):
    bodies = (offer.format(usual=u, price=p) for u, p in zip(USUAL, prices, strict=True))
    return [scraped(page(n, f"<h1>{n}</h1>{body}")) for n, body in zip(NAMES, bodies, strict=True)]


def stored(name="price"):
    return [[{"name": n, name: f"{u}.00"}] for n, u in zip(NAMES, USUAL, strict=True)]


SALE = [usual - 20 for usual in USUAL]
ON_SALE = [f"{price}.00" for price in SALE]


def test_a_sale_on_the_night_of_a_redesign_gives_the_price_charged():
    sources = shop("<p class=buy><del>${usual}</del> <span>${price}</span></p>", SALE)
    schema, states, _ = repair(SCHEMA, sources, stored())
    assert states["price"] is State.REPAIRED and values("price", sources, schema) == ON_SALE


@pytest.mark.parametrize(
    "offer",
    [
        "<p class=a>RRP ${usual}</p><p class=b>${price}</p>",
        "<p class=rrp>${usual}</p><p class=b>${price}</p>",
        "<table><tr><th>List price<td>${usual}<tr><th>Price<td>${price}</table>",
    ],
)
def test_a_list_price_that_equals_the_price_is_not_learnt(offer):
    schema, *_ = repair(SCHEMA, shop(offer), stored())
    assert values("price", shop(offer, SALE), schema) == ON_SALE


@pytest.mark.parametrize(
    "offer",
    [
        "<p class=a>${usual}</p><p class=b>${price}</p>",
        "<p class=a>{usual}</p><p class=b>{price}</p>",
        '<script id=s type=application/json>{{"base": {usual}, "net": {price}}}</script>',
        "<p>Delivery ${usual}</p><p class=b>$9{price}</p>",
    ],
)
def test_a_price_is_broken_if_two_rules_fit_or_only_another_amount_does(offer):
    assert repair(SCHEMA, shop(offer), stored()).states["price"] is State.MISSING


@pytest.mark.parametrize(
    ("name", "offer"),
    [
        ("regularPrice", "<p><del>${usual}</del> <span>${price}</span></p>"),
        ("old_price", "<p><span>${price}</span></p><p>Was <b>${usual}</b></p>"),
        ("shipping", "<p><span>${price}</span></p><p>Delivery <b>${usual}</b></p>"),
        ("price", "<p><b>${usual}</b> per month</p>"),
    ],
)
def test_a_field_for_another_amount_is_repaired_to_that(name, offer):
    sources, fields = shop(offer, SALE), {"name": "h1", name: {"type": "price", "css": ".gone"}}
    schema, *_ = repair({"fields": fields}, sources, stored(name))
    assert values(name, sources, schema) == [f"{usual}.00" for usual in USUAL]


def test_a_sound_price_that_changed_everywhere_is_left_alone():
    sources = shop("<p class=price>${price}</p><p>Was <b>${usual}</b></p>", SALE)
    assert repair(SCHEMA, sources, stored()).states["price"] is State.SOUND


@pytest.mark.parametrize(
    ("offer", "state"),
    [
        ("<p class=price>${usual}</p><p>Netto: ${price}</p>", State.SOUND),
        ("<p class=price>${usual}</p><p class=k9>${price}</p>", State.MISREAD),
    ],
)
def test_an_unchanged_price_is_doubted_only_beside_what_looks_like_a_sale(offer, state):
    assert repair(SCHEMA, shop(offer, SALE), stored()).states["price"] is state


def test_a_rule_that_gives_every_page_one_value_is_replaced_or_broken():
    fields = {"name": "h1", "code": ".code"}
    rows = [[{"name": n, "code": f"K{u}"}] for n, u in zip(NAMES, USUAL, strict=True)]
    states = repair({"fields": fields}, shop("<p class=code>SPRING</p>"), rows).states
    assert states == {"name": State.SOUND, "code": State.MISREAD}
    schema, *_ = repair({"fields": fields}, shop("<p class=code>SPRING</p><i>K{usual}</i>"), rows)
    assert values("code", shop("<p class=code>SPRING</p>"), schema) == [None] * 8


def test_two_rules_that_fit_and_disagree_break_a_number():
    fields = {"name": "h1", "stock": {"type": "integer", "css": ".gone"}}
    rows = [[{"name": n, "stock": u}] for n, u in zip(NAMES, USUAL, strict=True)]
    sources = shop("<p class=a>{usual}</p><p class=b>{price}</p>", [3, 4, *USUAL[2:]])
    assert repair({"fields": fields}, sources, rows).states["stock"] is State.MISSING


@pytest.mark.parametrize(
    ("name", "rule", "offer", "wanted"),
    [
        ("price", ".p", "<p class=p><del>$100</del> <span>$80</span></p>", "80.00"),
        ("price", ".p", "<p><span class='p old'>$100</span> <span class=p>$80</span></p>", "80.00"),
        ("price", ".p", "<div><s class=p>$100</s><b>$80</b></div>", "80.00"),
        ("price", ".p", "<p class=p>Was $100, now $80</p>", "80.00"),
        ("price", ".p", "<div><p class=p>$100</p><p>Members: $80</p></div>", "100.00"),
        ("price", ".p", "<div><p class=p>Regular price $100</p><p>Wrap $3</p></div>", "100.00"),
        ("price", ".p", "<p class=p><del>$100</del> Delivery $5</p>", "100.00"),
        ("price", ".p", "<p><span class=p>$64</span> <span>Now $40</span></p>", "40.00"),
        ("price", ".p", "<p><span class=p>$64</span> Sale price: <b>$10</b></p>", "10.00"),
        ("price", ".p", "<p><span class=p>$64</span> <ins>$40</ins></p>", "40.00"),
        ("price", ".p", "<p class=p><span>$64</span> <span>$40</span></p>", "40.00"),
        ("price", ".p", "<p class=p><span>$64</span> <span>€58</span></p>", "64.00"),
        ("price", ".p", "<p class=p>$64 <span>$40 for members</span></p>", "64.00"),
        ("price", ".p", "<p><span class=p>$64</span> <span>Pay now $20</span></p>", "64.00"),
        ("price", ".p", "<p><b class=p>$64</b> <span class=sale>Save $20</span></p>", "64.00"),
        ("price", ".p", "<ul><li>L <b class=p>$64</b><li>S <b>Now $40</b></ul>", "64.00"),
        ("price", ".p", "<div class=p><p>Katalogwert $64</p> Price: <b>$40</b></div>", "40.00"),
        ("before", "del", "<p><del>$100</del> <span>$80</span></p>", "100.00"),
    ],
)
def test_a_rule_for_the_price_passes_over_an_old_one(name, rule, offer, wanted):
    schema = load_schema({"fields": {name: {"type": "price", "css": rule}}})
    assert values(name, [scraped(page("Lamp", offer))], schema) == [wanted]


OWN = "<p class=buy><s>$18.00</s> <em class=deal>$14.00</em></p><button>Add to cart</button>"
CARD = "<div><a href=/p/chain><img src=/c.png><h6>Chain</h6><span class=p>$119.90</span></a></div>"
HIDDEN = "<p style='display:none'><span class=p>$119.90</span></p>"
PRICED = "<p><span class=p>$14.00</span></p><button>Add to cart</button>"


@pytest.mark.parametrize(
    ("body", "price", "is_stray"),
    [
        (OWN + CARD, None, False),
        (OWN + HIDDEN, None, False),
        (CARD, "119.90", True),
        (HIDDEN, "119.90", True),
        (f"<div>{PRICED}{CARD}</div>", "14.00", False),
        (f"<div><a href=/big.jpg><img src=/small.jpg></a>{PRICED}</div>", "14.00", False),
        (OWN + "<p hidden class=p>14.00</p>", "14.00", False),
    ],
)
def test_a_price_in_a_card_or_a_hidden_element_is_checked(body, price, is_stray):
    schema = load_schema({"fields": {"price": {"type": "price", "css": ".p"}}})
    (record,) = by_rules(scraped(page("Cap", f"<h1>Cap</h1>{body}")), schema)
    assert record["price"] == price
    assert record["evidence"].get("price", "").endswith(STRAY) == is_stray


def test_a_listing_or_a_page_without_a_price_does_not_spoil_a_repair():
    sources = shop("<ul><li><div class=sum><del>$999</del> <b>${usual}</b></div></ul>")
    sources[0] = scraped(page("All", f"<h1>All</h1><ul>{cards(range(3))}</ul>"))
    sources[1] = scraped(page("Buoy", "<h1>Buoy</h1><ul><li><div><b>1</b></div></ul>"))
    rows = [[{"name": "All", "price": "12.50"}], *stored()[1:]]
    schema, states, _ = repair(SCHEMA, sources, rows)
    assert states["price"] is State.REPAIRED
    assert values("price", sources[1:], schema) == [None, *(f"{u}.00" for u in USUAL[2:])]


@pytest.mark.parametrize(("reduced", "state"), [(0, State.REPAIRED), (2, State.MISSING)])
def test_a_unit_price_in_json_is_the_price_unless_another_member_has_that(reduced, state):
    items = [{"name": n, "unit_price": u} for n, u in zip(NAMES, USUAL, strict=True)]
    for item in items[:reduced]:
        item |= {"sale_price": item["unit_price"], "unit_price": 500}
    fields = {"name": "name", "price": {"type": "price", "path": "price"}}
    source = scraped(json.dumps({"results": items}), "application/json")
    rows = [row for (row,) in stored()]
    result = repair({"each": {"path": "results"}, "fields": fields}, [source], [rows])
    assert result.states["price"] is state
    assert ("may read another amount" in result.reasons.get("price", "")) == bool(reduced)


def test_a_changed_api_keeps_the_rest_of_its_schema():
    def item(n):
        cost = {"list_price": USUAL[n], "amount": USUAL[n]}
        return {"id": n, "label": NAMES[n], "cost": cost, "new": True, "sold": n % 3 == 0}

    fields = {
        "id": {"type": "integer", "path": "id"},
        "name": "name",
        "price": {"type": "price", "path": "price"},
        "sold": {"type": "boolean", "path": "is_sold"},
    }
    given = {"each": {"path": "results"}, "key": "id", "next": "next", "fields": fields}
    halves = range(4), range(4, 8)
    texts = [json.dumps({"data": {"items": list(map(item, half))}}) for half in halves]
    sources = [scraped(text, "application/json") for text in texts]
    rows = [
        [{"id": n, "name": NAMES[n], "price": f"{USUAL[n]}.00", "sold": n % 3 == 0} for n in half]
        for half in halves
    ]
    schema, *_ = repair(given, sources, rows)
    assert [field.rules[0].query for field in schema.fields] == [
        "id",
        "label",
        "cost.amount",
        "sold",
    ]
    assert schema.each_paths == ("data.items", "results")
    assert (schema.key, schema.paging) == (("id",), load_schema(given).paging)
