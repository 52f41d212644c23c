"""Cards: the small, like parts of a page that each stand for another page."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, islice

from turbohtml import Element, Node

from occam_crawler.page.card_links import has_clear_link, link_of
from occam_crawler.page.texts import parent_of
from occam_crawler.page.words import count_words

LINKED_HEADING = "a[href] :is(h2, h3, h4), :is(h2, h3, h4) a[href]:not([href*='#'])"
"""It names another page, as a post's link to itself does not."""
TEASER = "article:has(:is(h1, h2, h3, h4) a[href])"
"""A card by its markup alone, for a page that has not been cut into blocks."""
TEASER_HEADING = ":is(h2, h3, h4):has(a), a :is(h2, h3, h4)"
"""Where to look for the cards of a list of articles."""

# These three are bounds that were set by judgement, and not fitted to any pages.
_MAX_WORDS = 180
"""A title and a summary of two paragraphs."""
_MAX_LEVELS = 14
"""From a price up to the link of its card."""
_LEVELS_TO_A_CLEAR_LINK = 3

_SHOWN_OFF = f"{LINKED_HEADING}, a[href] img, :is(h2, h3, h4) a[href^='#/']"
_FACE = "img, h2, h3, h4, h5"
_ITEMS = ("li", "tr", "article")
_DIGITS = re.compile(r"\d+")

Kind = tuple[str, str]


def _words_in(element: Element) -> int:
    return count_words(element.text)


class Cards:
    """The one rule for what a card is, for records and for the main content alike.

    A card is a small element that links to another page and does not hold this page's heading. It
    is one of several that are alike, and that do not all lead to the same place. Callers only say
    where to look: `around` prices, say, or `among` the boxes that stand side by side.
    """

    def __init__(self, heading: Element | None, words: Callable[[Element], int] = _words_in):
        """`words` gives an element's size, for a caller that has already counted it."""
        self.around_heading: set[Node] = {heading, *heading.ancestors} if heading else set()
        self._words = cache(words)
        # An element that holds a whole list is asked about once for each of its items.
        self._link_of, self._has_clear_link = cache(link_of), cache(has_clear_link)
        self._linked_by_mark: dict[Element, Element | None] = {}
        self._groups_among: dict[tuple[Element, ...], list[list[Element]]] = {}

    def holds_the_page(self, element: Element) -> bool:
        return element in self.around_heading or element.tag == "body"

    def among(
        self, boxes: Iterable[Element], is_largely_links: Callable[[Element], bool]
    ) -> list[list[Element]]:
        """Return the groups of cards among boxes of any sort, where a link in prose is not enough.

        A box has to be a link, be largely links, or have a linked heading or picture.
        """
        return self._groups(
            box
            for box in filter(self.may_be_a_card, boxes)
            if box.tag == "a" or is_largely_links(box) or box.select_one(_SHOWN_OFF)
        )

    def around(self, marks: Iterable[Element]) -> list[list[Element]]:
        """Return the groups of cards that each hold a mark, such as a price."""
        linked = tuple(self.linked_around(marks))
        if linked not in self._groups_among:
            self._groups_among[linked] = self._groups(filter(self.may_be_a_card, linked))
        return self._groups_among[linked]

    def main_list(
        self, marks: Sequence[Element], is_elsewhere: Callable[[Element], bool]
    ) -> list[Element]:
        """Return the largest group of the page's own cards, with their siblings that have a mark.

        So `li.item` and `li.featured` in one `ul` are one list.
        """
        groups = ([c for c in group if not is_elsewhere(c)] for group in self.around(marks))
        places = {(card.tag, card.parent) for card in max(groups, key=len, default=[])}
        cards = (each for each in self.linked_around(marks) if (each.tag, each.parent) in places)
        return [card for card in cards if not is_elsewhere(card)]

    def unlinked_beside(self, cards: Iterable[Element]) -> list[Element]:
        """Return the siblings that would be cards if they had a link, as one that is sold out."""
        known = dict.fromkeys(cards)
        kinds = {(card.parent, kind_of(card)) for card in known}
        siblings = (each for parent in dict.fromkeys(map(parent_of, known)) for each in parent)
        return [
            each
            for each in siblings
            if isinstance(each, Element) and each not in known
            if (each.parent, kind_of(each)) in kinds and not self._link_of(each)
            if self.may_be_a_card(each) and each.select_one(_FACE)
        ]

    def may_be_a_card(self, element: Element) -> bool:
        return not self.holds_the_page(element) and self._words(element) <= _MAX_WORDS

    def _groups(self, candidates: Iterable[Element]) -> list[list[Element]]:
        return list(filter(self._lead_to_several_pages, alike_groups(list(candidates))))

    def _lead_to_several_pages(self, group: Sequence[Element]) -> bool:
        if len(group) < 2:
            return False
        links = filter(None, map(self._link_of, group))
        first = next(links, None)
        return any(link != first for link in links)

    def linked_around(self, marks: Iterable[Element]) -> list[Element]:
        """Return, for each mark, the least element around it that has a link."""
        known, linked = self._linked_by_mark, []
        for mark in marks:
            if mark not in known:
                known[mark] = self._least_linked(mark)
            linked.append(known[mark])
        return [each for each in dict.fromkeys(linked) if each is not None]

    def _least_linked(self, mark: Element) -> Element | None:
        for each in self._upwards(mark, _MAX_LEVELS):
            if each.tag != "a" and each.select_one("a") is None:
                continue
            if self._has_clear_link(each):
                return each
            if self._link_of(each):
                return self._whole_card(each)
        return None

    def _whole_card(self, part: Element) -> Element:
        """Look further out from a part that has, say, a price and only the link of its brand."""
        for each in self._upwards(part, _LEVELS_TO_A_CLEAR_LINK):
            if self._has_clear_link(each):
                return each
            if _has_like_neighbour(each):  # It is an item, and what holds it is the list.
                return each
        return part

    def _upwards(self, element: Element, levels: int) -> Iterator[Element]:
        for each in chain([element], islice(element.ancestors, levels)):
            if not isinstance(each, Element) or self.holds_the_page(each):
                return
            yield each


