"""The main content cut into blocks of text, with the boxes that enclose them.

One walk gathers what the model, the keep rules and the template's outline need. They refer to a
block by its place, which is its index in `BlockTree.blocks`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import TypeVar

from turbohtml import Element, Node, Text

from occam_crawler.page.content import MARKED, is_root
from occam_crawler.page.element_names import names_and_hash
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

_SPLITS_ITS_PARENT = tuple(sorted(BLOCK_TAGS - {"td", "th", "li"}))
"""Cells and items do not, so that a plain row and a plain list are one block each."""
_NEVER_MERGED = frozenset(
    ("table", "ul", "ol", "dl", "blockquote", "header", "footer", "a", *HEADINGS)
)
"""The rules look for these tags, so each stays a box even if it only wraps another."""
_PICTURES, _CONTROLS = ("img", "video", "audio"), ("button", "label", "input", "select")
_COUNTED = frozenset(("a", "b", "strong", "em", "i", "code", *_PICTURES, *_CONTROLS))
_LONGEST_WORD = 12
"""Where words are longer than this on average, the script may be one without spaces."""
_PRICE_TAG_CHARS = 40
_T = TypeVar("_T")
_ALL_BUT_DIGITS_AND_NEWLINE = bytes(set(range(256)) - set(b"123456789\n"))


@dataclass(slots=True, eq=False)
class Box:
    """An element that holds at least one block, merged with the wrappers that hold only it.

    `<div class="card"><p>…</p></div>` is one box, whose `element` is the <p>, whose `outer` is the
    <div>, and whose `names` are those of both.
    """

    element: Element
    tag: str
    outer: Element
    names: tuple[str, ...]
    name_hash: int
    """Of the outer element's first names."""
    parent: "Box | None"
    slot: int
    """A hash of the first names of its element and of the two around that.

    It is the same for one position on all the pages that a template makes. Crawls store it in
    their outlines and templates, so it must not change from one release to the next.
    """
    in_margin: bool
    """The markup puts it outside the main content."""
    start: int
    end: int
    """It holds the blocks from `start` up to this one."""
    index: int = 0
    """In `BlockTree.boxes`."""

    @property
    def places(self) -> range:
        return range(self.start, self.end)

    def fill(self, of_blocks: list[_T], value: _T) -> None:
        """Set a value for this box's blocks, in a list that has one for each block of the page."""
        of_blocks[self.start : self.end] = [value] * (self.end - self.start)

    def and_ancestors(self) -> Iterator["Box"]:
        """Yield this box and those that enclose it, but for the root."""
        box = self
        while box.parent:
            yield box
            box = box.parent


@dataclass(slots=True, eq=False)
class Block:
    """A run of text and inline elements. It has some text or a picture."""

    box: Box
    nodes: list[Node]
    text: str
    size: int
    """Its words."""
    is_link: bool
    """Most of its text is in links."""
    link_chars: int
    links: int
    pictures: int
    controls: int
    stressed_chars: int

    @property
    def is_plain_text(self) -> bool:
        """Whether it has text, and is neither a link nor a part of a form."""
        return bool(self.text) and not (self.is_link or self.controls)


class BlockTree:
    """The boxes and the blocks in the order of the document. The first box is the root."""

    def __init__(self, boxes: list[Box], blocks: list[Block]) -> None:
        self.boxes, self.blocks = boxes, blocks
        self.sizes = [block.size for block in blocks]
        self.slots = [block.box.slot for block in blocks]
        self.in_margin = [block.box.in_margin for block in blocks]
        self.priced = _priced(blocks)
        """The places of the blocks that have a price."""
        self.boxes_by_names: dict[tuple[str, ...], list[Box]] = {}
        """All but the root."""
        for index, box in enumerate(boxes[1:], 1):
            box.index = index
            self.boxes_by_names.setdefault(box.names, []).append(box)


def cut_into_blocks(root: Element) -> BlockTree:
    """Split content into blocks. A plain row, a plain list and a code block are one each."""
    return _Walk(root).tree()


