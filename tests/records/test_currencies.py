"""Which currency a page means by a sign that several countries share."""

import pytest

from occam_crawler import extract
from tests.support.store import described, page

NAMED = '<script>shop.currency = {"active": "CAD"}</script>'


@pytest.mark.parametrize(
    ("url", "language", "markup", "currency"),
    [
        ("shop.com/p", "en", "", None),
        ("shop.com/p", "en-US", "", "USD"),
        ("shop.com/en-au/p", "en", "", "AUD"),
        ("shop.com/ar/p", "ar", "", None),
        ("shop.com/p", "ca", "", None),
        ("shop.com/p", "en-US", " CAD", "CAD"),
        ("shop.co/p", "en", "", None),
        ("shop.com.co/p", "es", "", "COP"),
        ("shop.com/p", "en-US", NAMED, "CAD"),
        ("shop.com.au/p", "en", NAMED, None),
        ("shop.com/p", "en", f"{NAMED}<a data-currency=USD></a>", None),
        ("shop.com/p", "en", "<script>track({currency: 'EUR'})</script>", None),
        ("shop.com/p", "en-US", " NZD", "NZD"),
    ],
)
def test_a_dollar_sign(url, language, markup, currency):
    body = f"<h1>Deck lamp</h1><p class=price>$39.00{markup}</p><button>Add to cart</button>"
    html = page("Deck lamp", body + described("Lamp")).replace("en-GB", language)
    (record,) = extract(html, f"http://{url}", "product")
    assert (record["price"], record["currency"]) == ("39.00", currency)
