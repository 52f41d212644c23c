"""A page's repeated cards, and the signs that their list goes on."""

import pytest

from occam_crawler.page.inventory import Inventory
from occam_crawler.page.more_items import more_items
from occam_crawler.page.page import Page
from occam_crawler.page.repeated_cards import repeated_cards
from occam_crawler.page.response import RawResponse
from tests.support.store import page

CARD = "<div class=card><h3><a href=/p/{0}>Item {0}</a></h3><p>In Oban</p></div>"


def visible(body):
    html = page("Items", f"<h1>Items</h1>{body}").encode()
    return Page(RawResponse("http://a.test/", html, headers={"content-type": "text/html"})).visible


def more_in(body):
    page = visible(body)
    return more_items(page, Inventory(page.body))


def cards(numbers=range(5), design=CARD):
    return "".join(map(design.format, numbers))


@pytest.mark.parametrize(
    "body",
    [
        cards(),
        "".join(f"<div class=row>{cards(row)}</div>" for row in ((0, 1), (2, 3), (4,))),
        cards(design="<a class=card href=/p/{0}><b>Item {0}</b><i>In Oban</i></a>"),
        cards(design="<p class=card><a href=/acme>Acme</a> <a href=/p/{0}>Item {0}</a></p>"),
        f"<table>{cards(design='<tr class=card><td><a href=/p/{0}>Item {0}</a><td>Oban')}</table>",
        cards().replace("class=card", "class='featured card'", 1),
        cards().replace("In Oban", "A long description. " * 200, 1),
    ],
    ids=["plain", "rows", "links", "brands", "table", "featured", "long"],
)
def test_each_card_is_found_whole(body):
    (group,) = repeated_cards(visible(body))
    assert [card.matches(".card") for card in group] == [True] * 5
    assert all(f"Item {number}" in card.text for number, card in enumerate(group))


@pytest.mark.parametrize(
    "body",
    [
        cards(),
        "".join(f"<div class=row>{cards(row)}</div>" for row in ((0, 1), (2, 3), (4,))),
        cards(design="<a class=card href=/p/{0}><b>Item {0}</b><i>In Oban</i></a>"),
        f"<table>{cards(design='<tr class=card><td><a href=/p/{0}>Item {0}</a><td>Oban')}</table>",
        cards().replace("</p>", "</p>" + "<b>More text</b>" * 12),
    ],
    ids=["siblings", "rows", "links", "table", "wordy"],
)
def test_a_button_is_found_after_any_kind_of_card(body):
    assert more_in(f"{body}<button id=go>Load more</button>") == ("load_more", "#go")


def test_a_menu_is_no_group_of_cards():
    assert repeated_cards(visible(cards(design="<li><a href=/p/{0}>Item {0}</a>"))) == []


@pytest.mark.parametrize(
    ("after", "kind", "selector"),
    [
        ("<button class='btn load-more'>Rohkem</button>", "load_more", "button.load-more"),
        ("<p>5 von 80</p><a href=# id=go>Weitere Artikel laden</a>", "load_more", "#go"),
        (
            "<p class=end><button>もっと見る</button></p>",
            "load_more",
            "p.end > button:nth-of-type(1)",
        ),
        ("<div class=loadMore><b>Rohkem</b></div>", "load_more", "div.loadMore"),
        ("<div id=scroll-sentinel></div>", "infinite_scroll", "#scroll-sentinel"),
        (
            "<p class=pagination><button>1</button><button aria-label=Next>›</button></p>",
            "pager",
            'button[aria-label="Next"]',
        ),
    ],
)
def test_a_list_that_has_more(after, kind, selector):
    assert more_in(f"<div>{cards()}</div>{after}") == (kind, selector)


@pytest.mark.parametrize(
    "body",
    [
        cards(),
        "<button>Load more</button>",
        f"{cards()}<button disabled>Load more</button>",
        f"{cards()}<button hidden>Load more</button>",
        f"{cards()}<a href=?page=2>Load more</a>",
        f"{cards()}<button>Load more</button><a rel=next href=?page=2>2</a>",
        f"{cards()}<button>Show more reviews</button>",
        f"<aside><button>Show more</button></aside>{cards()}",
        cards(design=CARD.replace("</p>", "</p><button>Show more</button>")),
        f"{cards()}<p class=swiper-pagination><button>1</button><button>2</button></p>",
        f"{cards()}<p class=pager><button>2</button><button class=next disabled>›</button></p>",
    ],
)
def test_a_list_that_is_whole_or_goes_on_by_a_link(body):
    assert more_in(body) is None
