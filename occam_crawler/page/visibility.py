"""Whether a reader can see an element, or unfold it."""

import re
from functools import cached_property
from typing import Self

from turbohtml import Document, Element

from occam_crawler.page.assembly import place_streamed_parts
from occam_crawler.page.content import OWN_CONTENT, has_few_links, outermost, words_in
from occam_crawler.page.folds import (
    Folds,
    continues_a_list,
    is_menu,
    is_message,
    is_overlay,
    may_be_folded,
)
from occam_crawler.page.hidden_cells import cells_that_hold_a_place
from occam_crawler.page.inventory import Inventory
from occam_crawler.page.styles import Styles
from occam_crawler.page.texts import short_text

_NEVER_TEXT = "script, style, template, svg, iframe, object, canvas, datalist, noembed, noframes"
_HIDDEN = (
    "[hidden], dialog:not([open]), [style]:is([style*='display:none' i], "
    "[style*='display: none' i], [style*='visibility:hidden' i], [style*='visibility: hidden' i])"
)
_HIDING_CLASSES = frozenset(
    """
    hidden hide d-none is-hidden u-hidden uk-hidden tw-hidden ng-hide a-hidden aok-hidden
    display-none no-display w-condition-invisible !hidden hidden! tw:hidden
    """.split()  # noqa: SIM905
)
_IMPORTANT_CLASSES = frozenset({"d-none", "ng-hide", "w-condition-invisible", "!hidden", "hidden!"})
"""Their frameworks declare these `!important`, so an element's own style does not override them."""
_HIDDEN_BY_CLASS = ", ".join(
    f".{name}" if name.replace("-", "").isalpha() else f'[class~="{name}"]'
    for name in sorted(_HIDING_CLASSES)
)
_MAY_BE_UNSEEN = f"noscript, {_HIDDEN}, {_HIDDEN_BY_CLASS}"
_DISPLAY = r"!?(?:tw-)?(?:block|flex|grid|inline|table|contents|list-item|flow-root|line-clamp-\d)"
_SHOWN_ON_SOME_MEDIA = re.compile(
    rf"(?<![\w-])(?:(?:(?:[a-z]+-)?(?:sm|md|lg|\d?x*l|xs|print|tablet|desktop)|(?:min|max)-\S+)"
    rf"[:-]{_DISPLAY}|visible-|show-for-|is-{_DISPLAY}\S*-)|--show\b"
)
"""As by Tailwind's `md:block`, Bootstrap's `d-print-flex` or Bulma's `is-block-desktop`."""
_SHOWN_IN_SOME_STATE = re.compile(f":{_DISPLAY}")
"""As by `peer-checked:block`."""
_SHOWING_RULE = re.compile(r"(?<![\w-])display:(?!none)")
_FADING_RULE = re.compile(r"(?<![\w-])(?:transition|transform|animation)")
_IMPERCEPTIBLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?:left|top|indent)\s*:\s*-\d{3}"
    r"|(?<![\w-])(?:opacity|font-size|width|height)\s*:\s*0(?![.\d])",
    re.IGNORECASE,
)
_IN_A_MENU = "nav, header, li, [role=menu], [class*=menu i], [class*=dropdown i]"
_DIALOG = "dialog, [role*=dialog], .modal"
_OUTLINE = "h1, article, main, [role=main]"
_PAGE = "body, h1, main, [role=main]"
_NEAR_THE_TOP = "body > *, body > * > *, body > * > * > *"
_WORDLESS = "img, video, audio, input, button"
_LAZY_PICTURE = "img:is([data-src], [class*=lazy])"

_A_CELL = 200
"""In characters. The other sizes are in words."""
_A_LINE = 10
_NOSCRIPT_WORDS = 25
_PASSAGE_WORDS = 40
_LATENT_PAGE_WORDS = 80


