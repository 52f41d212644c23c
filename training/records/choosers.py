"""Fitting a `Chooser`: a logistic model of its words, and trees over that and its numbers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import lightgbm
import numpy as np

from occam_crawler.records import models
from occam_crawler.records.choosing import DEPTH, ChoiceModel, Chooser, Features
from training.records.words import fit_words
from training.saving import SEED, save_model
from training.trees import as_arrays
from training.wcxb import fold_of

_TREES, _WORD_FREEDOM = 150, 0.5
_SETTINGS = {
    "objective": "binary",
    "learning_rate": 0.08,
    "max_depth": DEPTH,
    "num_leaves": 12,
    "min_data_in_leaf": 15,
    "feature_fraction": 0.6,
    "lambda_l2": 3,
    "seed": SEED,
    "num_threads": 1,
    "force_col_wise": True,
    "verbose": -1,
}


class Example(NamedTuple):
    site: str
    page: str
    features: Features
    is_right: bool


def train(chooser: Chooser, examples: Sequence[Example]) -> None:
    """Replace a chooser's bundled model."""
    save_model(chooser.name, fit(examples), chooser.legend, models)


def cross_validated(examples: Sequence[Example]) -> list[float]:
    """Return each example's chance, by a model that has not seen its site."""
    chances, folds = np.zeros(len(examples)), np.array([fold_of(each.site) for each in examples])
    for fold in set(folds):
        model = ChoiceModel(fit([each for each in examples if fold_of(each.site) != fold]))
        own = [each.features for each in examples if fold_of(each.site) == fold]
        chances[folds == fold] = model.chances(own)
    return chances.tolist()


def fit(examples: Sequence[Example]) -> dict[str, Any]:
    """Return a model's arrays. The trees learn from word odds that were fitted on other sites."""
    is_right, weights = np.array([each.is_right for each in examples]), _weights(examples)
    candidates, sites = [each.features for each in examples], [each.site for each in examples]
    words = fit_words(candidates, sites, is_right, weights, _WORD_FREEDOM)
    trees = lightgbm.train(
        _SETTINGS, lightgbm.Dataset(words.rows, is_right, weight=weights), _TREES
    )
    return as_arrays(trees) | words.arrays


def _weights(examples: Sequence[Example]) -> Any:
    """Let a site of many pages count for less than as many sites."""
    pages = Counter(site for site, _ in {(each.site, each.page) for each in examples})
    return np.array([pages[each.site] ** -0.5 for each in examples])
