"""Values that are read from what a page shows, each with its evidence."""

import re
from collections.abc import Callable, Iterator

from turbohtml import Element

from occam_crawler.page.card_links import link_of, names_a_group
from occam_crawler.page.texts import line_of
from occam_crawler.page.visible import NAMES, VisiblePage
from occam_crawler.records.schema import Found, first


def labelled(
    visible: VisiblePage, label: re.Pattern[str], accept: Callable[[str], object] = bool
) -> Iterator[Found]:
    """Yield the page's own values whose label is a match, in the order of the page."""
    for name, value in visible.labelled(label):
        if accept(value):
            yield Found(value, f"shown beside {name!r}")


def name_of(card: Element) -> Found | None:
    """Return a card's title, or else what its picture or link is called, or else its brand."""
    group = None
    for element, text in _titles_in(card):
        found = Found(uncut(text, element), "shown in its card")
        if not names_a_group(element, card) or _has_link_of(element, card):
            return found
        group = group or found
    return first(_labels_in(card)) or group


def _titles_in(card: Element) -> Iterator[tuple[Element, str]]:
    """Yield the likeliest first. A number such as "1984" is a title only if it is marked as one."""
    for selector in ("h1, h2, h3, h4, h5", NAMES, "a[href]"):
        for element in card.select(selector):
            text = line_of(element)
            is_numbered = text.isdecimal() and selector != "a[href]" and _is_linked(element)
            if is_numbered or sum(map(str.isalpha, text)) > 1:
                yield element, text


def _has_link_of(element: Element, card: Element) -> bool:
    link = link_of(element)
    return link is not None and link == link_of(card)


def _is_linked(element: Element) -> bool:
    return element.closest("a[href]") is not None or element.select_one("a[href]") is not None


def uncut(text: str, element: Element) -> str:
    """Return the whole of a name that ends in dots, if a `title` has it."""
    whole = (element.select_one("a[title]") or element).attr("title") or ""
    is_cut = text.endswith(("...", "…")) and whole.startswith(text.rstrip(".… "))
    return " ".join(whole.split()) if is_cut else text


def _labels_in(card: Element) -> Iterator[Found]:
    for picture in card.select("img[alt]")[:1]:
        yield Found(" ".join((picture.attr("alt") or "").split()), "its picture")
    for link in card.select("a[aria-label]"):
        if (link.attr("href") or "").strip() == link_of(card):
            yield Found(" ".join((link.attr("aria-label") or "").split()), "its link's label")
