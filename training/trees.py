"""Boosting the trees that turn a page's features into its verdict."""

from collections.abc import Mapping
from typing import Any

import lightgbm
import numpy as np

from occam_crawler.verdict.features import FEATURE_NAMES, OPINION_NAMES
from occam_crawler.verdict.trees import DEPTH
from training.saving import SEED

_OF_A_WALL = {
    *OPINION_NAMES,
    *("phrases", "phrases_suffice", "phrases_address_the_visitor", "machinery", "amid_teasers"),
    *("not_found_phrases", "parked_phrases", "login_phrases", "shell_phrases"),
    *("noindex", "thin", "surely_thin"),
}
_OF_CONTENT = {
    *("prose_words", "long_paragraphs", "margin_words", "generator"),
    *("phrases_quoted", "quotations", "article_markup", "definitions"),
}
"""More of these can only speak for one side, which keeps the trees sane on unfamiliar pages."""
_SIDES = dict.fromkeys(_OF_A_WALL, 1) | dict.fromkeys(_OF_CONTENT, -1)
# Chosen by cross-validation.
_TREES = 250
_SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.06,
    "max_depth": DEPTH,
    "num_leaves": 24,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.3,
    "lambda_l2": 5,
    "monotone_constraints": [_SIDES.get(name, 0) for name in FEATURE_NAMES],
    "seed": SEED,
    "num_threads": 1,
    "force_col_wise": True,
    "verbose": -1,
}


def fit(rows: Any, is_wall: Any, weights: Any) -> dict[str, Any]:
    """Return the arrays that `tree_odds` reads."""
    model = lightgbm.train(_SETTINGS, lightgbm.Dataset(rows, is_wall, weight=weights), _TREES)
    return as_arrays(model)


def as_arrays(model: lightgbm.Booster) -> dict[str, Any]:
    """Return an entry for each node. A leaf is its own two children."""
    nodes: list[tuple[int, float, float, int, int]] = []
    roots = [_add(tree["tree_structure"], nodes) for tree in model.dump_model()["tree_info"]]
    features, thresholds, odds, *children = map(np.array, zip(*nodes, strict=True))
    return {
        "roots": np.array(roots),
        "features": features,
        "thresholds": thresholds,
        "odds": odds.astype(np.float32),
        "children": np.stack(children, 1).ravel(),
    }


def _add(node: Mapping[str, Any], nodes: list[tuple[int, float, float, int, int]]) -> int:
    """Append a node after all those below it, and return its number."""
    if "leaf_value" in node:
        nodes.append((0, 0.0, node["leaf_value"], len(nodes), len(nodes)))
    else:
        left, right = _add(node["left_child"], nodes), _add(node["right_child"], nodes)
        nodes.append(
            (node["split_feature"], node["threshold"], node["internal_value"], left, right)
        )
    return len(nodes) - 1
