"""Records and the main content agree on what a card is."""

import pytest

from occam_crawler.page.blocks import cut_into_blocks
from occam_crawler.page.card_links import link_of
from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse
from occam_crawler.page.structure import Structure
from occam_crawler.page.visible import VisiblePage, visible_body
from tests.support.pages import prose


def card(href, more="", kind="tile"):
    name = f"<h3><a href='{href}'>Brass lamp</a></h3>"
    return f"<div class={kind}>{name}<p class=price>£20</p>{more}</div>"


def row(*cards):
    return f"<div class=row>{''.join(cards)}</div>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (row(card("/a"), card("/b")), [["/a", "/b"]]),
        (
            row(card("/a"), card("/b")) + "<hr>" + row(card("/c"), card("/d")),
            [["/a", "/b", "/c", "/d"]],
        ),
        (row(card("/a", "<p>Blue" * 20), card("/b", "<p>Red" * 20)), [["/a", "/b"]]),
        (row(card("/cartridges"), card("/basketball")), [["/cartridges", "/basketball"]]),
        (row(card("/laundry-basket"), card("/golf-cart")), [["/laundry-basket", "/golf-cart"]]),
        (row(card("#/a"), card("#!/b")), [["#/a", "#!/b"]]),
        (row(card("javascript-guide"), card("b")), [["javascript-guide", "b"]]),
        (row(card("/a", kind="'odd tile'"), card("/b", kind="'even tile'")), [["/a", "/b"]]),
        (row(card("/a")), []),
        (row(card("/a"), card("/b", kind="banner")), []),
        (row(card("/join"), card("/join")), []),
        (row(card("#one"), card("#two")), []),
        (row(card("/cart?add=1"), card("/AddToCart/2")), []),
        (row(card("/a", f"<p>{prose(1, 300)}"), card("/b", f"<p>{prose(2, 300)}")), []),
        (row(card("/a", "<h1>Lamps</h1>"), card("/b")), []),
    ],
    ids=[
        *(
            "a pair",
            "a grid",
            "many short lines",
            "not the cart",
            "a basket",
            "routes",
            "no script",
            "first class unlike",
            "alone",
            "unlike",
        ),
        *("one destination", "within the page", "to the cart", "long", "the page's own"),
    ],
)
def test_both_readers_find_the_same_cards(html, expected):
    page = Page(RawResponse("http://a.test/", f"<main>{html}</main>".encode()))
    body = visible_body(page.document, rendered=False)

    for_records = VisiblePage(body, "Lamps").cards.around(body.select(".price"))
    for_content = Structure(cut_into_blocks(body)).cards

    assert [[link_of(each) for each in group] for group in for_records] == expected
    # To the main content, a short row of a grid stands for other pages as well.
    tiles = [group for group in for_content if "row" not in group[0].names]
    assert [[box.outer for box in group] for group in tiles] == for_records


@pytest.mark.parametrize(
    "href",
    [
        *("", "#", "#/", "#!", "#reviews", "javascript:void(0)", " JavaScript:add(7)"),
        *("/cart", "/en/basket/", "/cart/7:1", "cart.php?id=7", "/shopping_cart.php?action=add"),
        *("/p/lamp?add-to-cart=7", "/checkout/cart/add/product/7", "/wishlist/index/add/7"),
        *("?add_to_wishlist=7", "/index.php?route=checkout/cart", "/addToBasket.do?id=7"),
    ],
)
def test_a_card_does_not_lead_to_a_command(href):
    page = Page(RawResponse("http://a.test/", f"<p><a href='{href}'>Buy</a>".encode()))
    assert link_of(page.document.select_one("p")) is None


@pytest.mark.parametrize(
    ("names", "is_promotion"),
    [("social", True), ("has-icons share", True), ("post-7 tag-social", False), ("has-ads", False)],
)
def test_a_term_or_a_state_makes_no_promotion_of_a_box(names, is_promotion):
    html = f"<h1>Lamps</h1><div class='{names}'><div><p>Brass</p></div></div>"
    body = visible_body(Page(RawResponse("http://a.test/", html.encode())).document, rendered=False)
    assert Structure(cut_into_blocks(body)).in_promotion == [False, is_promotion]
