"""Which of a card's links leads to the page that the card stands for."""

import re
from collections import Counter
from enum import IntEnum
from functools import lru_cache

from turbohtml import Element

from occam_crawler.page.prices import has_price
from occam_crawler.page.texts import parent_of

_LINKS_TRIED = 8
"""It bounds the work on a menu. A card has fewer: picture, title, brand, reviews and buttons."""

_NO_PAGE = re.compile(r"(?i)$|#(?!!?/.|!\w)|javascript\s*:")
"""`#reviews` is within the page, but `#/lamps` and `#!lamps` are routes of an app."""
_CART = r"(?:shopping|my|view|show)?[-_]?(?:cart|basket|wish[-_]?list)"
_VERB = r"(?:add|remove|delete|update|move|save|toggle)"
_END_OF_STEP = r"(?:\.(?:php|aspx?|html?|jsp|cfm|do|js))?(?=$|[/?&=#;])"
_CART_COMMAND = re.compile(
    rf"(?i){_VERB}(?:[-_]?(?:item|product))?[-_/]?(?:to|from)[-_]?{_CART}(?![a-z])"
    rf"|(?:^|[/?&=])(?:{_VERB}[-_]?{_CART}|{_CART}(?:/index)?[-_/]?{_VERB}){_END_OF_STEP}"
)
"""As in `?add-to-cart=7`, `/AddToBasket/7` and `/wishlist/index/add/7`."""
_CART_PAGE = re.compile(rf"(?i)(?:^|[/=]){_CART}{_END_OF_STEP}(?!/[a-z])")
"""As in `/cart?id=7` and `?route=checkout/cart`, but not `/laundry-basket` or `/basket/willow`."""
_IN_A_CATALOGUE = re.compile(
    rf"(?i)(?<![a-z])(?:p|products?|items?|c|category|collections?|tag|q)[/=]{_CART}"
)
"""As in `/products/basket`."""

_GROUPS = r"(?:brand|vendor|manufacturer|author|categor(?:y|ie)|tag|compan(?:y|ie)|employer)s?"
_PATH_OF_A_GROUP = re.compile(rf"(?i)/{_GROUPS}(?:/[^/?#]+/?(?:$|[?#])|\?)")
_CLASS_OF_A_GROUP = re.compile(
    rf"(?i)(?<![a-z])(?<!has-)(?<!with-)(?!(?:tag|category)[-_]*title)"
    rf"{_GROUPS}(?:[-_]*(?:name|links?|title|logo))?(?!\S)"
)
_PATH_OF_A_CATEGORY = re.compile(r"(?i)/(categor(y|ies)|tags?)/")
_CLASS_OF_A_TITLE = re.compile(r"(?i)title|name")
_CLASS_OF_AN_OVERLAY = re.compile(r"(?i)overlay|stretch|cover|inset|full|(card|product)[-_]*link")
_HEADINGS = "h1, h2, h3, h4, h5"
_IN_A_HEADING = f":is({_HEADINGS}) a"


class _Sign(IntEnum):
    """How strongly a link claims to be its card's own. Only their order matters."""

    NONE = 0
    GROUP = 1
    """It leads to the card's brand, category or author."""
    BARE = 2
    """It is empty, or is only a number."""
    TEXT = 3
    CATEGORY_AS_TITLE = 4
    """It is the card's own in a list of categories, where the others are to subcategories."""
    OVERLAY = 5
    PICTURE = 6
    TITLE = 7


def link_of(card: Element) -> str | None:
    """Return where a card leads: by its title, or else its picture, its overlay or any text.

    A link to its brand or category comes last. Of equals, the one that it repeats wins.
    """
    links = _links_in(card)
    if len(set(map(href_of, links))) == 1:  # As in most cards, there is nothing to rank.
        only = href_of(links[0])
        return only if not leads_to_no_page(only) and any(map(_sign_by_content, links)) else None
    signs = [(_sign_of(link, card), href_of(link)) for link in links]
    uses = Counter(href for _, href in signs)
    sign, href = max(signs, key=lambda each: (each[0], uses[each[1]]), default=(_Sign.NONE, ""))
    return href if sign else None


def has_clear_link(card: Element) -> bool:
    """Say whether a card has a link that is unlikely to be only its brand's, or an icon."""
    return any(_sign_of(link, card) >= _Sign.TEXT for link in _links_in(card))


def names_a_group(element: Element, card: Element) -> bool:
    """Say whether a part of a card names its brand, category or author, and not the card."""
    link = element if element.tag == "a" else element.select_one("a")
    if link is not None and _PATH_OF_A_GROUP.search(href_of(link)):
        return True
    parts = (each for each in (element, parent_of(element)) if card not in (element, each))
    return any(_is_class_of_a_group(each.attr("class") or "") for each in parts)


def _links_in(card: Element) -> list[Element]:
    """Return the links that may be a card's own. A section with an anchor has none."""
    if card.tag == "a":
        return [card]
    titles = card.select(_IN_A_HEADING)[:_LINKS_TRIED]
    best = max((_sign_of(link, card) for link in titles), default=None)
    if best in (None, _Sign.GROUP, _Sign.CATEGORY_AS_TITLE):
        return card.select("a")[:_LINKS_TRIED]
    return titles if best in (_Sign.TITLE, _Sign.PICTURE) else []


def _sign_of(link: Element, card: Element) -> _Sign:
    if leads_to_no_page(href_of(link)):
        return _Sign.NONE
    sign = _sign_by_content(link)
    if not (sign and names_a_group(link, card)):
        return sign
    if sign is _Sign.TITLE and _PATH_OF_A_CATEGORY.search(href_of(link)):
        return _Sign.CATEGORY_AS_TITLE
    return _Sign.GROUP


def _sign_by_content(link: Element) -> _Sign:
    text, classes = link.text.strip(), link.attr("class") or ""
    has_letters = any(map(str.isalpha, text))
    is_number = not has_letters and any(map(str.isdigit, text)) and not has_price(text)
    if (has_letters or is_number) and _is_a_title(link, classes):
        return _Sign.TITLE
    if link.select_one("img"):
        return _Sign.PICTURE
    if has_letters:
        return _Sign.TEXT
    if text:
        return _Sign.BARE if is_number else _Sign.NONE
    if _CLASS_OF_AN_OVERLAY.search(classes):
        return _Sign.OVERLAY
    return _Sign.NONE if link.select_one("*") else _Sign.BARE  # What it holds is an icon.


def _is_a_title(link: Element, classes: str) -> bool:
    if link.closest(_HEADINGS) or link.select_one(_HEADINGS):
        return True
    return bool(_CLASS_OF_A_TITLE.search(f"{classes} {parent_of(link).attr('class') or ''}"))


def href_of(link: Element) -> str:
    return (link.attr("href") or "").strip()


def leads_to_no_page(href: str) -> bool:
    """Say whether a link stays on its page, runs a script, or is to a cart or a wish list."""
    if _NO_PAGE.match(href):
        return True
    lower = href.lower()
    if not ("cart" in lower or "basket" in lower or "wish" in lower):
        return False
    if _CART_COMMAND.search(href):
        return True
    return bool(_CART_PAGE.search(href)) and not _IN_A_CATALOGUE.search(href)


@lru_cache(maxsize=4096)
def _is_class_of_a_group(classes: str) -> bool:
    return _CLASS_OF_A_GROUP.search(classes) is not None
