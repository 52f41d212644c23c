"""Pages that repeat a product's summary beside a review form, a gallery or the like."""

import re
from urllib.parse import parse_qsl, unquote

from turbohtml import Element

from occam_crawler.page.card_links import href_of, leads_to_no_page
from occam_crawler.page.texts import line_of
from occam_crawler.page.words import split_words
from occam_crawler.records.products.lists.card_urls import is_form_of, product_url
from occam_crawler.records.products.stock.availability import Stock
from occam_crawler.records.scraped_page import ScrapedPage
from occam_crawler.urls.hosts import same_site
from occam_crawler.urls.parsing import is_named_like_media, path_of, query_of

_PURPOSE = re.compile(
    r"(?:write|add)?reviews?|comments?|questions?|(?:tella|send|emaila)?friend|gallery|photos"
    r"|bewertung(?:en)?|avis|opiniones|recensioni|otzyvy"
)
_ROUTES = ("route", "action", "controller", "main_page", "view", "dispatch")
"""The parameters that choose a page, in a shop whose pages all have one path."""
_LETTERS = re.compile(r"[^\W\d_]+")


def is_a_side_page(page: ScrapedPage, stock: Stock) -> bool:
    """Say whether a page links to its product's own page, and is itself there for something else.

    Its URL says so, as `/lamp/reviews/add` does, or it has a form to write in and nothing to buy.
    """
    body, heading = page.visible.body, page.visible.heading
    purposes = set(filter(_PURPOSE.fullmatch, _words_of(page.url)))
    is_a_form = body.select_one("form textarea") is not None and not stock.is_shown
    if heading is None or not (purposes or is_a_form):
        return False
    name = _words_in(heading)
    purposes -= name
    links = ((link, url) for link in body.select("a[href]") if (url := _other_page(page, link)))
    for link, url in links:
        label, is_above = _words_in(link), _is_above(url, page.url)
        is_named = bool(label) and label == name
        has_a_purpose = bool(purposes - _words_of(url))
        if has_a_purpose and (is_named or (is_above and _is_its_page(link, url, name))):
            return True
        if is_a_form and is_named and heading in link.ancestors:
            return True
    return False


def _words_in(element: Element) -> set[str]:
    return set(split_words(line_of(element)))


def _is_above(url: str, here: str) -> bool:
    path = path_of(url).rstrip("/")
    return bool(path) and path_of(here).startswith(f"{path}/")


def _other_page(page: ScrapedPage, link: Element) -> str | None:
    href = href_of(link)
    url = None if leads_to_no_page(href) else product_url(page, href)
    if url is None or is_named_like_media(url) or not same_site(url, page.url):
        return None
    return None if is_form_of(page.url, url) and not _route_of(page.url) else url


def _route_of(url: str) -> list[str]:
    return [value for key, value in parse_qsl(query_of(url)) if key in _ROUTES]


def _words_of(url: str) -> set[str]:
    return set(_LETTERS.findall(" ".join([unquote(path_of(url)), *_route_of(url)]).lower()))


def _is_its_page(link: Element, url: str, name: set[str]) -> bool:
    """Say whether a link leads back from a form to write in, or its URL has most of a name."""
    if link.closest("form:has(textarea)"):
        return True
    words = {word for word in name if word.isalpha()}
    return 2 * len(words & _words_of(url)) > len(words)
