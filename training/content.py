"""Training the main-content model."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, dropout

from occam_crawler.access.extraction.block_features import (
    SCALES,
    Bags,
    BlockFeatures,
    block_features,
)
from occam_crawler.access.extraction.block_network import LAYERS, Inputs, inputs_for, scores
from occam_crawler.access.extraction.blocks import Layout, cut_into_blocks
from occam_crawler.access.models import vocabulary
from training.saving import SEED, as_lines
from training.wcxb import Sample, words_of

EPOCHS = 10
_PAGES_IN_A_STEP = 8
_HIDDEN, _TOLD, _VECTOR = 64, 16, 8
_LEAST_SITES = 8
_MAX_BLOCKS = 1500
_RECALL_WEIGHT = 2.0
_RUNS = (8, 3)
"""Longer runs first, so that a teaser does not take the text's words."""


@dataclass
class Example:
    site: str
    features: BlockFeatures
    words: Any
    hits: Any
    """For each block: its words, and how many of them are in the true content."""
    true_words: int


def example_of(sample: Sample) -> Example | None:
    page, truth = sample.page(), words_of(sample.text)
    layout = cut_into_blocks(page.content.root)
    if not truth or not 3 <= len(layout.blocks) <= _MAX_BLOCKS:
        return None
    features = block_features(layout, page.subject)
    return Example(sample.site, features, *_align(layout, truth), len(truth))


def _align(layout: Layout, truth: list[str]) -> tuple[Any, Any]:
    """Count the words of each block that the truth has in a run of three, using each run once."""
    blocks = [words_of(block.text) for block in layout.blocks]
    words = [word for block in blocks for word in block]
    owner = np.repeat(np.arange(len(blocks)), list(map(len, blocks)))
    unused, is_hit = Counter(truth), np.zeros(len(words))
    for size in _RUNS:
        runs = {tuple(truth[n : n + size]) for n in range(len(truth))}
        for start in range(len(words)):
            if tuple(words[start : start + size]) in runs:
                for place in range(start, min(start + size, len(words))):
                    if not is_hit[place] and unused[words[place]]:
                        is_hit[place] = 1
                        unused[words[place]] -= 1
    sizes = np.array(list(map(len, blocks)), np.float32)
    hits = np.bincount(owner, is_hit, len(blocks)).astype(np.float32)
    for number, block in enumerate(blocks):  # The truth may have a short block in another place.
        if block and not hits[number] and len(block) <= 6 and not Counter(block) - unused:
            hits[number] = len(block)
            unused.subtract(block)
    return sizes, hits


def train(examples: Sequence[Example]) -> dict[str, Any]:
    torch.manual_seed(SEED)
    chance = random.Random(SEED)
    words = as_lines(_common((each.site, each.features.words) for each in examples))
    names = as_lines(_common((each.site, each.features.names) for each in examples))
    ids = vocabulary(words), vocabulary(names)
    pages = [(inputs_for(each.features, *ids), each) for each in examples]
    model = _new_model(examples[0].features.numbers.shape[1], *map(len, ids))
    steps = EPOCHS * -(-len(pages) // _PAGES_IN_A_STEP)
    optimiser = torch.optim.AdamW(model.values(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps)
    for _ in range(EPOCHS):
        chance.shuffle(pages)
        for start in range(0, len(pages), _PAGES_IN_A_STEP):
            batch = pages[start : start + _PAGES_IN_A_STEP]
            given = _batch([_forgetful(inputs, chance) for inputs, _ in batch])
            odds = scores(model, given, torch.cat, lambda rows: dropout(rows, 0.1))
            parts = odds.split([len(each.words) for _, each in batch])
            optimiser.zero_grad()
            sum(_loss(part, each) for part, (_, each) in zip(parts, batch, strict=True)).backward()
            torch.nn.utils.clip_grad_norm_(model.values(), 2.0)
            optimiser.step()
            schedule.step()
            model["word_vectors"].data[0] = model["name_vectors"].data[0] = 0
    arrays = {name: tensor.detach().numpy() for name, tensor in model.items()}
    return arrays | {"words": words, "names": names}


def _common(pages: Iterable[tuple[str, Bags]]) -> list[str]:
    """Return the words that many sites use, after an empty one for all others."""
    pairs = {(site, word) for site, bags in pages for word in bags.words}
    sites = Counter(word for _, word in pairs)
    return ["", *sorted(word for word, count in sites.items() if count >= _LEAST_SITES)]


def _new_model(numbers: int, words: int, names: int) -> dict[str, Any]:
    shapes = {"first": (numbers + _VECTOR * (4 + len(SCALES)), _HIDDEN), "last": (_HIDDEN, 1)}
    for number in range(LAYERS):
        shapes[f"tell{number}"] = _HIDDEN, _TOLD
        shapes[f"hear{number}"] = _HIDDEN + _TOLD * (6 + len(SCALES)), _HIDDEN
    model = {
        "word_vectors": torch.zeros(words, _VECTOR),
        "name_vectors": torch.zeros(names, _VECTOR),
    }
    for name, shape in shapes.items():
        model[name] = torch.randn(shape) * 0.7 / shape[0] ** 0.5
        model[f"{name}_bias"] = torch.zeros(shape[1])
    return {name: tensor.requires_grad_() for name, tensor in model.items()}


def _forgetful(given: Inputs, chance: random.Random) -> Inputs:
    """Hide words and names, at times all of them: pages come in other languages, and minified."""
    dice = np.random.default_rng(chance.getrandbits(32))

    def some(ids: Any) -> Any:
        kept = dice.random(ids.max() + 1) > chance.choice((0.3, 0.3, 0.3, 0.6, 1))
        return ids * kept[ids]

    return given._replace(word_ids=some(given.word_ids), name_ids=some(given.name_ids))


def _batch(pages: Sequence[Inputs]) -> Inputs:
    """Join some pages into one, in which no range reaches from one of them to another."""
    counted_in = {
        "word_ranges": "word_ids",
        "name_ranges": "name_ids",
        **dict.fromkeys(("boxes", "entered", "left", "by_end"), "by_end"),
        **dict.fromkeys(("contexts", "neighbours"), "numbers"),
    }
    fields = {}
    for name in Inputs._fields:
        parts = [getattr(page, name) for page in pages]
        if name in counted_in:
            offsets = np.cumsum([0, *(len(getattr(page, counted_in[name])) for page in pages)])
            parts = [part + offset for part, offset in zip(parts, offsets, strict=False)]
        fields[name] = torch.from_numpy(np.concatenate(parts, -1 if name in counted_in else 0))
    return Inputs(**fields)


def _loss(odds: Any, example: Example) -> Any:
    """Add the page's own F score, which leans to recall, to the usual loss on each block."""
    words, hits = torch.from_numpy(example.words), torch.from_numpy(example.hits)
    kept, weights = odds.sigmoid(), words**0.5
    f_score = (
        (1 + _RECALL_WEIGHT) * (kept @ hits) / (kept @ words + _RECALL_WEIGHT * example.true_words)
    )
    each = binary_cross_entropy_with_logits(odds, hits / words.clip(min=1), reduction="none")
    return each @ weights / weights.sum().clip(min=1) - 2 * f_score