class _Walk:
    """A holder is an element that has block elements within it, and so has to be split."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._boxes: list[Box] = []
        self._blocks: list[Block] = []
        self._holders = _holders_in(root)
        self._is_margin = {part: not is_root(part) for part in root.select(MARKED)}
        # Few elements have a role, and the parser finds those faster than each can be asked.
        self._roles = {each: _role(each) for each in root.select("[itemprop], [role]")}

    def tree(self) -> BlockTree:
        boxes = self._boxes
        boxes.append(_root_box(self._root))
        open_boxes = [(0, iter(self._root))]
        while open_boxes:
            index, children = open_boxes[-1]
            holder = self._read_up_to_holder(boxes[index], children)
            if holder is None:
                open_boxes.pop()
                self._close(index)
            else:
                open_boxes.append((len(boxes), iter(holder)))
                boxes.append(self._new_box(holder, boxes[index]))
        return BlockTree(boxes, self._blocks)

    def _read_up_to_holder(self, box: Box, children: Iterator[Node]) -> Element | None:
        """Add the blocks among a box's children, until one of them holds blocks of its own."""
        inline: list[Node] = []
        for child in children:
            if type(child) is Text:
                if inline or not child.data.isspace():
                    inline.append(child)
            elif type(child) is Element:
                is_holder = child in self._holders
                if not is_holder and child.tag not in BLOCK_TAGS:
                    inline.append(child)
                    continue
                if inline:
                    self._add_block(box, inline)
                    inline = []
                if is_holder:
                    return child
                if len(child):
                    leaf = self._new_box(child, box)  # A box that is one block, as a paragraph is.
                    if self._add_block(leaf, [child]):
                        self._boxes.append(leaf)
        if inline:
            self._add_block(box, inline)
        return None

    def _new_box(self, element: Element, parent: Box) -> Box:
        """Return a box that holds the next block. `_close` moves the end of a holder."""
        tag, role = element.tag, self._roles.get(element)
        names, name_hash = names_and_hash(tag, element.attr("class"), element.attr("id"), role)
        around = 31 * parent.name_hash + 961 * (parent.parent or parent).name_hash
        slot = (name_hash + around) & 0xFFFFFFFF
        in_margin, start = self._is_margin.get(element, parent.in_margin), len(self._blocks)
        return Box(
            element, tag, element, names, name_hash, parent, slot, in_margin, start, start + 1
        )

    def _add_block(self, box: Box, nodes: list[Node]) -> bool:
        """Add some nodes as a block, if they have any text or picture, and say whether they had."""
        texts: list[str] = []
        links = link_chars = pictures = controls = stressed_chars = 0
        for node in nodes:
            if type(node) is Text:
                texts.append(node.data)
                continue
            texts += node.strings
            for element in node.iter_elements(None, True):
                tag = element.tag
                if tag not in _COUNTED:
                    continue
                if tag == "a":
                    links += 1
                    link_chars += len(element.text.strip())
                elif tag in _PICTURES:
                    pictures += 1
                elif tag in _CONTROLS:
                    controls += 1
                else:
                    stressed_chars += len(element.text)
        text = _in_one_line(texts)
        if not (text or pictures):
            return False
        size = text.count(" ") + 1 if text else 0
        if len(text) > _LONGEST_WORD * size:
            size = max(1, count_words(text))
        is_link = 2 * link_chars > len(text)
        block = Block(
            box, nodes, text, size, is_link, link_chars, links, pictures, controls, stressed_chars
        )
        self._blocks.append(block)
        return True

    def _close(self, index: int) -> None:
        """End a box. Forget it if it is empty, and merge it with its child if it is a wrapper."""
        boxes = self._boxes
        box = boxes[index]
        box.end = len(self._blocks)
        if box.parent is None:
            return
        if box.start == box.end:
            del boxes[index]
        elif index + 1 < len(boxes) and box.tag not in _NEVER_MERGED:
            child = boxes[index + 1]
            if child.start == box.start and child.end == box.end:
                child.outer, child.name_hash, child.parent = box.outer, box.name_hash, box.parent
                child.names = box.names + child.names
                del boxes[index]


def _in_one_line(texts: list[str]) -> str:
    text = " ".join(texts).strip()
    # Most texts need no splitting. Of all white space, only a plain space is printable.
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


def _holders_in(root: Element) -> set[Node]:
    """Return the elements that have to be split into blocks. A code block never is."""
    holders: set[Node] = {root}
    for element in root.iter_elements(_SPLITS_ITS_PARENT):
        parent = element.parent
        while parent is not None and parent not in holders:
            holders.add(parent)
            parent = parent.parent
    return holders.difference(root.iter_elements("pre"))


def _root_box(root: Element) -> Box:
    """Its hash is 0, so that no slot depends on the classes of <body>."""
    names, _ = names_and_hash(root.tag, root.attr("class"), root.attr("id"), _role(root))
    return Box(root, root.tag, root, names, 0, None, 0, not is_root(root), 0, 0)


def _role(element: Element) -> str | None:
    return element.attr("itemprop") or element.attr("role")


def _priced(blocks: Sequence[Block]) -> list[int]:
    """Return the places of the blocks with an amount of money, or a short number named a price."""
    # One pass over all the texts finds the few that have a digit, far faster than a search of each.
    lines = "\n".join([block.text for block in blocks]).encode(errors="replace")
    digits = lines.translate(None, _ALL_BUT_DIGITS_AND_NEWLINE).split(b"\n")
    return [
        place
        for place, block in compress(enumerate(blocks), digits)
        if has_price(block.text) or (len(block.text) < _PRICE_TAG_CHARS and _is_named_price(block))
    ]


def _is_named_price(block: Block) -> bool:
    if "price" in block.box.names:
        return True
    for node in block.nodes:
        if type(node) is Element and "price" in (node.attr("class") or "").lower():
            return True
    return False
