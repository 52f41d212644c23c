"""The features of each block, for the main-content model.

A table here has a row for each feature, and a column for each block or box. Features are divided
by constants that only bring them near to 1. On a page, the cost is in the number of calls to NumPy
and of passes over the blocks, more than in the arithmetic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase
from struct import Struct
from typing import Any

import numpy as np

from occam_crawler.markdown.word_bags import Bags, bags_of, ids_in, vocabulary_of
from occam_crawler.page.blocks import HEADINGS, BlockTree, Box
from occam_crawler.page.element_names import name_words
from occam_crawler.page.metadata import Subject

FEATURES_VERSION = "3"
"""Raise it when a feature changes its meaning or its place, and train the model again."""
SCALES = (2, 5, 15, 45)
"""A block is seen beside the nearest enclosing box that holds so many blocks."""

_FIRST_CHARS = 60
"""The model reads the words in so much of each block."""
_SIGNS = [(sign.encode(), f" {sign} ".encode()) for sign in "©|$€£%?:»→…"]
"""Each counts as a word."""
_PUNCTUATION = b"!\"#&'()*+,-./;<=>@[\\]^_`{}~"
_PLAIN = bytes.maketrans(
    b"123456789" + _PUNCTUATION + ascii_uppercase.encode(),
    b"000000000" + b" " * len(_PUNCTUATION) + ascii_lowercase.encode(),
)
_MAX_PAGE_NAMES, _MAX_PATH_WORDS = 24, 3
_OF_TEXT = frozenset({"<article>", "article", "body", "content", "entry", "post", "story", "text"})
_OF_OTHER_TEXT = frozenset({"comment", "comments", "footer", "related", "sidebar", "widget"})
_NAME_POINTS, _FINALISTS, _LEAST_CHARS = 25, 5, 25
"""These three are as in Mozilla's Readability."""
_LISTED = ("ul", "ol", "li", "dd", "dt")
_KINDS = (("p",), ("h1",), ("h2",), HEADINGS[2:], _LISTED, ("tr", "td"), ("pre",))
_KIND_OF = {tag: number for number, tags in enumerate(_KINDS, 1) for tag in tags}
_ENDINGS = ('.!。”"।', "?？", ":：", "…]")
_ENDING_OF = {mark: number for number, marks in enumerate(_ENDINGS, 1) for mark in marks}
_KIND_NUMBERS = np.arange(1, len(_KINDS) + 1)[:, None]
_ENDING_NUMBERS = np.arange(1, len(_ENDINGS) + 1)[:, None]
_OF_A_BOX, _OF_A_BLOCK, _OF_A_TEXT = Struct("4q"), Struct("11q"), Struct("6q")


@dataclass
class BlockFeatures:
    numbers: Any
    """A row for each block."""
    words: Bags
    """The first few of each block."""
    names: Bags
    """The boxes' names, once for all that are named alike. The root has the page's kinds too."""
    naming: Any
    """For each box, which of the bags of names is its own."""
    box: Any
    """For each block, its box."""
    parent: Any
    """For each box."""
    extent: Any
    """Two rows: where each box's blocks start, and where they end."""
    around: Any
    """For each of SCALES, a box for each block."""
    sizes: Any
    """The words in each block."""


class _Boxes:
    """The tree of boxes, as arrays."""

    def __init__(self, tree: BlockTree) -> None:
        pack, root = _OF_A_BOX.pack, tree.boxes[0]
        table = _table(
            [
                pack((box.parent or root).index, box.start, box.end, box.name_hash)
                for box in tree.boxes
            ]
        )
        self.parent, self.starts, self.ends, self.name_hash = table
        self.extent, self.count = table[1:3], self.ends - self.starts
        self.index = np.arange(len(tree.boxes))
        # The boxes before one are either its ancestors, or have ended.
        self.depth = self.index - np.sort(self.ends).searchsorted(self.starts, "right")

    def at_scales(self) -> Any:
        """Return for each of SCALES and each box the nearest that is so large, or else the root."""
        nearest = np.where(self.count >= np.array(SCALES)[:, None], self.index, self.parent)
        offsets = np.arange(0, nearest.size, len(self.index))[:, None]
        nearest += offsets
        for _ in range(int(self.depth.max()).bit_length()):  # Each step doubles the reach.
            nearest = nearest.take(nearest)
        return nearest - offsets


