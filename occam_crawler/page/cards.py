"""Cards and promotions: the parts of a page that stand for other pages."""

import re
from functools import lru_cache

from turbohtml import Element

from occam_crawler.page.texts import names_of
from occam_crawler.page.words import count_words

_PROMOTIONS = """
    related recommended recommendations recommend upsell upsells crosssell similar recently
    sponsored newsletter minicart
    """.split()  # noqa: SIM905
"""The words by which a class or an id says that an element is about other things."""
NAMES_OF_NO_CONTENT = frozenset(_PROMOTIONS) | frozenset(
    """
    popular trending promo promotion advert advertisement ads subscribe share sharing social
    breadcrumb breadcrumbs pagination pager calendar weather ticker poll signature postprofile
    """.split()  # noqa: SIM905
)
"""What is no part of the main content. A product's own price may still be in a `promo`."""
_ELSEWHERE = re.compile(
    f"(?i){'|'.join(_PROMOTIONS)}"
    r"|up-sell|cross-sell|mini-cart|cart-?(drawer|popup|summary)|sponsor|also|suggest|\bsims\b"
    r"|footer|\bnav(bar|igation)?\b|carousel"
    r"|accessor|compar|bundle|together|warrant|insuran|protection"
)
"""What has no value of the page's own. A warranty or a comparison may still be content."""
_ACTION = re.compile(r"^(#|javascript)|(?i:cart|basket|wishl)")
_CARD_WORDS = 180


def link_of(card: Element) -> str | None:
    """Return where a card leads: its link that has a name or a picture."""
    links = (
        [card] if card.tag == "a" else card.select(":is(h1, h2, h3, h4, h5) a") or card.select("a")
    )
    for link in links[:8]:
        href = (link.attr("href") or "#").strip()
        if not _ACTION.search(href) and (
            link.select_one("img") or any(map(str.isalpha, link.text))
        ):
            return href
    return None


def is_card_sized(element: Element) -> bool:
    return count_words(element.text) <= _CARD_WORDS


def kind_of(element: Element) -> tuple[str, str]:
    """Return what like elements share: the tag, and the first class without its digits."""
    return element.tag, re.sub(r"\d+", "", (element.attr("class") or "").strip().partition(" ")[0])


def is_named_as_elsewhere(element: Element) -> bool:
    """Say whether an element's tag, class or id says that it is about other things."""
    return _names_elsewhere(f"{element.tag} {names_of(element)}")


@lru_cache(maxsize=8192)
def _names_elsewhere(names: str) -> bool:
    return _ELSEWHERE.search(names) is not None
