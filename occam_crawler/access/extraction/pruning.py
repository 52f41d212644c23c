"""The main content of a page, by its own evidence and by its site's template."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from turbohtml import Element

from occam_crawler.access.extraction.blocks import Layout
from occam_crawler.access.extraction.content import Content
from occam_crawler.access.extraction.metadata import Subject
from occam_crawler.access.extraction.outlining import PageParts
from occam_crawler.access.extraction.page_types import PageType, declared_type, type_by_shape
from occam_crawler.access.extraction.selection import can_be_cut, keep_what_belongs, select_blocks
from occam_crawler.access.templates.outline import KEPT, LINKS, TITLE, Outline
from occam_crawler.access.templates.template import Edits, Template

if TYPE_CHECKING:
    from occam_crawler.access.extraction.content_model import ContentModel


class MainContent:
    root: Element
    """The content's own root if nothing was cut, and else a copy."""
    page_type: PageType
    outline: Outline | None = None
    edits = Edits()
    left_out: Sequence[str] = ()
    """The texts that are in neither the content nor the template, and are not links."""
    own: Sequence[tuple[bool, str]] | None = None
    """Of a page that is nearly all template, its other texts, and which of them is its title."""

    def __init__(
        self,
        content: Content,
        subject: Subject,
        template: Template,
        model: "ContentModel | None" = None,
    ) -> None:
        if not can_be_cut(content):
            self.root = content.root
            self.page_type = declared_type(content, subject) or type_by_shape(content, subject)
            return
        selection = select_blocks(content, subject, model)
        self.page_type, keep = selection.page_type, selection.keep
        page = PageParts(selection, subject.headline)
        if page.outline.parts:
            self.outline, self.edits = page.outline, template.edits(page.outline)
            self._set_apart(page, template)
        if self.edits.dropped or self.edits.added:
            for places, is_kept in ((self.edits.dropped, False), (self.edits.added, True)):
                for start, end in map(page.spans.__getitem__, places):
                    keep[start:end] = [is_kept] * (end - start)
            keep_what_belongs(selection.structure, keep)
        self.root = _pruned(selection.structure.layout, keep)

    def _set_apart(self, page: PageParts, template: Template) -> None:
        parts = list(enumerate(page.outline.parts))
        own = [(n, part) for n, part in parts if part.flags & TITLE or not template.covers(part)]
        rest = ((n, p) for n, p in own if not (p.flags & (KEPT | LINKS) or n in self.edits.added))
        self.left_out = [page.text(place) for place, _ in rest]
        if self.edits.is_bare:
            said = [
                (n, part)
                for n, part in own
                if part.key not in template.texts and (part.flags & KEPT or n in self.edits.added)
            ]
            self.own = [(bool(part.flags & TITLE), page.text(n)) for n, part in said]
            if not said and any(part.key not in template.texts for _, part in parts):
                self.own = None  # Links or dropped text may be what it is there for.


def _pruned(layout: Layout, keep: Sequence[bool]) -> Element:
    kept = [0, *accumulate(keep)]
    for box in layout.boxes[1:] if kept[-1] < len(keep) else ():
        parent = layout.boxes[box.parent]
        is_empty = kept[box.end] == kept[box.start] and box.end > box.start
        if is_empty and kept[parent.end] > kept[parent.start]:
            box.element.extract()
    for block, is_kept in zip(layout.blocks, keep, strict=True):
        box = layout.boxes[block.box]
        for node in block.nodes if not is_kept and kept[box.end] > kept[box.start] else ():
            node.extract()
    return layout.boxes[0].element
