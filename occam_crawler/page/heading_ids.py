"""The fragments that lead to a page's headings."""

import copy
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Self
from zlib import crc32

import turbohtml
from turbohtml import Element, Node, Text

_NO_LETTER = re.compile(r"[\W_]+")
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_BOILERPLATE = "nav, aside, footer, [role=navigation]"
_PERMALINK = "a.headerlink, a.hash-link, .mw-editsection"
_LOOK_BACK = 40
"""Nodes before a heading. It only keeps a page of empty headings from taking quadratic time."""


def letters_of(heading: str) -> str:
    """Return what a heading has in common with its Markdown."""
    return _NO_LETTER.sub("", heading).casefold()


class HeadingIds:
    """The ids of a page's headings, found by a heading's text."""

    def __init__(self, ids: dict[str, list[str | None]]) -> None:
        self._ids = ids
        """By a checksum of the letters, with an item for each heading that has those letters."""

    @classmethod
    def within(cls, root: Node) -> Self:
        headings = root.select(_HEADINGS)
        every_id = list(map(_id_of, headings))
        if not any(every_id):
            return cls({})
        found = defaultdict(list)
        for heading, heading_id in zip(headings, every_id, strict=True):
            found[_key(_text_of(heading))].append(heading_id)
        return cls({key: ids for key, ids in found.items() if any(ids)})

    @classmethod
    def in_saved_page(cls, html: bytes) -> Self:
        """Parse a page whose capture has no ids, as those of earlier releases have none."""
        return cls.within(turbohtml.parse(html, encoding="utf-8").remove(_BOILERPLATE))

    @classmethod
    def load(cls, text: str) -> Self:
        return cls(json.loads(text))

    def dump(self) -> str:
        return json.dumps(self._ids, separators=(",", ":"))

    def masked(self, mask: Callable[[str], str]) -> Self:
        """Return a copy without the ids that hold a secret."""
        every_id = "\n".join(each for ids in self._ids.values() for each in ids if each)
        if mask(every_id) == every_id:
            return self
        return type(self)(
            {
                key: [each if each and mask(each) == each else None for each in ids]
                for key, ids in self._ids.items()
            }
        )

    def of(self, heading: str, namesakes: int = 0) -> str | None:
        """Return a heading's id. `namesakes` counts the earlier headings with the same letters."""
        ids = self._ids.get(_key(heading), [])
        return ids[namesakes] if namesakes < len(ids) else None


def _key(heading: str) -> str:
    return f"{crc32(letters_of(heading).encode()):x}"


def _text_of(heading: Element) -> str:
    if heading.select_one(_PERMALINK):
        return copy.copy(heading).remove(_PERMALINK).text
    return heading.text


def _id_of(heading: Element) -> str | None:
    """Return the id that leads to a heading.

    In order, that is its own, one inside it, an empty `<a name>` with no text between the two, that
    of the section which it opens, or that of an empty `<a>` or `<span>` before it.
    """
    if own := heading.attr("id"):
        return own
    if inner := heading.select_one("[id], a[name]"):
        return inner.attr("id") or inner.attr("name")
    blank = [node for node in _blank_before(heading) if isinstance(node, Element)]
    found = [each.attr("name") for each in blank if each.tag == "a"]
    found += [each.attr("id") for each in blank if each == heading.parent]
    found += [each.attr("id") for each in blank if each.tag in ("a", "span")]
    return next(filter(None, found), None)


def _blank_before(heading: Element) -> Iterator[Node]:
    """Yield the nodes that start between the last text and a heading, the nearest first."""
    for node in islice(_backwards_from(heading), _LOOK_BACK):
        if isinstance(node, Text) and node.data.strip():
            return
        if isinstance(node, Element) and node.tag == "img":
            return
        yield node


def _backwards_from(node: Node) -> Iterator[Node]:
    """Yield the nodes that start before one, in reverse order of the document."""
    while node.parent is not None:
        if node.previous_sibling is None:
            node = node.parent
        else:
            node = node.previous_sibling
            while isinstance(node, Element) and node.children:
                node = node.children[-1]
        yield node
