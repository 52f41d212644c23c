"""Keeping what is set out in rows: tables of figures, definitions, code, cards and dishes."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise
from operator import ne

from occam_crawler.markdown.page_types import PageType
from occam_crawler.page.blocks import BlockTree, Box
from occam_crawler.page.content import OWN_CONTENT
from occam_crawler.page.element_names import words_of_element
from occam_crawler.page.icons import CROSS, EMPTY_BOX, TICK, TICKED_BOX
from occam_crawler.page.structure import FEW_LINKS, MANY_LINKS, Structure

_A_LONG_RUN = 8
_FIGURE = re.compile(rf"[\d{TICK}{CROSS}{TICKED_BOX}{EMPTY_BOX}]")
_MENU = frozenset({"menu", "menus"})
_WIDGETS = frozenset(
    {"dropdown", "sub", "mega", "mobile", "popup", "context", "filter", "sort", "select", "tooltip"}
)
_OPERATED = "a[href], nav, [role=menu], [role=listbox], [class*=dropdown i]"
_LEAST_WORDS_IN_A_MENU = 8


def code(tree: BlockTree) -> list[int]:
    return [box.start for box in tree.boxes if box.tag == "pre" and not box.in_margin]


def rows(tree: BlockTree, keep: Sequence[bool]) -> Iterator[int]:
    """Yield the rest of a long run of like lines, several of which are kept."""
    kinds = [(block.box.slot, block.box.parent) for block in tree.blocks]
    changes = compress(range(1, len(kinds)), map(ne, kinds, kinds[1:]))
    for start, end in pairwise([0, *changes, len(kinds)]):
        is_rows = end - start >= _A_LONG_RUN and tree.blocks[start].box.tag != "p"
        if is_rows and 2 * sum(keep[start:end]) >= _A_LONG_RUN:
            yield from range(start, end)


def other_cards(page: Structure, keep: Sequence[bool], page_type: PageType) -> Iterator[int]:
    """Yield the rest of a listing's group of cards, if at least a third of them are kept.

    Of each card, that is the parts which are kept of the others: its name, say, but not its button.
    """
    if page_type is not PageType.LISTING:
        return
    slots = page.tree.slots
    for group in page.cards:
        dropped = [box for box in group if not any(keep[box.start : box.end])]
        if dropped and 3 * len(dropped) <= 2 * len(group):
            kept_slots = {slots[n] for box in group for n in box.places if keep[n]}
            yield from (n for box in dropped for n in box.places if slots[n] in kept_slots)


def figures_and_definitions(page: Structure, near: range) -> Iterator[int]:
    """Yield the tables that have numbers, and the definition lists, that start in some blocks."""
    for box in page.wholes:
        if box.tag in ("table", "dl") and box.start in near and _has_facts(page, box):
            yield from box.places


def _has_facts(page: Structure, box: Box) -> bool:
    blocks = page.tree.blocks[box.start : box.end]
    if not page.is_main(box.start) or page.link_share(box) >= MANY_LINKS:
        return False
    if any(block.controls for block in blocks):
        return False
    if box.tag == "dl":
        return not page.in_card[box.start] and box.element.select_one("dd") is not None
    return len([block for block in blocks if _FIGURE.search(block.text)]) > 1


def menus_without_links(page: Structure) -> Iterator[int]:
    """Yield each box that is named a menu but has no links, such as a list of dishes."""
    tree, end = page.tree, 0
    for box in page.named(_MENU):
        if box.start < end or page.link_share(box) > FEW_LINKS:
            continue
        said = [place for place in box.places if not tree.blocks[place].controls]
        words = sum(tree.sizes[place] for place in said)
        if words >= _LEAST_WORDS_IN_A_MENU and _is_a_section(page, box):
            end = box.end
            yield from said


def _is_a_section(page: Structure, box: Box) -> bool:
    """Say whether a box is in the marked content, or else has a heading or a price of its own."""
    if page.is_about_another_page(box.start) or box.element.closest(_OPERATED):
        return False
    if not _WIDGETS.isdisjoint(words_of_element(box.outer) + words_of_element(box.element)):
        return False
    if box.element.closest(OWN_CONTENT):
        return True
    is_priced = any(place in box.places for place in page.tree.priced)
    return is_priced or box.outer.select_one("h2, h3") is not None
