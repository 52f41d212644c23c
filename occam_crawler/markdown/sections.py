"""The part of a page that a URL's fragment names."""

import copy
from collections.abc import Iterator
from itertools import takewhile

from turbohtml import Element, Node, Text

from occam_crawler.page.blocks import BLOCK_TAGS, HEADINGS

_HEADING = ", ".join(HEADINGS)
_BLOCK = ", ".join(sorted(BLOCK_TAGS))
_BREAK = f"br, hr, {_BLOCK}"
_ANCHOR = "a[name], a[id], span[id]"
_LIST_OF = {"li": "ul", "tr": "table"}
_SUBTITLE_CHARS = 200
"""A box with more text than this beside its heading is a section, and not only a title."""
_LABEL_CHARS = 20
"""A heading's wrapper may add this much, as "[edit source]" does."""


def section_at(root: Element, name: str) -> Element | None:
    """Return a copy of a heading's section, a definition, or another element, by its id."""
    named = (e for e in root.select("[id], a[name]") if name in (e.attr("id"), e.attr("name")))
    target = next(named, None)
    if target is None:
        return None
    return _holding("div", _named_part(target, root))


def _named_part(target: Element, root: Element) -> list[Node]:
    if title := target.closest(f"{_HEADING}, dt"):
        return _part_from(title, root)
    if target.text.strip():
        is_whole = target.tag in BLOCK_TAGS or target.select_one(_BLOCK)
        return _part_from(target if is_whole else _block_of(target, root), root)
    text = _first_text(target.following)
    if text is None or _marks_its_own_block(target, text, root):
        return _part_from(_block_of(target, root), root)
    start = _outermost_after(target, text)
    if isinstance(start, Element):
        if start.tag == "dl":
            return _part_from(start.select_one("dt") or start, root)
        if start.tag in ("dt", *_LIST_OF) or _opening_level(start):
            return _part_from(start, root)
    is_ruled = _is_rule_between(target, text)
    return [*_line_before(start), *_untitled_section(start, is_ruled=is_ruled)]


def _marks_its_own_block(anchor: Element, next_text: Text, root: Element) -> bool:
    """Say whether an empty anchor names the paragraph, item or cell that it is in.

    One at the very end often names what follows: in `<p>One.\\n<a name=two></a><hr><p>Two.` it is
    in the first paragraph only because that was never closed.
    """
    block = _block_of(anchor, root)
    if block in next_text.ancestors:
        return block == _block_of(next_text, root) and not _has_sections(block)
    if not block.text.strip():
        return block.tag in ("td", "th") or block.select_one("img") is not None
    if _is_rule_between(anchor, next_text) or _block_of(next_text, root).tag in (*HEADINGS, "dt"):
        return False
    before = anchor.previous_sibling
    starts_a_line = isinstance(before, Text) and before.data.rstrip(" \t").endswith("\n")
    return block.tag in ("td", "th") or not starts_a_line


def _has_sections(block: Element) -> bool:
    """Say whether a block's own text runs between other blocks, as in a page with no <p>."""
    is_item = block.tag in ("li", "dd", "td", "th")
    return not is_item and block.select_one(f"hr, {_BLOCK}") is not None


def _part_from(start: Element, root: Element) -> list[Node]:
    """Return a term with its definition, a heading with its section, or else the element alone."""
    if start.tag in ("td", "th"):
        start = start.closest("tr") or start
    if start.tag == "dt":
        return [_holding("dl", _definition(start))]
    if start.tag in _LIST_OF:
        return [_holding(_LIST_OF[start.tag], [start])]
    level = _opening_level(start)
    if level is None or _size(start) > _size(_heading_of(start)) + _SUBTITLE_CHARS:
        return [start]
    title = _with_wrappers(start, root)
    below = takewhile(lambda node: (_opening_level(node) or "h7") > level, title.next_siblings)
    return [title, *below]


def _definition(term: Element) -> list[Node]:
    """Return a term, the terms that share its definition, and that definition."""
    rest = [each for each in term.next_siblings if isinstance(each, Element)]
    terms = list(takewhile(lambda each: each.tag != "dd", rest))
    texts = takewhile(lambda each: each.tag != "dt", rest[len(terms) :])
    return [term, *terms, *texts]


def _with_wrappers(title: Element, root: Element) -> Element:
    """Return the outermost element that holds a title and little else."""
    while isinstance(parent := title.parent, Element) and parent != root:
        if _size(parent) > _size(title) + _LABEL_CHARS:
            break
        title = parent
    return title


def _untitled_section(start: Node, *, is_ruled: bool) -> list[Node]:
    """Return the nodes up to the next heading or rule.

    A section that opens with no rule also ends at the next anchor that stands between blocks.
    """
    nodes = [start]
    for node in start.next_siblings:
        is_next = not is_ruled and _ends_with_anchor(nodes[-1])
        if is_next or _opening_level(node) or (isinstance(node, Element) and node.tag == "hr"):
            break
        nodes.append(node)
    return nodes


def _ends_with_anchor(node: Node) -> bool:
    """Say whether a node ends with an empty anchor, or is one that is not amid a line."""
    if not isinstance(node, Element):
        return False
    if node.matches(_ANCHOR):
        return not any(each.text.strip() for each in (node, *_line_before(node)))
    anchors = node.select(_ANCHOR)
    if not anchors or anchors[-1].text.strip():
        return False
    text = _first_text(anchors[-1].following)
    return text is None or node not in text.ancestors


def _line_before(node: Node) -> list[Node]:
    """Return the text and inline elements that come before a node on its line."""
    if not _is_inline(node):
        return []
    return list(takewhile(_is_inline, node.previous_siblings))[::-1]


def _is_inline(node: Node) -> bool:
    return not (isinstance(node, Element) and (node.matches(_BREAK) or node.select_one(_BREAK)))


def _first_text(nodes: Iterator[Node]) -> Text | None:
    return next((node for node in nodes if isinstance(node, Text) and node.data.strip()), None)


def _is_rule_between(anchor: Element, text: Text) -> bool:
    between = takewhile(lambda node: node != text, anchor.following)
    return any(isinstance(node, Element) and node.tag == "hr" for node in between)


def _outermost_after(anchor: Element, text: Text) -> Node:
    """Return the largest node that starts with a text, and does not hold the anchor before it."""
    shared = set(anchor.ancestors)
    return [text, *takewhile(lambda node: node not in shared, text.ancestors)][-1]


def _block_of(node: Node, root: Element) -> Element:
    around = (each for each in (node, *node.ancestors) if isinstance(each, Element))
    return next((each for each in around if each.tag in BLOCK_TAGS), root)


def _heading_of(element: Element) -> Element:
    return element if element.tag in HEADINGS else element.select_one(_HEADING) or element


def _opening_level(node: Node) -> str | None:
    """Return the tag of the heading that a node is, or starts with."""
    if not isinstance(node, Element):
        return None
    heading = _heading_of(node)
    is_opening = heading.tag in HEADINGS and node.text.lstrip().startswith(heading.text.strip())
    return heading.tag if is_opening else None


def _size(element: Element) -> int:
    return len(element.text.strip())


def _holding(tag: str, nodes: list[Node]) -> Element:
    return Element(tag, children=[copy.copy(node) for node in nodes])
