"""The main content cut into blocks of text, with the elements that enclose each."""

from dataclasses import dataclass, field

from turbohtml import Element, Node, Text

BLOCK_TAGS = frozenset(
    """
    address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup legend li main menu nav noscript
    ol p pre section summary table tbody tfoot thead tr td th ul
    """.split()  # noqa: SIM905
)
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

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


@dataclass
class Layout:
    boxes: list[Box] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    """In the order of the document."""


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
    block.text = " ".join(" ".join(texts).split())
    if block.text or block.pictures:
        layout.blocks.append(block)
