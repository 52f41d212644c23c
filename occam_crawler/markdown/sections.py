"""The part of a page that a URL's fragment names."""

import copy
from itertools import takewhile

from turbohtml import Element, Node

from occam_crawler.page.blocks import BLOCK_TAGS, HEADINGS

_HEADING = ", ".join(HEADINGS)
_A_TITLE = 200


def section_at(root: Element, name: str) -> Element | None:
    """Return a copy of a heading's section, a definition, or another element, by its id."""
    named = (e for e in root.select("[id], a[name]") if name in (e.attr("id"), e.attr("name")))
    if (start := next(named, None)) is None:
        return None
    start = start.closest(f"{_HEADING}, dt") or _shown_at(start)
    if start.tag == "dt":
        rest = [each for each in start.next_siblings if isinstance(each, Element)]
        terms = list(takewhile(lambda each: each.tag != "dd", rest))
        texts = takewhile(lambda each: each.tag != "dt", rest[len(terms) :])
        return _holding("div", [_holding("dl", [start, *terms, *texts])])
    level = _opening_level(start)
    if level is None or len(start.text.strip()) > len(_heading_of(start).text.strip()) + _A_TITLE:
        wrapper = {"li": "ul", "tr": "table"}.get(start.tag)
        return _holding("div", [_holding(wrapper, [start]) if wrapper else start])
    # A heading may be wrapped, with a link to edit it.
    while isinstance(parent := start.parent, Element) and parent != root:
        if len(parent.text.strip()) > len(start.text.strip()) + 20:
            break
        start = parent
    after = takewhile(lambda node: (_opening_level(node) or "h7") > level, start.next_siblings)
    return _holding("div", [start, *after])


def _shown_at(target: Element) -> Element:
    """Return the block that an anchor is in, or that an empty one stands before."""
    if not target.text.strip():
        is_amid = any(node.text.strip() for node in target.previous_siblings) and target.closest(
            "p, li"
        )
        later = (e for e in target.following if isinstance(e, Element) and e.text.strip())
        target = target if is_amid else next(later, target)
        if target.tag == "dl":
            return target.select_one("dt") or target
    blocks = (
        e for e in (target, *target.ancestors) if isinstance(e, Element) and e.tag in BLOCK_TAGS
    )
    return next(blocks, target)


def _heading_of(element: Element) -> Element:
    return element if element.tag in HEADINGS else element.select_one(_HEADING) or element


def _opening_level(node: Node) -> str | None:
    """Return the tag of the heading that a node is, or starts with."""
    if not isinstance(node, Element) or (heading := _heading_of(node)).tag not in HEADINGS:
        return None
    return heading.tag if node.text.lstrip().startswith(heading.text.strip()) else None


def _holding(tag: str, nodes: list[Node]) -> Element:
    return Element(tag, children=[copy.copy(node) for node in nodes])
