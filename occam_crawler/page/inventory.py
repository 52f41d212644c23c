"""The class names and ids that occur on a page, gathered once.

A query walks the tree in C, which is cheap: about 15 µs on a page of 1,000 elements. But each test
of a class in its selector costs as much again, and most selectors list names that few pages have.
The inventory takes those out first, so that most such queries need no walk at all:

    inventory.select(body, ".tabs, .nav-tabs, [role=tablist]")  # Often only [role=tablist].

A selector that names one tag needs no help if it is asked of an unchanged `Document`, which keeps
an index of its tags. See `select_each`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from functools import cache
from itertools import accumulate, compress
from typing import NamedTuple, cast

from turbohtml import Element, Node

_SELECTOR_TOKEN = re.compile(r"""\[(?:[^\]"']|"[^"]*"|'[^']*')*\]|[(),]|[^\[(),]+""")
_WHOLE_NAME = re.compile(r"([.#])([\w-]+)")
_PART_OF_NAME = re.compile(r"""\[(class|id)[*^$~]?=["']?([\w:!-]+)["']?(?: i)?\]""")
_TAG_AND_ATTRIBUTES = re.compile(r"([a-z]+)((?:\[[^\]]*\])+)")
_ATTRIBUTES = {".": "class", "#": "id"}


class Names:
    """The distinct class names of a page, or its distinct ids.

    They are compared in their bare form, which is `sitenav` for both `Site-Nav` and `site_nav`.
    """

    def __init__(self, values: Iterable[str]) -> None:
        self._spellings = list(set(" ".join(set(values)).split()))
        self.text = bare_form(" ".join(self._spellings))
        """All the bare names, between spaces."""
        self._in_order = self.text.split(" ")
        self.bare = frozenset(self._in_order)

    def spellings_of(self, bare_names: Set[str]) -> list[str]:
        """Return the ways in which the page spells some bare names."""
        return list(compress(self._spellings, map(bare_names.__contains__, self._in_order)))

    def spellings_with(self, parts: Iterable[str]) -> list[str]:
        """Return the page's spellings of the names whose bare form has one of some parts."""
        places: set[int] = set()
        for part in filter(self.text.__contains__, parts):
            # A name's place is the number of spaces before it.
            places.update(accumulate(before.count(" ") for before in self.text.split(part)[:-1]))
        return [self._spellings[place] for place in places]


class _Need(NamedTuple):
    """A name without which a selector cannot match."""

    attribute: str
    bare: str
    is_whole: bool


_Alternative = tuple[str, list[_Need]]


class Inventory:
    """It holds for the tree, its parts and their copies, until an element is given a new name."""

    def __init__(self, tree: Node) -> None:
        classes = cast("list[str]", tree.xpath("descendant-or-self::*/@class"))
        ids = cast("list[str]", tree.xpath("descendant-or-self::*/@id"))
        self.names = {"class": Names(classes), "id": Names(ids)}

    def possible(self, selector: str) -> str:
        """Return the alternatives of a selector that may match on this page, which can be none.

        Only names outside parentheses are looked at, so write `.a, .b` and not `:is(.a, .b)`.
        """
        alternatives = _alternatives(selector)
        return ", ".join([each for each, needs in alternatives if all(map(self._has, needs))])

    def select(self, node: Node, selector: str) -> list[Element]:
        """Return what `node.select(selector)` does."""
        possible = self.possible(selector)
        return node.select(possible) if possible else []

    def _has(self, need: _Need) -> bool:
        names = self.names[need.attribute]
        return need.bare in (names.bare if need.is_whole else names.text)


def bare_form(names: str) -> str:
    return names.lower().replace("-", "").replace("_", "")


@cache
def _alternatives(selector: str) -> list[_Alternative]:
    """Split a selector at its outer commas, and say which names each alternative needs."""
    if "\\" in selector:  # An escaped name is not as it is written.
        return [(selector, [])]
    alternatives: list[_Alternative] = []
    needs: list[_Need] = []
    text, depth = "", 0
    for token in _SELECTOR_TOKEN.findall(f"{selector},"):
        depth += {"(": 1, ")": -1}.get(token, 0)
        if depth:
            text += token
        elif token == ",":
            alternatives.append((text.strip(), needs))
            text, needs = "", []
        else:
            text += token
            needs += _needs_of(token)
    return _grouped_by_tag(alternatives)


def _grouped_by_tag(alternatives: list[_Alternative]) -> list[_Alternative]:
    """Write `meta[a], meta[b]` as `meta:is([a], [b])`, which tests each element's tag once."""
    others: list[_Alternative] = []
    tests: defaultdict[str, list[str]] = defaultdict(list)
    for text, needs in alternatives:
        simple = _TAG_AND_ATTRIBUTES.fullmatch(text)
        if simple and not needs:
            tests[simple[1]].append(simple[2])
        else:
            others.append((text, needs))
    return others + [(f"{tag}:is({', '.join(each)})", []) for tag, each in tests.items()]


def _needs_of(token: str) -> Iterator[_Need]:
    if not token.startswith("["):
        for sign, name in _WHOLE_NAME.findall(token):
            yield _Need(_ATTRIBUTES[sign], bare_form(name), is_whole=True)
    elif part := _PART_OF_NAME.fullmatch(token):
        yield _Need(part[1], bare_form(part[2]), is_whole=False)
