"""What the amount in an element is for."""

import pytest
import turbohtml

from occam_crawler.page.price_roles import PriceRole, role_of

CHARGED, OLD, OTHER = PriceRole


@pytest.mark.parametrize(
    ("html", "role"),
    [
        ("<del><b id=it>$100</b></del> <span>$80</span>", OLD),
        ("<p id=it><del>$100</del> <span>$80</span></p>", OLD),
        ("<del>$100</del> <span id=it>$80</span>", CHARGED),
        ("<p>RRP <span id=it>$80</span></p><p>$80</p>", OLD),
        ("<p>RRP $80</p><p id=it>$80</p>", CHARGED),
        ("<p>Was <b id=it>$90</b> now <b>$80</b></p>", OLD),
        ("<p>Was <b>$90</b> now <b id=it>$80</b></p>", CHARGED),
        ("<p id=it>$90 (RRP)</p><p>$80</p>", OLD),
        ("<dl><dt>List price<dd id=it>$80<dt>Price<dd>$80</dl>", OLD),
        ("<dl><dt>List price<dd>$80<dt>Price<dd id=it>$80</dl>", CHARGED),
        ("<p class=listPrice><b id=it>$80</b></p><p>$80</p>", OLD),
        ("<p class=has-old-price id=it>$80</p>", CHARGED),
        ("<p>$80</p><p>Delivery: <b id=it>$4</b></p>", OTHER),
        ("<p>$80</p><p class=shipping-cost id=it>4.00</p>", OTHER),
        ("<p>$80</p><p><b id=it>$8</b> per month</p>", OTHER),
        ("<p>Free delivery</p><p id=it>$80</p><p>$4 gift wrap</p>", CHARGED),
        ("<meta id=it itemprop=price content=80>", CHARGED),
    ],
)
def test_the_role_of_an_amount(html, role):
    assert role_of(turbohtml.parse(f"<main>{html}</main>").select_one("#it")) is role