class Visibility:
    """Answers for the elements of one page, which it does not change."""

    def __init__(self, body: Element, styles: Styles) -> None:
        self._body, self._styles = body, styles
        self.folds = Folds(body)
        self._by_class: dict[Element, bool] = {}
        self._restyled: dict[str, set[Element]] = {}

    @classmethod
    def of(cls, document: Document) -> Self:
        return cls(document.select_one("body") or Element("body"), Styles(document))

    def is_hidden(self, element: Element) -> bool:
        """Say whether an element, or one around it, is hidden when the page opens."""
        return element.closest(_HIDDEN) is not None or self._is_within_hiding_class(element)

    def is_out_of_sight(self, link: Element) -> bool:
        """Say whether a link is hidden, or styled so that nobody would find it: at -999px, say."""
        if link.closest(f"[aria-hidden=true], {_HIDDEN}"):
            return True
        # A style sheet opens a menu that a class hides, when the pointer is over it.
        if self._is_within_hiding_class(link) and not link.closest(_IN_A_MENU):
            return True
        styled = filter(None, (link, link.closest("[style]:not(a)")))
        return any(_IMPERCEPTIBLE.search(each.attr("style") or "") for each in styled)

    def is_hidden_by_class(self, element: Element) -> bool:
        """Say whether a class such as `d-none` keeps an element that has it from every reader.

        A class says less than `hidden` does: other classes and style sheets override it, and
        scripts take it off. So any sign that the element gets shown is enough to keep it.
        """
        if element not in self._by_class:
            self._by_class[element] = not self._is_shown_despite_class(element)
        return self._by_class[element]

    def _is_within_hiding_class(self, element: Element) -> bool:
        named = element.closest(_HIDDEN_BY_CLASS)
        while named is not None and not self.is_hidden_by_class(named):
            parent = named.parent
            named = parent.closest(_HIDDEN_BY_CLASS) if isinstance(parent, Element) else None
        return named is not None

    def _is_shown_despite_class(self, element: Element) -> bool:
        if _shows_itself(element) or self._is_restyled(element):
            return True
        if element.matches(_PAGE) or element.select_one(_PAGE):
            return True
        if is_overlay(element):
            return False
        if continues_a_list(element):
            return True
        if not element.text.strip():
            return element.matches(_LAZY_PICTURE) or self.folds.is_folded(element)
        return _is_all_of_a_cell(element) or self._is_text_to_unfold(element)

    def _is_text_to_unfold(self, element: Element) -> bool:
        if is_message(element):
            return element.attr("role") == "tabpanel"
        if self._is_content(element):
            return True
        if is_menu(element):
            return False
        if _SHOWN_IN_SOME_STATE.search(element.attr("class") or ""):
            return True
        return self.folds.is_folded(element) or may_be_folded(element)

    def _is_content(self, element: Element) -> bool:
        """Say whether an element is a passage of prose, or most of the page."""
        words = words_in([element])
        if words < _NOSCRIPT_WORDS:
            return False
        if words >= _PASSAGE_WORDS and has_few_links(element) and not element.select_one("form"):
            return True
        return element.matches(_NEAR_THE_TOP) and 2 * words > self._page_words

    @cached_property
    def _page_words(self) -> int:
        return words_in([self._body]) - words_in(self._body.iter_elements(("script", "style")))

    def _is_restyled(self, element: Element) -> bool:
        """Say whether the page's own styles show an element, or fade it in."""
        for name in _HIDING_CLASSES.intersection((element.attr("class") or "").split()):
            if name not in self._restyled:
                self._restyled[name] = self._shown_by_styles(name)
            if element in self._restyled[name]:
                return True
        return False

    def _shown_by_styles(self, name: str) -> set[Element]:
        rules = list(self._styles.rules_with(f".{name}"))
        showing = [rule for rule in rules if _SHOWING_RULE.search(rule.declarations)]
        if not any("display:none" in rule.declarations for rule in rules):
            showing += [rule for rule in rules if _FADING_RULE.search(rule.declarations)]
        # A selector may need the class to be absent, or have it on another element.
        own = re.compile(rf"(?<!:not\()\.{name}(?![\w-])[^\s>+~,]*\s*(,|$)")
        return {
            e for rule in showing if own.search(rule.selectors) for e in rule.select(self._body)
        }


def _shows_itself(element: Element) -> bool:
    """Say whether another of an element's classes, or its own style, displays it."""
    classes = element.attr("class") or ""
    if _SHOWN_ON_SOME_MEDIA.search(classes):
        return True
    style = "".join((element.attr("style") or "").lower().split())
    can_win = _IMPORTANT_CLASSES.isdisjoint(classes.split()) or "!important" in style
    return can_win and _SHOWING_RULE.search(style) is not None


