"""The main content cut into blocks of text, with the elements that enclose each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import repeat
from zlib import crc32

from turbohtml import Element, Node, Text

from occam_crawler.page.content import MARKED, is_root
from occam_crawler.page.prices import has_price
from occam_crawler.page.words import count_words

BLOCK_TAGS = frozenset(
    """
    address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup legend li main menu nav noscript
    ol p pre section summary table tbody tfoot thead tr td th ul
    """.split()  # noqa: SIM905
)
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
NAME_PART = re.compile(r"[A-Z]?[a-z]{2,}")

_MAX_NAMES = 12
_A_LINE = 40
_NO_DIGITS = bytes(set(range(256)) - set(b"0123456789"))
_DIGIT = re.compile(r"[1-9]")
_MAKE_HOLDERS = BLOCK_TAGS - {"td", "th", "li"}
_PICTURES, _CONTROLS = ("img", "video", "audio"), ("button", "label", "input", "select")
_COUNTED = frozenset(("a", "b", "strong", "em", "i", "code", *_PICTURES, *_CONTROLS))


@dataclass(slots=True)
class Box:
    """An element that is a block, or holds one."""

    element: Element
    tag: str
    parent: int
    """Its place among the boxes. The root is its own parent."""
    depth: int
    start: int
    end: int = 0
    """It holds the blocks from `start` up to this one."""


@dataclass(slots=True)
class Block:
    """A run of text and inline elements."""

    box: int
    nodes: list[Node]
    text: str
    link_chars: int = 0
    links: int = 0
    pictures: int = 0
    controls: int = 0
    stressed_chars: int = 0
    is_link: bool = False
    """Most of its text is in links."""


@dataclass
class Layout:
    boxes: list[Box] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    """In the order of the document."""

    @cached_property
    def names(self) -> list[tuple[str, ...]]:
        """For each box, its tag and the words in its class, id and role."""
        elements = [box.element for box in self.boxes]
        values = (map(Element.attr, elements, repeat(name)) for name in ("class", "id"))
        # Few elements have a role, and the parser finds those faster than each can be asked.
        rare = elements[0], *elements[0].select("[itemprop], [role]")
        roles = {each: each.attr("itemprop") or each.attr("role") for each in rare}
        tags = [box.tag for box in self.boxes]
        return list(map(_names, tags, *values, map(roles.get, elements)))

    @cached_property
    def slots(self) -> list[int]:
        """For each box, a hash of its names and of those of the two boxes around it.

        It is the same for one place on all the pages that a template makes.
        """
        own = [0, *map(_hash, self.names[1:])]
        parents = [box.parent for box in self.boxes]
        return [
            (mine + 31 * own[parent] + 961 * own[parents[parent]]) & 0xFFFFFFFF
            for mine, parent in zip(own, parents, strict=True)
        ]

    @cached_property
    def sizes(self) -> list[int]:
        """For each block, its words."""
        sizes = [block.text.count(" ") + bool(block.text) for block in self.blocks]
        return [  # A long word may be a text in a script without spaces.
            max(1, count_words(block.text)) if len(block.text) > 12 * size else size
            for block, size in zip(self.blocks, sizes, strict=True)
        ]

    @cached_property
    def priced(self) -> list[int]:
        """The places of the blocks that have a price."""
        return [place for place, block in enumerate(self.blocks) if self._has_price(block)]

    @cached_property
    def in_margin(self) -> list[bool]:
        """For each block, whether the markup puts it outside the main content."""
        root = self.boxes[0].element
        found = [not is_root(root)] * len(self.blocks)
        if marked := set(root.select(MARKED)):
            for box in (box for box in self.boxes if box.element in marked):
                found[box.start : box.end] = [not is_root(box.element)] * (box.end - box.start)
        return found

    def around(self, box: int) -> Iterator[int]:
        """Yield a box and those that enclose it, but for the root."""
        while box:
            yield box
            box = self.boxes[box].parent

    def _has_price(self, block: Block) -> bool:
        text = block.text
        is_long = len(text) > _A_LINE and text.isascii()
        if not (text.encode().translate(None, _NO_DIGITS) if is_long else _DIGIT.search(text)):
            return False
        if len(text) < _A_LINE:
            is_named = "price" in self.names[block.box] or any(
                type(node) is Element and "price" in (node.attr("class") or "").lower()
                for node in block.nodes
            )
            if is_named:
                return True
        return has_price(text)


@lru_cache(maxsize=4096)
def _names(tag: str, *labels: str | None) -> tuple[str, ...]:
    parts = NAME_PART.findall(" ".join([label[:200] for label in labels if label]))
    return f"<{tag}>", *list(dict.fromkeys(" ".join(parts).lower().split()))[:_MAX_NAMES]


@lru_cache(maxsize=4096)
def _hash(names: tuple[str, ...]) -> int:
    """Hash the first names. The later ones often differ from page to page."""
    return crc32(" ".join(names[:3]).encode())


def cut_into_blocks(root: Element) -> Layout:
    """Split content into blocks. A plain row, a plain list and a code block are one each."""
    layout, holders = Layout(), {root}
    for element in root.iter_elements(_MAKE_HOLDERS):
        parent = element.parent
        while parent not in holders:
            assert isinstance(parent, Element)
            holders.add(parent)
            parent = parent.parent
    boxes = layout.boxes
    boxes.append(Box(root, root.tag, 0, 0, 0))
    open_boxes, run = [(0, iter(root))], list[Node]()
    while open_boxes:
        index, children = open_boxes[-1]
        for child in children:
            if type(child) is Text:
                if run or not child.data.isspace():
                    run.append(child)
            elif type(child) is Element:
                tag = child.tag
                if tag not in BLOCK_TAGS and child not in holders:
                    run.append(child)
                    continue
                if run:
                    _add_block(layout, index, run)
                    run = []
                start = len(layout.blocks)
                if child in holders and tag != "pre":
                    boxes.append(Box(child, tag, index, len(open_boxes), start))
                    open_boxes.append((len(boxes) - 1, iter(child)))
                    break
                if len(child):
                    _add_block(layout, len(boxes), [child])
                if len(layout.blocks) > start:
                    boxes.append(Box(child, tag, index, len(open_boxes), start, start + 1))
        else:
            if run:
                _add_block(layout, index, run)
                run = []
            boxes[index].end = len(layout.blocks)
            open_boxes.pop()
    return layout


def _add_block(layout: Layout, box: int, nodes: list[Node]) -> None:
    block, texts = Block(box, nodes, ""), []
    for node in nodes:
        if type(node) is Text:
            texts.append(node.data)
        elif type(node) is Element:
            texts += node.strings
            for element in node.iter_elements(None, True):
                tag = element.tag
                if tag not in _COUNTED:
                    continue
                if tag == "a":
                    block.links += 1
                    block.link_chars += len(element.text.strip())
                elif tag in _PICTURES:
                    block.pictures += 1
                elif tag in _CONTROLS:
                    block.controls += 1
                else:
                    block.stressed_chars += len(element.text)
    text = " ".join(texts).strip()
    # Of all white space, only a plain space is printable.
    block.text = text if text.isprintable() and "  " not in text else " ".join(text.split())
    block.is_link = 2 * block.link_chars > len(block.text)
    if block.text or block.pictures:
        layout.blocks.append(block)
