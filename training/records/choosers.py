"""Fitting a `Chooser`: a logistic model of its words, and trees over that and its numbers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import lightgbm
import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from occam_crawler.records import models
from occam_crawler.records.choosing import DEPTH, ChoiceModel, Chooser, Features
from training.saving import SEED, as_lines, save_model
from training.trees import as_arrays
from training.wcxb import FOLDS, fold_of

_LEAST_SITES = 3
"""A word that fewer sites use is one shop's own, and gets no weight."""
_TREES = 150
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
    words = _shared_words(examples)
    counter = CountVectorizer(analyzer=set, vocabulary=words, binary=True)
    has_word = counter.transform(each.features.words for each in examples)

    def word_weights(rows: Any) -> Any:
        model = LogisticRegression(C=0.5, solver="liblinear", random_state=SEED)
        return model.fit(has_word[rows], is_right[rows], weights[rows]).coef_[0]

    folds = np.array([fold_of(f"words {each.site}") for each in examples])
    word_odds = np.zeros(len(examples))
    for fold in range(FOLDS):
        word_odds[folds == fold] = has_word[folds == fold] @ word_weights(folds != fold)
    rows = np.column_stack([[each.features.numbers for each in examples], word_odds])
    trees = lightgbm.train(_SETTINGS, lightgbm.Dataset(rows, is_right, weight=weights), _TREES)
    of_words = word_weights(slice(None)).astype(np.float32)
    return as_arrays(trees) | {"words": as_lines(words), "word_weights": of_words}


def _shared_words(examples: Sequence[Example]) -> list[str]:
    sites = defaultdict(set)
    for example in examples:
        for word in example.features.words:
            sites[word].add(example.site)
    return sorted(
        word for word, own in sites.items() if len(own) >= _LEAST_SITES and "\n" not in word
    )


def _weights(examples: Sequence[Example]) -> Any:
    """Let a site of many pages count for less than as many sites."""
    pages = Counter(site for site, _ in {(each.site, each.page) for each in examples})
    return np.array([pages[each.site] ** -0.5 for each in examples])
