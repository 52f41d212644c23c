"""Cards and promotions: the parts of a page that stand for other pages."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import islice

from turbohtml import Element, Node

from occam_crawler.page.texts import names_of, parent_of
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
_ACTION = re.compile(r"^(#|javascript)|(?i:cart|basket)(?![a-z])|(?i:wishl)")
"""A link that leads to no page. `/ink-cartridges` and `/basketball` are pages."""
_CARD_WORDS, _CARD_DEPTH, _LINKS_TRIED = 180, 9, 8


def _words_in(element: Element) -> int:
    return count_words(element.text)


class Cards:
    """The one rule for what a card is, for records and for the main content alike.

    A card is a small element that links to another page and does not hold this page's heading. It
    is one of several that are alike, and that do not all lead to the same place. Callers only say
    where to look: around prices, say, or at the boxes that have a linked picture.
    """

    def __init__(self, heading: Element | None, words: Callable[[Element], int] = _words_in):
        """`words` gives an element's size, for a caller that has already counted it."""
        self._around_heading: set[Node] = {heading, *heading.ancestors} if heading else set()
        self._words = words
        # An element that holds a whole list is asked about once for each of its items.
        self._link_of = cache(link_of)

    def among(
        self, candidates: Iterable[Element], is_wanted: Callable[[Element], bool] | None = None
    ) -> list[list[Element]]:
        """Return the cards among some elements that have links, in groups of like ones.

        `is_wanted` narrows the candidates. It is asked only about those that are small enough.
        """
        alike = defaultdict(list)
        settings: dict[Element, object] = {}
        for each in candidates:
            if self._holds_the_page(each) or self._words(each) > _CARD_WORDS:
                continue
            if is_wanted is None or is_wanted(each):
                parent = parent_of(each)
                if parent not in settings:
                    settings[parent] = _setting_of(parent)
                alike[kind_of(each), settings[parent]].append(each)
        return list(filter(self._lead_to_several_pages, alike.values()))

    def candidates_around(self, marks: Iterable[Element]) -> list[Element]:
        """Return, for each mark, the least element around it that has a link."""
        linked: dict[Element, None] = {}
        for mark in marks:
            for each in (mark, *islice(mark.ancestors, _CARD_DEPTH)):
                if not isinstance(each, Element) or self._holds_the_page(each):
                    break
                if self._link_of(each):
                    linked[each] = None
                    break
        return list(linked)

    def _lead_to_several_pages(self, group: Iterable[Element]) -> bool:
        links = filter(None, map(self._link_of, group))
        first = next(links, None)
        return any(link != first for link in links)

    def _holds_the_page(self, element: Element) -> bool:
        return element in self._around_heading or element.tag == "body"


def link_of(card: Element) -> str | None:
    """Return where a card leads: its link that has a name or a picture."""
    links = (
        [card] if card.tag == "a" else card.select(":is(h1, h2, h3, h4, h5) a") or card.select("a")
    )
    for link in links[:_LINKS_TRIED]:
        href = (link.attr("href") or "#").strip()
        if not _ACTION.search(href) and (
            any(map(str.isalpha, link.text)) or link.select_one("img")
        ):
            return href
    return None


def kind_of(element: Element) -> tuple[str, str]:
    """Return what like elements share: the tag, and the first class without its digits."""
    return element.tag, _first_class(element.attr("class") or "")


def _setting_of(parent: Element) -> tuple[object, ...]:
    """Return what the parents of like cards share, as the rows of one grid do."""
    return kind_of(parent), kind_of(parent_of(parent))


@lru_cache(maxsize=4096)
def _first_class(classes: str) -> str:
    return re.sub(r"\d+", "", classes.strip().partition(" ")[0])


def is_named_as_elsewhere(element: Element) -> bool:
    """Say whether an element's tag, class or id says that it is about other things."""
    return _names_elsewhere(f"{element.tag} {names_of(element)}")


@lru_cache(maxsize=8192)
def _names_elsewhere(names: str) -> bool:
    return _ELSEWHERE.search(names) is not None
