"""Noticing that a rule for a page's price has matched what may not be that page's price."""

from decimal import Decimal
from itertools import islice
from weakref import WeakKeyDictionary

from turbohtml import Element

from occam_crawler.page.prices import has_price
from occam_crawler.page.texts import line_of, parent_of, short_text, texts_in
from occam_crawler.records.products.own_product import LIKELY
from occam_crawler.records.products.prices.tags import PriceTags
from occam_crawler.records.rivals import best_of
from occam_crawler.records.schema import FieldType
from occam_crawler.records.scraped_page import ScrapedPage

_LEVELS, _A_CARD = 5, 400
"""A card's link is at most this many elements out from its price, in this many characters."""
_FACES = "a[href]:has(img, h2, h3, h4, h5, h6), :is(h2, h3, h4, h5, h6) a[href]"
_PICTURES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".avif")

_own_prices = WeakKeyDictionary[ScrapedPage, Decimal | None]()


def own_price(scraped: ScrapedPage) -> Decimal | None:
    """Return the price that a page shows for its own product, if the built-in model sees one."""
    if scraped not in _own_prices:
        tag = best_of(PriceTags(scraped).chances, LIKELY)
        _own_prices[scraped] = tag.amount if tag else None
    return _own_prices[scraped]


def is_in_a_card(scraped: ScrapedPage, element: Element) -> bool:
    """Say whether an element's price is in a small box that leads to another page.

    A lone box counts too, since a page may have only one related product.
    """
    element = next((parent_of(t) for t in texts_in(element) if has_price(t.data)), element)
    for box in (element, *islice(element.ancestors, _LEVELS)):
        if not isinstance(box, Element) or box.select_one("h1") or not short_text(box, _A_CARD):
            return False
        links = [box] if box.tag == "a" else box.select(_FACES)
        if any(_leads_away(scraped, link) and _least_priced(link) == box for link in links):
            return True
    return False


def _least_priced(link: Element) -> Element | None:
    """Return the least element around a link that has a price, which is the link's own card."""
    around = (each for each in (link, *link.ancestors) if isinstance(each, Element))
    return next((each for each in around if has_price(line_of(each))), None)


def _leads_away(scraped: ScrapedPage, link: Element) -> bool:
    """A link to the page itself, to one of its variants or to a larger picture does not."""
    url = scraped.values.typed(link.attr("href") or "", FieldType.URL)
    if url is None:
        return False
    address = _without_query(url)
    has_own_query = "?" in url and "?" in scraped.url and url.partition("#")[0] != scraped.url
    is_other = has_own_query or address != _without_query(scraped.url)
    return is_other and not address.lower().endswith(_PICTURES)


def _without_query(url: str) -> str:
    return url.partition("#")[0].partition("?")[0]
