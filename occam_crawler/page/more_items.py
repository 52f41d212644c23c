"""Whether a list visibly has more items than its page holds, and no link leads to them."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Element

from occam_crawler.page.card_links import leads_to_no_page
from occam_crawler.page.cards import are_alike
from occam_crawler.page.inventory import Inventory
from occam_crawler.page.repeated_cards import is_more_than_a_link, repeated_cards
from occam_crawler.page.texts import parent_of, texts_in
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


_CONTROLS = "button, a:not([href^='/'], [href^=http]), [role=button], input[type=button], [onclick]"
_MORE_CLASS = re.compile(r"more(?:btn|button|(?<=(?:load|show|view)more)|(?<=seemore))")
"""A page with such a class, or with `more`, may have a control that is a plain element."""
_PAGERS = "[class*=pagin i], [class*=pager i], [class*=paging i], [id*=pagin i], nav:has(button)"
_SCROLLERS = (
    "[class*=infinite i], [id*=infinite i], [class*=endless i], [class*=sentinel i], "
    "[id*=sentinel i], [data-infinite-scroll], [infinite-scroll], [hx-trigger*=revealed], "
    "[hx-trigger*=intersect]"
)
_NAMING = ("id", "data-testid", "data-action", "name", "rel", "aria-label", "title", "class")
_MAY_BE_NAMED_MORE = ", ".join(f"[{name}*=more i], [{name}*=next i]" for name in _NAMING)
"""It spares most controls the reading of their names."""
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
_MARGINS = ":is(header, footer):not(main *, article *, section *), header nav, [role=menubar]"
_LONGEST_LABEL, _A_PADDED_LABEL = 50, 1000
_LEAST_CARDS = 3
_NEAR = 8
"""How many texts may stand between a list and its control, as "24 of 310 items" does."""


def more_items(visible: VisiblePage, inventory: Inventory) -> MoreItems | None:
    """Return how the page's list is continued, unless a link does that, which a crawl follows.

    Every page of a crawl is asked, so its cards are only looked for if a sign may follow some.
    """
    body = visible.body
    found = chain(_buttons(body, inventory), _pagers(body, inventory), _scrollers(body, inventory))
    signs = [(kind, element) for kind, element in found if _may_end_a_list(kind, element)]
    if not signs or _links_to_next_page(body, inventory):
        return None
    groups = repeated_cards(visible)
    lists = [[card for card in cards if not visible.is_elsewhere(card)] for cards in groups]
    longest = max(map(len, lists), default=0)
    main = [cards for cards in lists if len(cards) >= max(_LEAST_CARDS, longest / 2)]
    for kind, element in signs:
        if any(_continues(element, cards, kind) for cards in main):
            return MoreItems(kind, _selector_of(element, body))
    return None


def _may_end_a_list(kind: MoreKind, sign: Element) -> bool:
    """Say whether something like a card comes just before a sign, or is in a scroller."""
    if kind is not MoreKind.PAGER and sign.closest(_MARGINS):
        return False
    own = [sign] if kind is MoreKind.INFINITE_SCROLL else []
    passed = 0
    for part in chain(own, _elements_before(sign)):
        if _ends_in_a_card(part):
            return True
        passed += 0 if part in own else len(list(islice(part.stripped_strings, _NEAR + 1)))
        if passed > _NEAR:
            break
    return False


def _elements_before(element: Element) -> Iterator[Element]:
    """Yield the siblings before an element and before each of its ancestors, the nearest first."""
    for holder in (element, *element.ancestors):
        yield from (each for each in holder.previous_siblings if isinstance(each, Element))


def _ends_in_a_card(part: Element) -> bool:
    """Say whether one of its last links is in an element like a card, which has a like sibling."""
    for link in [part] if part.tag == "a" else part.select("a[href]")[-_NEAR:]:
        for each in (link, *link.ancestors):
            if isinstance(each, Element) and _is_like_the_one_before(each):
                return True
            if each == part:
                break
    return False


def _is_like_the_one_before(card: Element) -> bool:
    before = (each for each in card.previous_siblings if isinstance(each, Element))
    return any(are_alike(card, each) for each in islice(before, 2)) and is_more_than_a_link(card)


def _buttons(body: Element, inventory: Inventory) -> Iterator[tuple[MoreKind, Element]]:
    classes = inventory.names["class"]
    has_plain = "more" in classes.bare or _MORE_CLASS.search(classes.text)
    for control in body.select(f"{_CONTROLS}, [class*=more i]" if has_plain else _CONTROLS):
        label = " ".join(control.text[:_A_PADDED_LABEL].split()) or control.attr("value") or ""
        is_short = len(label) <= _LONGEST_LABEL
        if is_short and (_says_more(label) or _is_named_more(control)) and _loads(control, label):
            yield MoreKind.LOAD_MORE, control


def _loads(control: Element, label: str) -> bool:
    """Say whether a control that offers more can be clicked, and may be for a list's items."""
    if _is_a_link(control) or control.select_one("a, button"):
        return False
    return _is_enabled(control) and not _OF_SOMETHING_ELSE.search(label)


@lru_cache(maxsize=4096)
def _says_more(label: str) -> bool:
    """A site has the same few labels on all its pages, and most are one word."""
    if label.isascii() and label.isalpha():
        return label.lower() == "more"
    return _MORE_LABEL.search(fold(label)) is not None


def _is_named_more(control: Element) -> bool:
    named = (each for each in (control, parent_of(control)) if each.matches(_MAY_BE_NAMED_MORE))
    return any(_MORE_NAME.search(_names(each)) for each in named)


def _pagers(body: Element, inventory: Inventory) -> Iterator[tuple[MoreKind, Element]]:
    """Yield a pager's control for the next page, or else that for its second."""
    for pager in inventory.select(body, _PAGERS):
        controls = pager.select("a, button, [role=button], [onclick], [data-page]")
        if any(map(_is_a_link, controls)) or _SLIDES.search(_names(pager)):
            continue
        following = [each for each in controls if _says_next(each)]
        second = [each for each in controls if each.text.strip() == "2"]
        for control in filter(_is_enabled, (following or second)[:1]):
            yield MoreKind.PAGER, control


def _scrollers(body: Element, inventory: Inventory) -> Iterator[tuple[MoreKind, Element]]:
    for element in inventory.select(body, _SCROLLERS):
        if not _SLIDES.search(_names(element)):
            yield MoreKind.INFINITE_SCROLL, element


def _links_to_next_page(body: Element, inventory: Inventory) -> bool:
    if any(map(_is_a_link, parent_of(body).select(_NEXT_LINK))):
        return True
    pagers = inventory.select(body, _PAGERS)
    links = (link for pager in pagers for link in pager.select("a[href]"))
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
