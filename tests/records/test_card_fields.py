"""A card's fields are taken as a page's, and only a product's own page is its record."""

import pytest

from occam_crawler import extract
from tests.records.test_product_lists import GOODS, LISTED, PICTURE, PRICE, SITE, TITLE, found, grid
from tests.support.store import described, linked_data, page

BUY = "<button>Add to cart</button>"
FORM = "<form><textarea name=body></textarea><button>Send</button>{}</form>"


def first_card(design, *fields, name="Brass cleat", head=""):
    cards = grid(PICTURE + TITLE + design, [(name, 25), *GOODS[1:]])
    html = page("Deck gear", f"<h1>Deck gear</h1>{cards}", head)
    return tuple(map(extract(html, f"{SITE}/here", "product")[0].get, fields))


def declared(*products):
    entries = [{"@type": "ListItem", "item": {"@type": "Product", **each}} for each in products]
    return linked_data({"@type": "ItemList", "itemListElement": entries})


@pytest.mark.parametrize(
    "other", ["Add a warranty for £7.99", "Members £10", "£10 for members", "Mitgliederpreis £10"]
)
def test_a_cards_price_is_what_anyone_pays_for_its_product(other):
    assert first_card(f"<p>{other}</p>{PRICE}", "price", "regularPrice") == ("25.00", None)


def test_a_members_price_counts_if_there_is_no_other():
    assert first_card("<p>Members £{price}</p>", "price") == ("25.00",)


def test_an_amount_that_ends_a_name_is_no_price():
    fields = first_card(
        "<p>{price},00 €</p>", "name", "price", "regularPrice", name="Gutschein 50 €"
    )
    assert fields == ("Gutschein 50 €", "25.00", None)


@pytest.mark.parametrize(
    ("notice", "name", "stock"),
    [
        ("<p class=gone>Sold out</p>" + BUY, "Brass cleat", "InStock"),
        ("<p>Sold out</p>" + BUY, "Brass cleat", "OutOfStock"),
        (BUY, "Sold Out Tour Poster", "InStock"),
        ("<p>Sold Out</p>", "Sold Out Tour Poster", "OutOfStock"),
    ],
)
def test_a_cards_stock_is_what_it_shows_beside_its_name(notice, name, stock):
    head = "<style>.gone{display:none}</style>"
    assert first_card(PRICE + notice, "availability", name=name, head=head) == (stock,)


def test_a_cards_sku_is_read():
    assert first_card("<p>SKU: AB-10{n}</p>" + PRICE, "sku") == ("AB-100",)
    assert first_card(PRICE, "sku", name="Poster Art 1920") == (None,)


@pytest.mark.parametrize(("large", "fields"), [(25, ("XL", "OutOfStock")), (30, (None, "InStock"))])
def test_a_card_takes_nothing_from_a_variant_at_another_price(large, fields):
    offers = [
        {"@type": "Offer", "price": 19, "sku": "S", "availability": "InStock"},
        {"@type": "Offer", "price": large, "sku": "XL", "availability": "OutOfStock"},
    ]
    head = declared({"name": "Brass cleat", "url": "/p/0", "offers": offers})
    assert first_card(PRICE + BUY, "sku", "availability", head=head) == fields


def test_cards_keep_their_prices_if_more_products_are_declared():
    items = [*LISTED, ("/p/9", "Oar", None)]
    head = declared(*({"name": name, "url": url} for url, name, _ in items))
    assert found("Deck gear", grid(), head) == items


def test_a_sale_with_one_related_product_is_a_product():
    offer = f"<p><s>£84.50</s> On sale: <span class=price>£69</span></p>{BUY}"
    related = f"<h2>Related Products</h2><div class=related>{grid(goods=GOODS[:1])}</div>"
    assert found("Oak oar", described("Oak oar") + offer + related) == [
        ("/here", "Oak oar", "69.00")
    ]


def test_a_declared_product_may_show_its_price_after_a_list():
    head = linked_data({"@type": "Product", "name": "Oak oar", "offers": {"price": 69}})
    body = f"{grid()}<p class=price>£69</p>{BUY}"
    assert found("Oak oar", body, head) == [("/here", "Oak oar", "69.00")]


def test_a_labelled_number_is_enough_for_a_product():
    body = "<p>Цена: 12 990</p><p>Стальной чайник на два литра с защитой от перегрева.</p>"
    assert found("Чайник", body) == [("/here", "Чайник", "12990.00")]


@pytest.mark.parametrize(
    ("path", "rest", "count"),
    [
        ("/oak-oar_1/reviews/add/", BUY + FORM.format("<a href=/oak-oar_1/>cancel</a>"), 0),
        ("/sendfriend/1", "<a href=/p/1>Oak oar</a>" + FORM.format(""), 0),
        ("/p/1/gallery", f"{BUY}<a href=/p/1>Oak oar</a>", 0),
        ("/?route=product/review&id=1", f"{BUY}<a href='/?route=product&id=1'>Oak oar</a>", 0),
        ("/oak-oar_1/", f"{BUY}<a href=reviews/add/>Oak oar</a>" + FORM.format(""), 1),
        ("/oak-oar/long", f"{BUY}<a href=/oak-oar>Oak oar</a>" + FORM.format(""), 1),
        ("/gallery/oak-oar", f"{BUY}<a href=/gallery>Gallery</a><a href=/>Home</a>", 1),
        ("/p/1?from=reviews", f"{BUY}<a href=/p/1>Oak oar</a>", 1),
    ],
)
def test_a_page_beside_a_products_own_gives_no_record(path, rest, count):
    head = linked_data({"@type": "Product", "name": "Oak oar", "offers": {"price": 69}})
    html = page("Oak oar", f"<h1>Oak oar</h1><p class=price>£69</p>{rest}", head)
    assert len(extract(html, SITE + path, "product")) == count
