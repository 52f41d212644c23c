"""A list's records, and whether a page is one product, a list or neither."""

import pytest

from occam_crawler import extract
from tests.support.store import described, linked_data, page

SITE = "http://shop.test"
GOODS = [("Brass cleat", 12), ("Folding anchor 4 kg", 48), ("Dry bag, yellow", 19), ("Bailer", 5)]
TITLE = "<h3><a href=/p/{n}>{name}</a></h3>"
PRICE = "<span class=price>£{price}</span>"
PICTURE = "<a href=/p/{n}><img src=/{n}.jpg></a>"
LISTED = [(f"/p/{n}", name, f"{price}.00") for n, (name, price) in enumerate(GOODS)]


def grid(design=PICTURE + TITLE + PRICE, goods=GOODS, kind="product", start=0):
    cards = (design.format(n=n, name=name, price=p) for n, (name, p) in enumerate(goods, start))
    return f"<ul>{''.join(f'<li class={kind}>{card}</li>' for card in cards)}</ul>"


def found(title, body, head=""):
    records = extract(page(title, f"<h1>{title}</h1>{body}", head), f"{SITE}/here", "product")
    return [(each["url"].removeprefix(SITE), each["name"], each["price"]) for each in records]


@pytest.mark.parametrize(
    "design",
    [
        PICTURE + "<a href=/quick/{n}>QUICK VIEW</a><a href=/p/{n}>{name}</a>" + PRICE,
        PICTURE + "<h4><a href=/quick/{n}>Aperçu rapide</a></h4><p>{name}</p>" + PRICE,
        PICTURE + "<b class=title>Rating 4.{n} out of 5</b><a href=/p/{n}>{name}</a>" + PRICE,
        "<a href=/companies/{n}>Maker {n} Ltd</a><a href=/p/{n}>{name}</a>" + PRICE,
        PICTURE + "<h3 class=brand>Acme</h3><a href=/p/{n}>{name}</a> <span>£{price}</span>",
        "<a href=/p/{n}>{name}</a> £{price}",
        "<a href=/p/{n}><img src=a.jpg><span>Sale</span><div>{name}</div>" + PRICE + "</a>",
        "<a href=/p/{n}><img src=a.jpg alt='{name}'></a><a href=/p/{n}>Details</a>" + PRICE,
    ],
    ids=["quick view", "French", "rating", "company", "brand", "plain", "one link", "picture"],
)
def test_a_card_has_its_products_name_and_link(design):
    assert found("Deck gear", grid(design)) == LISTED


def test_a_list_needs_no_prices():
    assert found("Deck gear", grid(PICTURE + TITLE)) == [(*each[:2], None) for each in LISTED]


def test_every_list_of_a_page_is_read_and_a_product_is_given_once():
    more = grid("<a href=/p/{n}><img src=a.jpg><b>{name}</b></a>" + PRICE, GOODS[2:], "tile", 2)
    body = f"{grid(goods=GOODS[:3])}<h2>New</h2><div class=carousel>{more}</div>"
    assert found("Deck gear", body) == LISTED


def test_related_products_are_not_of_the_list():
    related = grid(goods=[("Oar", 30), ("Rowlock", 9)], start=7)
    assert found("Deck gear", f"{grid()}<div class=related>{related}</div>") == LISTED


def test_a_short_list_with_one_long_description_gives_its_records():
    long = f"£12</span><p>{'It holds in any weather, and is easy to fit. ' * 40}</p>"
    assert found("Deck gear", grid(goods=GOODS[:2]).replace("£12</span>", long)) == LISTED[:2]


def test_an_amount_in_a_name_is_not_the_price():
    goods = [("£50 gift card", 45), ("£20 gift card", 19)]
    assert [price for *_, price in found("Gifts", grid(goods=goods))] == ["45.00", "19.00"]


def test_a_price_in_the_same_text_is_not_part_of_the_name():
    assert found("Deck gear", grid("<a href=/p/{n}><img src=a.jpg>{name} £{price}</a>")) == LISTED


@pytest.mark.parametrize(
    ("design", "items"),
    [
        (TITLE + PRICE, LISTED),
        (TITLE, [(url, name, None) for url, name, _ in LISTED]),
        (PICTURE + "<p class=price>£{price}</p>", [(url, None, price) for url, _, price in LISTED]),
        ("<h3>{name}</h3>" + PRICE, []),
    ],
    ids=["whole", "no prices", "no names", "no links"],
)
def test_a_category_with_a_button_for_each_item_is_no_product(design, items):
    assert found("Deck gear", grid(design + "<button>Add to cart</button>")) == items


