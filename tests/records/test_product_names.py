"""Which of a page's texts is its product's name, where nothing is declared."""

import pytest

from occam_crawler import extract
from tests.support.store import described

TITLE = "Deck lamp | Chandlery"
OFFER = "<p class=price>£39.00</p><p>SKU: DL-7</p><button>Add to basket</button>"


def name_of(top, title=TITLE):
    html = f"<html lang=en-GB><meta charset=utf-8><title>{title}</title>{top}{OFFER}"
    (record,) = extract(html + described("Deck lamp"), "http://shop.test/p/771", "product")
    return record["name"]


@pytest.mark.parametrize(
    "top",
    [
        "<h1>Deck lamp <small class=sku>Item # 101095</small></h1>",
        "<h1><span class=badge>New</span> Deck lamp</h1>",
        "<h1><a class=brand href=/holt>Holt</a><span>Deck lamp</span></h1>",
        "<h1>Deck lamp <a href=#reviews>(12)</a></h1>",
        "<h1><span>Deck</span><span>lamp</span></h1>",
        "<h1>Deck<br>lamp</h1>",
        "<h1><a href=/>Chandlery</a></h1><h1>Deck lamp</h1>",
        "<h1>Deck lÃ¤mp</h1><img src=l.png alt='Deck lamp'>",
    ],
)
def test_a_heading_gives_the_name_without_its_other_parts(top):
    assert name_of(top) == "Deck lamp"


@pytest.mark.parametrize(
    "top",
    [
        "<h2>Deck lamp</h2>",
        "<h1>Product details</h1><img src=l.png alt='Deck lamp'><h3>Deck lamp</h3>",
        "<img src=l.png alt='Deck lamp'><div class=product-name>Deck lamp</div>",
    ],
)
def test_a_name_that_is_neither_in_the_title_nor_a_top_heading(top):
    assert name_of(top, "Chandlery") == "Deck lamp"


def test_a_brand_that_starts_the_title_is_not_the_name():
    top = """<h3>Holt</h3><h1>Deck lamp</h1><script>track("Holt")</script>"""
    assert name_of(top, "Holt Deck lamp - brass - Chandlery") == "Deck lamp"


def test_the_headings_spelling_wins_over_the_titles():
    assert name_of("<h1>Holt® Deck-Lamp</h1>", "holt deck lamp | Chandlery") == "Holt® Deck-Lamp"


def test_a_sign_in_an_element_of_its_own_stays_with_its_word():
    top = "<h1>Holt<sup>®</sup> deck lamp <span class=price>£39.00</span></h1>"
    assert name_of(top, "Holt deck lamp | Chandlery") == "Holt® deck lamp"
