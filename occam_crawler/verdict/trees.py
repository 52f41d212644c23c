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
    path, asked = [nodes], []
    for _ in range(DEPTH):
        features = trees["features"][nodes]
        nodes = trees["children"][nodes + nodes + (row[features] > trees["thresholds"][nodes])]
        path.append(nodes)
        asked.append(features)
    odds = trees["odds"][np.array(path)]
    moved = np.bincount(np.concatenate(asked), (odds[1:] - odds[:-1]).ravel(), len(row))
    return float(odds[-1].sum()), moved.tolist()
