"""The main-content model: a small network that scores each block in the light of its neighbours.

`scores` uses only what NumPy's arrays and PyTorch's tensors share, so training runs this very code.
"""

from collections.abc import Callable, Mapping
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from occam_crawler.access.extraction.block_features import Bags, BlockFeatures

LAYERS = 2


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


def inputs_for(page: BlockFeatures, words: Mapping[str, int], names: Mapping[str, int]) -> Inputs:
    count = len(page.box)
    place, (starts, ends) = np.arange(count), page.extent.T
    by_end = ends.argsort(kind="stable")
    name_ids, name_ranges = _bags(page.names, names)
    contexts = [
        *((starts[boxes], ends[boxes]) for boxes in page.around),
        (place * 0, place),
        (place + 1, place * 0 + count),
        ((place - 5).clip(min=0), place),
        (place + 1, (place + 6).clip(max=count)),
    ]
    return Inputs(
        page.numbers,
        *_bags(page.words, words),
        name_ids,
        name_ranges[:, page.naming],
        boxes=np.vstack([page.box, page.parent[page.box], page.around]),
        entered=starts.searchsorted(place, "right"),
        left=ends[by_end].searchsorted(place, "right"),
        by_end=by_end,
        contexts=np.array(contexts),
        neighbours=np.array([place - 1, place + 1]).clip(0, count - 1),
        weights=np.sqrt(page.sizes + 1)[:, None],
    )


def scores(
    model: Mapping[str, Any], given: Inputs, join: Callable[..., Any], drop: Callable[[Any], Any]
) -> Any:
    """Return each block's log odds. `join` concatenates arrays, and `drop` is dropout."""

    def running(rows: Any) -> Any:
        return join([rows[:1] * 0, rows.cumsum(0)], 0)

    def bags(table: Any, ids: Any, ranges: Any) -> Any:
        sums = running(table[ids])
        means = sums[ranges[1]] - sums[ranges[0]]
        means /= (ranges[1] - ranges[0] + 1)[:, None] ** 0.5  # In place, it stays 32 bits wide.
        return means

    def layer(name: str, rows: Any) -> Any:
        return rows @ model[name] + model[f"{name}_bias"]

    words = bags(model["word_vectors"], given.word_ids, given.word_ranges)
    names = bags(model["name_vectors"], given.name_ids, given.name_ranges)
    above = running(names)[given.entered] - running(names[given.by_end])[given.left]
    named = drop(join([words, above / 2, *names[given.boxes]], 1))
    hidden = layer("first", join([given.numbers, named], 1)).clip(min=0)
    mass = running(given.weights)
    masses = mass[given.contexts[:, 1]] - mass[given.contexts[:, 0]] + 1
    for number in range(LAYERS):
        told = layer(f"tell{number}", hidden)
        sums = running(told * given.weights)
        means = (sums[given.contexts[:, 1]] - sums[given.contexts[:, 0]]) / masses
        heard = join([hidden, *told[given.neighbours], *means], 1)
        hidden = hidden + layer(f"hear{number}", drop(heard)).clip(min=0)
    return layer("last", hidden)[:, 0]


def _bags(bags: Bags, ids: Mapping[str, int]) -> tuple[Any, Any]:
    """Return word ids and their ranges. Id 0 is for unknown words, and always comes first."""
    found = np.fromiter(map(ids.get, ["", *bags.words], repeat(0)), np.int64)
    return found, np.stack([bags.ends[:-1], bags.ends[1:]]) + 1