class _Blocks:
    """What the walk has counted in each block, as arrays."""

    def __init__(self, tree: BlockTree) -> None:
        pack = _OF_A_BLOCK.pack
        table = _table(
            [
                pack(
                    b.box.index, b.box.slot, b.box.in_margin, _KIND_OF.get(b.box.tag, 0), b.size,
                    b.links, len(b.text), b.pictures, b.controls, b.link_chars,
                    b.stressed_chars,
                )
                for b in tree.blocks
            ]
        )  # fmt: skip
        self.box, self.slot, self.in_margin, kind, self.size, self.links, self.chars = table[:7]
        self.pictures, self.controls = np.minimum(table[7:9], 2)
        self.link_share, self.stressed_share = np.minimum(1, table[9:] / (self.chars + 0.1))
        self.link_words = self.size * self.link_share
        self.prose = (self.size - self.link_words) * np.minimum(self.size / 20, 1)
        """The words that are not links, of which those in a short line count for less."""
        self.kinds = kind == _KIND_NUMBERS
        self.is_title = self.kinds[_KIND_OF["h1"] - 1]
        self.has_price = np.zeros(len(kind))
        self.has_price[tree.priced] = 1


def block_features(tree: BlockTree, subject: Subject) -> BlockFeatures:
    blocks, boxes = _Blocks(tree), _Boxes(tree)
    texts = [block.text for block in tree.blocks]
    words, of_words = _first_words(texts, subject)
    names, naming = _names(tree, subject)
    around, depth = boxes.at_scales().take(blocks.box, 1), boxes.depth[blocks.box]
    of_boxes = _box_numbers(blocks, boxes)
    commas, of_texts = _text_numbers(texts)
    densest = _densest_prose(tree, blocks, around[0], boxes.parent, commas)
    tables = (
        _own_numbers(blocks),
        of_texts,
        of_words,
        _place_numbers(blocks, depth),
        _main_text_numbers(blocks, densest),
        of_boxes[-1:].take(blocks.box, 1),
        of_boxes.take(around, 1).reshape(-1, len(depth)),
        np.minimum((depth - boxes.depth[around]) / 3, 3),
    )
    numbers = np.concatenate(tables, dtype=np.float32).T
    return BlockFeatures(
        numbers, words, names, naming, blocks.box, boxes.parent, boxes.extent, around, blocks.size
    )


def _table(columns: Sequence[bytes]) -> Any:
    """Join packed columns, which is several times as fast as converting Python's numbers."""
    return np.frombuffer(b"".join(columns), np.int64).reshape(len(columns), -1).T


def _groups(keys: Any) -> Any:
    """Give equal keys the same small number."""
    return np.sort(keys).searchsorted(keys)


def _own_numbers(blocks: _Blocks) -> Any:
    rows = (
        np.log1p(blocks.size) / 2,
        blocks.link_share,
        blocks.stressed_share,
        np.minimum(blocks.links, 6) / 3,
        blocks.pictures,
        blocks.controls,
        blocks.has_price,
        blocks.in_margin,
    )
    return np.concatenate([rows, blocks.kinds])


def _text_numbers(texts: Sequence[str]) -> tuple[Any, Any]:
    """Return each text's commas, and a table of its punctuation, capitals and repeats."""
    comma, stop = ("，", "。") if "。" in max(texts, key=len) else (",", ". ")
    pack, first_places = _OF_A_TEXT.pack, dict[str | int, int]()
    table = _table(
        [
            pack(
                text.count(comma), text.count(stop), text.isupper(), text.istitle(),
                _ENDING_OF.get("…" if text[-2:] == ".." else text[-1:], 0),
                first_places.setdefault(text or place, place),
            )
            for place, text in enumerate(texts)
        ]
    )  # fmt: skip
    marks, capitals, ending, first_copy = table[:2], table[2:4], table[4], table[5]
    copies = np.bincount(first_copy)[first_copy] > 1, first_copy < np.arange(len(texts))
    rows = [np.minimum(marks, 6) / 3, capitals, ending == _ENDING_NUMBERS, copies]
    return marks[0], np.concatenate(rows)


def _first_words(texts: Sequence[str], subject: Subject) -> tuple[Bags, Any]:
    """Return the texts' first words, and their shares of numbers, title and description."""
    lines = [text[:_FIRST_CHARS] for text in texts]
    lines += subject.title.replace("\n", " "), subject.description.replace("\n", " ")
    plain = "\n".join(lines).encode(errors="replace").translate(_PLAIN)
    for sign, spaced in _SIGNS:
        plain = plain.replace(sign, spaced)
    keys, bounds = bags_of(plain)
    keys, title, description = keys[: bounds[-3]], keys[bounds[-3] : bounds[-2]], keys[bounds[-2] :]
    found = (
        keys & 0xFF == ord("0"),
        ids_in(vocabulary_of(title), keys) > 0,
        ids_in(vocabulary_of(description), keys) > 0,
    )
    starts, ends = bounds[:-3], bounds[1:-2]
    return Bags(keys, bounds[:-2]), _sums_in(found, starts, ends) / (ends - starts + 2)


