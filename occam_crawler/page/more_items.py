"""Whether a list visibly has more items than its page holds, and no link leads to them."""

import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Element

from occam_crawler.page.card_links import leads_to_no_page
from occam_crawler.page.inventory import Inventory
from occam_crawler.page.repeated_cards import repeated_cards
from occam_crawler.page.texts import parent_of, short_text, texts_in
from occam_crawler.page.visible import VisiblePage
from occam_crawler.page.words import fold


class MoreKind(StrEnum):
    LOAD_MORE = "load_more"
    INFINITE_SCROLL = "infinite_scroll"
    PAGER = "pager"


class MoreItems(NamedTuple):
    kind: MoreKind
    selector: str
    """The control to click. For an infinite scroll, the element that marks it."""


_CONTROLS = (
    "button, a:not([href^='/'], [href^=http]), [role=button], input[type=button], [onclick], "
    "[class*=more i]"
)
_PAGERS = "[class*=pagin i], [class*=pager i], [class*=paging i], [id*=pagin i], nav:has(button)"
_SCROLLERS = (
    "[class*=infinite i], [id*=infinite i], [class*=endless i], [class*=sentinel i], "
    "[id*=sentinel i], [data-infinite-scroll], [infinite-scroll], [hx-trigger*=revealed], "
    "[hx-trigger*=intersect]"
)
_NAMING = ("id", "data-testid", "data-action", "name", "rel", "aria-label", "title", "class")
_MORE_NAME = re.compile(r"(load|show|view|see|fetch)[-_ ]*(more|next)|more[-_ ]*(btn|button|items)")
_MORE_LABEL = re.compile(
    r"\b(load|show|view|see)\b.{0,12}\b(more|next)\b|^more( \w+)?$"
    r"|\b(mehr|weitere)\b.{0,20}(laden|zeigen)|\b(voir|afficher|charger) (plus|davantage)"
    r"|\b(ver|cargar|carregar|mostrar) (más|mais)|\b(carica|mostra|vedi) (altr|di più)"
    r"|\b(toon|laad) meer|\bmeer (laden|tonen)|\b(visa|ladda|vis|last|indlæs) (fler|mer)"
    r"|näytä lisää|(pokaż|załaduj) więcej|(načíst|zobrazit) (další|více)|daha fazla|xem thêm"
    r"|(показать|загрузить) (ещ[её]|больше)|показати ще|もっと見る|さらに表示|더 ?보기"
    r"|(加载|載入|查看|显示|顯示)更多|المزيد"
)
_OF_SOMETHING_ELSE = re.compile(r"(?i)filter|facet|review|comment|descri|detail|info|read|option")
_SLIDES = re.compile(r"(?i)slick|swiper|carousel|slide|owl-|splide|glide|marquee|animat")
_NEXT = re.compile(r"next|^[›»>→]$")
_NEXT_LINK = "link[rel~=next i][href], a[rel~=next i][href]"
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z_-]*")
"""A name with digits is likely to be generated, and to differ on the next page."""
_LONGEST_LABEL = 50
_LEAST_CARDS = 3
_NEAR = 8
"""How many texts may stand between a list and its control, as "24 of 310 items" does."""


def more_items(visible: VisiblePage) -> MoreItems | None:
    """Return how the page's list is continued, unless a link does that, which a crawl follows."""
    signs = [*_buttons(visible.body), *_pagers(visible.body), *_scrollers(visible.body)]
    if not signs or _links_to_next_page(visible.body):
        return None
    groups = repeated_cards(visible)
    lists = [[card for card in cards if not visible.is_elsewhere(card)] for cards in groups]
    longest = max(map(len, lists), default=0)
    main = [cards for cards in lists if len(cards) >= max(_LEAST_CARDS, longest / 2)]
    for kind, element in signs:
        if any(_continues(element, cards, kind) for cards in main):
            return MoreItems(kind, _selector_of(element, visible.body))
    return None


def may_have_more(body: Element, inventory: Inventory) -> bool:
    """Say, without a copy of the page or a search for its cards, whether it has any such sign."""
    signs = chain(
        _buttons(body),
        _pagers(body, inventory.possible(_PAGERS)),
        _scrollers(body, inventory.possible(_SCROLLERS)),
    )
    return next(signs, None) is not None