@pytest.mark.parametrize(
    "offers", [{"@type": "AggregateOffer", "lowPrice": 5}, {"@type": "Offer", "price": 5}]
)
def test_a_category_that_is_declared_as_a_product_is_a_list(offers):
    head = linked_data({"@type": "Product", "name": "Deck gear", "offers": offers})
    assert found("Deck gear", described("range") + grid(), head) == LISTED


@pytest.mark.parametrize("others", ["", f"<h2>Try these</h2>{grid()}"])
@pytest.mark.parametrize("notice", ["<p>Sold out</p>", "<button disabled>Out of stock</button>"])
def test_a_sold_out_product_without_a_price_gives_a_record(notice, others):
    html = page("Boat hook", f"<h1>Boat hook</h1>{notice}{described('Boat hook')}{others}")
    (record,) = extract(html, f"{SITE}/boat-hook", "product")
    assert (record["name"], record["price"]) == ("Boat hook", None)
    assert record["availability"] == "OutOfStock"


@pytest.mark.parametrize(
    ("title", "body"),
    [
        (
            "Mooring fees go up",
            "<article><p>By Iain Moss</p>"
            + "<p>The trust said that a berth will cost £420 from May, and all are sold out.</p>"
            * 9
            + "</article>",
        ),
        (
            "Rigger",
            "<p>Oban</p><p>Salary: £31,000</p><p>You will step masts and splice lines in our yard."
            "</p><button>Apply</button>",
        ),
        (
            "Plans",
            grid(
                "<h3>{name}</h3><p class=price>£{price} a month</p><a href=/join/{n}>Try it</a>",
                [("Solo", 9), ("Crew", 29), ("Fleet", 99)],
                "plan",
            ),
        ),
        (
            "Departments",
            grid("<a href=/category/{n}><img src=a.jpg><h3>{name}</h3></a>", kind="category")
            + "<p class=price>Gifts from £5</p>",
        ),
    ],
    ids=["article", "job", "pricing", "categories"],
)
def test_a_page_that_sells_no_product_gives_none(title, body):
    assert found(title, body) == []


def item_list(entries):
    listed = [{"@type": "ListItem", **each} for each in entries]
    return linked_data({"@type": "ItemList", "itemListElement": listed})


def linked_to(href):
    return grid(f"<a href='{href}'><img src=/{{n}}.jpg><h3>{{name}}</h3></a>{PRICE}")


@pytest.mark.parametrize(
    "href",
    [
        "/p/{n}?utm_source=list",
        "/ads/click?id=a{n}&url=%2Fp%2F{n}",
        "http://ads.test/r?from=http%3A%2F%2Fshop.test%2Fhere&to=http%3A%2F%2Fshop.test%2Fp%2F{n}",
    ],
)
def test_a_cards_url_is_without_its_tracker(href):
    assert found("Deck gear", linked_to(href)) == LISTED


def test_a_link_that_only_names_the_way_back_is_kept():
    urls = [url for url, *_ in found("Deck gear", linked_to("/p/{n}?back=/deck"))]
    assert urls == [f"{url}?back=/deck" for url, *_ in LISTED]


@pytest.mark.parametrize("href", ["/sale/p/{n}", "/p/{n}?position=1{n}"])
def test_a_declared_url_replaces_another_form_of_it(href):
    head = item_list({"url": url} for url, *_ in reversed(LISTED))
    assert found("Deck gear", linked_to(href), head) == LISTED


def test_a_declared_url_replaces_a_redirect_that_hides_it():
    head = item_list({"item": {"@id": url, "url": url, "name": name}} for url, name, _ in LISTED)
    assert found("Deck gear", linked_to("http://ads.test/c/x{n}"), head) == LISTED
    card = (
        "<div itemscope itemtype=https://schema.org/Product><link itemprop=url href=/p/{n}>"
        "<a href=/r/x{n}><img src=a.jpg><h3 itemprop=name>{name}</h3></a>" + PRICE + "</div>"
    )
    assert found("Deck gear", grid(card)) == LISTED


@pytest.mark.parametrize("url", ["/here", "/shop", "http://staging.invalid/p/{n}"])
def test_a_declared_url_that_is_not_the_products_is_not_taken(url):
    entries = ({"url": url.format(n=n), "name": name} for n, (name, _) in enumerate(GOODS))
    assert found("Deck gear", grid(), item_list(entries)) == LISTED


def test_the_variants_of_one_declared_product_keep_their_links_and_names():
    head = item_list([{"url": "/p/rope", "name": "Rope"}])
    expected = [(f"/p/rope?size={n}", *each[1:]) for n, each in enumerate(LISTED)]
    assert found("Deck gear", linked_to("/p/rope?size={n}"), head) == expected


