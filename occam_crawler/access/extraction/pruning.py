"""Removing the blocks that the main-content model scores as boilerplate."""

import copy
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np
from turbohtml import Element

from occam_crawler.access.extraction.block_features import BlockFeatures, block_features
from occam_crawler.access.extraction.block_network import inputs_for, scores
from occam_crawler.access.extraction.blocks import HEADINGS, Box, Layout, cut_into_blocks
from occam_crawler.access.extraction.content import Content
from occam_crawler.access.extraction.metadata import Subject
from occam_crawler.access.extraction.tables import is_layout
from occam_crawler.access.models import load_model, vocabulary

KEEP_ABOVE = 0.2
"""Less than a half, since dropping content is worse than keeping boilerplate."""

_CONTAINERS = "div, section, aside, form, table"
"""Boilerplate comes in these. Without any, the content is one plain run of text."""
_ALL_KEPT_WORDS = 80
_MAX_ELEMENTS, _MAX_WORDS = 30_000, 300_000
_LEAST_WORDS = 25
_LEAST_SHARE = 0.04
_BLOCKS_IN_AN_ITEM = 3
_PARAGRAPH_WORDS, _PARAGRAPH_ABOVE = 30, 0.03


class ContentModel:
    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self._arrays = arrays
        self._words, self._names = vocabulary(arrays["words"]), vocabulary(arrays["names"])

    def chances(self, page: BlockFeatures) -> Any:
        """Return the chance, for each block, that it is content."""
        given = inputs_for(page, self._words, self._names)
        odds = scores(self._arrays, given, np.concatenate, lambda rows: rows)
        return 1 / (1 + np.exp(-odds.clip(-30, 30)))


@cache
def bundled_model() -> ContentModel:
    return ContentModel(load_model("content"))


def main_content(content: Content, subject: Subject, model: ContentModel) -> Element:
    """Return a copy of the content without boilerplate, or its root if there is none."""
    root = content.root
    if content.is_exact or not _ALL_KEPT_WORDS < content.words < _MAX_WORDS:
        return root
    if not content.has(_CONTAINERS) or root.xpath(f"count(descendant::*) >= {_MAX_ELEMENTS}"):
        return root
    layout = cut_into_blocks(own := copy.copy(root))
    if len(layout.blocks) < 3:
        return root
    features = block_features(layout, subject)
    keep = blocks_to_keep(layout, features.sizes, model.chances(features))
    kept = [0, *keep.cumsum().tolist()]
    for box in layout.boxes[1:]:
        parent = layout.boxes[box.parent]
        is_empty = kept[box.end] == kept[box.start] and box.end > box.start
        if is_empty and kept[parent.end] > kept[parent.start]:
            box.element.extract()
    for block, is_kept in zip(layout.blocks, keep.tolist(), strict=True):
        box = layout.boxes[block.box]
        for node in block.nodes if kept[box.end] > kept[box.start] and not is_kept else ():
            node.extract()
    return own


def blocks_to_keep(layout: Layout, sizes: Any, chances: Any) -> Any:
    weights, chances, is_paragraph = sizes + 1, chances.copy(), sizes >= _PARAGRAPH_WORDS
    for box in _wholes(layout):
        part = slice(box.start, box.end)
        chances[part] = chances[part] @ weights[part] / weights[part].sum()
        is_paragraph[part] = is_paragraph[part].any()
    keep = chances > KEEP_ABOVE
    if sizes[keep].sum() < max(_LEAST_WORDS, _LEAST_SHARE * sizes.sum()):
        return keep | True
    first, last = np.flatnonzero(keep)[[0, -1]]
    # Amid the content, a paragraph goes only if the model is sure of it.
    keep[first:last] |= (is_paragraph & (chances > _PARAGRAPH_ABOVE))[first:last]
    _keep_what_belongs(layout, sizes, keep)
    return keep


def _wholes(layout: Layout) -> Iterator[Box]:
    """Yield the tables and lists, less those that only lay out a page, its cards or its posts."""
    end = 0
    for box in layout.boxes:
        count = box.end - box.start
        if box.start < end or count < 2:
            continue
        if box.tag == "table":
            is_whole = not is_layout(box.element, box.element.select(":scope > * > tr > *"))
        elif box.tag in ("ul", "ol", "dl"):
            is_whole = count <= _BLOCKS_IN_AN_ITEM * len(box.element.select("li, dt, dd"))
        else:
            is_whole = box.tag in ("blockquote", *HEADINGS)
        if is_whole:
            end = box.end
            yield box


def _keep_what_belongs(layout: Layout, sizes: Any, keep: Any) -> None:
    """Keep the title, code, a picture or a table amid the content, and each section's heading."""
    boxes, texts = layout.boxes, np.flatnonzero(sizes)
    pictures = np.flatnonzero(sizes == 0)
    beside = (texts.searchsorted(pictures) - [[1], [0]]).clip(0, len(texts) - 1)
    keep[pictures] = keep[texts[beside]].all(0)
    first, last = np.flatnonzero(keep)[[0, -1]]
    for box in (box for box in boxes if box.tag in ("pre", "table")):
        is_amid = first <= box.start and box.end <= last + 2
        if box.tag == "pre" or (box.tag == "table" and is_amid and box.element.select_one("th")):
            keep[box.start : box.end] = True
    headings = [box for box in boxes if box.tag in HEADINGS and box.end > box.start]
    places = texts.tolist()
    for box in reversed(headings):
        after = bisect_left(places, box.end)
        if after < len(places) and keep[places[after]]:
            follower = boxes[layout.blocks[places[after]].box].tag
            if not (follower in HEADINGS and follower <= box.tag):
                keep[box.start : box.end] = True
    titles = [box for box in headings if box.tag == "h1"]
    if titles and not any(keep[box.start] for box in titles):
        keep[titles[0].start : titles[0].end] = True
