"""Boosted decision trees, stored as arrays with an entry for each node."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

DEPTH = 5


def tree_odds(trees: Mapping[str, Any], values: Sequence[float]) -> tuple[float, list[float]]:
    """Return the log odds that the trees add up to, and how far each feature moved them.

    All trees take each step at once. Both of a leaf's children are the leaf itself.
    """
    row, nodes = np.array(values), trees["roots"]
    moved = np.zeros(len(row))
    for _ in range(DEPTH):
        features = trees["features"][nodes]
        children = trees["children"][2 * nodes + (row[features] > trees["thresholds"][nodes])]
        moved += np.bincount(features, trees["odds"][children] - trees["odds"][nodes], len(row))
        nodes = children
    return float(trees["odds"][nodes].sum()), moved.tolist()
