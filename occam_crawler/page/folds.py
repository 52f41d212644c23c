"""Telling what is only folded away, like a tab or an answer, from what is hidden for good."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from turbohtml import Element, Node

from occam_crawler.page.cards import are_alike
from occam_crawler.page.fields import STOCK
from occam_crawler.page.prices import has_price
from occam_crawler.page.texts import names_of, short_text

_PANEL = "[role=tabpanel], [role=region], [hidden=until-found]"
_PANEL_NAME = re.compile(
    r"(?<![a-z])tabs?(?![a-z])|tab-?(pane|content|body)|accordion|collaps|faq|answer|spoiler"
    r"|(read|show)[-_]?more|full[-_]?(text|description)|expand|(?<![a-z])fold"
)
_OVERLAY = "dialog, [role*=dialog], [role=tooltip], [role=alert]"
_OVERLAY_NAME = re.compile(r"modal|pop-?(up|over)|paywall|premium|subscri|locked")
_MENU = "[role=menu], [role=listbox]"
_MENU_NAME = re.compile(r"menu|drop-?down")
_TOGGLE = "[aria-expanded], button[onclick], :is(h2, h3, h4, h5, dt, a)[onclick]"
_TOGGLES = ("aria-controls", "data-target", "data-bs-target", "data-tab")
_HOLDER_OF_PANELS = re.compile(r"(?<![a-z])tabs?(?![a-z])|accordion|faq|slide|carousel")
_PANEL_WORD = re.compile(r"(?<![a-z])(panel?|more|details|slide|toggle)(?![a-z])")
_ASKS_FOR_MORE = re.compile(
    r"(?i)\W*((read|show|see|view|load) (\w+ )?(more|all|full|less)|more\W*$|continue reading"
    r"|expand|mehr |weiterlesen|(voir|lire|afficher) (plus|la suite)|(ver|leer|mostrar) m[aá]i?s)"
)
_OPENED = re.compile(
    r"open|show|expand|collaps|active|select|current|tab|more|visible|==|^\w{1,2}$"
)
"""As in `x-show="open"` or `v-show="faq === 2"`, and not in `x-show="cart.isEmpty"`."""
_MESSAGE_NAME = re.compile(r"stock|sold|error|invalid|success|alert|toast|spinner|loading")
_MESSAGE = re.compile(r"(?i)\b(added to|thank you|went wrong|try again|please (enter|select))\b")
_TITLES = frozenset({"h2", "h3", "h4", "h5", "h6", "dt", "summary", "button"})
_A_MESSAGE, _A_LABEL = 100, 40


class Folds:
    def __init__(self, body: Element) -> None:
        self._body = body

    def is_folded(self, element: Element) -> bool:
        """Say whether a hidden element only waits for the reader to pick its tab, or open it."""
        if is_overlay(element) or is_menu(element):
            return False
        if element.matches(_PANEL) or _PANEL_NAME.search(names_of(element).lower()):
            return True
        if element.attr("id") and element.attr("id") in self._toggled_ids:
            return True
        if condition := element.attr("x-show") or element.attr("v-show"):
            return _is_opened_by_reader(element, condition.lower())
        before = _first_element(element.previous_siblings)
        if before is not None and (before.matches(_TOGGLE) or before.select_one(_TOGGLE)):
            return not is_message(element)
        return _is_one_of_several_samples(element)

    @cached_property
    def _toggled_ids(self) -> set[str]:
        toggles = self._body.select(", ".join(f"[{name}]" for name in _TOGGLES))
        targets = [toggle.attr(name) for toggle in toggles for name in _TOGGLES]
        targets += [link.attr("href") for link in self._body.select("a[href^='#']")]
        return {name.lstrip("#") for name in " ".join(filter(None, targets)).split()}


def may_be_folded(element: Element) -> bool:
    """Say whether there is a weaker sign that a click shows an element, such as "Read more"."""
    if element.closest("pre") or element.select_one("pre"):
        return True
    names = " ".join((names_of(element), *element.attrs)).lower().replace("tabindex", "")
    if _PANEL_WORD.search(names) or _HOLDER_OF_PANELS.search(names):
        return True
    around = [each for each in islice(element.ancestors, 2) if isinstance(each, Element)]
    if around and _HOLDER_OF_PANELS.search(names_of(around[0]).lower()):
        return True
    return _is_all_under_a_title(element) or any(map(_has_more_button, (element, *around)))


def continues_a_list(element: Element) -> bool:
    """Say whether an element is one more linked item or card, as a list shows only its first."""
    if not (element.tag == "li" or element.select_one("img, h2, h3, h4")):
        return False
    like = [each for each in _neighbours(element) if are_alike(each, element)]
    return bool(like) and all(each.matches("a, :has(a)") for each in (element, like[0]))


def is_overlay(element: Element) -> bool:
    """Say whether an element opens over the page, or only for those who pay."""
    return bool(_OVERLAY_NAME.search(names_of(element).lower())) or element.matches(_OVERLAY)


def is_menu(element: Element) -> bool:
    return bool(_MENU_NAME.search(names_of(element).lower())) or element.matches(_MENU)


def is_message(element: Element) -> bool:
    """Say whether an element holds a state that a script may announce, as "Out of stock" is."""
    text = short_text(element, _A_MESSAGE)
    if text is None:
        return False
    if _MESSAGE_NAME.search(names_of(element).lower()) or _MESSAGE.search(text):
        return True
    return len(text) <= _A_LABEL and bool(STOCK.search(text) or has_price(text))


def _is_opened_by_reader(element: Element, condition: str) -> bool:
    """Say whether what Alpine or Vue shows on a condition is a panel, and no message or overlay."""
    if not _OPENED.search(condition) or is_message(element) or element.matches(".fixed, .absolute"):
        return False
    return not any(name.search(condition) for name in (_MESSAGE_NAME, _OVERLAY_NAME, _MENU_NAME))


def _is_one_of_several_samples(element: Element) -> bool:
    """Say whether an element is a code sample beside a different one, as in two languages."""
    if not _is_sample(element):
        return False
    like = [each for each in _neighbours(element) if each.tag == element.tag and _is_sample(each)]
    return bool(like) and all(each.text.split() != element.text.split() for each in like)


def _is_sample(element: Element) -> bool:
    return element.matches("pre, pre > code") or element.select_one("pre") is not None


def _is_all_under_a_title(element: Element) -> bool:
    """Say whether nothing else stands under a heading, a button or a question."""
    title = _first_element(element.previous_siblings)
    if title is None or not (title.tag in _TITLES or title.text.rstrip().endswith("?")):
        return False
    after = _first_element(element.next_siblings)
    return after is None or after.tag == title.tag


def _has_more_button(element: Element) -> bool:
    labels = (short_text(each, _A_LABEL) or "" for each in _neighbours(element))
    return any(map(_ASKS_FOR_MORE.match, labels))


def _neighbours(element: Element) -> Iterator[Element]:
    for siblings in (element.previous_siblings, element.next_siblings):
        if (neighbour := _first_element(siblings)) is not None:
            yield neighbour


def _first_element(nodes: Iterator[Node]) -> Element | None:
    return next((node for node in nodes if isinstance(node, Element)), None)
