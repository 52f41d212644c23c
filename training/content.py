"""Training the main-content model."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from occam_crawler.markdown.block_features import SCALES
from occam_crawler.markdown.block_network import LAYERS, Inputs, inputs_for, scores
from occam_crawler.markdown.page_types import PageType
from occam_crawler.markdown.word_bags import Bags, vocabulary_of
from training.examples import Example
from training.saving import SEED

EPOCHS = 16
_PAGES_IN_A_STEP = 16
_HIDDEN, _TOLD, _VECTOR = 48, 12, 8
_LEAST_SITES = 8
_RECALL_WEIGHT, _BLOCK_WEIGHT, _TYPE_WEIGHT = 2.0, 0.5, 0.3
_DROPPED = 0.1
_ADAM_RATE, _MUON_RATE, _DECAY, _WARMING_UP = 6e-3, 8e-3, 0.5, 0.1


def train(examples: Sequence[Example]) -> dict[str, Any]:
    """Return the arrays of a model, with its two vocabularies."""
    torch.manual_seed(SEED)
    chance = random.Random(SEED)
    words = _vocabulary((each.site, each.features.words) for each in examples)
    names = _vocabulary((each.site, each.features.names) for each in examples)
    pages = [(inputs_for(each.features, words, names), each) for each in examples]
    model = _new_model(examples[0].features.numbers.shape[1], len(words), len(names))
    order = []
    for _ in range(EPOCHS):
        epoch = [page for page in pages for _ in range(int(page[1].share + chance.random()))]
        order += chance.sample(epoch, len(epoch))
    starts = range(0, len(order), _PAGES_IN_A_STEP)
    schedules = _schedules(model, len(starts))
    # Drawing a new mask for each step would take a third of the time.
    masks = (torch.rand(2**23) > _DROPPED) / (1 - _DROPPED)

    def drop(rows: Any) -> Any:
        start = chance.randrange(len(masks) - rows.numel())
        return rows * masks[start : start + rows.numel()].view(rows.shape)

    for start in starts:
        inputs, batch = zip(*order[start : start + _PAGES_IN_A_STEP], strict=True)
        given = _batch([_forgetful(each, chance) for each in inputs])
        _loss(*scores(model, given, torch.cat, _rows_at, _running_sums, drop), batch).backward()
        torch.nn.utils.clip_grad_norm_(model.values(), 2.0)
        for schedule in schedules:
            schedule.optimizer.step()
            schedule.optimizer.zero_grad()
            schedule.step()
        model["word_vectors"].data[0] = model["name_vectors"].data[0] = 0
    arrays = {name: tensor.detach().numpy() for name, tensor in model.items()}
    return arrays | {"words": words, "names": names}


def _schedules(model: dict[str, Any], steps: int) -> list[Any]:
    """Return the optimisers' schedules: Muon's for the hidden layers, and AdamW's for the rest.

    On folds 1 to 4 this scored higher than AdamW alone did in twice the epochs.
    """
    hidden = ["first", *(f"{kind}{n}" for n in range(LAYERS) for kind in ("tell", "hear"))]
    others = [tensor for name, tensor in model.items() if name not in hidden]
    adam = torch.optim.AdamW(others, weight_decay=_DECAY, fused=True)
    muon = torch.optim.Muon(
        [model[name] for name in hidden], weight_decay=_DECAY, adjust_lr_fn="match_rms_adamw"
    )
    return [
        torch.optim.lr_scheduler.OneCycleLR(
            optimiser,
            rate,
            total_steps=steps,
            pct_start=_WARMING_UP,
            anneal_strategy="linear",
            cycle_momentum=False,
        )
        for optimiser, rate in ((adam, _ADAM_RATE), (muon, _MUON_RATE))
    ]


def _rows_at(rows: Any, places: Any) -> Any:
    """Do `rows[places]`, with a gradient that is several times as fast."""
    return rows.index_select(0, places.flatten()).view(*places.shape, -1)


def _running_sums(rows: Any) -> Any:
    return torch.cat([rows[:1] * 0, rows.cumsum(0)], 0)


def _vocabulary(pages: Iterable[tuple[str, Bags]]) -> Any:
    """Return the words that many sites use."""
    of_sites = defaultdict(set)
    for site, bags in pages:
        of_sites[site].update(bags.keys.tolist())
    sites = Counter(chain.from_iterable(of_sites.values()))
    common = [key for key, count in sites.items() if count >= _LEAST_SITES]
    return vocabulary_of(np.array(common, np.uint64))


def _new_model(numbers: int, words: int, names: int) -> dict[str, Any]:
    shapes = {"first": (numbers + _VECTOR * (4 + len(SCALES)), _HIDDEN), "last": (_HIDDEN, 1)}
    shapes["type"] = _HIDDEN + _VECTOR, len(PageType)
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
        **dict.fromkeys(("boxes", "entered", "left", "by_end", "roots"), "by_end"),
        **dict.fromkeys(("contexts", "neighbours", "pages"), "numbers"),
    }
    fields = {}
    for name in Inputs._fields:
        parts = [getattr(page, name) for page in pages]
        if name in counted_in:
            offsets = np.cumsum([0, *(len(getattr(page, counted_in[name])) for page in pages)])
            parts = [part + offset for part, offset in zip(parts, offsets, strict=False)]
        fields[name] = torch.from_numpy(np.concatenate(parts, -1 if name in counted_in else 0))
    return Inputs(**fields)


def _loss(odds: Any, types: Any, batch: Sequence[Example]) -> Any:
    parts = odds.split([len(each.words) for each in batch])
    true = [list(PageType).index(each.page_type) for each in batch]
    of_types = cross_entropy(types, torch.tensor(true), reduction="sum")
    return sum(map(_loss_of_blocks, parts, batch)) + _TYPE_WEIGHT * of_types


def _loss_of_blocks(odds: Any, example: Example) -> Any:
    """Add the page's own F score, which leans to recall, to the usual loss on each block."""
    words, hits = torch.from_numpy(example.words), torch.from_numpy(example.hits)
    kept, weights = odds.sigmoid(), words**0.5
    f_score = (
        (1 + _RECALL_WEIGHT) * (kept @ hits) / (kept @ words + _RECALL_WEIGHT * example.true_words)
    )
    each = binary_cross_entropy_with_logits(odds, hits / words.clip(min=1), reduction="none")
    return _BLOCK_WEIGHT * each @ weights / weights.sum().clip(min=1) - 2 * f_score
