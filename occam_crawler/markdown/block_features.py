"""The features of each block, for the main-content model."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from occam_crawler.page.blocks import HEADINGS, NAME_PART, Layout
from occam_crawler.page.metadata import Subject

FEATURES_VERSION = "1"
"""Raise it when a feature changes its meaning or its place, and train the model again."""
SCALES = (2, 5, 15, 45)
"""A block is seen beside the nearest enclosing element that holds so many blocks."""

_SIGNS = "©|$€£%?:»→…"
_NO_WORD = b"!\"#&'()*+,-./;<=>@[\\]^_`{}~"
_PLAIN = bytes.maketrans(b"123456789" + _NO_WORD, b"0" * 9 + b" " * len(_NO_WORD))
_NUMBERS = ["0" * digits for digits in range(1, 7)]
_FIRST_CHARS, _FIRST_WORDS = 100, 14
_MAX_PAGE_NAMES, _MAX_PATH_WORDS = 24, 3
_LISTED = ("ul", "ol", "li", "dd", "dt")
_KINDS = (("p",), ("h1",), ("h2",), HEADINGS[2:], _LISTED, ("tr", "td"), ("pre",))
_KIND_OF = {tag: number for number, tags in enumerate(_KINDS, 1) for tag in tags}
_ENDINGS = ('.!。”"।', "?？", ":：", "…]")
_ENDING_OF = {mark: number for number, marks in enumerate(_ENDINGS, 1) for mark in marks}


class Bags(NamedTuple):
    """Some lists of words, end to end."""

    words: list[Any]
    ends: Any

    @classmethod
    def of(cls, bags: Sequence[Sequence[Any]]) -> "Bags":
        return cls(list(chain.from_iterable(bags)), np.cumsum([0, *map(len, bags)]))

    def count_in(self, *groups: Iterable[Any]) -> Any:
        """Count, for each group, the words of each bag that are in it."""
        bits: dict[Any, int] = {}
        for number, group in enumerate(groups):
            bits |= {word: bits.get(word, 0) | 1 << number for word in group}
        found = np.fromiter(map(bits.get, ["", *self.words], repeat(0)), np.int32)
        return np.diff((found >> np.arange(len(groups))[:, None] & 1).cumsum(1)[:, self.ends])


@dataclass
class BlockFeatures:
    numbers: Any
    """A row for each block."""
    words: Bags
    """The first few of each block."""
    names: Bags
    """A box's tag and the words in its class and id, once for all that are named alike."""
    naming: Any
    """For each box, its place among the names. The root has the page's kinds too."""
    box: Any
    """For each block, its box."""
    parent: Any
    """For each box."""
    extent: Any
    """For each box, where its blocks start and end."""
    around: Any
    """For each of SCALES, a box for each block."""
    sizes: Any
    """The words in each block."""


def block_features(layout: Layout, subject: Subject) -> BlockFeatures:
    blocks, boxes = layout.blocks, layout.boxes
    texts = [block.text for block in blocks]
    words = Bags.of(_words([text[:_FIRST_CHARS] for text in texts], _FIRST_WORDS))
    own = _own_numbers(layout, texts, words, subject)
    box = _column(blocks, "box")
    parent, depth, starts, ends = (_column(boxes, n) for n in ("parent", "depth", "start", "end"))
    extent = np.stack([starts, ends], 1)
    names, naming = _names_of(layout)
    kinds = dict.fromkeys(f"@{name.lower()}" for name in NAME_PART.findall(subject.kinds))
    steps = dict.fromkeys(f"/{name.lower()}" for name in NAME_PART.findall(subject.path))
    names[0] += (*tuple(kinds)[:_MAX_PAGE_NAMES], *tuple(steps)[:_MAX_PATH_WORDS])
    marks = _marks(layout)
    sizes, linked = own[:, 0], own[:, 1]
    prose = sizes * (1 - linked) * np.minimum(sizes / 20, 1)
    summed = [sizes, sizes * linked, prose, own[:, 2], own[:, 3], own[:, 5], marks[:, 0]]
    sums = np.vstack([np.zeros(len(summed)), np.stack(summed, 1).cumsum(0)])
    of_boxes = _box_numbers(sums, extent, _twins(depth, names, naming))
    around = np.array([_enclosing(parent, ends - starts >= scale) for scale in SCALES])[:, box]
    columns: list[Any] = [
        np.log1p(own[:, :1]) / 2,
        own[:, 1:],
        marks,
        _place_numbers(sums, prose, own[:, 5], depth[box]),
        of_boxes[box, -1:],
        *(of_boxes[each] for each in around),
        ((depth[box] - depth[around]) / 4).clip(max=3).T,
    ]
    numbers = np.hstack(columns, dtype=np.float32)
    return BlockFeatures(numbers, words, Bags.of(names), naming, box, parent, extent, around, sizes)


def _column(rows: Sequence[Any], name: str) -> Any:
    return _each(attrgetter(name), rows)


def _each(function: Callable[..., Any], *arguments: Iterable[Any]) -> Any:
    return np.fromiter(map(function, *arguments), np.int64)


def _first_places(values: Sequence[Any]) -> Any:
    """Return, for each value, the place of the first that equals it."""
    return _each({}.setdefault, values, range(len(values)))


