"""A page's blocks as the parts of its outline."""

from collections.abc import Iterator
from itertools import chain, compress
from zlib import crc32

from turbohtml import Element

from occam_crawler.markdown.page_types import PageType
from occam_crawler.markdown.selection import Selection
from occam_crawler.markdown.templates import outline
from occam_crawler.markdown.templates.outline import MAX_SIZE, Outline, Part, as_part
from occam_crawler.page.blocks import Block, Box
from occam_crawler.page.content import WARNINGS
from occam_crawler.page.structure import Structure
from occam_crawler.page.ticking import ticks

_NEAR, _A_LINE = 2, 20
_TRIMMINGS = frozenset(
    """
    ads advert advertisement breadcrumb breadcrumbs copyright cta donate feedback footer helpful
    newsletter pager pagination promo promotion share sharing signup social sponsored subscribe
    tagline
    """.split()  # noqa: SIM905
)
_SIDEBARS = frozenset({"<aside>", "sidebar", "complementary"})


class PageParts:
    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._structure, self._layout = selection.structure, selection.structure.layout
        self._in_trimming = _in_trimmings(self._structure)
        self._is_link = _links_to_other_pages(selection)
        self.spans = list(self._spans())
        """For each part, where its blocks start and end."""
        self.outline = Outline([self._part(*span) for span in self.spans])

    def text(self, place: int) -> str:
        start, end = self.spans[place]
        return " ".join([block.text for block in self._layout.blocks[start:end]])

    def _spans(self) -> Iterator[tuple[int, int]]:
        blocks, keep = self._layout.blocks, self._selection.keep
        # A table or a list that is kept in part is no whole, since the rest has to be compared.
        wholes = (box for box in self._structure.wholes if len({*keep[box.start : box.end]}) == 1)
        ends = {box.start: box.end for box in wholes}
        is_menu = [
            not kept and (is_link or not block.text)
            for block, kept, is_link in zip(blocks, keep, self._is_link, strict=True)
        ]
        start = 0
        while start < len(blocks):
            end = ends.get(start, start + 1)
            while end < len(blocks) and is_menu[start] and is_menu[end - 1] and is_menu[end]:
                if end in ends:
                    break
                end += 1
            yield start, end
            start = end

    def _part(self, start: int, end: int) -> Part:
        selection, layout = self._selection, self._layout
        first = layout.blocks[start]
        if end - start == 1:
            text, size, is_link = first.text, layout.sizes[start], self._is_link[start]
        else:
            blocks = layout.blocks[start:end]
            text, size = " ".join([block.text for block in blocks]), sum(layout.sizes[start:end])
            is_link = 2 * sum([block.link_chars for block in blocks]) > len(text) - len(blocks)
            if is_link:  # Unless one of its links has to be compared.
                is_link = self._is_link[start:end] == [block.is_link for block in blocks]
        if selection.keep[start]:
            flags = outline.KEPT | outline.TITLE * (start == self._structure.title)
            if selection.firm and not selection.firm.isdisjoint(range(start, end)):
                flags |= outline.FIRM
        elif is_link or not size or self._is_teaser(start):
            flags = outline.LINKS
        else:
            is_field = self._could_be_content(start) and not (size <= _A_LINE and ticks(text))
            flags = outline.FIELD * is_field
        flags |= outline.TRIMMING * self._in_trimming[start]
        flags |= outline.MARGIN * layout.in_margin[start]
        slot = layout.slots[first.box]
        key = crc32((text or _picture(first)).encode(errors="replace"), slot)
        return as_part((key, slot, min(size, MAX_SIZE), flags))

    def _is_teaser(self, place: int) -> bool:
        """Say whether a block is in a card for another page, in a sidebar or a "related" box."""
        page = self._structure
        return page.in_card[place] and (page.layout.in_margin[place] or page.in_promotion[place])

    def _could_be_content(self, place: int) -> bool:
        page = self._structure
        if page.in_card[place] or page.in_promotion[place] or page.layout.blocks[place].controls:
            return False
        if page.layout.blocks[place].is_link:
            return False
        if self._selection.page_type is not PageType.ARTICLE:
            return True
        # Teasers and comments differ from page to page too, but stand apart from an article.
        is_near = any(self._selection.keep[max(0, place - _NEAR) : place + _NEAR + 1])
        is_short = page.layout.sizes[place] <= _A_LINE or self._selection.chances[place] > 0.25
        return is_near and is_short and not page.in_comments[place]


def _links_to_other_pages(selection: Selection) -> list[bool]:
    """Say for each block whether it is a link that a refresh need not compare.

    A number to call or a file's label is compared, as is a link amid the content but for a teaser.
    """
    page, keep = selection.structure, selection.keep
    layout = page.layout
    found = [block.is_link for block in layout.blocks]
    own = [n for n in compress(range(len(keep)), keep) if not layout.in_margin[n]]
    for place in range(own[0], own[-1]) if own else ():
        if found[place] and not (keep[place] or layout.in_margin[place]):
            found[place] = page.in_card[place] or page.in_promotion[place]
    for place in page.links_to_no_page:
        found[place] = False
    return found


def _in_trimmings(page: Structure) -> list[bool]:
    """Say for each block whether its markup names it as furniture, and not as a warning."""
    sidebars = (
        box
        for box in page.named(_SIDEBARS)
        if not box.element.closest("main, article, [role=main]") and _is_in_margin(page, box)
    )
    found = page.covered(chain(page.named(_TRIMMINGS), sidebars))
    for box in page.named(WARNINGS) if any(found) else ():
        found[box.start : box.end] = [False] * (box.end - box.start)
    return found


def _is_in_margin(page: Structure, box: Box) -> bool:
    return all(page.layout.in_margin[box.start : box.end])


def _picture(block: Block) -> str:
    nodes = (node for node in block.nodes if isinstance(node, Element))
    images = (image for node in nodes for image in node.iter_elements(("img",), True))
    return next((image.attr("data-src") or image.attr("src") or "" for image in images), "")
