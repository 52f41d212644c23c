"""Which prices belong to a page's own product, and which to the cards of others."""

import pytest

from occam_crawler import extract
from tests.support.store import described, page

SITE = "http://shop.test"
TITLED = "<h3><a href='{href}'>{name}</a></h3><p class=price>£{price}</p>"
LAMPS = [("/p/brass", "Brass lamp", 20), ("/p/deck", "Deck light", 30), ("/p/oil", "Wick", 40)]
BRAND = "<a href='/acme' class=brand>Acme</a>"


def grid(design, items=LAMPS, classes=("tile",) * 3):
    cards = (
        f"<div class='{kind}'>{design.format(href=href, name=name, price=price)}</div>"
        for (href, name, price), kind in zip(items, classes, strict=False)
    )
    return f"<div class=grid>{''.join(cards)}</div>"


def found(body, title="Lighting"):
    records = extract(page(title, body), f"{SITE}/here", "product")
    return [
        (r["url"].removeprefix(SITE), r["name"], r["price"] and float(r["price"])) for r in records
    ]


@pytest.mark.parametrize(
    "href",
    [
        *("/laundry-basket", "/golf-cart/", "/basket-weave-rug.html", "/products/basket"),
        *("/basket/willow", "/wishlist-journal", "/p?id=7&from=picnic-basket"),
    ],
)
def test_a_product_may_be_named_like_a_cart(href):
    items = [(href, "Willow hamper", 20), LAMPS[1]]
    assert found(f"<h1>Lighting</h1>{grid(TITLED, items)}") == items


def test_a_product_without_a_price_takes_none_from_a_card():
    others = grid(TITLED, [("/laundry-basket", "Hamper", 20), LAMPS[1]])
    body = f"<h1>Peg bag</h1><p>SKU: PB-100</p><button>Add to basket</button>{others}"
    assert found(body, "Peg bag") == [("/here", "Peg bag", None)]


@pytest.mark.parametrize(
    "design",
    [
        BRAND + "<a href='{href}'>{name}</a> <b>£{price}</b>",
        "<h4><a href='/brands/acme'>Acme</a></h4>" + TITLED,
        "<a href='/acme'>Acme</a><a href='{href}' class=title>{name}</a> <b>£{price}</b>",
        "<a href='{href}'><img src=a.png alt='{name}'></a><p>" + BRAND + " <b>£{price}</b></p>",
        "<a href='{href}'></a><h3>{name}</h3><p>£{price}</p>",
        "<a href='{href}' aria-label='{name}'></a><img src=a.png><p>£{price}</p>",
        "<h3>{name}</h3><p>" + BRAND + " <b>£{price}</b></p><a href='{href}'></a>",
        "<a href='/help'>Sizes</a><h3>{name}</h3>£{price}<a href='{href}' class=overlay></a>",
        "<h3><a href='{href}'>{name}</a></h3><p>£{price} <a href='/save'><i></i></a></p>",
    ],
    ids=[
        *("brand first", "brand as a heading", "unmarked brand", "brand beside the price"),
        *("overlay", "labelled overlay", "overlay and brand", "overlay and text", "icon"),
    ],
)
def test_a_card_leads_to_its_product(design):
    assert found(f"<h1>Lighting</h1>{grid(design)}") == LAMPS


def test_a_categorys_card_leads_to_it_and_not_to_a_subcategory():
    kinds = [("/category/lamps", "Lamps", 20), ("/category/wicks", "Wicks", 2)]
    cards = grid(TITLED + "<a href='{href}/brass'>Brass</a>", kinds)
    assert found(f"<h1>Lighting</h1>{cards}") == kinds


def test_linked_sums_without_a_name_or_a_picture_are_no_products():
    cards = grid("<a href='{href}' class=overlay></a><p class=price>£{price}</p>")
    assert found(f"<h1>Our customers</h1>{cards}") == []


def test_a_title_may_be_a_number():
    books = [("/b/1", "1984", 8), ("/b/2", "2666", 12)]
    assert found(f"<h1>Novels</h1>{grid(TITLED, books)}", "Novels") == books


@pytest.mark.parametrize("design", [TITLED, "<a href='{href}'><h3>{name}</h3><p>£{price}</p></a>"])
@pytest.mark.parametrize(
    "classes",
    [
        ("post-12 product", "post-345 product", "post-6 product"),
        ("first tile", "tile", "last tile"),
        ("brass-lamp tile", "deck-light tile", "wick tile"),
    ],
)
def test_cards_are_alike_whatever_their_first_class(classes, design):
    assert found(f"<h1>Lighting</h1>{grid(design, classes=classes)}") == LAMPS


def test_an_offer_and_its_terms_are_no_cards_for_sharing_a_class():
    offer = """<div class="offer flex"><p class=price>£39</p><a href=/sizes>Sizes</a></div>
        <div class="credit flex">From £5 a month <a href=/credit>Terms</a></div>"""
    body = f"<h1>Deck lamp</h1>{offer}<button>Add to basket</button>"
    assert found(body, "Deck lamp") == [("/here", "Deck lamp", 39)]


def test_a_featured_card_is_not_the_pages_own_product():
    cards = grid(TITLED + "<button>Add to basket</button>", classes=("hero", "tile", "tile"))
    assert found(f"<h1>Lighting</h1>{cards}") == LAMPS


def test_a_card_without_a_link_is_not_the_pages_own_product():
    sold = "<div class=tile><h3>Storm lantern</h3><p class=price>£15</p><p>Out of stock</p></div>"
    cards = grid(TITLED).replace("<div class=grid>", f"<div class=grid>{sold}")
    assert found(f"<h1>Lighting</h1>{cards}") == LAMPS


def test_a_card_that_is_named_like_its_page_is_not_the_pages_own_product():
    assert found(grid(TITLED + "<button>Add to basket</button>"), "Brass lamp range") == LAMPS


def with_price_in(names):
    offer = f"<div class='{names}'><p class=price>£39</p></div>"
    body = f"<h1>Deck lamp</h1><p>SKU: DL-100</p>{offer}<button>Add to basket</button>"
    ((_, _, price),) = found(body + described("Deck lamp"), "Deck lamp")
    return price


@pytest.mark.parametrize(
    "names",
    [
        *("product product_cat-accessories", "product_tag-recommended", "category-insurance"),
        *("post-7 tag-newsletter", "product-type-bundle", "bundle-product", "offer--bundle"),
        *("has-compare-price", "has-protection-plan", "hasWarranty", "offer--with-carousel"),
        *("is-bundle", "no-upsell", "compartment", "unrelated"),
    ],
)
def test_a_term_or_a_state_makes_no_promotion(names):
    assert with_price_in(names) == 39


@pytest.mark.parametrize(
    "names",
    [
        *("accessories", "product-accessories", "bundle-products", "protection-plan"),
        *("relatedProducts", "relatedproducts", "list--related", "category-carousel"),
        *("has-border upsell", "price-comparison", "warranty-price", "youmayalsolike"),
    ],
)
def test_a_price_in_a_promotion_is_not_the_pages_own(names):
    assert with_price_in(names) is None


@pytest.mark.parametrize("names", ["price--compare", "compare-at-price"])
def test_a_price_to_compare_with_is_the_regular_price(names):
    offer = f"<p><span class='{names}'>£45</span> <span class=price>£39</span></p>"
    (record,) = extract(page("Deck lamp", f"<h1>Deck lamp</h1>{offer}"), SITE, "product")
    assert (record["price"], record["regularPrice"]) == ("39.00", "45.00")