def _sums_in(rows: Sequence[Any], starts: Any, ends: Any) -> Any:
    """Add up some ranges of each row."""
    sums = np.zeros((len(rows), len(rows[0]) + 1))
    np.array(rows).cumsum(1, out=sums[:, 1:])
    return sums.take(ends, 1) - sums.take(starts, 1)


def _names(tree: BlockTree, subject: Subject) -> tuple[Bags, Any]:
    """Return the root's names and the others' distinct ones, and which of them each box has."""
    kinds = list(dict.fromkeys(name_words(subject.kinds)))[:_MAX_PAGE_NAMES]
    steps = list(dict.fromkeys(name_words(subject.path)))[:_MAX_PATH_WORDS]
    of_page = [f"@{kind}" for kind in kinds] + [f"/{step}" for step in steps]
    distinct = [(*tree.boxes[0].names, *of_page), *tree.boxes_by_names]
    naming = [0] * len(tree.boxes)
    for number, alike in enumerate(tree.boxes_by_names.values(), 1):
        for box in alike:
            naming[box.index] = number
    return bags_of("\n".join(map(" ".join, distinct)).encode(errors="replace")), np.array(naming)


def _place_numbers(blocks: _Blocks, depth: Any) -> Any:
    """Say where each block stands among the page's blocks, its prose and its top heading."""
    count, prose, running = len(depth), blocks.prose, blocks.prose.cumsum()
    place, title = np.arange(count), int(blocks.is_title.argmax())
    total, before, from_title = running[-1] + 1, running - prose, place - title
    rows = (
        place / count,
        before / total,
        np.log1p(before) / 4,
        np.log(total - running) / 4,
        np.arcsinh(from_title) * (0.25 if blocks.is_title[title] else 0),
        from_title < 0,
        np.tanh((depth - depth @ prose / total) / 6) * 2,
        np.log(total) / 4,
        np.log(count) / 4,
        blocks.link_words.sum() / (blocks.size.sum() + 1),
    )
    table = np.empty((len(rows), count))
    for number, row in enumerate(rows):
        table[number] = row
    return table


def _main_text_numbers(blocks: _Blocks, densest: Box) -> Any:
    """Say whether each block is in or after the densest prose, and what its slot holds."""
    slot = _groups(blocks.slot)
    table = np.zeros((4, len(slot)))
    table[0, densest.start : densest.end] = 1
    table[1, densest.end :] = 1
    table[2] = np.bincount(slot, blocks.prose)[slot] / (blocks.prose.sum() + 1)
    table[3] = np.log(np.bincount(slot)[slot]) / 2
    return table


def _densest_prose(tree: BlockTree, blocks: _Blocks, holder: Any, parent: Any, commas: Any) -> Box:
    """Return the box with the most running text, by Readability's heuristic.

    A block earns points for its commas and its length. They go to its `holder`, and half as many to
    that one's parent. Names then decide among the best few.
    """
    points = (1 + commas + np.minimum(blocks.chars // 100, 3)) * (1 - blocks.link_share)
    points[(blocks.chars < _LEAST_CHARS) | (blocks.in_margin > 0)] = 0
    own = np.bincount(holder, points, len(parent))
    scores = own + np.bincount(parent[1:], own[1:], len(parent)) / 2
    finalists: list[Box] = [
        tree.boxes[index] for index in np.argsort(-scores, kind="stable")[:_FINALISTS]
    ]
    return max(finalists, key=lambda box: scores[box.index] + _name_points(box, scores[box.index]))


def _name_points(box: Box, score: float) -> float:
    """A good name at most doubles a score, so that it cannot make up for having no text."""
    if any(not _OF_OTHER_TEXT.isdisjoint(each.names) for each in (box, box.parent) if each):
        return -_NAME_POINTS
    return 0 if _OF_TEXT.isdisjoint(box.names) else min(score, _NAME_POINTS)


def _box_numbers(blocks: _Blocks, boxes: _Boxes) -> Any:
    """Say what each box holds, and last how many at its depth are named alike, as cards are."""
    summed = (
        *(blocks.size, blocks.link_words, blocks.prose, blocks.pictures),
        *(blocks.controls, blocks.is_title, blocks.has_price),
    )
    inside = _sums_in(summed, boxes.starts, boxes.ends)
    words, linked, prose, pictures, controls, titles, prices = inside
    alike = _groups(boxes.name_hash + boxes.depth)
    rows = (
        np.log1p(words) / 4,
        np.log(boxes.count) / 3,
        linked / (words + 1),
        prose / (words + 1),
        prose / (prose[0] + 1),
        pictures / boxes.count,
        controls / boxes.count,
        titles > 0,
        np.log1p(prices) / 2,
        np.log(np.bincount(alike)[alike]) / 2,
    )
    return np.array(rows, np.float32)
