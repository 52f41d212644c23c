"""Variants that are only in a menu, and the menus that are of something else."""

import pytest

from occam_crawler import extract
from tests.support.store import described, page

IN, OUT = "InStock", "OutOfStock"
URL = "http://shop.test/p/tee"


def tee(menus, after="", url=URL):
    form = f"<form action=/cart/add>{menus}<button>Add to cart</button></form>"
    body = f"<h1>Sailing tee</h1><p class=price>$19.00</p>{form}{described('Tee')}{after}"
    (record,) = extract(page("Sailing tee", body), url, "product")
    return record


def values(menus, *keys):
    return [tuple(map(each.get, ("name", *keys))) for each in tee(menus)["variants"]]


def select(title, *choices):
    options = "".join(each if each[0] == "<" else f"<option>{each}" for each in choices)
    return f"<label for=m>{title}</label><select id=m name=m>{options}</select>"


def radios(title, *choices):
    labels = "".join(f"<label><input type=radio name=m> {each}</label>" for each in choices)
    return f"<fieldset><legend>{title}</legend>{labels}</fieldset>"


@pytest.mark.parametrize("menu", [select, radios])
@pytest.mark.parametrize(
    "choices",
    [
        ("M - $19.00", "XL - $25.00"),
        ("M-$19.00", "XL-$25.00"),
        ("M ($19.00 USD)", "XL ($25.00 USD)"),
        ("$19.00 - M", "$25.00 - XL"),
        ("M", "XL (+$6.00)"),
        ("M +$0.00", "XL + $6.00"),
        ("M: $19.00", "XL: $25.00 (was $30.00)"),
    ],
)
def test_a_price_in_a_choices_text(menu, choices):
    markup = menu("Size", *choices)
    assert values(markup, "price") == [("M", "19.00"), ("XL", "25.00")]
    assert tee(markup)["price"] == "19.00"


def test_a_reduction_and_a_struck_price():
    assert values(select("Size", "M", "XS (-$2.00)"), "price")[1] == ("XS", "17.00")
    markup = radios("Size", "M $19.00", "XL <del>$25.00</del> $15.00")
    assert values(markup, "price", "regularPrice")[1] == ("XL", "15.00", "25.00")


@pytest.mark.parametrize(
    ("marked", "prices"),
    [
        (("19.00", "25.00"), ["19.00", "25.00"]),
        (("1900", "2500"), ["19.00", "25.00"]),
        (("0", "6"), ["19.00", "25.00"]),
        (("700", "900"), [None, None]),
    ],
)
def test_the_shown_price_tells_what_an_attribute_means(marked, prices):
    options = (f"<option data-sku=T-{n} data-price={each}>No. {n}" for n, each in enumerate(marked))
    assert values(select("Model", *options), "sku", "price") == [
        ("No. 0", "T-0", prices[0]),
        ("No. 1", "T-1", prices[1]),
    ]


def test_a_price_that_cannot_be_worked_out_stays_in_the_name():
    markup = select("Size", "M", "<option selected>XL (+$6.00)")
    assert values(markup, "price") == [("M", None), ("XL (+$6.00)", None)]


@pytest.mark.parametrize(
    "gone",
    [
        "M (sold out)",
        "M - Out of stock",
        "M – ausverkauft",
        "M Sold out",
        "<option disabled>M",
        "<option class=out-of-stock>M",
        "<option data-stock=0>M",
    ],
)
def test_a_size_that_is_sold_out(gone):
    markup = select("Size", "<option value=''>Pick one", "S", gone)
    assert values(markup, "availability") == [("S", IN), ("M", OUT)]
    assert tee(markup)["availability"] == IN


def test_a_menu_that_marks_nothing_or_is_all_disabled_says_nothing_of_stock():
    for state in ("", "disabled"):
        markup = select("Size", f"<option {state}>S", f"<option {state}>M")
        assert values(markup, "availability", "price") == [("S", None, None), ("M", None, None)]


def test_two_menus_are_not_multiplied_out():
    markup = select("Size", "S", "M (+$1.00)") + radios("Colour: Red", "Red", "Blue")
    assert values(markup, "price") == [
        ("Size: S", "19.00"),
        ("Size: M", "20.00"),
        ("Colour: Red", None),
        ("Colour: Blue", None),
    ]


def test_the_url_may_ask_for_a_choice():
    markup = "<select name=id><option value=401>M - $19.00<option value=402>XL - $25.00</select>"
    assert tee(markup, url=f"{URL}?variant=402")["price"] == "25.00"


@pytest.mark.parametrize("menu", [select, radios])
@pytest.mark.parametrize(
    "choices",
    [
        ("Quantity", "1 - $19.00", "2 - $38.00"),
        ("", "1", "2", "3"),
        ("Sort by", "Size", "Price"),
        ("Country", "Chile", "Peru"),
        ("Currency", "USD $19.00", "EUR €17.00"),
        ("Delivery", "Standard", "Express (+$6.00)"),
        ("", "Standard shipping", "Express shipping (+$6.00)"),
        ("Warranty", "1 year", "3 years (+$6.00)"),
        ("Garantie", "12 Monate", "24 Monate (+6,00 €)"),
        ("Gift wrap colour", "Red (+$2.00)", "Gold (+$3.00)"),
        ("Ribbon colour", "None", "Gold (+$3.00)"),
        ("Monogram", "No", "Yes (+$3.00)"),
        ("Instalments", "1 x $19.00", "2 x $9.50"),
    ],
)
def test_other_menus_are_no_variants(menu, choices):
    assert tee(menu(*choices))["variants"] is None


@pytest.mark.parametrize(
    "choices",
    [
        ("Wood", "Pine", "Oak (+$6.00)"),
        ("Style", "Wrap front", "Wrap back"),
        ("Pack size", "6", "12"),
        ("Größe", "38", "40"),
        ("", "S", "M"),
        ("Roast", "Light - $19.00", "Dark - $21.00"),
    ],
)
def test_menus_that_only_resemble_those_are_kept(choices):
    assert len(tee(select(*choices))["variants"]) == 2


def test_another_products_menu_is_not_the_pages():
    menu = f"<form>{select('Size', 'S - $5.00', 'M - $6.00')}<button>Add to cart</button></form>"
    card = f"<div><a href=/p/cap><img src=/cap.jpg>Cap</a>{menu}</div>"
    for other in (f"<div class=related>{menu}</div>", f"<section>{card * 2}</section>"):
        assert tee("", other)["variants"] is None
