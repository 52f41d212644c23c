"""The main content of a page, by its own evidence and by its site's template."""

from collections.abc import Sequence
from itertools import accumulate, compress
from operator import not_, or_
from typing import TYPE_CHECKING

from turbohtml import Element

from occam_crawler.markdown.outlining import OutlinedPage
from occam_crawler.markdown.page_types import PageType, declared_type, type_by_shape
from occam_crawler.markdown.selection import (
    Selection,
    can_be_cut,
    keep_what_belongs,
    select_blocks,
)
from occam_crawler.markdown.templates.outline import MAX_ITEMS, TITLE, Outline
from occam_crawler.markdown.templates.template import Edits, Template
from occam_crawler.page.blocks import BlockTree
from occam_crawler.page.content import Content, unlinked_text
from occam_crawler.page.fields import unwritten_values
from occam_crawler.page.metadata import Subject

if TYPE_CHECKING:
    from occam_crawler.markdown.content_model import ContentModel


class MainContent:
    root: Element
    """The content's own root if nothing was cut, and else a copy."""
    page_type: PageType
    outline: Outline | None = None
    edits = Edits()
    left_out: Sequence[str] = ()
    """The texts that are not in the content, and are not links: first the outline's items, and
    then what fields, menus and dialogs within the content say."""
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
            self.left_out = _set_aside(content, self.root)
            return
        selection = select_blocks(content, subject, model)
        self.page_type, page = selection.page_type, OutlinedPage(selection)
        if 0 < len(page.spans) <= MAX_ITEMS:
            self.outline, self.edits = page.outline, template.edits(page.outline)
        dropped = list(map(page.text, self.edits.left_out(page.outline)))
        if self.edits.is_bare:
            self.own = _own_texts(page, template)
        self.root = _pruned(selection.structure.tree, _edited(selection, page, self.edits))
        self.left_out = dropped + _set_aside(content, self.root)


def _set_aside(content: Content, root: Element) -> list[str]:
    return [*filter(None, map(unlinked_text, content.set_aside)), *unwritten_values(root)]


def _own_texts(page: OutlinedPage, template: Template) -> list[tuple[bool, str]] | None:
    """Return the texts that are not the site's frame, each after whether it is the title."""
    items = page.outline.items
    places = [n for n, item in enumerate(items) if template.is_own(item)]
    if not places and any(item.key not in template.frame for item in items):
        return None  # Links or dropped text may be what the page is there for.
    return [(bool(items[n].flags & TITLE), page.text(n)) for n in places]


def _edited(selection: Selection, page: OutlinedPage, edits: Edits) -> list[bool]:
    """Return for each block whether it stays. An added one brings its heading with it."""
    keep = list(selection.keep)

    def mark(places: Sequence[int], is_kept: bool) -> None:
        for start, end in map(page.spans.__getitem__, places):
            keep[start:end] = [is_kept] * (end - start)

    if edits.added:
        mark(edits.added, True)
        keep_what_belongs(selection.structure, keep)
        keep[:] = map(or_, keep, selection.keep)
    mark(edits.dropped, False)
    return keep


def _pruned(tree: BlockTree, keep: Sequence[bool]) -> Element:
    """Take out the outermost boxes that keep nothing, and the dropped blocks of the others."""
    kept = [0, *accumulate(keep)]
    empty = {box for box in tree.boxes if kept[box.end] == kept[box.start]}
    for box in empty:
        if box.parent and box.parent not in empty:
            box.outer.extract()
    for block in compress(tree.blocks, map(not_, keep)):
        if block.box not in empty:
            for node in block.nodes:
                node.extract()
    return tree.boxes[0].element
