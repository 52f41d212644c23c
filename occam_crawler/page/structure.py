"""The larger shapes among a page's blocks: tables and lists, cards, posts and promotions."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, filterfalse, pairwise
from operator import attrgetter

from turbohtml import Element, Node

from occam_crawler.page.blocks import HEADINGS, BlockTree, Box
from occam_crawler.page.cards import Cards, are_alike
from occam_crawler.page.promotions import NAMES_OF_NO_CONTENT, is_named_as_no_content
from occam_crawler.page.tables import is_layout
from occam_crawler.page.texts import parent_of

FEW_LINKS, MANY_LINKS = 0.1, 0.3
"""Shares of a box's text, as `Structure.link_share` gives them. They are round guesses."""

_TO_NO_PAGE = (
    "a:is([href^='tel:'], [href^='mailto:'], [download], "
    "[href$='.pdf'], [href$='.zip'], [href$='.docx'], [href$='.xlsx'])"
)
_BLOCKS_IN_AN_ITEM = 3
"""A guess: an item with more than a picture, a name and a line is laid out as a card."""
_HEADINGS = frozenset(HEADINGS)
_MAY_BE_WHOLE = frozenset(("table", "ul", "ol", "dl", "blockquote", *HEADINGS))
_COMMENTS = frozenset({"comment", "comments", "commentlist", "respond", "disqus"})


class Structure:
    def __init__(self, tree: BlockTree) -> None:
        self.tree = tree
        self.headings = [box for box in tree.boxes if box.tag in _HEADINGS]
        self.title = next((box.start for box in self.headings if box.tag == "h1"), None)
        """The place of the first top heading."""
        self._large_boxes = [box for box in tree.boxes if box.end - box.start > 1]
        self._names = set(chain.from_iterable(tree.boxes_by_names))

    @cached_property
    def wholes(self) -> list[Box]:
        """The outermost tables, lists, quotations and headings, which are kept or dropped whole."""
        found, end = [], 0
        for box in self._large_boxes:
            if box.tag in _MAY_BE_WHOLE and box.start >= end and not _only_lays_out(box):
                end = box.end
                found.append(box)
        return found

    @cached_property
    def twins(self) -> list[list[Box]]:
        """The groups of like boxes that stand side by side, each with several blocks."""
        groups = defaultdict(list)
        for box in self._large_boxes:
            groups[box.parent, box.names[:2]].append(box)
        return [group for group in groups.values() if len(group) > 1]

    @cached_property
    def cards(self) -> list[list[Box]]:
        """The groups of cards. They are looked for among the boxes that have a like sibling."""
        sizes = self.tree.sizes
        boxes = {box.outer: box for box in self._with_like_siblings()}
        heading = None if self.title is None else self.tree.blocks[self.title].box.element
        cards = Cards(heading, lambda each: sum(sizes[boxes[each].start : boxes[each].end]))
        groups = cards.among(boxes, lambda each: self.link_share(boxes[each]) > MANY_LINKS)
        return [[boxes[card] for card in group] for group in groups]

    @cached_property
    def in_card(self) -> list[bool]:
        return self.covered(box for group in self.cards for box in group)

    @cached_property
    def in_promotion(self) -> list[bool]:
        """For each block, whether its markup says that it is about something else."""
        return self.covered(filter(_is_promotion, self.named(NAMES_OF_NO_CONTENT)))

    @cached_property
    def in_comments(self) -> list[bool]:
        return self.covered(self.named(_COMMENTS))

    @cached_property
    def links_to_no_page(self) -> dict[int, Element]:
        """The blocks with a link to a number, a mailbox or a file, each with that link."""
        links = self.tree.boxes[0].element.select(_TO_NO_PAGE)
        if not links:
            return {}
        holders: dict[Node, Element] = {n: link for link in links for n in (link, *link.ancestors)}
        return {
            place: holders[node]
            for place, block in enumerate(self.tree.blocks)
            if block.links
            for node in block.nodes
            if node in holders
        }

    def named(self, words: frozenset[str]) -> list[Box]:
        """Return the boxes that have one of some names, but not one that wraps the whole page."""
        present, by_names = words & self._names, self.tree.boxes_by_names
        if not present:
            return []
        groups = map(by_names.__getitem__, filterfalse(present.isdisjoint, by_names))
        return sorted(filterfalse(self.has_title, chain(*groups)), key=attrgetter("index"))

    def has_title(self, box: Box) -> bool:
        return self.title is not None and box.start <= self.title < box.end

    def is_main(self, place: int) -> bool:
        """Say whether a block is neither in a margin nor in a promotion."""
        return not (self.tree.in_margin[place] or self.in_promotion[place])

    def is_about_another_page(self, place: int) -> bool:
        return self.in_card[place] or self.in_promotion[place]

    def link_share(self, box: Box) -> float:
        linked = chars = 0
        for block in self.tree.blocks[box.start : box.end]:
            linked += block.link_chars
            chars += len(block.text)
        return linked / (chars + 1)

    def covered(self, boxes: Iterable[Box]) -> list[bool]:
        """Say for each block whether it is in one of some boxes."""
        found = [False] * len(self.tree.blocks)
        for box in boxes:
            box.fill(found, True)
        return found

    def _with_like_siblings(self) -> list[Box]:
        """Return the twins, and the boxes that are twins but for the order of their names."""
        twins = set(chain(*self.twins))
        siblings = defaultdict(list)
        for box in self._large_boxes:
            siblings[box.parent, box.names[0]].append(box)
        for group in siblings.values():
            for one, other in pairwise(group):
                if not (one in twins and other in twins) and are_alike(one.outer, other.outer):
                    twins |= {one, other}
        return [box for box in self._large_boxes if box in twins]


def _is_promotion(box: Box) -> bool:
    """Ask each of the elements that were merged into a box."""
    element = box.element
    while element != box.outer and not is_named_as_no_content(element):
        element = parent_of(element)
    return is_named_as_no_content(element)


def _only_lays_out(box: Box) -> bool:
    """Say whether a table or a list only arranges a page, its cards or its posts."""
    if box.tag == "table":
        return is_layout(box.element, box.element.select(":scope > * > tr > *"))
    if box.tag in ("ul", "ol", "dl"):
        return box.end - box.start > _BLOCKS_IN_AN_ITEM * len(box.element.select("li, dt, dd"))
    return False
