"""A page's repeated cards, found by their links alone: no price, class or language is assumed.

Links that have the same place in like markup make a column, as the titles of a list do. A card is
the largest element around one of them that holds no other.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby, islice

from turbohtml import Element, Node, Text

from occam_crawler.page.card_links import href_of, leads_to_no_page
from occam_crawler.page.cards import alike_groups, are_alike, kind_of
from occam_crawler.page.texts import parent_of
from occam_crawler.page.visible import VisiblePage

_MENUS = "nav, [role=navigation], footer:not(main *, article *, li *)"
_FACE = "img, picture, h2, h3, h4, h5"
_LEAST_APART = 0.75
"""The share of cards that stay apart one level up. Rows of two leave a half, or two in three."""
_LONGEST_CARD = 1500
"""In characters. It bounds only a list's shortest card, so any other may have a long text."""


def repeated_cards(visible: VisiblePage) -> list[list[Element]]:
    """Return each group of like cards, the largest first, with its cards in the page's order.

    A plain list of links is no group. One group may lie within another, as products do within
    sections that each link to a category. Promotions are included: see `VisiblePage.is_elsewhere`.
    """
    links = _links_outside_menus(visible)
    found = (_cards_around(column) for column in _columns(links))
    groups = _merged(cards for cards in found if len(cards) > 1 and _are_more_than_links(cards))
    own = (
        [card for card in _with_like_siblings(group) if not visible.cards.holds_the_page(card)]
        for group in groups
    )
    return sorted((group for group in own if len(group) > 1), key=len, reverse=True)


def _links_outside_menus(visible: VisiblePage) -> list[Element]:
    menus = (each for each in visible.body.select(_MENUS) if not visible.cards.holds_the_page(each))
    in_menus = {link for menu in menus for link in menu.select("a")}
    links = (link for link in visible.body.select("a[href]") if link not in in_menus)
    return [link for link in links if not leads_to_no_page(href_of(link))]


def _columns(links: Iterable[Element]) -> Iterator[list[Element]]:
    """Yield the like links that have the same tags above them. A repeat counts once."""
    by_place: dict[Hashable, list[Element]] = defaultdict(list)
    paths: dict[Node, int] = {}
    ranks: dict[Hashable, int] = defaultdict(int)
    for link in links:
        parent, rank = parent_of(link), 0
        if not is_more_than_a_link(link):  # A card's brand and its title may look the same.
            ranks[parent, kind_of(link)] += 1
            rank = ranks[parent, kind_of(link)]
        by_place[_path_of(parent, paths), rank].append(link)
    for placed in by_place.values():
        for column in alike_groups(placed) if len(placed) > 1 else ():
            if len(set(map(href_of, column))) > 1:
                yield [next(repeats) for _, repeats in groupby(column, href_of)]


def _path_of(element: Element, known: dict[Node, int]) -> int:
    """Return a hash of the tags from the root down to an element."""
    unknown = []
    while element not in known and element.parent is not None:
        unknown.append(element)
        element = parent_of(element)
    path = known.get(element, 0)
    for each in reversed(unknown):
        path = known[each] = hash((path, each.tag))
    return path


def _cards_around(column: list[Element]) -> list[Element]:
    """Widen all the links of a column by a level at a time, until they would run together."""
    cards = column
    while True:
        wider = list(dict.fromkeys(map(parent_of, cards)))
        if len(wider) < _LEAST_APART * len(column) or wider[0].tag == "body":
            return cards
        if all(_is_too_long(each.text) for each in wider):
            return cards
        cards = wider


def _is_too_long(text: str) -> bool:
    return len(text) > _LONGEST_CARD and len(" ".join(text.split())) > _LONGEST_CARD


def _are_more_than_links(cards: Sequence[Element]) -> bool:
    sample = cards[:10]
    return 2 * sum(map(is_more_than_a_link, sample)) >= len(sample)


def is_more_than_a_link(element: Element) -> bool:
    """Say whether an element has a picture, a heading or a second text."""
    if len(element) == 1 and type(next(iter(element))) is Text:  # As most links are.
        return False
    if element.select_one(_FACE):
        return True
    return len(list(islice(element.stripped_strings, 2))) == 2


def _merged(groups: Iterable[list[Element]]) -> list[list[Element]]:
    """Join the groups that share a card, as those of a list's pictures and of its titles do."""
    merged: list[list[Element]] = []
    group_of: dict[Element, list[Element]] = {}
    for cards in sorted(groups, key=len, reverse=True):
        group = next((group_of[card] for card in cards if card in group_of), None)
        if group is None:
            group = []
            merged.append(group)
        group += [card for card in cards if card not in group_of]
        group_of |= dict.fromkeys(cards, group)
    return merged


def _with_like_siblings(cards: Sequence[Element]) -> Iterator[Element]:
    """Yield the cards, and among them those that differ a little, as a featured one does."""
    known = set(cards)
    for parent, model in {parent_of(card): card for card in cards}.items():
        for each in parent:
            if isinstance(each, Element) and (each in known or _is_like(each, model)):
                yield each


def _is_like(element: Element, card: Element) -> bool:
    if element.tag != card.tag or not (element.tag == "a" or element.select_one("a[href]")):
        return False
    if card.attr("class") and are_alike(element, card):
        return True
    return _parts_of(element) == _parts_of(card)


def _parts_of(element: Element) -> list[Hashable]:
    return [kind_of(each) for each in element.select("*")[:6]]