def _words(lines: Iterable[str], most: int) -> list[list[str]]:
    """Split all the lines in one go, which is several times as fast as one by one."""
    text = "\n".join(lines).lower()
    for sign in _SIGNS:
        text = text.replace(sign, f" {sign} ")
    plain = text.encode(errors="replace").translate(_PLAIN).decode()
    return [line.split(None, most)[:most] for line in plain.split("\n")]


def _own_numbers(layout: Layout, texts: list[str], words: Bags, subject: Subject) -> Any:
    """Return for each block its words, share of links, pictures, controls, kind, and the rest."""
    blocks, boxes = layout.blocks, layout.boxes
    linked, pictures, controls, links, stressed = (
        _column(blocks, name)
        for name in ("link_chars", "pictures", "controls", "links", "stressed_chars")
    )
    kind = [_KIND_OF.get(boxes[block.box].tag, 0) for block in blocks]
    ending = [_ENDING_OF.get("…" if text[-2:] == ".." else text[-1:], 0) for text in texts]
    first_copy = _first_places(texts)
    whole = "".join(texts)

    def count(*marks: str) -> Any:
        found = (_each(str.count, texts, repeat(mark)) for mark in marks if mark in whole)
        return sum(found, np.zeros(len(texts), np.int64))

    length, commas, stops = _each(len, texts), count(",", "，", "、"), count(". ", "。")
    sizes, has_text, first_words = layout.sizes, length > 0, np.diff(words.ends)
    lines = (" ".join(text.split()) for text in (subject.title, subject.description))
    numbers, in_title, in_description = words.count_in(_NUMBERS, *_words(lines, 1000))
    columns = (
        sizes,
        np.minimum(1, linked / (length + 0.1)),
        np.minimum(pictures, 2),
        np.minimum(controls, 2),
        *np.eye(1 + len(_KINDS))[kind].T[1:],
        *np.eye(1 + len(_ENDINGS))[ending].T[1:],
        *np.minimum([links, commas, stops], 6) / 3,
        np.minimum(1, stressed / (length + 0.1)),
        numbers / (first_words + 1),
        _each(str.isupper, texts),
        _each(str.istitle, texts),
        has_text & (np.bincount(first_copy)[first_copy] > 1),
        has_text & (first_copy < np.arange(len(texts))),
        in_title / (first_words + 1),
        in_description / (first_words + 3),
    )
    return np.array(columns, np.float32).T


def _place_numbers(sums: Any, prose: Any, is_title: Any, depth: Any) -> Any:
    """Say where each block stands among the page's blocks, its prose and its top heading."""
    count = len(prose)
    place, title = np.arange(count), int(is_title.argmax())
    before, total = sums[:-1, 2], sums[-1, 2] + 1
    usual_depth = (depth * prose).sum() / total
    columns = (
        place / count,
        before / total,
        np.log1p(before) / 4,
        np.log1p((total - 1 - sums[1:, 2]).clip(min=0)) / 4,
        np.sign(place - title) * np.log1p(abs(place - title)) / 3 * is_title.any(),
        (place < title) * 1.0,
        ((depth - usual_depth) / 4).clip(-3, 3),
        np.full(count, np.log(total) / 4),
        np.full(count, np.log(count) / 4),
        np.full(count, sums[-1, 1] / (sums[-1, 0] + 1)),
    )
    return np.stack(columns, 1)


def _box_numbers(sums: Any, extent: Any, twins: Any) -> Any:
    inside = sums[extent[:, 1]] - sums[extent[:, 0]]
    words, linked, prose, pictures, controls, titles, prices = inside.T
    count = (extent[:, 1] - extent[:, 0]).clip(min=1)
    columns = (
        np.log1p(words.clip(min=0)) / 4,
        np.log(count) / 3,
        linked / (words + 1),
        prose / (words + 1),
        prose / (sums[-1, 2] + 1),
        pictures / count,
        controls / count,
        titles > 0.5,
        np.log1p(prices.clip(min=0)) / 2,
        np.log(twins) / 2,
    )
    return np.stack(columns, 1)


def _twins(depth: Any, names: list[tuple[str, ...]], naming: Any) -> Any:
    """Count, for each box, those at its depth that have its names: cards and posts repeat."""
    family = _first_places([name[:3] for name in names])
    keys = family[naming] + depth * len(names)
    first = _first_places(keys.tolist())
    return np.bincount(first)[first]


def _enclosing(parent: Any, is_wanted: Any) -> Any:
    """Return for each box itself or the nearest around it that is wanted, or else the root."""
    found = np.where(is_wanted, np.arange(len(parent)), parent)
    while ((further := found[found]) != found).any():
        found = further
    return found


def _names_of(layout: Layout) -> tuple[list[tuple[str, ...]], Any]:
    """Return the root's names and the others' distinct ones, and each box's place among them."""
    root, *others = layout.names
    places: dict[tuple[str, ...], int] = {}
    naming = [0, *(places.setdefault(names, len(places) + 1) for names in others)]
    return [root, *places], np.array(naming)


def _marks(layout: Layout) -> Any:
    """Say for each block if it has a price, is in a margin, and is in the densest prose."""
    marks = np.zeros((len(layout.blocks), 4), np.float32)
    marks[layout.priced, 0] = 1
    marks[:, 1] = layout.in_margin
    densest = layout.boxes[0].element.main_content()
    if box := next((box for box in layout.boxes if box.element == densest), None):
        marks[box.start : box.end, 2] = 1
        marks[box.end :, 3] = 1
    return marks
