"""Stress, powers and formulas. Each writer takes an element and the Markdown of its children."""

import re

from turbohtml import Element, Node, Text

from occam_crawler.page.blocks import BLOCK_TAGS

STRESS_MARKS = {"strong": "**", "b": "**", "em": "*", "i": "*", "del": "~~", "s": "~~"}

_AS_WRITTEN = re.compile(r"st|nd|rd|th|er|re|ème|[®™℠©*†‡°ºª+]+|\\?\[.*|")
_PUNCTUATION = ":;,.!?'\"()/-–—…“”‘’«»¿¡：；，。、！？（）「」『』【】《》 "
"""None of it is escaped, or is a mark of Markdown's, at the edge of plain text."""


def write_script(element: Element, text: str) -> str:
    """Write a power as x^2 and an index as x_2. A footnote's link and an ordinal need no mark."""
    bare = text.strip().replace("\\-", "-")
    if _AS_WRITTEN.fullmatch(bare):
        return text
    mark = "^" if element.tag == "sup" else "_"
    after = _text(element.next_sibling)[:1]
    is_one_term = bare.removeprefix("-").removeprefix("−").isalnum()
    runs_on = after.isalnum() and not (bare.isdigit() and after.isalpha())
    return f"{mark}{bare}" if is_one_term and not runs_on else f"{mark}({bare})"


def write_formula(element: Element, _: str) -> str:
    """Leave TeX unescaped, but for what would start a tag or a link, or end a table's cell."""
    tex = re.sub(r"<(?=[a-zA-Z/!?])", "< ", element.text).replace("](", "] (")
    return tex.replace("|", r"\vert ") if element.closest("td, th") else tex


def write_stress(element: Element, text: str) -> str:
    """Mark stress or a deletion, in a way that CommonMark reads as such."""
    mark, bare = STRESS_MARKS[element.tag], text.strip()
    parent = element.parent
    is_nested = isinstance(parent, Element) and parent.closest(element.tag) is not None
    if not bare or "\n" in bare or is_nested:
        return text
    if mark != "~~":
        return _emphasised(element, bare, mark)
    edge = element.previous_sibling or parent
    starts_line = isinstance(edge, Element) and edge.tag in BLOCK_TAGS
    return f"{'' if starts_line else ' '}{mark}{bare}{mark} "


def _emphasised(element: Element, text: str, mark: str) -> str:
    """Put marks around a text, with any punctuation that touches a word outside them.

    A mark between punctuation and a letter is no mark, so `<b>Note:</b>tides` is `**Note**:tides`.
    If the edge is a link or code, which cannot be moved, the text has no marks.
    """
    own = element.text
    lead = " " if own[:1].isspace() else ""
    tail = " " if own[-1:].isspace() else ""
    start, end, can_mark = 0, len(text), True
    if not lead and _text(element.previous_sibling)[-1:].isalnum():
        start = len(text) - len(text.lstrip(_PUNCTUATION))
        can_mark = text[start : start + 1].isalnum()
    if not tail and _text(element.next_sibling)[:1].isalnum():
        last = element[len(element) - 1]
        if isinstance(last, Text) and last.data.rstrip(_PUNCTUATION):  # Not a link's bracket.
            end = len(text.rstrip(_PUNCTUATION))
        can_mark = can_mark and text[end - 1 : end].isalnum()
    if can_mark:
        text = f"{text[:start]}{mark}{text[start:end]}{mark}{text[end:]}"
    return f"{lead}{text}{tail}"


def _text(node: Node | None) -> str:
    return "" if node is None else node.text
