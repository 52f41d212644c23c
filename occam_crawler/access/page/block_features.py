"""What the main-content model is told of each block."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from occam_crawler.access.page.blocks import HEADINGS, Box, Layout
from occam_crawler.access.page.metadata import Subject
from occam_crawler.access.words import count_words

SCALES = (2, 5, 15, 45)
"""A block is seen beside the nearest enclosing element that holds so many blocks."""

_NAME_PART = re.compile(r"[A-Z]?[a-z]{2,}")
_SIGNS = "©|$€£%?:»→…"
_NO_WORD = b"!\"#&'()*+,-./;<=>@[\\]^_`{}~"
_PLAIN = bytes.maketrans(b"123456789" + _NO_WORD, b"0" * 9 + b" " * len(_NO_WORD))
_FIRST_CHARS, _FIRST_WORDS = 100, 14
_MAX_NAMES, _MAX_PAGE_NAMES = 12, 24
_KINDS = (("p",), ("h1",), ("h2",), HEADINGS[2:], ("li", "dd", "dt"), ("tr", "td"), ("pre",))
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

    def count_in(self, others: Iterable[Any]) -> Any:
        """Count the words of each bag that are among the others."""
        is_among = np.fromiter(map(set(others).__contains__, self.words), np.int32)
        return np.diff(np.append(0, is_among.cumsum())[self.ends])


@dataclass
class BlockFeatures:
    numbers: Any
    """A row for each block."""
    words: Bags
    """The first few of each block."""
    names: Bags
    """For each box, its tag and the words in its class and id. The root has the page's too."""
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
    words = Bags.of(
        [first[:_FIRST_WORDS] for first in _words(b.text[:_FIRST_CHARS] for b in blocks)]
    )
    own = _own_numbers(layout, words, subject)
    box = np.array([block.box for block in blocks])
    parent, depth, starts, ends = np.array([(b.parent, b.depth, b.start, b.end) for b in boxes]).T
    extent = np.stack([starts, ends], 1)
    names = [_names(each.tag, *_labels(each)) for each in boxes]
    kinds = dict.fromkeys(f"@{name.lower()}" for name in _NAME_PART.findall(subject.kinds))
    names[0] += tuple(kinds)[:_MAX_PAGE_NAMES]
    sizes, linked = own[:, 0], own[:, 1]
    prose = sizes * (1 - linked) * np.minimum(sizes / 20, 1)
    sums = np.stack([sizes, sizes * linked, prose, own[:, 2], own[:, 3], own[:, 5]], 1)
    sums = np.vstack([np.zeros(6), sums.cumsum(0)])
    of_boxes = _box_numbers(sums, extent, _twins(boxes, names))
    around = np.array([_enclosing(parent, ends - starts >= scale) for scale in SCALES])[:, box]
    columns: list[Any] = [
        np.log1p(own[:, :1]) / 2,
        own[:, 1:],
        _place_numbers(sums, prose, own[:, 5], depth[box]),
        of_boxes[box, -1:],
        *(of_boxes[each] for each in around),
        ((depth[box] - depth[around]) / 4).clip(max=3).T,
    ]
    numbers = np.hstack(columns).astype(np.float32)
    return BlockFeatures(numbers, words, Bags.of(names), box, parent, extent, around, sizes)


def _words(lines: Iterable[str]) -> list[list[str]]:
    """Split all the lines in one go, which is several times as fast as one by one."""
    text = "\n".join(lines).lower()
    for sign in _SIGNS:
        text = text.replace(sign, f" {sign} ")
    plain = text.encode(errors="replace").translate(_PLAIN).decode()
    return [line.split() for line in plain.split("\n")]


def _own_numbers(layout: Layout, words: Bags, subject: Subject) -> Any:
    """Return for each block its words, share of links, pictures, controls, kind, and the rest."""
    texts = [block.text for block in layout.blocks]
    places = {text: place for place, text in reversed(list(enumerate(texts)))}
    counted = [
        (
            len(text := block.text),
            text.count(" "),
            block.link_chars,
            block.pictures,
            block.controls,
            block.links,
            block.stressed_chars,
            _KIND_OF.get(layout.boxes[block.box].tag, 0),
            _ENDING_OF.get("…" if text.endswith("..") else text[-1:], 0),
            text.count(",") + text.count("，") + text.count("、"),
            text.count(". ") + text.count("。"),
            text.isupper(),
            text.istitle(),
            places[text],
        )
        for block in layout.blocks
    ]
    length, spaces, linked, pictures, controls, links, stressed, kind, ending, *rest = np.array(
        counted
    ).T
    commas, stops, is_upper, is_title, first_copy = rest
    sizes, has_text, first_words = spaces + (length > 0), length > 0, np.diff(words.ends)
    for place in np.flatnonzero(length > 12 * sizes):  # It may be in a script without spaces.
        sizes[place] = max(1, count_words(texts[place]))
    title, description = _words(
        " ".join(text.split()) for text in (subject.title, subject.description)
    )
    columns = (
        sizes,
        np.minimum(1, linked / (length + 0.1)),
        np.minimum(pictures, 2),
        np.minimum(controls, 2),
        *np.eye(1 + len(_KINDS))[kind].T[1:],
        *np.eye(1 + len(_ENDINGS))[ending].T[1:],
        *np.minimum([links, commas, stops], 6) / 3,
        np.minimum(1, stressed / (length + 0.1)),
        words.count_in("0" * digits for digits in range(1, 7)) / (first_words + 1),
        is_upper,
        is_title,
        has_text & (np.bincount(first_copy)[first_copy] > 1),
        has_text & (first_copy < np.arange(len(texts))),
        words.count_in(title) / (first_words + 1),
        words.count_in(description) / (first_words + 3),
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


def _box_numbers(sums: Any, extent: Any, twins: list[int]) -> Any:
    words, linked, prose, pictures, controls, titles = (sums[extent[:, 1]] - sums[extent[:, 0]]).T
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
        np.log(twins) / 2,
    )
    return np.stack(columns, 1)


def _twins(boxes: list[Box], names: list[tuple[str, ...]]) -> list[int]:
    """Count, for each box, those at its depth that have its names: cards and posts repeat."""
    keys = [(box.depth, name[:3]) for box, name in zip(boxes, names, strict=True)]
    counts = Counter(keys)
    return [counts[key] for key in keys]


def _enclosing(parent: Any, is_wanted: Any) -> Any:
    """Return for each box itself or the nearest around it that is wanted, or else the root."""
    found = np.where(is_wanted, np.arange(len(parent)), parent)
    while not np.array_equal(further := found[found], found):
        found = further
    return found


def _labels(box: Box) -> tuple[str | None, ...]:
    attribute = box.element.attr
    return attribute("class"), attribute("id"), attribute("itemprop") or attribute("role")


@lru_cache(maxsize=4096)
def _names(tag: str, classes: str | None, *others: str | None) -> tuple[str, ...]:
    parts = _NAME_PART.findall(" ".join(label[:200] for label in (classes, *others) if label))
    return f"<{tag}>", *list(dict.fromkeys(map(str.lower, parts)))[:_MAX_NAMES]
