"""Reading a very large tree as many small ones.

The parser keeps four bytes for each character that it has once given out, and takes as many again
to render them. Small trees, each made from some of the large one's HTML, cost none of that.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import turbohtml
from turbohtml import Document, Element, Node

from occam_crawler.page.tables import BLOCKS

LARGE_PAGE = 4 * 2**20

_SUBTREE_SIZE = 2**18
_MANY_CHILDREN = 100
_MARK = "data-occam-bulky"
_CONTAINERS = frozenset({"body", "main", "article", "section", "div", "form", "center"})
_STARTS_A_BLOCK = _CONTAINERS | {"p", "h1", "h2", "h3", "h4", "pre", "table", "blockquote"}


class Subtree(NamedTuple):
    root: Element
    repeats_first_row: bool = False
    """It goes on with the last subtree's table, whose first row it starts with."""


def mark_bulky(document: Document) -> None:
    """Mark the elements that are to be split: those with many children, and above."""
    for child in document.xpath_iter(f"//*[*[{_MANY_CHILDREN}]]"):
        assert isinstance(child, Element)
        for element in (child, *child.ancestors):
            if isinstance(element, Element):
                element.attrs[_MARK] = ""


def split_if_bulky(element: Element) -> Iterator[Subtree]:
    """Yield the element itself or, if it is bulky, small copies that add up to it."""
    if not _can_split(element):
        yield Subtree(element)
    elif element.tag == "table":
        yield from _of_table(element)
    else:
        run: list[Node] = []
        for child in element:
            if isinstance(child, Element) and _can_split(child):
                yield from map(_parsed, _batches(run))
                yield from split_if_bulky(child)
                run = []
            else:
                run.append(child)
        yield from map(_parsed, _batches(run))


def is_bulky(element: Element) -> bool:
    return element.attr(_MARK) is not None


def _can_split(element: Element) -> bool:
    if not is_bulky(element):
        return False
    if element.tag == "table":
        return element.attr("role") is None and not element.select_one(f"{BLOCKS}, [rowspan]")
    return element.tag in _CONTAINERS


def _of_table(table: Element) -> Iterator[Subtree]:
    rows = table.select(":scope > * > tr")
    if not rows:
        yield Subtree(table)
        return
    caption = "".join(element.to_source() for element in table.select(":scope > caption"))
    first_row = rows[0].to_source()
    if rows[0].closest("thead"):
        first_row = f"<thead>{first_row}</thead>"
    for number, batch in enumerate(_batches(rows[1:])):
        html = f"<table>{'' if number else caption}{first_row}<tbody>{batch}</table>"
        yield Subtree(_parsed(html).root, repeats_first_row=number > 0)


def _batches(nodes: Iterable[Node]) -> Iterator[str]:
    """Yield the HTML of some siblings, cut only where a block or a row starts."""
    batch: list[str] = []
    size = 0
    for node in nodes:
        may_cut = isinstance(node, Element) and (node.tag in _STARTS_A_BLOCK or node.tag == "tr")
        if size > _SUBTREE_SIZE and may_cut:
            yield "".join(batch)
            batch, size = [], 0
        batch.append(node.to_source())
        size += len(batch[-1])
    yield "".join(batch)


def _parsed(html: str) -> Subtree:
    return Subtree(turbohtml.parse_fragment(html, "div"))
