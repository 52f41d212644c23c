"""Making a page's outline from its blocks."""

from collections.abc import Iterator
from itertools import compress
from zlib import crc32

from occam_crawler.markdown.page_types import PageType
from occam_crawler.markdown.selection import Selection
from occam_crawler.markdown.templates.outline import (
    FIELD,
    FIRM,
    KEPT,
    LINKS,
    MARGIN,
    MAX_SIZE,
    TITLE,
    TRIMMING,
    Outline,
    OutlineItem,
    as_item,
)
from occam_crawler.page.blocks import Block
from occam_crawler.page.content import OWN_CONTENT, WARNINGS
from occam_crawler.page.structure import Structure
from occam_crawler.page.ticking import ticks

_NEAR, _A_LINE, _NOT_UNLIKELY = 2, 20, 0.25
_TRIMMINGS = frozenset(
    """
    ads advert advertisement breadcrumb breadcrumbs copyright cta donate feedback footer helpful
    newsletter pager pagination promo promotion share sharing signup social sponsored subscribe
    tagline
    """.split()  # noqa: SIM905
)
_SIDEBARS = frozenset({"<aside>", "sidebar", "complementary"})


class OutlinedPage:
    """A page's outline, and the blocks that each of its items stands for."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._structure, self._tree = selection.structure, selection.structure.tree
        self._markup_flags = _markup_flags(self._structure)
        self._is_link = _links_to_other_pages(selection)
        self.spans = list(self._spans())
        """For each item, where its blocks start and end."""
        self.outline = Outline([self._item(start, end) for start, end in self.spans])

    def text(self, item: int) -> str:
        start, end = self.spans[item]
        return " ".join([block.text for block in self._tree.blocks[start:end]])

    def _spans(self) -> Iterator[tuple[int, int]]:
        """Make one item of each table or list, and of each run of dropped links and pictures."""
        blocks, keep = self._tree.blocks, self._selection.keep
        # A table or a list that is kept in part is no whole, since the rest has to be compared.
        wholes = (box for box in self._structure.wholes if len({*keep[box.start : box.end]}) == 1)
        ends = {box.start: box.end for box in wholes}
        is_menu = [
            not kept and (is_link or not block.text)
            for block, kept, is_link in zip(blocks, keep, self._is_link, strict=True)
        ]
        start, count = 0, len(blocks)
        while start < count:
            end = ends.get(start, start + 1)
            if is_menu[start] and is_menu[end - 1]:
                while end < count and is_menu[end] and end not in ends:
                    end += 1
            yield start, end
            start = end

    def _item(self, start: int, end: int) -> OutlineItem:
        selection, tree = self._selection, self._tree
        first = tree.blocks[start]
        if end - start == 1:
            text, size = first.text, first.size
        else:
            text = " ".join([block.text for block in tree.blocks[start:end]])
            size = sum(tree.sizes[start:end])
        if selection.keep[start]:
            flags = KEPT | TITLE if start == self._structure.title else KEPT
            if selection.firm and not selection.firm.isdisjoint(range(start, end)):
                flags |= FIRM
        else:
            flags = self._kind_of_dropped(start, end, text, size)
        flags |= self._markup_flags[start]
        slot = first.box.slot
        key = crc32((text or _picture(first)).encode("utf-8", "replace"), slot)
        return as_item((key, slot, min(size, MAX_SIZE), flags))

    def _kind_of_dropped(self, start: int, end: int, text: str, size: int) -> int:
        """Return LINKS for links and teasers, FIELD for what could be content, or else 0."""
        if not size or self._are_links(start, end, text) or self._is_teaser(start):
            return LINKS
        if self._could_be_content(start) and not (size <= _A_LINE and ticks(text)):
            return FIELD
        return 0

    def _are_links(self, start: int, end: int, text: str) -> bool:
        """Say whether some blocks are mostly links, none of which a refresh has to compare."""
        if end - start == 1:
            return self._is_link[start]
        blocks = self._tree.blocks[start:end]
        if 2 * sum([block.link_chars for block in blocks]) <= len(text) - len(blocks):
            return False
        return self._is_link[start:end] == [block.is_link for block in blocks]

    def _is_teaser(self, place: int) -> bool:
        """Say whether a block is in a card for another page, in a sidebar or a "related" box."""
        page = self._structure
        return page.in_card[place] and (page.tree.in_margin[place] or page.in_promotion[place])

    def _could_be_content(self, place: int) -> bool:
        """Say whether a template may add a block, should its text differ from page to page."""
        page, selection = self._structure, self._selection
        block = page.tree.blocks[place]
        if block.is_link or block.controls or page.is_about_another_page(place):
            return False
        if selection.page_type is not PageType.ARTICLE:
            return True
        # Teasers and comments differ from page to page too, but stand apart from an article.
        if page.in_comments[place] or not any(
            selection.keep[max(0, place - _NEAR) : place + _NEAR + 1]
        ):
            return False
        return block.size <= _A_LINE or selection.chances[place] > _NOT_UNLIKELY


def _links_to_other_pages(selection: Selection) -> list[bool]:
    """Say for each block whether it is a link that a refresh need not compare.

    A number to call or a file's label is compared, as is a link amid the content but for a teaser.
    """
    page, keep = selection.structure, selection.keep
    tree = page.tree
    found = [block.is_link for block in tree.blocks]
    own = [n for n in compress(range(len(keep)), keep) if not tree.in_margin[n]]
    amid = range(own[0], own[-1]) if own else range(0)
    for place in compress(amid, found[amid.start :]):
        if not (keep[place] or tree.in_margin[place]):
            found[place] = page.is_about_another_page(place)
    for place in page.links_to_no_page:
        found[place] = False
    return found


def _markup_flags(page: Structure) -> list[int]:
    """Return for each block the flags that its markup gives it: TRIMMING and MARGIN."""
    flags = [MARGIN if in_margin else 0 for in_margin in page.tree.in_margin]
    for place in compress(range(len(flags)), _in_trimmings(page)):
        flags[place] |= TRIMMING
    return flags


def _in_trimmings(page: Structure) -> list[bool]:
    """Say for each block whether its markup names it as furniture, and not as a warning."""
    sidebars = [
        box
        for box in page.named(_SIDEBARS)
        if all(page.tree.in_margin[box.start : box.end]) and not box.outer.closest(OWN_CONTENT)
    ]
    found = page.covered(page.named(_TRIMMINGS) + sidebars)
    for box in page.named(WARNINGS):
        box.fill(found, False)
    return found


def _picture(block: Block) -> str:
    """Return the address of a block's first image."""
    for node in block.nodes:
        for image in node.iter_elements("img", True):
            return image.attr("data-src") or image.attr("src") or ""
    return ""
