"""A product's availability needs evidence, and the evidence must be about that product."""

import pytest

from occam_crawler import extract
from tests.support.store import described, linked_data, page

IN, OUT = "InStock", "OutOfStock"
BUY = "<button>Add to cart</button>"


def html_of(shown, declared=None, head=""):
    offer = {"@type": "Offer", "price": "39.00", "availability": declared}
    head += linked_data({"@type": "Product", "name": "Deck lamp", "offers": offer})
    body = f"<h1>Deck lamp</h1><p class=price>£39.00</p>{shown}{described('Deck lamp')}"
    return page("Deck lamp", body, head)


def stock_of(html):
    (record,) = extract(html, "http://shop.test/p/lamp", "product")
    return record["availability"]


@pytest.mark.parametrize(
    "text",
    [
        "¡Pronto volverá a estar en stock!",
        "Not available online",
        "<b>Not</b> in stock",
        "<span>0</span> in stock",
        "Sorry, this lamp is currently out of stock.",
        "Availability: <span>Sold out</span>",
        "Dieser Artikel ist leider nicht mehr lieferbar",
        "Ce produit n'est plus disponible",
        "Товара временно нет в наличии",
        "この商品は売り切れです",
    ],
)
def test_a_page_that_says_that_it_is_sold_out(text):
    assert stock_of(html_of(f"<p>{text}</p>")) == OUT
    assert stock_of(html_of(f"<p>{text}</p>", IN)) == OUT


@pytest.mark.parametrize(
    "shown",
    [
        "<p>Only 2 left in stock!</p>",
        "<p>10 in stock</p>",
        "<table><tr><td>Availability:</td><td>In stock</td></tr></table>",
        "<button>Kosárba</button>",
        "<button>Προσθήκη στο καλάθι</button>",
        "<input type=submit value='Thêm vào giỏ hàng'>",
        "<button aria-label='أضف إلى السلة'></button>",
        "<div class=btn>カートに入れる</div>",
        "<form action=/cart/add><button type=submit>Gehitu saskira</button></form>",
    ],
)
def test_a_statement_or_a_button_in_any_language_is_evidence(shown):
    assert stock_of(html_of(shown)) == IN


@pytest.mark.parametrize(
    "shown",
    [
        "",
        "<button disabled>Add to cart</button>",
        "<fieldset disabled><button>Add to cart</button></fieldset>",
        "<button class=add-to-cart>Notify me when available</button>",
        "<button>Add to wishlist</button>",
        "<p>Available in 4 colours</p>",
        f"<div class=related-products><p>In stock</p>{BUY}</div>",
    ],
)
def test_without_evidence_there_is_no_availability(shown):
    assert stock_of(html_of(shown)) is None


@pytest.mark.parametrize(
    "shown",
    [
        "<p>Bild nicht verfügbar</p>",
        "<p>Video <b>not available</b></p>",
        "<p>Imagen no disponible</p>",
        "<p>Gift wrap is not available</p>",
        "<span hidden>Sold out</span>",
        "<span class='badge hidden'>Sold out</span>",
        "<div class=price><span class='badge price__badge-sale'>Sale</span>"
        "<span class='badge price__badge-sold-out'>Sold out</span></div>",
        "<select><option>S<option>Sold out</select>",
        "<div class=size-choice><b>XL</b><div>Sold out</div></div>",
        "<table><tr><td>Dimmer</td><td>Not available</td></tr></table>",
    ],
)
def test_what_is_hidden_or_about_something_else_does_not_outweigh_a_button(shown):
    assert stock_of(html_of(shown + BUY)) == IN


@pytest.mark.parametrize(
    ("css", "stock"),
    [
        (".gone { display: none } .is-out .gone { display: block }", IN),
        (".gone { display: none } .box .gone { display: block }", OUT),
        ("@media print { .gone { display: none } }", OUT),
    ],
)
def test_a_notice_that_the_pages_styles_hide(css, stock):
    shown = f"<div class=box><p class=gone>Out of stock</p></div>{BUY}"
    assert stock_of(html_of(shown, head=f"<style>{css}</style>")) == stock


def test_a_badge_counts_when_the_button_is_disabled():
    badge = "<div class=price><span class='badge price__badge-sold-out'>Sold out</span></div>"
    assert stock_of(html_of(f"{badge}<button disabled>Add to cart</button>")) == OUT


def test_a_class_with_size_in_it_does_not_make_a_statement_a_variants():
    html = html_of("<p class=a-size-medium>Out of stock</p>")
    sized = html.replace("<html", "<html class='backgroundsize size-large'", 1)
    assert sized != html and stock_of(sized) == OUT


@pytest.mark.parametrize(
    ("declared", "stock"),
    [
        ("Not in stock", OUT),
        ("NOT_AVAILABLE", OUT),
        ("http://schema.org/SoldOut", OUT),
        ({"@id": "schema:OutOfStock"}, OUT),
        ("in_stock", IN),
        ("Auf Lager", IN),
        ("https://schema.org/BackOrder", IN),
        ("Ask us", None),
    ],
)
def test_a_declared_availability(declared, stock):
    assert stock_of(html_of("", declared)) == stock


@pytest.mark.parametrize("declared", ["https://schema.org/BackOrder", "PreOrder"])
@pytest.mark.parametrize("button", ["", BUY])
def test_a_promise_yields_to_what_the_page_says(declared, button):
    assert stock_of(html_of(f"<p>Out of stock</p>{button}", declared)) == OUT


def test_the_declaration_decides_between_a_statement_and_a_button():
    shown = f"<p>Out of stock</p>{BUY}"
    assert [stock_of(html_of(shown, declared)) for declared in (IN, OUT, None)] == [IN, OUT, OUT]


@pytest.mark.parametrize(
    "notice",
    [
        "<div class=popup><p>Sorry, sold out</p></div>",
        "<p v-if=gone>Out of stock</p>",
        "<form><p>Out of stock</p><input type=email><button>Notify me</button></form>",
        "<div class=store-stock><b>Oban</b><p>Out of stock</p></div>",
        "<button><span>Add to cart</span><span>Sold out</span></button>",
    ],
)
def test_a_notice_that_is_kept_ready_or_is_a_branchs_does_not_outweigh_a_button(notice):
    assert stock_of(html_of(notice + BUY)) == IN


def test_a_back_in_stock_form_counts_without_a_button_to_buy():
    form = "<form><p>Out of stock</p><input type=email><button>Notify me</button></form>"
    assert stock_of(html_of(form)) == OUT


def test_a_page_that_states_both_is_not_taken_for_sold_out():
    shown = f"<p>In stock</p><p>Out of stock</p>{BUY}"
    assert stock_of(html_of(shown)) != OUT
    assert stock_of(html_of(shown, IN)) == IN
