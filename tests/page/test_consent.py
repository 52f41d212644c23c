"""Consent dialogs are no part of a page, and pages about consent are no dialogs."""

import pytest

from occam_crawler.page.page import Page
from occam_crawler.page.response import RawResponse

OWN = "<h1>Office</h1><p>Open from nine to five.</p>"
ASKING = (
    "<h1>Your choice</h1><p>We and our partners use cookies to count visits and to choose the "
    "offers that you see. You can change your mind at any time, from the foot of any page.</p>"
)


def content_of(body):
    headers = {"content-type": "text/html"}
    return Page(RawResponse("https://a.test/", body.encode(), 200, headers, rendered=True)).content


@pytest.mark.parametrize(
    "dialog",
    [
        f"<div class=cookie-modal>{ASKING}<button>Accept</button></div>",
        f"<div role=dialog>{ASKING * 6}<button>I agree</button></div>",
        f"<div class=x1 data-occam-floats>{ASKING}<a href=#>OK</a></div>",
        "<dialog open id=cmp>Tunatumia vidakuzi ili kujua idadi yenu.<button>Sawa</button>",
    ],
)
def test_a_dialog_is_left_out_however_short_the_page(dialog):
    content = content_of(OWN + dialog)
    assert content.text.split() == ["Office", "Open", "from", "nine", "to", "five."]
    assert content.has_consent_dialog and list(content.headings) == ["Office"]


@pytest.mark.parametrize(
    "body",
    [
        f"<main>{ASKING}<button>Accept</button></main>",
        f"<div class=cookie-box>{ASKING}<button>Print</button></div>",
        f"<div data-occam-floats><main>{ASKING}</main><button>Accept</button></div>",
        f"<div data-occam-floats>{ASKING}<p>{'Boats go at nine. ' * 30}<button>OK</button></div>",
        f"<div data-occam-floats>{ASKING}<button>Add to basket</button></div>",
    ],
)
def test_a_page_that_speaks_of_cookies_is_kept(body):
    content = content_of(body)
    assert "count visits" in content.text and not content.has_consent_dialog