def kind_of(element: Element) -> Kind:
    """Return what most like elements share: the tag, and the first class without its digits."""
    return element.tag, _classes(element.attr("class") or "")[0]


def are_alike(one: Element, other: Element) -> bool:
    """Say whether two siblings are of one kind, or are items that share any class."""
    if kind_of(one) == kind_of(other):
        return True
    return not set(_other_kinds(one)).isdisjoint(_other_kinds(other))


def alike_groups(elements: Sequence[Element]) -> list[list[Element]]:
    """Group elements that are of one kind, as are their parents and grandparents.

    Groups are then joined if they differ only as `li.odd.item` and `li.even.item` do.
    """
    by_kinds = defaultdict(list)
    settings: dict[Element, tuple[Kind, Kind]] = {}
    for each in elements:
        parent = parent_of(each)
        if parent not in settings:
            settings[parent] = kind_of(parent), kind_of(parent_of(parent))
        by_kinds[kind_of(each), *settings[parent]].append(each)
    groups = list(by_kinds.values())
    joined = _joined(groups) if len(groups) > 1 else groups
    if len(joined) == len(groups):
        return groups
    places = {each: place for place, each in enumerate(elements)}
    return [sorted(group, key=places.__getitem__) for group in joined]


def _joined(groups: Iterable[list[Element]]) -> list[list[Element]]:
    """Join the groups whose first elements share a trait."""
    joined: list[list[Element]] = []
    by_trait: dict[Hashable, list[Element]] = {}
    other_kinds = cache(_other_kinds)  # Many groups may have one parent.
    for group in groups:
        traits = list(_traits(group[0], other_kinds))
        like = next((by_trait[trait] for trait in traits if trait in by_trait), None)
        if like is None:
            like = []
            joined.append(like)
        like += group
        by_trait |= dict.fromkeys(traits, like)
    return joined


def _traits(element: Element, other_kinds: Callable[[Element], list[Kind]]) -> Iterator[Hashable]:
    """Yield each way in which an element, its parent or its grandparent can be like a sibling."""
    within: tuple[Kind, ...] = ()
    for _ in range(3):
        parent = parent_of(element)
        yield from ((parent, kind, within) for kind in other_kinds(element))
        element, within = parent, (*within, kind_of(element))


def _other_kinds(element: Element) -> list[Kind]:
    """Return a kind for each class of an item. Any two boxes may share a class such as `flex`."""
    classes = _classes(element.attr("class") or "")
    if element.tag in _ITEMS or element.select_one(_FACE):
        return [(element.tag, name) for name in classes]
    return []


def _has_like_neighbour(element: Element) -> bool:
    sides = (element.previous_siblings, element.next_siblings)
    nearest = (next((each for each in side if isinstance(each, Element)), None) for side in sides)
    return any(each is not None and are_alike(element, each) for each in nearest)


@lru_cache(maxsize=4096)
def _classes(text: str) -> list[str]:
    return _DIGITS.sub("", text).split() or [""]
