"""The pages that the main-content model learns from, with the true words of each block."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import trafilatura
from turbohtml import Element

from occam_crawler.markdown.block_features import BlockFeatures, block_features
from occam_crawler.markdown.page_types import PageType
from occam_crawler.page.blocks import BlockTree, cut_into_blocks
from occam_crawler.page.content import Content, text_of
from occam_crawler.page.inventory import Inventory
from occam_crawler.page.page import Page
from occam_crawler.page.visible import visible_body
from training.labelled import LabelledPage
from training.wcxb import Sample, score, words_of

_MAX_BLOCKS = 1500
_RUNS = (8, 3)
"""Longer runs first, so that a teaser does not take the text's words."""
_SEMANTIC = "nav, header, footer, aside, main, article, section, figure, figcaption"
_DATED_SHARE, _AGREED_SHARE, _RARE_TYPE_SHARE = 0.4, 0.4, 1.5
_WITHOUT_PARAGRAPHS = 0.3
_AN_ARTICLE, _A_PARAGRAPH_CHARS = 80, 120


@dataclass
class Example:
    site: str
    page_type: PageType
    share: float
    """How many times it is seen in an epoch, on average."""
    features: BlockFeatures
    words: Any
    hits: Any
    """For each block: its words, and how many of them are in the true content."""
    true_words: int


def annotated(sample: Sample) -> Iterator[Example]:
    page, kind = sample.page(), sample.page_type
    share = 1.0 if kind in (PageType.ARTICLE, PageType.DOCUMENTATION) else _RARE_TYPE_SHARE
    yield from _example(page, page.content, sample.text, sample.site, kind, share)
    yield from _dated(page, sample.text, sample.site, kind, share * _DATED_SHARE)


def agreed(labelled: LabelledPage) -> Iterator[Example]:
    """Yield an unannotated article, if two other extractors agree on its text.

    These bring in the languages and the older markup that the annotated pages lack.
    """
    page = labelled.page()
    if labelled.kind or page.content.prose_words < _AN_ARTICLE:
        return
    densest = _visible(page).main_content()
    if densest is None:
        return
    text = trafilatura.extract(page.response.body, include_comments=False, fast=True) or ""
    prose = sum(len(line) for line in text.split("\n") if len(line) > _A_PARAGRAPH_CHARS)
    is_article = len(words_of(text)) >= _AN_ARTICLE and prose > 0.7 * len(text)
    if is_article and score(words_of(text_of(densest)), words_of(text))[2] >= 0.8:
        article = text, labelled.site, PageType.ARTICLE, _AGREED_SHARE
        yield from _example(page, page.content, *article)
        yield from _dated(page, *article)


def _dated(page: Page, text: str, site: str, kind: PageType, share: float) -> Iterator[Example]:
    """Yield a page as an older site would have it: all in <div>, and often with less to say."""
    body = _visible(page)
    for element in body.select(f"{_SEMANTIC}, [role]"):
        element.tag = "div" if element.matches(_SEMANTIC) else element.tag
        element.attrs.pop("role", None)
    if kind is PageType.ARTICLE:
        text = _shorten(body, text)
    yield from _example(page, Content(body, (), (), Inventory(body)), text, site, kind, share)


def _shorten(body: Element, text: str) -> str:
    """Cut an article off after 50 to 350 words, at times without its <p>, and return the rest."""
    tree, chance = cut_into_blocks(body), random.Random(text)
    words, hits = _align(tree, words_of(text))
    article = list(compress(tree.blocks, 2 * hits > words))
    words_so_far = np.cumsum([len(words_of(block.text)) for block in article])
    end = words_so_far.searchsorted(chance.randint(50, 350)) + 1
    for block in article[end:]:
        for node in block.nodes:
            node.extract()
    if chance.random() < _WITHOUT_PARAGRAPHS:
        for block in article[:end]:
            if block.box.tag == "p":
                block.box.element.tag = "span"
    return " ".join(block.text for block in article[:end])


def _visible(page: Page) -> Element:
    return visible_body(page.document, rendered=False)


def _example(
    page: Page, content: Content, text: str, site: str, kind: PageType, share: float
) -> Iterator[Example]:
    tree, truth = cut_into_blocks(content.with_margins()), words_of(text)
    if truth and 3 <= len(tree.blocks) <= _MAX_BLOCKS:
        features = block_features(tree, page.subject)
        yield Example(site, kind, share, features, *_align(tree, truth), len(truth))


def _align(tree: BlockTree, truth: list[str]) -> tuple[Any, Any]:
    """Count the words of each block that the truth has in a run of three, using each run once."""
    blocks = [words_of(block.text) for block in tree.blocks]
    words = [word for block in blocks for word in block]
    owner = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
    unused = Counter(truth)
    is_hit = _in_runs(words, truth, unused)
    sizes = np.array(list(map(len, blocks)), np.float32)
    hits = np.bincount(owner, is_hit, len(blocks)).astype(np.float32)
    for number, block in enumerate(blocks):  # The truth may have a short block in another place.
        if block and not hits[number] and len(block) <= 6 and not Counter(block) - unused:
            hits[number] = len(block)
            unused.subtract(block)
    return sizes, hits


def _in_runs(words: list[str], truth: list[str], unused: Counter[str]) -> Any:
    """Mark the words that are in a run which the truth has too, and take each from `unused`."""
    is_hit = np.zeros(len(words))
    for size in _RUNS:
        runs = {tuple(truth[n : n + size]) for n in range(len(truth))}
        starts = (n for n in range(len(words)) if tuple(words[n : n + size]) in runs)
        for start in starts:
            for place in range(start, min(start + size, len(words))):
                if not is_hit[place] and unused[words[place]]:
                    is_hit[place] = 1
                    unused[words[place]] -= 1
    return is_hit
