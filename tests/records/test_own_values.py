"""A product's own values, among amounts, codes and words that only look like them."""

import pytest

from occam_crawler import extract
from tests.support.store import cards, described, linked_data, page

BUY = "<button>Add to basket</button>"
PRICE = "<p class=price>£19.00</p>"


def record_of(body, data=None, name="Deck lamp", after=""):
    head = linked_data({"@type": "Product", "name": name, **data}) if data else ""
    html = page(name, f"<h1>{name}</h1>{body}{described(name)}{after}", head)
    (record,) = extract(html, "http://shop.test/p/lamp", "product")
    return record


def offer(price, **more):
    return {"@type": "Offer", "price": price, "priceCurrency": "GBP", **more}


def variants_in(record, *keys):
    return [tuple(each[key] for key in keys) for each in record["variants"] or ()]


@pytest.mark.parametrize(
    ("declared", "shown", "price"),
    [
        ("500.00", "<p>Spare bulb £5.00</p>", "500.00"),
        ("500.00", "<p>Add a warranty <b>£5.00</b></p><p class=price>£500.00</p>", "500.00"),
        ("500", "<p>Add a warranty <b>£5.00</b></p><p class=price>£500.00</p>", "500.00"),
        ("1900", PRICE, "19.00"),
    ],
)
def test_only_a_whole_number_can_be_in_cents(declared, shown, price):
    assert record_of(shown + BUY, {"offers": offer(declared)})["price"] == price


@pytest.mark.parametrize(
    ("terms", "price"),
    [
        ({"referenceQuantity": {"value": 1, "unitCode": "C62"}}, "39.00"),
        ({"referenceQuantity": {"value": 1, "unitCode": "KGM"}}, None),
        ({"referenceQuantity": {"value": 10, "unitCode": "C62"}}, None),
        ({"name": "Coffee"}, "39.00"),
        ({"name": "Booking fee"}, None),
        ({"priceComponentType": "https://schema.org/CleaningFee"}, None),
    ],
)
def test_a_specification_for_one_item(terms, price):
    offers = {"@type": "Offer", "priceSpecification": {"price": "39.00", **terms}}
    assert record_of(BUY, {"offers": offers})["price"] == price


@pytest.mark.parametrize(
    ("line", "sku"),
    [
        ("10% off with order code SAVE10", "DL-7"),
        ("Order code: SAVE10 at checkout", "DL-7"),
        ("Fits bulb ref 4471", "DL-7"),
        ("Replaces Item No. 5520", "DL-7"),
        ("Order code: 5520", "5520"),
        ("Brass | Item #5520", "5520"),
    ],
)
def test_which_code_replaces_a_declared_sku(line, sku):
    data = {"sku": "DL-7", "offers": offer("19.00")}
    assert record_of(f"{PRICE}<p>{line}</p>{BUY}", data)["sku"] == sku


@pytest.mark.parametrize(
    ("key", "values"), [("size", ("S", "XL")), ("gtin13", ("4006381333931", "5012345678900"))]
)
def test_variants_of_one_name_are_named_by_what_they_differ_in(key, values):
    members = [{"name": "Deck lamp", key: each, "offers": offer("19.00")} for each in values]
    record = record_of(PRICE, {"@type": "ProductGroup", "hasVariant": members})
    assert variants_in(record, "name") == [(f"Deck lamp / {each}",) for each in values]


@pytest.mark.parametrize(
    ("more", "variants"),
    [
        ({}, [("size=s", "19.00"), ("size=xl", "25.00")]),
        ({"seller": {"name": "Marlow"}}, []),
        ({"priceCurrency": "EUR"}, []),
    ],
)
def test_offers_that_differ_by_url(more, variants):
    offers = [offer("19.00", url="?size=s"), offer("25.00", url="?size=xl", **more)]
    assert variants_in(record_of(PRICE, {"offers": offers}), "name", "price") == variants


def test_prices_that_are_shown_one_at_a_time_are_variants():
    body = (
        f"<ul><li id=variation-DL-7-S>{PRICE}<li id=variation-DL-7-L style='display:none'>"
        f"<span class=old-price>£25.00</span> On sale: <span class=price>£15.00</span></ul>{BUY}"
    )
    assert variants_in(record_of(body), "sku", "price", "regularPrice") == [
        ("DL-7-S", "19.00", None),
        ("DL-7-L", "15.00", "25.00"),
    ]


@pytest.mark.parametrize(
    ("one", "other", "price"), [("gross", "net", "£15.83"), ("option-gbp", "option-eur", "€22.00")]
)
def test_a_hidden_conversion_is_no_variant(one, other, price):
    body = f"<div id={one}>{PRICE}</div><div id={other} hidden>{price}</div>{BUY}"
    assert record_of(body)["variants"] is None


@pytest.mark.parametrize("priced", [(), (1,), (1, 2)])
def test_a_free_card_gives_the_page_no_stock(priced):
    free = cards([0]).replace("£12.50</span>", f"Free</span><p>In stock</p>{BUY}")
    others = f"<h2>Products you recently viewed</h2><ul>{free}{cards(priced)}</ul>"
    record = record_of(f"{PRICE}<p class=availability>Out of stock</p>", after=others)
    assert record["availability"] == "OutOfStock"


@pytest.mark.parametrize("price", ["45.00", "50.00", "55.00"])
def test_an_amount_in_the_name_is_no_price(price):
    record = record_of(f"<p class=price>£{price}</p>{BUY}", name="Gift Card £50")
    assert (record["price"], record["regularPrice"]) == (price, None)


@pytest.mark.parametrize("name", ["Sold Out Tour Poster", "Sold Out Poster"])
def test_words_in_the_name_are_no_stock(name):
    assert record_of(PRICE + BUY, name=name)["availability"] == "InStock"


def test_a_notice_beside_such_a_name_counts():
    record = record_of(f"{PRICE}<p class=stock>Sold out</p>", name="Sold Out Tour Poster")
    assert record["availability"] == "OutOfStock"


@pytest.mark.parametrize("shown", ["£0.00", "Free", "<s>£19.00</s> £0.00"])
def test_a_price_of_zero_is_null(shown):
    assert record_of(f"<p class=price>{shown}</p>{BUY}", {"offers": offer("0.00")})["price"] is None


def test_a_sign_with_its_country():
    assert record_of(f"<p class=price>AUS$19.00</p>{BUY}")["currency"] == "AUD"


def test_the_main_image_is_the_gallerys_first():
    gallery = "<div class=gallery><img src=/front.jpg><img src=/back.jpg></div>"
    assert record_of(gallery + PRICE + BUY)["mainImage"] == "http://shop.test/front.jpg"


def test_an_offer_that_is_repeated_without_its_url_is_no_variant():
    offers = [offer("19.00", url="/p/lamp"), offer("19.00")]
    assert record_of(PRICE, {"offers": offers})["variants"] is None
