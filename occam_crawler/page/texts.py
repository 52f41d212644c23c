"""The text of a page's nodes."""

import copy
from itertools import islice, takewhile

from turbohtml import Element, Node, Text

from occam_crawler.page.blocks import BLOCK_TAGS
from occam_crawler.page.words import printable

_NO_TEXT = "script, style, template"
_BREAKS = ", ".join((*BLOCK_TAGS, "br"))
_PARTING = frozenset({"br", "hr", "img", "input"})


def clean(text: str) -> str:
    """Return a text in one line. JSON can spell half of a surrogate pair, which no file holds."""
    return " ".join(printable(text.encode(errors="replace").decode()).split())


def texts_in(root: Element) -> list[Text]:
    """Return the nodes of text that a page may show."""
    texts = [node for node in root.descendants if type(node) is Text and node.data.strip()]
    unseen = {node for script in root.select(_NO_TEXT) for node in script}
    return [node for node in texts if node not in unseen] if unseen else texts


def line_of(node: Node) -> str:
    """Return a node's text in one line. Blocks stay apart, and inline elements do not."""
    if not isinstance(node, Element):
        return clean(node.data if type(node) is Text else "")
    if node.select_one(f"{_BREAKS}, {_NO_TEXT}"):
        node = copy.copy(node).remove(_NO_TEXT)
        for block in node.select(_BREAKS):
            block.insert_before(Text(" "))
            block.insert_after(Text(" "))
    return clean(node.text)


def spaced_text(element: Element) -> str:
    """Return an element's texts with a space between each two, which is faster than `line_of`."""
    return " ".join(copy.copy(element).remove(_NO_TEXT).stripped_strings)


def short_text(element: Element, most: int) -> str | None:
    """Return an element's text in one line, or None if it is longer, without reading it all."""
    size = 0
    for string in element.stripped_strings:
        size += len(string)
        if size > 4 * most:  # Its spaces may yet collapse.
            return None
    text = " ".join(element.text.split())
    return text if len(text) <= most else None


def are_on_different_lines(first: Text, second: Text) -> bool:
    """Say whether a block or a break parts two texts, unless a style sheet says otherwise."""
    around_one = set(first.ancestors).symmetric_difference(second.ancestors)
    if any(isinstance(each, Element) and each.tag in BLOCK_TAGS for each in around_one):
        return True
    between = takewhile(lambda node: node != second, islice(first.following, 20))
    return any(isinstance(node, Element) and node.tag in _PARTING for node in between)


def parent_of(node: Node) -> Element:
    return parent if isinstance(parent := node.parent, Element) else Element("div")


def names_of(element: Element) -> str:
    return f"{element.attr('class') or ''} {element.attr('id') or ''}"
