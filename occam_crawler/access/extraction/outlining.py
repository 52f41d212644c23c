"""A page's blocks as the parts of its outline."""

import re
from collections.abc import Iterator
from zlib import crc32

from turbohtml import Element

from occam_crawler.access.extraction.blocks import Block
from occam_crawler.access.extraction.page_types import PageType
from occam_crawler.access.extraction.selection import Selection
from occam_crawler.access.templates import outline
from occam_crawler.access.templates.outline import MAX_PARTS, MAX_SIZE, Outline, Part, as_part

_SURE_ABOVE = 0.9
_NEAR, _A_LINE = 2, 20
_HEADLINE_WORDS = 12
_WORD = re.compile(r"[\u3040-\u9fff]{2}|[^\W\d_]+")


class PageParts:
    def __init__(self, selection: Selection, headline: str) -> None:
        self._selection = selection
        self._structure, self._layout = selection.structure, selection.structure.layout
        self.spans = list(self._spans())
        """For each part, where its blocks start and end."""
        words = _WORD.findall(headline.lower())[:_HEADLINE_WORDS]
        parts = [self._part(*span) for span in self.spans] if len(self.spans) <= MAX_PARTS else []
        self.outline = Outline(tuple(crc32(word.encode()) for word in words), parts)
        """It has no parts if the page has too many."""

    def text(self, place: int) -> str:
        start, end = self.spans[place]
        return " ".join([block.text for block in self._layout.blocks[start:end]])

    def _spans(self) -> Iterator[tuple[int, int]]:
        blocks, keep = self._layout.blocks, self._selection.keep
        ends = {box.start: box.end for box in self._structure.wholes}
        is_menu = [
            not kept and (b.is_link or not b.text) for b, kept in zip(blocks, keep, strict=True)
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
            text, size, is_link = first.text, layout.sizes[start], first.is_link
        else:
            blocks = layout.blocks[start:end]
            text, size = " ".join([block.text for block in blocks]), sum(layout.sizes[start:end])
            is_link = 2 * sum([block.link_chars for block in blocks]) > len(text) - len(blocks)
        if any(selection.keep[start:end]):
            flags = outline.KEPT | outline.SURE * (selection.chances[start] > _SURE_ABOVE)
            flags |= outline.TITLE * (start == self._structure.title)
            flags |= outline.FIRM * (not selection.firm.isdisjoint(range(start, end)))
        elif is_link or not size:
            flags = outline.LINKS
        else:
            flags = outline.FIELD * self._could_be_content(start)
        slot = layout.slots[first.box]
        key = crc32((text or _picture(first)).encode(errors="replace"), slot)
        return as_part((key, slot, min(size, MAX_SIZE), flags))

    def _could_be_content(self, place: int) -> bool:
        page = self._structure
        if page.in_card[place] or page.in_promotion[place] or page.layout.blocks[place].controls:
            return False
        if self._selection.page_type is not PageType.ARTICLE:
            return True
        # Teasers and comments differ from page to page too, but stand apart from an article.
        is_near = any(self._selection.keep[max(0, place - _NEAR) : place + _NEAR + 1])
        is_short = page.layout.sizes[place] <= _A_LINE or self._selection.chances[place] > 0.25
        return is_near and is_short and not page.in_comments[place]


def _picture(block: Block) -> str:
    nodes = (node for node in block.nodes if isinstance(node, Element))
    images = (image for node in nodes for image in node.iter_elements(("img",), True))
    return next((image.attr("data-src") or image.attr("src") or "" for image in images), "")