def test_a_list_that_declares_more_than_it_shows_keeps_its_shown_prices():
    more = [*LISTED, ("/p/9", "Oar", None)]
    head = item_list({"item": {"@type": "Product", "url": u, "name": n}} for u, n, _ in more)
    assert found("Deck gear", grid(), head) == more


@pytest.mark.parametrize(
    "price",
    [
        "<p>Extra 10% off £200 with code TEN</p><p>£{price}</p>",
        "<p>Take home two from £99 this week</p>" + PRICE,
        "<p class=price-note>1{n}</p><div>" + PRICE + "</div>",
        PRICE + "<p>Bonus £1</p>",
        "<span class='price shipping-taxable'>£{price}</span>",
    ],
    ids=["coupon", "slogan", "bare number", "extra", "misleading class"],
)
def test_a_cards_price_is_chosen_for_the_whole_list(price):
    assert found("Deck gear", grid(PICTURE + TITLE + price)) == LISTED


@pytest.mark.parametrize("price", ["<del>£{price}</del>", "<p>RRP £{price}</p>"])
def test_a_list_that_shows_only_old_prices_gives_no_price(price):
    assert found("Deck gear", grid(PICTURE + TITLE + price)) == [(*e[:2], None) for e in LISTED]


def test_a_name_is_not_a_pictures_caption_and_is_not_cut():
    captioned = (
        "<a href=/p/{n}><img src=a.jpg alt='Our {name} on a sunny deck, seen from above'></a>"
    )
    assert found("Deck gear", grid(captioned + TITLE + PRICE)) == LISTED
    cut = "<a href=/p/{n}><img src=a.jpg alt='{name}'></a><h3>{name:.5}…</h3>"
    assert found("Deck gear", grid(cut + PRICE)) == LISTED


@pytest.mark.parametrize("length", [1, 2])
@pytest.mark.parametrize("button", ["", "<button>Add to cart</button>"])
@pytest.mark.parametrize(
    "design", [PICTURE + TITLE, TITLE, "<a href=/p/{n}><img src=a.jpg>{name}</a>"]
)
def test_a_category_of_one_or_two_products_is_a_list(length, button, design):
    assert found("Cleats", grid(design + PRICE + button, GOODS[:length])) == LISTED[:length]


@pytest.mark.parametrize(
    "link",
    [
        "<a href=/big.jpg><img src=a.jpg></a>",
        "<a href=/brands/acme><img src=acme.png></a>",
        "<a href=/sizes>Size guide</a>",
        "<a href=/here><img src=a.jpg></a>",
    ],
)
def test_a_link_beside_a_products_price_makes_no_card_of_it(link):
    body = f"<div>{link}<p class=price>£30</p><button>Add to cart</button></div>{described('hook')}"
    assert [record[:2] for record in found("Boat hook", body)] == [("/here", "Boat hook")]


@pytest.mark.parametrize("title", ["Customers also bought", "Ähnliche Produkte", "Try these"])
def test_a_long_row_of_related_products_makes_no_list_of_a_product(title):
    others = grid(goods=[(f"Shackle {n} mm", n) for n in range(4, 34)])
    body = f"<p class=price>£30</p><button>Add to cart</button><h2>{title}</h2>{others}"
    assert found("Boat hook", body) == [("/here", "Boat hook", "30.00")]


def test_a_price_filter_is_not_a_categorys_price():
    ends = "<div class=filters><span class=price>£5</span> to <span class=price>£48</span></div>"
    assert found("Deck gear", ends + grid()) == LISTED


LONG_TEXT = (
    f"<p>{'A cleat has to be bolted through the deck, with a plate below it. ' * 4}</p>" * 16
)


def test_an_article_that_shows_some_products_is_no_list():
    head = linked_data({"@type": "BlogPosting", "datePublished": "2024-05-03", "author": "Iain"})
    assert found("How to fit out a dinghy", f"<article>{LONG_TEXT}{grid()}</article>", head) == []


def test_a_category_with_a_long_text_is_still_a_list():
    assert (
        found("Deck gear", grid() + LONG_TEXT, "<meta property=og:type content=article>") == LISTED
    )


def test_a_later_card_of_another_design_has_its_name_too():
    goods = [(f"Shackle {n} mm", n) for n in range(4, 24)]
    usual = TITLE.format(n=17, name="Shackle 21 mm")
    body = grid(goods=goods).replace(usual, "<h2><a href=/p/17><b>Shackle 21 mm</b></a></h2>")
    assert [name for _, name, _ in found("Deck gear", body)] == [name for name, _ in goods]
