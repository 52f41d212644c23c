"""The main-content model: a small network that scores each block in the light of its neighbours.

`scores` uses only what NumPy's arrays and PyTorch's tensors share, so training runs this very code.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from occam_crawler.markdown.block_features import BlockFeatures
from occam_crawler.markdown.word_bags import Bags, ids_in

LAYERS = 3

_ANY = 1 << 30
_NEARBY = np.array([(-_ANY, 0), (1, _ANY), (-5, 0), (1, 6)])[:, :, None]
"""Ranges from a block's own place: all before it, all after it, and five on each side."""


class Inputs(NamedTuple):
    """The network's inputs. A range is two rows: the starts of some runs, and their ends."""

    numbers: Any
    word_ids: Any
    word_ranges: Any
    name_ids: Any
    name_ranges: Any
    boxes: Any
    """For each block: its own box, that one's parent, and its boxes at each scale."""
    entered: Any
    left: Any
    """For each block, how many boxes have started and how many have ended."""
    by_end: Any
    """The boxes, in the order of their ends."""
    contexts: Any
    """Ranges of blocks: one for each scale, then all before, all after, and near on each side."""
    neighbours: Any
    weights: Any
    pages: Any
    """The range of each page's blocks. Training joins several pages."""
    roots: Any
    """Each page's outermost box."""


def inputs_for(page: BlockFeatures, words: Any, names: Any) -> Inputs:
    """Return the inputs for one page, given the model's two vocabularies."""
    count = len(page.box)
    place, (starts, ends) = np.arange(count), page.extent
    by_end = ends.argsort(kind="stable")
    name_ids, name_ranges = _bags(page.names, names)
    contexts = np.empty((len(page.around) + len(_NEARBY), 2, count), np.int64)
    contexts[: len(page.around)] = page.extent.take(page.around, 1).swapaxes(0, 1)
    contexts[len(page.around) :] = np.minimum(np.maximum(place + _NEARBY, 0), count)
    return Inputs(
        page.numbers,
        *_bags(page.words, words),
        name_ids,
        name_ranges[:, page.naming],
        boxes=np.concatenate([(page.box, page.parent[page.box]), page.around]),
        entered=starts.searchsorted(place, "right"),
        left=ends[by_end].searchsorted(place, "right"),
        by_end=by_end,
        contexts=contexts,
        neighbours=np.array([np.maximum(place - 1, 0), np.minimum(place + 1, count - 1)]),
        weights=np.sqrt(page.sizes + 1, dtype=np.float32)[:, None],
        pages=np.array([[0], [count]]),
        roots=np.array([0]),
    )


def _running_sums(rows: Any) -> Any:
    """Return a row of zeros, and then the sum of the rows up to each one."""
    sums = np.empty((len(rows) + 1, rows.shape[1]), np.float32)
    sums[0] = 0
    # NumPy adds up one column at a time. Read as complex numbers, two go at once.
    unit = np.float32 if rows.shape[1] % 2 else np.complex64
    np.add.accumulate(rows.view(unit), out=sums[1:].view(unit))
    return sums


def scores(
    model: Mapping[str, Any],
    given: Inputs,
    join: Callable[..., Any] = np.concatenate,
    at: Callable[[Any, Any], Any] = lambda rows, places: rows.take(places, 0),
    running: Callable[[Any], Any] = _running_sums,
    drop: Callable[[Any], Any] = lambda rows: rows,
) -> tuple[Any, Any]:
    """Return each block's log odds of being content, and the page's of being of each type.

    `join` concatenates arrays, `at` picks rows, `running` adds them up, and `drop` is dropout.
    """

    def summed(rows: Any, starts: Any, ends: Any) -> Any:
        sums = running(rows)
        found = at(sums, ends)
        found -= at(sums, starts)
        return found

    def bags(table: Any, ids: Any, ranges: Any) -> Any:
        means = summed(at(table, ids), *ranges)
        means /= (ranges[1] - ranges[0] + 1)[:, None] ** 0.5  # In place, it stays 32 bits wide.
        return means

    def layer(name: str, rows: Any) -> Any:
        found = rows @ model[name]
        found += model[f"{name}_bias"]
        return found

    words = bags(model["word_vectors"], given.word_ids, given.word_ranges)
    names = bags(model["name_vectors"], given.name_ids, given.name_ranges)
    above = at(running(names), given.entered) - at(running(at(names, given.by_end)), given.left)
    named = drop(join([words, above / 2, *at(names, given.boxes)], 1))
    hidden = layer("first", join([given.numbers, named], 1)).clip(min=0)
    contexts = given.contexts[:, 0], given.contexts[:, 1]
    masses = summed(given.weights, *contexts) + 1
    for number in range(LAYERS):
        told = layer(f"tell{number}", hidden)
        means = summed(told * given.weights, *contexts) / masses
        heard = join([hidden, *at(told, given.neighbours), *means], 1)
        hidden = hidden + layer(f"hear{number}", drop(heard)).clip(min=0)
    odds = layer("last", hidden)
    # The content tells the type best. The clip gives ones of the right type, in both libraries.
    weights = given.weights * ((odds > 0) * given.weights.clip(max=1) + 0.1)
    whole = summed(hidden * weights, *given.pages) / (summed(weights, *given.pages) + 1)
    types = layer("type", drop(join([whole, at(names, given.roots)], 1)))
    return odds[:, 0], types


def _bags(bags: Bags, vocabulary: Any) -> tuple[Any, Any]:
    """Return word ids and their ranges. An unused id comes first, so that there is always one."""
    ids = np.zeros(len(bags.keys) + 1, np.int64)
    ids[1:] = ids_in(vocabulary, bags.keys)
    return ids, np.array([bags.bounds[:-1], bags.bounds[1:]]) + 1