def drop_unseen(
    body: Element, inventory: Inventory, styles: Styles, *, rendered: bool
) -> list[Element]:
    """Remove what a reader cannot see, and return the closed dialogs of the main content.

    With `rendered`, scripts have revealed all they will.
    """
    if not rendered and inventory.possible("[id^='S:']"):
        place_streamed_parts(body)
    body.remove(_NEVER_TEXT)
    candidates = inventory.select(body, _MAY_BE_UNSEEN)
    unseen, folded = _unseen_and_folded(candidates, Visibility(body, styles))
    if not rendered:
        latent = _latent_pages(body, unseen)
        unseen = [element for element in unseen if element not in latent]
    dialogs = outermost([e for e in unseen if e.matches(_DIALOG) and e.closest(OWN_CONTENT)])
    placeholders = cells_that_hold_a_place(unseen)
    for element in unseen:
        if element in placeholders:
            element.insert_before(_empty_cell(element))
        element.extract()
    _drop_copies(body, outermost(folded))
    return dialogs


def _empty_cell(cell: Element) -> Element:
    spans = {name: value for name in ("colspan", "rowspan") if (value := cell.attr(name))}
    return Element(cell.tag, spans)


def _unseen_and_folded(
    candidates: list[Element], visibility: Visibility
) -> tuple[list[Element], list[Element]]:
    unseen: list[Element] = []
    folded: list[Element] = []
    for element in candidates:
        if element.tag == "noscript":
            unseen.append(element)
        elif element.matches(_HIDDEN):
            (folded if visibility.folds.is_folded(element) else unseen).append(element)
        elif _takes_room(element) and visibility.is_hidden_by_class(element):
            unseen.append(element)
    return unseen, folded


def _takes_room(element: Element) -> bool:
    """Say whether an element has anything to show. If not, the verdict may read its name."""
    if element.tag in ("td", "th") or element.text.strip():
        return True
    return element.matches(_WORDLESS) or element.select_one(_WORDLESS) is not None


def _is_all_of_a_cell(element: Element) -> bool:
    """Say whether a span is a cell's only text, and so says what the cell's icon means."""
    cell = element.closest("td, th") if element.tag == "span" else None
    return cell is not None and short_text(cell, _A_CELL) == " ".join(element.text.split())


def _latent_pages(body: Element, unseen: list[Element]) -> set[Element]:
    """Find a whole page that is hidden until scripts run, or is inside <noscript>."""
    pages = (e for e in unseen if e.tag == "noscript" or e.select_one(_OUTLINE))
    large = {e: words for e in pages if (words := words_in([e])) >= _NOSCRIPT_WORDS}
    if not large:
        return set()
    tops = outermost(unseen)
    shown = words_in([body]) - words_in(tops)
    links = words_in(body.select("a[href]")) - words_in(
        a for e in tops for a in e.select("a[href]")
    )
    for_readers = [element for element in large if _stands_in_for_scripts(element, large[element])]
    if sum(large[element] for element in for_readers) > shown - links:
        return set(for_readers)
    if shown >= _A_LINE:
        return set()
    return {
        e for e, words in large.items() if words >= _LATENT_PAGE_WORDS and e.select_one(_OUTLINE)
    }


def _stands_in_for_scripts(element: Element, words: int) -> bool:
    """Say whether an element is a <noscript> with content, and no mere request for JavaScript."""
    if element.tag != "noscript":
        return False
    return words >= _LATENT_PAGE_WORDS or "javascript" not in element.text.lower()


def _drop_copies(body: Element, folded: list[Element]) -> None:
    """Drop a panel whose text is on the page already, as tabs and an accordion for phones are."""
    texts = {e: text for e in folded if len(text := "".join(e.text.split())) > 8 * _A_LINE}
    page = "".join(body.text.split()) if texts else ""
    for element, text in list(texts.items())[:200]:
        if page.count(text) > 1:
            element.extract()
            page = page.replace(text, "", 1)
