"""The larger shapes among a page's blocks: tables and lists, cards, posts and promotions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, chain, filterfalse

from turbohtml import Element, Node

from occam_crawler.page.blocks import HEADINGS, Box, Layout
from occam_crawler.page.cards import NAMES_OF_NO_CONTENT
from occam_crawler.page.tables import is_layout

LINKED_HEADING = "a[href] :is(h2, h3, h4), :is(h2, h3, h4) a[href]:not([href*='#'])"
"""It names another page, as a post's link to itself does not."""

_TO_NO_PAGE = (
    "a:is([href^='tel:'], [href^='mailto:'], [download], "
    "[href$='.pdf'], [href$='.zip'], [href$='.docx'], [href$='.xlsx'])"
)
_BLOCKS_IN_AN_ITEM = 3
_BLOCKS_IN_A_CARD = 15
_COMMENTS = frozenset({"comment", "comments", "commentlist", "respond", "disqus"})


class Structure:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        tops = (box for box in layout.boxes if box.tag == "h1" and box.end > box.start)
        self.title: int | None = next((box.start for box in tops), None)
        """The place of the first top heading."""

    @cached_property
    def wholes(self) -> list[Box]:
        """The tables and lists, less those that only lay out a page, its cards or its posts."""
        found, end = [], 0
        for box in self.layout.boxes:
            count = box.end - box.start
            if box.start < end or count < 2:
                continue
            if box.tag == "table":
                is_whole = not is_layout(box.element, box.element.select(":scope > * > tr > *"))
            elif box.tag in ("ul", "ol", "dl"):
                is_whole = count <= _BLOCKS_IN_AN_ITEM * len(box.element.select("li, dt, dd"))
            else:
                is_whole = box.tag in ("blockquote", *HEADINGS)
            if is_whole:
                end = box.end
                found.append(box)
        return found

    @cached_property
    def twins(self) -> list[list[Box]]:
        """The groups of like boxes that stand side by side, each with several blocks."""
        groups = defaultdict(list)
        for box, names in zip(self.layout.boxes[1:], self.layout.names[1:], strict=True):
            if box.end - box.start > 1:
                groups[box.parent, names[:2]].append(box)
        return [group for group in groups.values() if len(group) > 1]

    @cached_property
    def cards(self) -> list[list[Box]]:
        """The groups of twins that stand for other pages."""
        groups = ([box for box in group if self._is_card(box)] for group in self.twins)
        return [group for group in groups if len(group) > 1]

    @cached_property
    def in_card(self) -> list[bool]:
        return self.covered(box for group in self.cards for box in group)

    @cached_property
    def in_promotion(self) -> list[bool]:
        """For each block, whether its markup says that it is about something else."""
        return self.covered(self.named(NAMES_OF_NO_CONTENT))

    @cached_property
    def in_comments(self) -> list[bool]:
        return self.covered(self.named(_COMMENTS))

    @cached_property
    def links_to_no_page(self) -> dict[int, Element]:
        """The blocks with a link to a number, a mailbox or a file, each with that link."""
        links = self.layout.boxes[0].element.select(_TO_NO_PAGE)
        if not links:
            return {}
        holders: dict[Node, Element] = {n: link for link in links for n in (link, *link.ancestors)}
        return {
            place: holders[node]
            for place, block in enumerate(self.layout.blocks)
            if block.links
            for node in block.nodes
            if node in holders
        }

    def named(self, words: frozenset[str]) -> Iterator[Box]:
        """Yield the boxes that have one of some names, but not one that wraps the whole page."""
        by_names = self._boxes_by_names
        groups = map(by_names.__getitem__, filterfalse(words.isdisjoint, by_names))
        boxes = map(self.layout.boxes.__getitem__, sorted(chain.from_iterable(groups)))
        return filterfalse(self.has_title, boxes)

    def has_title(self, box: Box) -> bool:
        return self.title is not None and box.start <= self.title < box.end

    def link_share(self, box: Box) -> float:
        linked, chars = (sums[box.end] - sums[box.start] for sums in self._sums)
        return linked / (chars + 1)

    def covered(self, boxes: Iterable[Box]) -> list[bool]:
        found = [False] * len(self.layout.blocks)
        for box in boxes:
            found[box.start : box.end] = [True] * (box.end - box.start)
        return found

    @cached_property
    def _boxes_by_names(self) -> dict[tuple[str, ...], list[int]]:
        found = defaultdict(list)
        for place, names in enumerate(self.layout.names[1:], 1):
            found[names].append(place)
        return found

    @cached_property
    def _sums(self) -> tuple[list[int], list[int]]:
        blocks = self.layout.blocks
        return (
            [0, *accumulate([block.link_chars for block in blocks])],
            [0, *accumulate([len(block.text) for block in blocks])],
        )

    def _is_card(self, box: Box) -> bool:
        if box.end - box.start > _BLOCKS_IN_A_CARD or self.has_title(box):
            return False
        is_link = self.link_share(box) > 0.3 or box.tag == "a"
        return is_link or box.element.select_one(f"{LINKED_HEADING}, a[href] img") is not None