def _buttons(body: Element) -> Iterator[tuple[MoreKind, Element]]:
    for control in body.select(_CONTROLS):
        label = None if _is_a_link(control) else short_text(control, _LONGEST_LABEL)
        if label is None or control.select_one("a, button"):
            continue
        label = fold(label or control.attr("value") or "")
        names = f"{_names(control)} {_names(parent_of(control))}"
        says_more = _MORE_NAME.search(names) or _MORE_LABEL.search(label)
        if says_more and _is_enabled(control) and not _OF_SOMETHING_ELSE.search(label):
            yield MoreKind.LOAD_MORE, control


def _pagers(body: Element, selector: str = _PAGERS) -> Iterator[tuple[MoreKind, Element]]:
    """Yield a pager's control for the next page, or else that for its second."""
    for pager in body.select(selector):
        controls = pager.select("a, button, [role=button], [onclick], [data-page]")
        if any(map(_is_a_link, controls)) or _SLIDES.search(_names(pager)):
            continue
        following = [each for each in controls if _says_next(each)]
        second = [each for each in controls if each.text.strip() == "2"]
        for control in filter(_is_enabled, (following or second)[:1]):
            yield MoreKind.PAGER, control


def _scrollers(body: Element, selector: str = _SCROLLERS) -> Iterator[tuple[MoreKind, Element]]:
    for element in body.select(selector):
        if not _SLIDES.search(_names(element)):
            yield MoreKind.INFINITE_SCROLL, element


def _links_to_next_page(body: Element) -> bool:
    if any(map(_is_a_link, parent_of(body).select(_NEXT_LINK))):
        return True
    links = (link for pager in body.select(_PAGERS) for link in pager.select("a[href]"))
    return any(_is_a_link(link) for link in links if link.text.strip() == "2" or _says_next(link))


def _continues(element: Element, cards: list[Element], kind: MoreKind) -> bool:
    """Say whether an element comes right after a list. A scroller may also hold it, or end it."""
    last = cards[-1]
    if kind is MoreKind.INFINITE_SCROLL and element in (last, *islice(last.ancestors, 4)):
        return True
    around = (each for each in (last, *last.ancestors) if isinstance(each, Element))
    passed = 0
    for sibling in (each for holder in around for each in holder.next_siblings):
        if not isinstance(sibling, Element):
            continue
        if sibling == element or sibling in element.ancestors:
            return passed + _texts_before(element, sibling) <= _NEAR
        passed += len(texts_in(sibling))
        if passed > _NEAR:
            break
    return False


def _texts_before(element: Element, holder: Element) -> int:
    """Count a holder's texts before an element, other than a pager's numbers."""
    count = 0
    for node in holder.descendants if holder != element else ():
        if node == element:
            break
        count += not isinstance(node, Element) and any(map(str.isalpha, node.text))
    return count


def _selector_of(element: Element, body: Element) -> str:
    """Return a selector that matches only this element, by a name if it has one of its own."""
    steps: list[str] = []
    while element != body:
        for name in _simple_selectors(element):
            if len(body.select(selector := " > ".join([name, *steps]))) == 1:
                return selector
        before = (each for each in element.previous_siblings if isinstance(each, Element))
        place = 1 + sum(each.tag == element.tag for each in before)
        steps.insert(0, f"{element.tag}:nth-of-type({place})")
        element = parent_of(element)
    return " > ".join(["body", *steps])


def _simple_selectors(element: Element) -> Iterator[str]:
    if _IDENTIFIER.fullmatch(element.attr("id") or ""):
        yield f"#{element.attr('id')}"
    classes = list(filter(_IDENTIFIER.fullmatch, (element.attr("class") or "").split()))
    for name in sorted(classes, key=len, reverse=True):
        yield f"{element.tag}.{name}"
    for attribute in ("data-testid", "data-action", "name", "rel", "aria-label"):
        if re.fullmatch(r"[\w -]+", value := element.attr(attribute) or ""):
            yield f'{element.tag}[{attribute}="{value}"]'


def _says_next(control: Element) -> bool:
    said = (fold(control.text.strip()), _names(control), _names(parent_of(control)))
    return any(map(_NEXT.search, said))


def _is_a_link(element: Element) -> bool:
    return not leads_to_no_page((element.attr("href") or "").strip())


def _is_enabled(control: Element) -> bool:
    classes = f"{control.attr('class')} {parent_of(control).attr('class')}".split()
    is_marked = "disabled" in control.attrs or control.attr("aria-disabled") == "true"
    return not (is_marked or "disabled" in classes)


def _names(element: Element) -> str:
    return " ".join(filter(None, map(element.attr, _NAMING))).lower()
