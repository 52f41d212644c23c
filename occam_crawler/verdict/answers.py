"""Pages that say "nothing found", "unavailable" or "moved" as their content, and are no walls."""

import re
from collections.abc import Sequence

from occam_crawler.page.page import Page
from occam_crawler.page.prices import has_price
from occam_crawler.page.words import fold
from occam_crawler.verdict.markers import Wall

_SEARCH_URL = re.compile(r"(?i)[?&](q|s|query|search\w*|keywords?|term)=|/(search|suche)\b")
_SEARCH_TITLE = re.compile(
    r"(?i)\bsearch\b|\bresults? for\b|\bsuch(e|ergebnis)|recherche|búsqueda|ricerca|поиск|検索|搜索"
)
_NO_MATCH = re.compile(
    r"(?i)\bno (products?|results?|items?|matches)( were)? (found|match|available|in this)"
    r"|\b(0|no) results\b"
)
_OF_THE_PAGE = re.compile(
    r"(?i)\b(404|50[0-4])\b|error occurred|went wrong|maintenance"
    r"|\b(page|site|website|server|service|store|shop)\b[^.]{0,40}(not\b|n't|no longer|unavailable)"
    r"|(find|locate) (the|that|this) page"
)
_OUT_OF_STOCK = re.compile(
    r"(?i)currently unavailable|out of stock|sold out|(temporarily|currently) not available"
    r"|(derzeit|zurzeit) nicht (verfügbar|lieferbar)|actuellement indisponible|no disponible"
)
_STATUS = re.compile(r"(?<![\w.:/-])(40[0134589]|41[03]|42[29]|50[0-4])(?![\w.:/-]\w)\b")
_SEVERAL = 3
_MOVED = re.compile(r"(?i)\bthis \w+ (has been|has|was) (moved|renamed|merged) (to|into) (the )?")
_WITHIN_THE_SITE = "a[href]:not([href*='//'], [href='/'], [href^='#'])"
_POPUP = ", ".join(
    f"[{attribute}*={name} i]"
    for attribute in ("class", "id")
    for name in ("popup", "pop-up", "popover", "modal", "dialog", "toast", "lightbox")
)
_ENABLED_BUTTON = f":is(button, input[type=submit i]):not([disabled], :is({_POPUP}) *)"
_ITEM = re.compile(r"(?i)\b(item|product|stock|notify me|wish ?list|artikel|produit|producto)\b")


def is_an_answer(page: Page, wall: Wall | None) -> bool:
    """Say whether a page only reports on a search, on stock or on a move, or explains errors.

    `wall` is the one whose phrases it has, if any.
    """
    title = f"{page.markup.title} {' '.join(page.content.headings[:1])}"
    text = page.content.text[:4000]
    if len(set(_STATUS.findall(text))) >= _SEVERAL and not _STATUS.search(title):
        return True
    if wall not in (None, Wall.NOT_FOUND, Wall.ERROR) or _OF_THE_PAGE.search(f"{title} {text}"):
        return False
    if _NO_MATCH.search(text) or _names_its_new_place(page, text):
        return True
    if _SEARCH_URL.search(page.response.url) or _SEARCH_TITLE.search(title):
        return wall is Wall.NOT_FOUND or bool(_OUT_OF_STOCK.search(text))
    is_product = "product" in page.subject.kinds.lower() or has_price(text) or _ITEM.search(text)
    return bool(is_product and _OUT_OF_STOCK.search(text))


def is_a_spare_popup(page: Page, phrases: Sequence[str]) -> bool:
    """Say whether only a popup has some phrases, on a page that has a price and a button.

    Shops keep "This item is no longer available" in one, and a linked style sheet hides it.
    """
    content = page.content
    rest = " ".join(content.text.split())
    for popup in content.texts(_POPUP):
        rest = rest.replace(" ".join(popup.split()), " ", 1)
    said, said_outside = fold(content.text), fold(f"{page.markup.title} {rest}")
    is_only_there = all(each in said and each not in said_outside for each in phrases)
    return is_only_there and has_price(rest) and content.has(_ENABLED_BUTTON)


def _names_its_new_place(page: Page, text: str) -> bool:
    """Say whether it reads like "This chapter has moved to LINK", with a link into its own site."""
    text = " ".join(text.split())
    moved = _MOVED.search(text)
    if moved is None:
        return False
    labels = (" ".join(label.split()) for label in page.content.texts(_WITHIN_THE_SITE))
    return text.startswith(tuple(filter(None, labels)), moved.end())
