"""A notice that a shop keeps in a popup does not make its product's page a missing one."""

import pytest

from occam_crawler.page.page import Page
from occam_crawler.page.response import HTML_IN_UTF8, RawResponse
from occam_crawler.verdict.classifier import classify
from tests.support.store import described, page

NOTICE = "This item is no longer available"
POPUP = f"<div class=popup>{NOTICE}</div>"
BUY = "<button>Add to basket</button>"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (BUY + POPUP, None),
        (POPUP, "not_found"),
        (f"<button disabled>Add to basket</button>{POPUP}", "not_found"),
        (f"{BUY}<p>{NOTICE}.</p>", "not_found"),
        (f"{BUY}{POPUP}<p>{NOTICE}.</p>", "not_found"),
    ],
)
def test_a_notice_on_a_short_product_page(body, reason):
    html = page("Deck lamp", f"<h1>Deck lamp</h1><p>£19.00</p>{body}{described('Deck lamp')}")
    response = RawResponse("http://shop.test/p/lamp", html.encode(), headers=HTML_IN_UTF8)
    assert classify(Page(response)).reason == reason
